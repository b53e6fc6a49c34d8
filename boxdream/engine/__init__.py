"""The Lua sandbox and API, movement and collision, and recordings. It is the only user of lupa, and needs no torch."""
