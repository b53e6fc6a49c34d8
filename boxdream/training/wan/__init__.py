"""Training on Wan: the ControlNet for any backbone, and a small backbone to try the recipe on."""
