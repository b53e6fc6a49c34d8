"""`boxdream footage doom`: ViZDoom, with the free art of Freedoom."""
