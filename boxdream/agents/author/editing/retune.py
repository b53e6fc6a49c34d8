"""Changing one number of a world, at every place that decides it."""

from boxdream.agents.author.chat import Impossible
from boxdream.agents.author.editing import numbers
from boxdream.agents.author.editing.amounts import changed, is_relative
from boxdream.agents.author.editing.outline import GRAVITY, USUAL, Outline
from boxdream.agents.author.plan.names import PLAYER
from boxdream.agents.author.writing.hooks import declared, set_field, set_setting, triple
from boxdream.agents.author.writing.source import Source, parts, text

USUAL_SIZE = ("0.6", "0.6", "1.8")


def _written(number: float) -> str:
    return f"{round(number, 3):.10g}"


def retune_constant(source: Source, name: str, amount: str) -> None:
    if old := numbers.tunables(source).get(name):  # it may have gone with its rule
        source.replace(old, _written(changed(float(text(old)), amount, name)))
    elif name == "GRAVITY":
        set_setting(source, "gravity", _written(changed(GRAVITY, amount, name)))


def retune(source: Source, outline: Outline, name: str, field: str, amount: str) -> None:
    kind, is_player = outline.kind(name), name == PLAYER
    if field == "size":
        return _resize(source, kind, amount)
    sites = numbers.gains(source, kind, field) if field in numbers.GAINS else []
    sites = sites or numbers.given_to(source, kind, field, is_player)
    moving = [site for site in sites if float(text(site))]
    old = float(text(moving[0])) if moving else outline.value(name, field) or (0 if sites else USUAL.get(field))
    if old is None and is_relative(amount):
        raise Impossible(f'"{kind}" has no {field} to change.')
    new, is_given = changed(old or 0, amount, field), bool(sites)
    sites = (moving or sites[:1]) + (numbers.set_in_play(source, field) if is_player and old else [])
    # A sprint keeps its lead over a walk. Of other numbers, only those that were the same stay the same.
    values = {site: float(text(site)) for site in sites if field == "speed" or float(text(site)) == old}
    source.replace_all((site, _written(value * new / old if old else new)) for site, value in values.items())
    if not is_given:
        if field == "damage":
            _let_damage_count(source, kind, is_player, old or 1)
        if old or new:
            set_field(source, kind, field, _written(new))
    return None


def _let_damage_count(source: Source, kind: str, is_player: bool, old: float) -> None:
    """A function that deals a blow may be other kinds' too, so they keep its number."""
    changes = []
    for amount, dealer in numbers.blows(source, kind, is_player):
        if numbers.is_decimal(amount):
            changes.append((amount, f"{dealer}.damage or {text(amount)}"))
        elif ".damage" not in text(amount):
            changes.append((amount, f"({text(amount)}) * ({dealer}.damage or {old:g})" + f" / {old:g}" * (old != 1)))
    source.replace_all(changes)


def _resize(source: Source, kind: str, amount: str) -> None:
    """An amount that is no factor is of its height."""
    size = declared(source, kind, "size")
    sides = (
        [side for field in parts(size) for side in parts(field)] if size and size.type == "table_constructor" else []
    )
    if size and not (len(sides) == 3 and all(map(numbers.is_decimal, sides))):
        if not amount.startswith("x"):
            raise Impossible(f'The size of "{kind}" is made by code, so a plan can only multiply it.')
        set_field(source, kind, "size", f"scaled({text(size)}, {amount[1:]})")
        return source.use_helper("scaled")
    lengths = [float(side) for side in [text(side) for side in sides] or USUAL_SIZE]
    if not (lengths[2] and (by := changed(lengths[2], amount, "size") / lengths[2])):
        raise Impossible(f'"{kind}" cannot have no size.')
    return set_field(source, kind, "size", triple([length * by for length in lengths]))
