"""Whatever acts on a world."""
