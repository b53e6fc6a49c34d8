"""The hour and the palette that a photograph shows."""

import numpy as np

from boxdream.agents.picture.skyline import View
from boxdream.agents.picture.stuff import LEVEL, MASONRY, Stuff

DARK_SKY, DARK_PICTURE = 0.3, 0.25  # the brightest channel of the sky; that of a picture's brightest parts
DUSK_SKY = 0.65  # over a dark ground


def hour_of(view: View) -> str:
    sky, everything = view.stuff == Stuff.SKY, np.ones_like(view.stuff, bool)
    if sky.mean() < 0.02:
        return "night" if max(view.color(everything, 85)) < DARK_PICTURE else "noon"
    if max(view.color(sky)) < DARK_SKY:
        return "night"
    red, green, blue = view.color(sky, 80)
    dim = max(view.color(sky)) < DUSK_SKY and max(view.color(np.isin(view.stuff, LEVEL), 60)) < DARK_PICTURE
    if red > max(blue + 0.1, green) or dim:
        return "sunset"
    if np.ptp(view.color(sky)) < 0.08 and (~sky).any() and view.rgb[~sky].mean(axis=1).std() < 25:
        return "mist"
    return "afternoon" if red > max(blue + 0.02, green) else "noon"


def palette_of(view: View) -> str:
    """With materials of its own, a world takes only its far hills from this."""
    red, green, blue = view.color(np.isin(view.stuff, LEVEL))
    if np.isin(view.stuff, MASONRY).mean() > 0.25:
        return "town"
    return "snow" if min(red, green) > 0.7 and blue >= red else "desert" if red > green > blue + 0.1 else "meadow"
