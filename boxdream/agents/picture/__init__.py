"""From a picture to boxes: detect its things, stand them on the ground, and find the camera that sees them so."""
