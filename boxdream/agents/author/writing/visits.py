"""Writing what happens when the player comes up to a kind: the steps that this counts for, and its gifts."""

import re

from boxdream.agents.author.plan.appearance import DOORS
from boxdream.agents.author.plan.game import Game, Kind
from boxdream.agents.author.plan.phrases import Call
from boxdream.agents.author.plan.step import Step, step_that_gives
from boxdream.agents.author.writing import hooks
from boxdream.agents.author.writing.cast import is_flat
from boxdream.agents.author.writing.draftsman import Draftsman, block, repeated
from boxdream.agents.author.writing.source import indent
from boxdream.agents.author.writing.steps import is_shared, opens_itself
from boxdream.worlds.starter import lua_string

OPENS = (*DOORS, "chest", "lever")  # the looks that have that pose
Branches = dict[Step, tuple[str, list[str]]]


class VisitWriter:
    def __init__(self, pen: Draftsman, game: Game, kind: Kind, steps: list[Step], refusal: str) -> None:
        """`steps` has one for each of its deeds. `refusal` is the code for a visit out of turn."""
        self._pen, self._game, self._kind, self._name = pen, game, kind, kind.name
        self._steps, self._refusal = steps, refusal

    def write(self) -> None:
        visits = [step for step in self._steps if step.verb in ("use", "talk", "reach", "climb", "bring")]
        branches, gifts = {step: self._branch(step) for step in visits}, self._game.gifts(self._kind)
        for test, body in (branch for step, branch in branches.items() if opens_itself(self._game, step)):
            self._pen.add(self._name, "on_tick", block([test], body))
        if visits:
            for said in gifts:
                self._add_gift(said, branches)
            self._hook(visits, self._choice(branches))
        elif gifts:
            once = block(["not {self}.gave"], ["{self}.gave = true", *map(self._gift, gifts)])
            self._pen.add(self._name, "on_use", once)

    def _branch(self, step: Step) -> tuple[str, list[str]]:
        """What must hold for a visit to count, and what it does."""
        look, tests, body = self._kind.looks.look, [f"is_due {lua_string(step.deed)}"], list[str]()
        shared = step.verb == "bring" and is_shared(self._game, step)
        if sum(self._kind.counts.values()) > 1 and (step.verb != "bring" or shared):
            tests, body = ["not {self}.used", *tests], ["{self}.used = true"]
        if body and self._game.said("numbered") and len(self._steps) == 1:
            self._pen.add(self._name, "on_spawn", "number({self})")
            tests.append(f"{{self}}.number == select(3, next_step {lua_string(step.deed)}) + 1")
        if step.verb == "reach" and step.other:
            tests.append("{who}.drivable")
        elif step.verb == "climb":
            tests.append("{who}.z > {self}.z - 1")
        elif step.verb == "bring":
            each = (
                "1"
                if shared or step.count == 1
                else hooks.name_number(self._pen.source, f"{step.thing} needed", step.count or 1)
            )
            tests.append(f"hand_over({lua_string(step.thing)}, {each})")
        if look in OPENS:
            body.append(
                '{self}.state, {self}.solid = "open", false' if self._kind.looks.is_door else '{self}.state = "open"'
            )
        elif step.verb == "use" or body:
            body += ['{self}.light = { color = "gold", range = 8 }', 'effect("magic", {self})']
        return " and ".join(tests), [*body, f"advance {lua_string(step.deed)}"]

    def _gift(self, said: Call) -> str:
        give = f"{{who}}:take(spawn {lua_string(said.other)}){self._pen.counted(f'collect {said.other}')}"
        return repeated(give, said.number or 1)

    def _add_gift(self, said: Call, branches: Branches) -> None:
        bodies = {step.deed: body for step, (_, body) in branches.items()}
        own = [step for step in self._game.steps_at(self._name) if step.deed in bodies]
        giver, gift = step_that_gives(said, self._game.calls, own), self._gift(said)
        body, alike = bodies[giver.deed], [step for step in own if step.deed == giver.deed]
        if len(alike) > 1:  # on one of several visits
            body += ["{self}.visits = ({self}.visits or 0) + 1"] * (".visits" not in "".join(body))
            gift = block([f"{{self}}.visits == {alike.index(giver) + 1}"], [gift])
        body.append(gift)

    def _choice(self, branches: Branches) -> str:
        """One visit hands over all that is wanted."""
        ways, brought = [], [step for step in branches if step.verb == "bring"]
        for step, (test, body) in branches.items():
            others = brought[brought.index(step) + 1 :] if step in brought else []
            ways.append((test, "\n".join([*body, *(block([branches[own][0]], branches[own][1]) for own in others)])))
        if waits := [f"must_wait {lua_string(step.deed)}" for step in branches if self._game.may_wait(step)]:
            ways.append((" or ".join(waits), self._refusal))
        return "else".join(f"if {test} then\n{indent(body, '  ')}\n" for test, body in ways) + "end"

    def _is_walked_up_to(self, visits: list[Step]) -> bool:
        """So a touch counts, as well as E."""
        verbs, is_still = {step.verb for step in visits}, not self._kind.looks.is_creature
        by_touch = is_still and (self._game.said("by_touch") or "bring" in verbs)
        return bool(by_touch or is_flat(self._kind) or verbs & {"reach", "climb"})

    def _hook(self, visits: list[Step], code: str) -> None:
        if not self._is_walked_up_to(visits):
            self._pen.add(self._name, "on_use", code)
            return
        source, function = self._pen.source, "visit_" + re.sub(r"\W", "_", self._name, flags=re.A)
        body = "if not who.player then return end\n" + code.replace("{self}", "self").replace("{who}", "who")
        source.use_helpers(code)
        source.before_kind(self._name, f"local function {function}(self, who)\n{indent(body, '  ')}\nend")
        for hook in ("on_touch", "on_use"):
            if hooks.has_code(source, self._name, hook):
                self._pen.add(self._name, hook, f"{function}({{self}}, {{who}})")
            else:
                hooks.set_field(source, self._name, hook, function)
