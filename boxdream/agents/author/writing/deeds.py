"""Writing, in a kind's hooks, the deeds that count towards a quest's steps, and its gifts and its shop."""

from boxdream.agents.author.plan.appearance import DOORS
from boxdream.agents.author.plan.game import Game, Kind
from boxdream.agents.author.plan.names import plural
from boxdream.agents.author.plan.phrases import Call
from boxdream.agents.author.plan.step import Step, price_of, step_that_gives
from boxdream.agents.author.writing import hooks
from boxdream.agents.author.writing.cast import is_flat
from boxdream.agents.author.writing.draftsman import ENDINGS, USUAL_HP, Draftsman, block, repeated
from boxdream.agents.author.writing.source import indent
from boxdream.agents.author.writing.steps import is_shared, opens_itself, wares
from boxdream.worlds.starter import lua_string

_OPENS = (*DOORS, "chest", "lever")  # the looks that have that pose
_ABSENT = ", ".join(f"{name} = false" for name in ("visible", "solid", "bar", "label", "on_touch", "on_use", "on_hit"))


class DeedWriter:
    def __init__(self, pen: Draftsman, game: Game, kind: Kind) -> None:
        self._pen, self._game, self._kind, self._name = pen, game, kind, kind.name
        self._steps = list({step.deed: step for step in game.steps_at(kind.name)}.values())
        strict = game.said("wrong_order_loses") and any(step.verb != "talk" for step in self._steps)
        self._refusal = f"lose {pen.quoted(ENDINGS['lose'])}" if strict else "remind()"

    def write(self) -> None:
        kind, pen, name = self._kind, self._pen, self._name
        for step in self._steps:
            if writer := getattr(self, f"_{step.verb}", None):
                writer(step, lua_string(step.deed))
        if "collect" in kind.deeds and (code := (self._taking() + pen.counted(f"collect {name}")).strip()):
            pen.add(name, "on_touch", block(["{who}.player"], [code]))
        for step in (step for step in self._steps if step.verb in ("collect", "defeat")):
            self._count_and_guard(step)
        self._write_visits()
        self._write_shop()
        if "hidden" in kind.facts and (turn := next(filter(self._may_wait, self._steps), None)):
            self._hide(turn)
        if "climb" in kind.facts and "ledge" not in pen.source.kinds():
            pen.source.declare('kind "ledge" { look = "wall", solid = true }')
        if "climb" in kind.facts:
            pen.add(name, "on_spawn", "raise({self})")

    def _hide(self, step: Step) -> None:
        """Until its step's turn."""
        source, shows = self._pen.source, block([f"not must_wait {lua_string(step.deed)}"], ['self.state = "there"'])
        source.use_helpers(shows)
        hooks.set_field(source, self._name, "state", '"hidden"')
        if not hooks.declared(source, self._name, "states"):
            hooks.set_field(source, self._name, "states", "{ open = {} }" if self._kind.looks.look in _OPENS else "{}")
        hidden = f"{{\n  {_ABSENT},\n  on_tick = function(self) {shows} end,\n}}"
        for name, state in (("there", "{}"), ("hidden", hidden)):
            states = hooks.declared(source, self._name, "states")
            assert states
            source.set_field(states, name, state)

    def _taking(self) -> str:
        """What its author has made to vanish at a touch is carried as a copy."""
        if hooks.has_code(self._pen.source, self._name, r":take\b"):
            return ""
        vanishes = not self._kind.is_new and hooks.has_code(self._pen.source, self._name, r":remove\b")
        return f"{{who}}:take(spawn {lua_string(self._name)})" if vanishes else "{who}:take({self})"

    def _may_wait(self, step: Step) -> bool:
        return any(own.after for own in self._game.steps if own.deed == step.deed)

    def _count_and_guard(self, step: Step) -> None:
        deed, add = lua_string(step.deed), self._pen.add
        if step.verb == "defeat":
            add(self._name, "on_death", f"advance {deed}")
        if self._may_wait(step):
            hook, test = ("on_touch", "{who}.player and ") if step.verb == "collect" else ("on_hit", "")
            add(self._name, hook, f"if {test}must_wait {deed} then return {self._refusal} end", first=True)

    def _board(self, step: Step, deed: str) -> None:
        for field, value in (("drivable", "true"), ("speed", "9"), ("turn_rate", "120")):
            hooks.set_field(self._pen.source, self._name, field, value)
        guard = f"if must_wait {deed} then return remind() end\n" * bool(step.after)
        self._pen.add(self._name, "on_use", f"{guard}{{who}}:board({{self}})\nadvance {deed}")
        if any("hurts" in kind.facts or kind.moves == "chases" for kind in self._game.kinds.values()):
            hooks.set_field(self._pen.source, self._name, "hp", str(self._game.player.number("hp", USUAL_HP)))
            self._pen.make_mortal(self._name)

    def _lead(self, step: Step, deed: str) -> None:
        self._pen.let_follow(self._name)
        self._pen.add(self._name, "on_use", "{self}.following = not {self}.used")
        self._pen.add(self._name, "on_touch", "if {who}.player then {self}.following = not {self}.used end")
        tests = ["{self}.following", f"is_at({{self}}, {lua_string(step.other)})", f"is_due {deed}"]
        self._pen.add(
            self._name, "on_tick", block(tests, ["{self}.used, {self}.following = true, false", f"advance {deed}"])
        )

    def _push(self, step: Step, deed: str) -> None:
        hooks.set_field(self._pen.source, self._name, "speed", "3")
        self._pen.add(self._name, "on_use", "shove({self})")
        self._pen.add(self._name, "on_touch", "if {who}.player then shove({self}) end")
        slides = block(
            ["not {self}.used", "{self}.sliding", "time < {self}.sliding.ends"], ["{self}:move_toward({self}.sliding)"]
        )
        tests = ["not {self}.used", f"is_at({{self}}, {lua_string(step.other)}, 0.9)", f"is_due {deed}"]
        self._pen.add(self._name, "on_tick", f"{slides}\n{block(tests, ['{self}.used = true', f'advance {deed}'])}")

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
        if look in _OPENS:
            body.append(
                '{self}.state, {self}.solid = "open", false' if self._kind.looks.is_door else '{self}.state = "open"'
            )
        elif step.verb == "use" or body:
            body += ['{self}.light = { color = "gold", range = 8 }', 'effect("magic", {self})']
        return " and ".join(tests), [*body, f"advance {lua_string(step.deed)}"]

    def _gift(self, said: Call) -> str:
        give = f"{{who}}:take(spawn {lua_string(said.other)}){self._pen.counted(f'collect {said.other}')}"
        return repeated(give, said.number or 1)

    def _write_visits(self) -> None:
        visits = [step for step in self._steps if step.verb in ("use", "talk", "reach", "climb", "bring")]
        branches, gifts = {step: self._branch(step) for step in visits}, self._game.gifts(self._kind)
        for test, body in (branch for step, branch in branches.items() if opens_itself(self._game, step)):
            self._pen.add(self._name, "on_tick", block([test], body))
        if not visits:
            once = block(["not {self}.gave"], ["{self}.gave = true", *map(self._gift, gifts)])
            return self._pen.add(self._name, "on_use", once) if gifts else None
        for said in gifts:
            own = [step for step in self._game.steps_at(self._name) if any(step.deed == v.deed for v in visits)]
            giver = step_that_gives(said, self._game.calls, own)
            body, gift = next(body for step, (_, body) in branches.items() if step.deed == giver.deed), self._gift(said)
            if sum(step.deed == giver.deed for step in own) > 1:  # on one of several visits
                turn = sum(step.deed == giver.deed for step in own[: own.index(giver) + 1])
                body += ["{self}.visits = ({self}.visits or 0) + 1"] * (".visits" not in "".join(body))
                gift = block([f"{{self}}.visits == {turn}"], [gift])
            body.append(gift)
        lines = [
            f"{'elseif' if i else 'if'} {test} then\n{indent(chr(10).join(body), '  ')}"
            for i, (test, body) in enumerate(branches.values())
        ]
        if waits := [f"must_wait {lua_string(step.deed)}" for step in visits if self._may_wait(step)]:
            lines.append(f"elseif {' or '.join(waits)} then\n  {self._refusal}")
        code, looks = "\n".join([*lines, "end"]), self._kind.looks
        walked = is_flat(self._kind) or bool(self._game.said("by_touch") and not looks.is_creature)
        walked |= any(step.verb in ("reach", "climb") for step in visits)
        if not (walked or (not looks.is_creature and any(step.verb == "bring" for step in visits))):
            return self._pen.add(self._name, "on_use", code)
        function = "visit_" + "".join(c if c.isascii() and c.isalnum() else "_" for c in self._name)
        body_text = indent(
            "if not who.player then return end\n" + code.replace("{self}", "self").replace("{who}", "who"), "  "
        )
        self._pen.source.use_helpers(code)
        self._pen.source.before_kind(self._name, f"local function {function}(self, who)\n{body_text}\nend")
        for hook in ("on_touch", "on_use"):
            if hooks.has_code(self._pen.source, self._name, hook):
                self._pen.add(self._name, hook, f"{function}({{self}}, {{who}})")
            else:
                hooks.set_field(self._pen.source, self._name, hook, function)
        return None

    def _write_shop(self) -> None:
        pen, game, choices, sales = self._pen, self._game, list[str](), list[str]()
        for i, ware in enumerate(wares(game, self._name), 1):
            (money, count), deed = price_of(ware, game.calls), lua_string(f"buy {ware}")
            price, heals = hooks.name_number(pen.source, f"{ware} price", count), game.kinds[ware].number("heals")
            unit = lua_string(f" {pen.message(plural(money).capitalize())}")
            choices.append(f"{lua_string(f'{pen.message(ware.capitalize())}: ')} .. {price} .. {unit}")
            tests = [f"answer.choice == {i}", *[f"not must_wait {deed}"] * bool(pen.counted(f"buy {ware}"))]
            body = [f"player:take(spawn {lua_string(ware)}){pen.counted(f'buy {ware}')}"]
            body += [f"player.hp = player.hp + {heals}"] * bool(heals)
            sales.append(block([*tests, f"hand_over({lua_string(money)}, {price})"], body))
            pen.show_held(money)
        if choices:
            event, listed = lua_string(f"trade with {self._name}"), ", ".join([*choices, pen.quoted("Leave")])
            pen.add(self._name, "on_use", f"ask({pen.quoted('What will you buy?')}, {{ {listed} }}, {event})")
            pen.source.use_helpers(handler := "\n".join(sales))
            pen.source.append(f"on({event}, function(answer)\n{indent(handler, '  ')}\nend)")
