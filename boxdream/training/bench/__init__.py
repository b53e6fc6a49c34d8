"""Benchmarks that score a renderer against the stage, or time the engine."""
