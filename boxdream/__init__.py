"""Boxdream: Lua rules decide what is true, and a video model decides what it looks like."""
