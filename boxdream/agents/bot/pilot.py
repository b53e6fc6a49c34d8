"""The bot's hands: one errand at a time. If it is killed on the way, it goes back a little and tries otherwise."""

import math
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from boxdream.agents.bot.deeds import bide, fight, use, visit
from boxdream.agents.bot.dodging import DASH
from boxdream.agents.bot.driving import stop
from boxdream.agents.bot.leaping import leap
from boxdream.agents.bot.play import Interrupted, Play
from boxdream.agents.bot.pushing import push
from boxdream.agents.bot.shapes import Point, spot
from boxdream.agents.bot.travel import travel
from boxdream.engine.inputs import RATE

RETRIES = 8  # at one spot


class Errand(NamedTuple):
    """Go to an entity or a point, and press `key` there, or touch it. With neither, stay alive for `seconds`."""

    target: int | Point | None = None
    key: str = ""
    seconds: float = 0.0
    onto: int = 0  # the entity to push the target to
    leaping: bool = False


class Pilot:
    def __init__(self, play: Play) -> None:
        self.play = play

    def run(self, errand: Errand, enough: Callable[[], bool] = lambda: False) -> bool:
        """Returns whether it was done. `enough` cuts a wait short."""
        play, lost_at, tries = self.play, -math.inf, 0
        trail = play.trail = [play.mark()]
        end, play.boldness = play.state.tick + errand.seconds * RATE, 1
        while True:
            feared, play.culprit = len(play.lore.feared), None
            play.wasted.clear()
            with suppress(Interrupted):
                return self._go(errand) if errand.target else self._stay(errand.key, end, enough)
            culprit = play.culprit
            if play.state.outcome != "lose" or not culprit or (culprit.id == errand.target and not errand.key):
                return True
            tries, lost_at = (0, play.state.tick) if play.state.tick > lost_at + 2 * RATE else (tries + 1, lost_at)
            if len(play.lore.feared) == feared:
                if tries >= RETRIES or len(trail) == 1 < tries + ("speed" not in culprit.fields) * 2:
                    return False
                play.boldness = play.random.uniform(0.3, 1.5)
            del trail[max(len(trail) - 1 - tries, 1) :]
            play.rewind(trail[-1])

    def _stay(self, key: str, end: float, enough: Callable[[], bool]) -> bool:
        play, looked = self.play, self.play.state.tick
        if key:
            if key == "e" and play.driving:
                stop(play)
            play.do(key)
        while play.state.tick < end:
            bide(play)
            if play.state.tick - looked > 2 * RATE:
                looked = play.state.tick
                play.wasted -= Counter(dict.fromkeys(play.wasted, DASH))  # a foe may have become mortal
                if enough():
                    break
        return True

    def _go(self, errand: Errand) -> bool:
        play, key = self.play, errand.key
        if isinstance(errand.target, tuple):
            return travel(play, spot(errand.target))
        entities = play.state.entities
        if not (target := entities.get(errand.target or 0)):
            return True
        if errand.onto:
            return errand.onto not in entities or push(play, target, entities[errand.onto])
        if errand.leaping:
            if not leap(play, target):
                return False
            if not (key and (target := play.state.entities.get(target.id))):
                return True
        if key and key != "e" and "hp" in target.fields:
            return fight(play, target, key)
        return use(play, target, key) if key else visit(play, target)
