"""Teaching the layer that segments a photograph, from rectangles in Debian's pictures."""
