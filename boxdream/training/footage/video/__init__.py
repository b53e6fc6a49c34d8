"""`boxdream footage video`: cameras, depth, boxes and identities from a video that has no labels."""

SHORTEST = 13  # frames in a clip: one chunk of Wan's


class Doubt(Exception):
    """Why a clip cannot be trusted, and is dropped."""
