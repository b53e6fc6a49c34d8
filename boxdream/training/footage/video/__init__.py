"""`boxdream footage video`: cameras, depth, boxes and identities from a video that has no labels."""


class Doubt(Exception):
    """Why a clip cannot be trusted, and is dropped."""
