"""The numbers in a world's Lua that decide a thing, wherever its author put them."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from boxdream.agents.author.writing.hooks import code_of, constant_name, declared
from boxdream.agents.author.writing.source import (
    Source,
    assignments,
    calls_within,
    content,
    fields,
    parts,
    remembered,
    text,
    walk,
)

PLACING = ("x", "y", "z", "yaw")
GAINS = {"heals": r".+\.hp", "worth": r"\(?(game\.(score|points|gold|coins|money)|who\.gold)( or 0\))?"}


def literals(source: Source, value: Node | None) -> list[Node]:
    """Those that it may come to: itself, its constant's, or the branches of `a and b or c`."""
    constants, found, waiting = source.constants(), list[Node](), [value] if value else []
    while waiting:
        node = waiting.pop()
        if node.type == "binary_expression" and (word := node.children[1].type) in ("and", "or"):
            waiting += reversed(parts(node)[word == "and" :])
        elif is_decimal(node := constants.get(text(node), node)):
            found.append(node)
    return found


def is_decimal(node: Node) -> bool:
    return bool(re.fullmatch(r"\d*\.?\d+", text(node)))


@remembered
def _spawns(source: Source) -> dict[str | None, list[Node]]:
    found = dict[str | None, list[Node]]()
    for _, (kind, *tables) in calls_within([source.root], "spawn"):
        found.setdefault(content(kind), []).extend(own for own in tables if own.type == "table_constructor")
    return found


def spawned(source: Source, kind: str, is_player: bool) -> list[Node]:
    """The tables of fields with which it is."""
    return [own for own in _spawns(source).get(kind, ()) if ("player" in fields(own)) == is_player]


@remembered
def _assigned(source: Source) -> dict[str, list[tuple[str, Node]]]:
    """By the field that is assigned to: whose it is, and the value."""
    found = dict[str, list[tuple[str, Node]]]()
    for to, value in assignments(source.root):
        holder, _, field = to.rpartition(".")
        found.setdefault(field, []).append((holder, value))
    return found


@remembered
def _other_names(source: Source, field: str) -> list[str]:
    """After `car.speed = car.best`, a car's best is its speed."""
    copies = ((holder, *text(value).partition(".")) for holder, value in _assigned(source).get(field, ()))
    return [name for holder, whose, _, name in copies if holder == whose and name.isidentifier()]


def given_to(source: Source, kind: str, field: str, is_player: bool) -> list[Node]:
    """In its declaration, or where it is spawned."""
    names = [field, *_other_names(source, field)]
    values = [
        declared(source, kind, field),
        *(fields(table).get(name) for table in spawned(source, kind, is_player) for name in names),
    ]
    if is_player and (start := source.function("start")):  # what the player starts with is often kept in `game`
        values += [value for to, value in assignments(start) if to == f"game.{field}"]
    return [number for value in values for number in literals(source, value)]


def set_in_play(source: Source, field: str) -> list[Node]:
    """The player's, as when a potion fills its health again."""
    values = (value for holder, value in _assigned(source).get(field, ()) if holder in ("player", "who"))
    return [number for value in values for number in literals(source, value)]


def blows(source: Source, kind: str, is_player: bool) -> list[tuple[Node, str]]:
    """The amount of each `hurt` that it deals, and what it is called there. Of the player's, a bomb's are left out."""
    if is_player:
        hurts = [given for _, given in calls_within([source.root], r".+:hurt") if given[1:]]
        dealt = [(given[0], text(given[1])) for given in hurts if text(given[1]) in ("who", "player")]
        least = min((float(text(amount)) for amount, _ in dealt if is_decimal(amount)), default=0)
        return [(amount, by) for amount, by in dealt if not is_decimal(amount) or float(text(amount)) == least]
    code = code_of(source, kind)
    shots = (name for _, given in calls_within(code, "self:shoot") if (name := content(given[0])) in source.kinds())
    dealers = [("self", code), *(("self.shooter", code_of(source, shot)) for shot in shots if shot)]
    return [(given[0], by) for by, own in dealers for _, given in calls_within(own, r"(?!self:).+:hurt")]


def gains(source: Source, kind: str, field: str) -> list[Node]:
    """The 30 of `who.hp + 30` is what it heals, and the 1 of `game.coins + 1` what it is worth."""
    nodes = (node for own in code_of(source, kind)[:1] for node in walk(own) if node.type == "binary_expression")
    sums = (parts(node) for node in nodes if node.children[1].type == "+")
    return [number for own in sums if re.fullmatch(GAINS[field], text(own[0])) for number in literals(source, own[-1])]


def _in_tables(source: Source) -> Iterator[tuple[str, Node]]:
    for name, value in source.locals().items():
        for table in (node for node in walk(value) if node.type == value.type == "table_constructor"):
            about = content((own := fields(table)).get("name")) or ""
            yield from ((f"{about} {key} {name}", number) for key, number in own.items() if key not in PLACING)


def tunables(source: Source) -> dict[str, Node]:
    """Those of the whole game, by name: its constants, the entries of its tables, its gravity and its timers."""
    timers = [given for _, given in calls_within([source.root], "every") if given[1:]]
    found = [*_in_tables(source), *((f"{content(given[1]) or ''} interval", given[0]) for given in timers)]
    found += [
        (key, own[key]) for _, given in source.calls("world") for key in ["gravity"] if key in (own := fields(given[0]))
    ]
    named = {constant_name(name).strip("_"): number for name, number in found} | source.constants()
    return {name: number for name, number in named.items() if name and is_decimal(number)}
