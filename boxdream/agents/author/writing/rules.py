"""Writing a plan's rules. Each becomes one statement, under a comment that says it in words."""

import re
from itertools import count

from boxdream.agents.author.plan.appearance import appearance
from boxdream.agents.author.plan.names import PLAYER, plural
from boxdream.agents.author.plan.phrases import Call, Rule
from boxdream.agents.author.writing import hooks
from boxdream.agents.author.writing.draftsman import ENDINGS, USUAL_HP, Draftsman, block, repeated
from boxdream.agents.author.writing.rule_forms import CONDITIONS, EFFECTS, EVENTS, MARK
from boxdream.agents.author.writing.source import fields, indent, text
from boxdream.worlds.starter import lua_string

_CODE = ("n", "counter", "field", "constant")  # the slots that hold no text, but a number or one of the world's names
_BARRED = {"has": "You need the {}.", "dead": "Defeat the {} first.", "used": "Go to the {} first."}


def _condition(said: Call) -> Call:
    whole = f"{said.verb} all" in CONDITIONS and not said.number and (said.verb != "has" or "count" in said.slots)
    return Call(said.verb + " all" * whole, {**said.slots, "n": str(said.number or 1)})


class RuleWriter:
    def __init__(self, pen: Draftsman) -> None:
        self._pen, self._source = pen, pen.source

    def write(self, rule: Rule) -> None:
        is_event, pen, source = rule.when.verb in EVENTS, self._pen, self._source
        when = Call(rule.when.verb, dict(rule.when.slots))
        conditions = [_condition(said) for said in (*[when] * (not is_event), *rule.if_)]
        effects = [Call(said.verb, {"n": "1", **said.slots}) for said in rule.then]
        ends = any(effect.verb in ENDINGS for effect in effects)
        if when.verb == "every":
            when.slots["n"] = hooks.name_number(source, "interval", when.number or 1)
        for said in conditions:
            self._prepare_condition(said, ends)
        causes = [EVENTS[when.verb][0].format(**when.slots)] if is_event else []
        causes += [CONDITIONS[said.verb][0].format(**said.slots) for said in conditions]
        does = ", ".join(EFFECTS[said.verb][0].format(**said.slots) for said in effects)
        comment = f"{MARK}{causes[0]}{', if ' * bool(causes[1:])}{' and '.join(causes[1:])}: {does}"
        _, hook, guard = EVENTS[when.verb] if is_event else ("", "tick", "")
        subject = pen.player if when.thing == PLAYER else when.thing if hook.startswith("on_") else None
        tests = [self._fill(CONDITIONS[said.verb][1], said) for said in conditions]
        tests += [f"once {lua_string(comment.removeprefix(MARK))}"] * (not is_event and not ends)
        if when.thing == PLAYER or any(said.verb in ("heal", "restore") or said.thing == PLAYER for said in effects):
            pen.make_mortal(pen.player)
        for said in effects:
            self._prepare_effect(said)

        def statement(own: str, who: str) -> str:
            first = [self._fill(guard, when, self=own, who=who, name=lua_string(does))] * bool(guard)
            return f"{comment}\n{block(first + tests, [self._effect(said, subject, own) for said in effects])}"

        source.use_helpers(statement("self", "who"))
        if subject:
            hooks.add_to_hook(source, subject, hook, statement)
        elif hook == "action":
            names = (lua_string(f"{does} {i}" if i > 1 else does) for i in count(1))
            name = next(name for name in names if not re.search(rf"action\W*{re.escape(name)}", str(source)))
            key, run = when.slots["key"].lower(), indent(statement("", ""), "    ")
            source.declare(f'action {name} {{\n  key = "{key}",\n  run = function()\n{run}\n  end,\n}}')
        else:
            hooks.add_to_function(source, hook, statement("", ""))

    def bar(self, kind: str, until: Call) -> None:
        """Nothing that the player does to it counts `until` then. A door with no rules opens."""
        said, source = _condition(until), self._source
        self._prepare_condition(said, False)
        if not any(hooks.has_code(source, kind, hook) for hook in ("on_hit", "on_use", "on_touch")):
            self.write(Rule(Call("use", {"thing": kind}), (), (Call("open", {"thing": kind}),)))
        things = plural(until.thing) if until.slots.get("count", "1") != "1" else until.thing
        refusal = f"say {self._pen.quoted(_BARRED[until.verb].format(things))}"
        code = block(["{who}.player", f"not ({self._fill(CONDITIONS[said.verb][1], said)})"], [refusal, "return true"])
        for hook in ["on_hit"] if hooks.has_code(source, kind, "on_hit") else ["on_use", "on_touch"]:
            if hooks.has_code(source, kind, hook):
                self._pen.add(kind, hook, code, first=True)

    def _prepare_condition(self, said: Call, ends: bool) -> None:
        stem = "time limit" if ends and said.verb == "seconds" else CONDITIONS[said.verb][2].format(**said.slots)
        if stem and (said.number != 1 or not said.thing):
            said.slots["n"] = hooks.name_number(self._source, stem, said.number or 1)
        if stem == "time limit":
            self._source.use_helper("clock")
            hooks.show(self._source, f"clock({said.slots['n']} - time)")
        elif said.verb.startswith("has"):
            self._pen.show_held(said.thing)
        elif said.verb == "opened" and '"open"' not in text(self._source.kinds()[said.thing]):
            self._prepare_effect(Call("open", said.slots))
            self._pen.add(said.thing, "on_use", '{self}.state = "open"')
        elif said.verb == "used" and ".used" not in text(self._source.kinds()[said.thing]):
            self._pen.add(said.thing, "on_use", "{self}.used = true")
            if not appearance(hooks.look_of(self._source, said.thing)).is_creature:
                self._pen.add(said.thing, "on_use", '{self}.color = "gold"')

    def _prepare_effect(self, said: Call) -> None:
        states = hooks.declared(self._source, said.thing, "states")
        if said.verb == "follow":
            self._pen.let_follow(said.thing)
        elif said.verb == "restore":
            said.slots["n"] = text(hooks.declared(self._source, self._pen.player, "hp")) or str(USUAL_HP)
        elif said.verb == "open" and states and states.type == "table_constructor" and "open" not in fields(states):
            self._source.set_field(states, "open", "{}")
        elif said.verb == "give" and not self._pen.counted(f"collect {said.thing}"):
            self._pen.show_held(said.thing)
        elif said.verb == "score" and not self._pen.counted("score"):
            hooks.show(self._source, f'{self._pen.quoted("Score")} .. " " .. (game.score or 0)')

    def _fill(self, lua: str, said: Call, /, **more: str) -> str:
        slots = {slot: value if slot in _CODE else lua_string(value) for slot, value in said.slots.items()}
        if message := said.slots.get("text") or ENDINGS.get(said.verb):
            slots["text"] = self._pen.quoted(message)
        return lua.format(**slots, **more)

    def _effect(self, said: Call, subject: str | None, own: str) -> str:
        lua, times = EFFECTS[said.verb][1], said.slots["n"]
        it = "player" if said.thing == PLAYER else own if said.thing == subject else "each"
        old = said.slots.get("constant") or f"({it}.{said.slots.get('field')} or 1)"
        new = re.sub("^[x+-]", lambda sign: f"{old} {sign[0].replace('x', '*')} ", said.slots.get("amount", ""))
        code = self._fill(lua, said, it=it, new=new, where=f"{own}, 1.5" if subject else "player, 9")
        code += self._pen.counted(f"collect {said.thing}") * (said.verb == "give")
        code += self._pen.counted("score", times) * (said.verb == "score")
        if "{it}" in lua and it == "each":
            return f"for _, each in ipairs(all {lua_string(said.thing)}) do {code} end"
        return repeated(code, int(times) if "{n}" not in lua else 1)
