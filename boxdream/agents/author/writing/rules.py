"""Writing a plan's rules. Each becomes one statement, under a comment that says it in words."""

import re
from collections.abc import Iterator, Mapping
from itertools import count

from tree_sitter import Node

from boxdream.agents.author.plan.names import PLAYER
from boxdream.agents.author.plan.phrases import Call, Rule
from boxdream.agents.author.writing import hooks
from boxdream.agents.author.writing.draftsman import ENDINGS, Draftsman, block, repeated
from boxdream.agents.author.writing.source import Source, fields, indent, parts, text, walk
from boxdream.worlds.starter import lua_string

MARK = "-- When "
# How it is said, the hook of {thing} that the rule goes in, and what else must hold there.
EVENTS = {
    "touch": ("player touches {thing}", "on_touch", "{who}.player"),
    "use": ("player uses {thing}", "on_use", ""),
    "hit": ("player hits {thing}", "on_hit", ""),
    "reaches": ("{thing} reaches {other}", "on_tick", "arrives({self}, {other})"),
    "dies": ("{thing} dies", "on_death", ""),
    "press": ("player presses {key}", "action", ""),
    "every": ("every {n} seconds", "tick", "time >= {n} and player:cooldown({name}, {n})"),
}
# How it is said, what holds, and the name of the constant that its number becomes.
CONDITIONS = {
    "has": ("player has {n} {thing}", "player:count_of {thing} >= {n}", "{thing} needed"),
    "has all": ("player has every {thing}", "player:has {thing} and not find {thing}", ""),
    "lacks": ("player lacks {thing}", "not player:has {thing}", ""),
    "dead": ("{n} {thing} are dead", "#all {thing} - living {thing} >= {n}", "{thing} kills needed"),
    "dead all": ("every {thing} is dead", "find {thing} and living {thing} == 0", ""),
    "opened": ("every {thing} is open", "closed {thing} == 0", ""),
    "used": ("every {thing} is used", "find {thing} and all_used {thing}", ""),
    "gone": ("every {thing} is gone", "not find {thing}", ""),
    "score": ("score is {n}", "(game.score or 0) >= {n}", "score needed"),
    "seconds": ("{n} seconds have passed", "time >= {n}", "seconds"),
}
# {it} is the entity that the rule is about, if it is a {thing}, and otherwise each of those.
EFFECTS = {
    "win": ("win", "win {text}"),
    "lose": ("lose", "lose {text}"),
    "say": ("say {text}", "say {text}"),
    "open": ("open {thing}", '{it}.state = "open"; {it}.solid = false'),
    "remove": ("remove {thing}", "{it}:remove()"),
    "hurt": ("hurt {thing} by {n}", "{it}:hurt({n}, player)"),
    "follow": ("{thing} follows player", "{it}.following = true"),
    "spawn": ("spawn {n} {thing}", "spawn_near({thing}, {where})"),
    "give": ("give player {n} {thing}", "player:take(spawn {thing})"),
    "take": ("take {n} {thing} from player", "hand_over({thing}, {n})"),
    "heal": ("heal player by {n}", "if player.hp then player.hp = player.hp + {n} end"),
    "speed": ("set player speed to {n}", "player.speed = {n}"),
    "teleport": (
        "teleport player to {thing}",
        "if find {thing} then player.x, player.y = find({thing}).x, find({thing}).y - 1.5 end",
    ),
    "score": ("add {n} to score", "game.score = (game.score or 0) + {n}"),
}


def _any_of(*tables: Mapping[str, tuple[str, ...]]) -> str:
    return "|".join(re.sub(r"\{\w+\}", ".+", said) for table in tables for said, *_ in table.values())


_OURS = re.compile(f"{MARK}({_any_of(EVENTS, CONDITIONS)})(, if .+)?: ({_any_of(EFFECTS)})(, .+)?")


def written_rules(source: Source) -> Iterator[tuple[Node, Node]]:
    """Each rule's comment and its statement. An author's own comment may begin with "When" too."""
    for node in walk(source.root):
        if node.type == "comment" and _OURS.fullmatch(text(node)[:300]) and (after := node.next_named_sibling):
            statement = parts(after)[0] if after.type == "block" else after
            if statement.type in ("if_statement", "do_statement", "function_call"):
                yield node, statement


def delete_rule(source: Source, comment: str) -> None:
    """With any constant that was its alone, and that constant's line in the HUD."""
    for first, statement in written_rules(source):
        if text(first) == comment:
            constants = [name for name in source.constants() if re.search(rf"\b{name}\b", text(statement))]
            source.delete(first, statement)
            for name in constants:
                shown = re.compile(rf"\n +[^\n]*\({name} - time\)[^\n]*,(?=\n)|\nlocal {name} = [\d.]+(?=\n)")
                if not re.search(rf"\b{name}\b", rest := shown.sub("", str(source))):
                    source.replace(source.root, rest)
            return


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
        if when.thing == PLAYER or any(said.verb == "heal" or said.thing == PLAYER for said in effects):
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
            hooks.add_to_function(source, "tick", statement("", ""))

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
            self._pen.add(said.thing, "on_use", '{self}.used, {self}.color = true, "gold"')

    def _prepare_effect(self, said: Call) -> None:
        states = hooks.declared(self._source, said.thing, "states")
        if said.verb == "follow":
            self._pen.let_follow(said.thing)
        elif said.verb == "open" and states and states.type == "table_constructor" and "open" not in fields(states):
            self._source.set_field(states, "open", "{}")
        elif said.verb == "give" and not self._pen.counted(f"collect {said.thing}"):
            self._pen.show_held(said.thing)
        elif said.verb == "score" and not self._pen.counted("score"):
            hooks.show(self._source, f'{self._pen.quoted("Score")} .. " " .. (game.score or 0)')

    def _fill(self, lua: str, said: Call, /, **more: str) -> str:
        slots = {slot: value if slot == "n" else lua_string(value) for slot, value in said.slots.items()}
        if message := said.slots.get("text") or ENDINGS.get(said.verb):
            slots["text"] = self._pen.quoted(message)
        return lua.format(**slots, **more)

    def _effect(self, said: Call, subject: str | None, own: str) -> str:
        lua, times = EFFECTS[said.verb][1], said.slots["n"]
        it = "player" if said.thing == PLAYER else own if said.thing == subject else "each"
        code = self._fill(lua, said, it=it, where=f"{own}, 1.5" if subject else "player, 9")
        code += self._pen.counted(f"collect {said.thing}") * (said.verb == "give")
        code += self._pen.counted("score", times) * (said.verb == "score")
        if "{it}" in lua and it == "each":
            return f"for _, each in ipairs(all {lua_string(said.thing)}) do {code} end"
        return repeated(code, int(times) if "{n}" not in lua else 1)
