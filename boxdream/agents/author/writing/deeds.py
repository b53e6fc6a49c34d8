"""Writing, in a kind's hooks, the deeds that count towards a quest's steps, and its shop."""

from boxdream.agents.author.plan.game import Game, Kind
from boxdream.agents.author.plan.names import plural
from boxdream.agents.author.plan.step import Step, price_of
from boxdream.agents.author.writing import hooks
from boxdream.agents.author.writing.draftsman import ENDINGS, USUAL_HP, Draftsman, block
from boxdream.agents.author.writing.source import indent
from boxdream.agents.author.writing.steps import wares
from boxdream.agents.author.writing.visits import OPENS, VisitWriter
from boxdream.worlds.starter import lua_string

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
        VisitWriter(pen, self._game, kind, self._steps, self._refusal).write()
        self._write_shop()
        if "hidden" in kind.facts and (turn := next(filter(self._game.may_wait, self._steps), None)):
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
            hooks.set_field(source, self._name, "states", "{ open = {} }" if self._kind.looks.look in OPENS else "{}")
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

    def _count_and_guard(self, step: Step) -> None:
        deed, add = lua_string(step.deed), self._pen.add
        if step.verb == "defeat":
            add(self._name, "on_death", f"advance {deed}")
        if self._game.may_wait(step):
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
