"""One tick as the window needs it. The HUD travels with its scene, so the two always show the same tick."""

from dataclasses import dataclass, field
from typing import Any

from boxdream.engine.state import State
from boxdream.scene import Scene

FLASH_TICKS = 6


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

    striking: bool = False  # in first person, only the HUD can show the player's own blows and wounds
    wounded: bool = False

    @classmethod
    def of(cls, state: State, scene: Scene, inspect: bool = False) -> "Moment":
        player = None if state.outcome else state.entities.get(state.player)
        return cls(
            state.tick,
            scene,
            hud=state.hud,
            messages=tuple(state.messages),
            outcome=state.outcome,
            ending=state.ending,
            actions=tuple(state.actions),
            events=tuple(state.events),
            fields={entity.id: dict(entity.fields) for entity in state.entities.values()} if inspect else {},
            striking=bool(player and 0 <= state.tick - player.struck < FLASH_TICKS),
            wounded=bool(player and 0 <= state.tick - player.wounded < FLASH_TICKS),
        )
