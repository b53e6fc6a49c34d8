"""What a world may choose about its picture, beyond its boxes. What it leaves open, the renderer's seed chooses."""

from dataclasses import dataclass, replace
from typing import Any

from boxdream.scene.boxes import Box
from boxdream.scene.camera import Camera

TIMES_OF_DAY = ("noon", "afternoon", "sunset", "night", "mist")
PALETTES = ("meadow", "town", "desert", "snow")
WEATHERS = ("clear", "rain", "storm", "snow", "fog")
PICTURE_SIDE = 640  # a larger first frame is scaled down to this
LONGEST_PROMPT = 4000  # characters: about twice what a video model reads


@dataclass(frozen=True)
class FirstFrame:
    """A picture, and the view that it is a picture of."""

    picture: bytes  # a PNG file
    camera: Camera
    boxes: tuple[Box, ...]


@dataclass(frozen=True)
class Setting:
    time_of_day: str | None = None
    palette: str | None = None
    first_frame: FirstFrame | None = None
    prompt: str | None = None  # the style in words, for the models that read them
    ground: str | None = None  # a material, in place of the palette's
    walls: str | None = None
    void: bool = False  # there is no ground, and the sky is mirrored below
    weather: str | None = None

    def __post_init__(self) -> None:
        if self.time_of_day not in (None, *TIMES_OF_DAY) or self.palette not in (None, *PALETTES):
            raise ValueError(f"There is no such setting: {self.time_of_day}, {self.palette}.")
        if self.weather not in (None, *WEATHERS):
            raise ValueError(f"There is no such weather: {self.weather}.")

    def changed(self, changes: dict[str, Any]) -> "Setting":
        """By a world's `setting { }`, in which a ground of false is the void. A recording's may be anything."""
        if not changes:
            return self
        known = {"time_of_day": TIMES_OF_DAY, "palette": PALETTES, "weather": WEATHERS}
        chosen: dict[str, Any] = {name: changes[name] for name, words in known.items() if changes.get(name) in words}
        chosen |= {name: str(changes[name]) for name in ("prompt", "ground", "walls") if changes.get(name)}
        new = replace(self, **chosen, void=not changes["ground"] if "ground" in changes else self.void)
        values: dict[str, Any] = vars(new) | {"earlier": self.declared}
        return _Changed(**values) if self.first_frame else new

    @property
    def declared(self) -> "Setting":
        """The setting that the first frame is a picture of, whatever play has changed since."""
        return self


@dataclass(frozen=True)
class _Changed(Setting):
    earlier: Setting = Setting()

    @property
    def declared(self) -> Setting:
        return self.earlier
