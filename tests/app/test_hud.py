import os

import pygame
import pytest
from helpers import HERO, play
from hypothesis import given
from hypothesis import strategies as st

from boxdream.app import hud
from boxdream.app.moment import Moment
from boxdream.app.text import label
from boxdream.scene import Camera, Scene


def pixels(text):
    return pygame.image.tobytes(label(text, 20, 400), "RGBA")


def test_chinese_and_accents_are_drawn_as_themselves():
    assert pixels("é") != pixels("è")
    if not os.environ.get("CI") and not pygame.font.match_font(
        "wenquanyimicrohei,notosanscjksc,pingfangsc,microsoftyahei"
    ):
        pytest.skip("needs a Chinese font")
    assert pixels("钥匙") != pixels("城堡")  # a font without them draws the same empty box for each


@given(st.text(st.characters(), max_size=60), st.sampled_from([(16, 16), (320, 176), (200, 900)]))
def test_any_text_can_be_drawn(text, size):
    surface = pygame.Surface(size)
    hud.draw_hud(surface, Moment(0, Scene(Camera((0, 0, 0)), ()), text, (text,), actions=((text, "q"),)))
    hud.draw_overlay(surface, hud.Overlay(text, (text,), text, 0.5))
    assert pygame.surfarray.array3d(surface).any()


def test_blows_and_wounds_flash_briefly(lua):
    world = lua(
        HERO + 'action "ouch" { key = "o", run = function(who) who:hurt(1) end } function start() spawn "hero" end'
    )
    moments = [Moment.of(play(world, steps).state, world.state.scene()) for steps in ("e", "f", "o", "wait 0.5")]
    assert [(m.striking, m.wounded) for m in moments] == [(False, False), (True, False), (True, True), (False, False)]


def test_the_inspector_shows_fields_and_the_rule_behind_each_event(lua):
    world = lua(
        HERO
        + """kind "bell" { rings = 0, on_use = function(self) self.rings = 1 emit "rang" end }
        function start() spawn "hero" spawn("bell", { y = 1 }) end"""
    )
    about, events = hud.inspection(Moment.of(play(world, "e").state, world.state.scene(), inspect=True), 2)
    assert about.startswith("bell 2\nx 0.00  y 1.00") and "rings = 1" in about
    assert '1  rang  <  on_use of "bell"' in events
