"""The stage: a procedural ray tracer that draws a scene with real figures, for training and scoring only."""
