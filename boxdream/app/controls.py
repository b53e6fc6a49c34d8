"""From the keyboard and the mouse to a tick's input and the window's own commands."""

import pygame

from boxdream.engine.inputs import KEYS, MOVES, Input

MOUSE_DEGREES = 0.13  # per pixel
# Walking goes by where a key is, so it is in the same place on any layout.
_BY_POSITION = {getattr(pygame, f"KSCAN_{key.upper()}"): key for key in KEYS if len(key) == 1}
_ALIASES = {"return": "enter"}
_REPEATING = {"backspace", ",", ".", "page up", "page down"}


def key_name(event: pygame.Event) -> str:
    """Other keys go by their labels. One whose label is taken by walking, or is not Latin, goes by its position."""
    position, name = _BY_POSITION.get(event.scancode), pygame.key.name(event.key)
    name = _ALIASES.get(name, name)
    return position if position and (position in MOVES or name in MOVES or name not in KEYS) else name


class Controls:
    def __init__(self) -> None:
        self.held: set[str] = set()
        self._pressed: list[str] = []
        self._turn = self._look = 0.0

    def handle(self, event: pygame.Event, mouse_looks: bool) -> str | None:
        """Returns the name of a key that has gone down."""
        if event.type == pygame.KEYDOWN:
            name = key_name(event)
            if name not in self.held or name in _REPEATING:
                self.held.add(name)
                return name
        elif event.type == pygame.KEYUP:
            self.held.discard(key_name(event))
        elif event.type == pygame.WINDOWFOCUSLOST:
            self.held.clear()
        elif event.type == pygame.MOUSEMOTION and mouse_looks:
            self._turn, self._look = (
                self._turn - event.rel[0] * MOUSE_DEGREES,
                self._look - event.rel[1] * MOUSE_DEGREES,
            )
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            return "click"
        return None

    def press(self, key: str) -> None:
        if key not in self._pressed:
            self._pressed.append(key)

    def take(self) -> Input:
        """All since the last tick. A key that went down and up in between still counts."""
        keys = Input.of(self.held | set(self._pressed), self._pressed, self._turn, self._look)
        self._pressed, self._turn, self._look = [], 0.0, 0.0
        return keys
