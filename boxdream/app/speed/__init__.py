"""`boxdream bench speed`."""
