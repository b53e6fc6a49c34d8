"""From a photograph to a place: its camera, its things, what stands on its ground, its materials and its light."""

PICTURES = "first", "overlay", "ground", "walls"  # what may be written beside a world, as WORLD.first.png
