"""From a request to a plan: short calls that a small model can write, and what follows from them."""
