"""One tick as the window needs it. The HUD travels with its scene, so the two always show the same tick."""

from dataclasses import dataclass, field
from typing import Any

from boxdream.engine.state import State
from boxdream.scene import Scene


@dataclass(frozen=True)
class Moment:
    tick: int
    scene: Scene
    hud: str = ""
    messages: tuple[str, ...] = ()
    outcome: str = ""
    ending: str = ""
    actions: tuple[tuple[str, str], ...] = ()
    events: tuple[tuple[int, str, str], ...] = ()
    fields: dict[int, dict[str, Any]] = field(default_factory=dict)  # of each entity, while the inspector is open

    @classmethod
    def of(cls, state: State, scene: Scene, inspect: bool = False) -> "Moment":
        return cls(
            *(state.tick, scene, state.hud, tuple(state.messages), state.outcome, state.ending),
            *(tuple(state.actions), tuple(state.events)),
            {entity.id: dict(entity.fields) for entity in state.entities.values()} if inspect else {},
        )
