"""Footage, the trainer and the benchmarks. Nothing that draws a frame during play imports this."""
