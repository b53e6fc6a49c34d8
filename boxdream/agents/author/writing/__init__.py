"""From a plan to Lua: a new world, changes to one that exists, and scenarios that test them."""
