"""Changing a world that exists, whoever wrote it."""
