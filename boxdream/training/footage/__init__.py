"""Sources of training clips: the stage, Doom, and any video."""
