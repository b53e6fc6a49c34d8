"""From what a model says of an edit to what it means in this world. What restates a number only changes that."""

from boxdream.agents.author.chat import Impossible
from boxdream.agents.author.editing.amounts import changed
from boxdream.agents.author.editing.goals import with_goals
from boxdream.agents.author.editing.outline import Outline
from boxdream.agents.author.plan.appearance import appearance
from boxdream.agents.author.plan.cues import EDIT_CUES
from boxdream.agents.author.plan.names import PLAYER, Names, names_in, plural, singular
from boxdream.agents.author.plan.phrases import GOALS, NAMING, Call, Rule, Statement, call, calls_in, rule_of
from boxdream.agents.author.writing.cast import FOE_HP
from boxdream.agents.author.writing.hooks import constant_name, has_code

_FIELDS = {"hp": "hp", "hurts": "damage", "heals": "heals", "worth": "worth"}  # by the fact that gives each


def _for_each_foe(said: Statement, outline: Outline, added: set[str]) -> list[Statement]:
    """What is said of enemies is said of each kind of them."""
    own = {singular(name) for name in outline.looks} | {*outline.looks.values()} | added
    group = next((name for name in names_in([said]) if singular(name) in {*EDIT_CUES["foes"]} - own), None)

    def about(one: Call, foe: str) -> Call:
        return Call(
            one.verb, {slot: foe if slot in NAMING and name == group else name for slot, name in one.slots.items()}
        )

    if not (group and outline.foes):
        return [said]
    if isinstance(said, Rule) and said.when.verb == "dead":
        first, *rest = (about(said.when, foe) for foe in outline.foes)
        return [Rule(first, (*rest, *said.if_), said.then)]
    foes = outline.foes[:1] if calls_in([said])[0].verb in ("add", "there", "appears", "every") else outline.foes
    return [rule_of(said, [about(one, foe) for one in calls_in([said])]) for foe in foes]


def _as_a_fact(rule: Rule) -> Statement:
    """A rule that a fact or a goal says as well."""
    when, (effect, *more) = rule.when, rule.then
    match (when.verb, effect.verb) if not (more or rule.if_) else None:
        case ("touch", "hurt") if effect.thing == PLAYER:
            return call("hurts", thing=when.thing, n=effect.number)
        case ("touch", "heal"):
            return call("heals", thing=when.thing, n=effect.number)
        case ("touch", "lose"):
            return call("deadly", thing=when.thing)
        case ("seconds", "lose"):
            return call("time_limit", n=when.number)
        case ("has", "win") if when.number:
            return Call("collect", when.slots)
    return rule


def _constant_for(said: Call) -> str:
    if said.verb in ("sells", "buy"):
        return constant_name(f"{said.thing} price")
    stem = "time limit" if said.verb == "time_limit" else f"{said.thing or said.verb} needed" * (said.verb in GOALS)
    return constant_name(stem)


def _meant(said: Call, outline: Outline) -> list[Statement]:
    verb, thing, field = said.verb, said.thing, said.slots.get("field", "")
    exists, count = thing in (*outline.looks, PLAYER), said.number or outline.counts[thing]
    if (name := _constant_for(said)) in outline.constants and count and verb != "bring":
        return [call("constant", constant=name, amount=count)]
    if verb in ("drops", "gives") and said.other not in outline.looks and (kept := outline.counters.get(said.other)):
        cause = call("dies" if verb == "drops" else "use", thing=thing)
        return [Rule(cause, (), (call("earn", n=said.number or 1, counter=kept),))]
    if verb == "killable":
        return [] if exists and outline.value(thing, "hp") else [call("hp", thing=thing, n=FOE_HP)]
    if verb in _FIELDS and exists and outline.value(thing, _FIELDS[verb]):
        return [call("set", holder=thing, field=_FIELDS[verb], amount=said.number)] * bool(said.number)
    if field not in _FIELDS.values() or (exists and outline.value(thing, field)):
        return [said]
    if field == "damage" and exists and not has_code(outline.code, thing, "on_touch|on_tick") and thing != PLAYER:
        is_weapon = appearance(outline.looks[thing]).is_small and outline.value(PLAYER, field)
        if is_weapon:
            return [Call(verb, said.slots | {"holder": PLAYER})]
    n = round(changed(FOE_HP if field == "hp" else 1, said.slots["amount"], field))
    fact = next(fact for fact, own in _FIELDS.items() if own == field)
    return [call(fact, thing=thing, n=n)] if n else [said] * (field == "damage")


def _with_lives(found: list[Statement], outline: Outline) -> list[Statement]:
    """Lives are no use while a touch loses."""
    spoken = {said.thing for said in calls_in(found) if said.verb in ("deadly", "hurts")}
    if outline.value(PLAYER, "hp") or not any((said.verb, said.thing) == ("hp", PLAYER) for said in calls_in(found)):
        return found
    deadly = [
        name for name in outline.looks if all(has_code(outline.code, name, own) for own in (r"\blose\b", "on_touch"))
    ]
    return [*found, *(call("hurts", thing=name, n=1) for name in deadly if name not in spoken)]


def _refuse_the_unknown(said: list[Statement], found: list[Statement], outline: Outline) -> None:
    for color, _, kind in (singular(name).partition(" ") for name in names_in(said)):
        if color in (colors := outline.colors(kind)) and len(colors) > 1:
            raise Impossible(f"A plan changes all {plural(kind)} alike, and not only the {color} one.")
    made = {own.thing for own in calls_in(found) if "holder" not in own.slots}
    for own in calls_in(found):
        if "holder" in own.slots and own.thing not in {*outline.looks, *made, PLAYER}:
            raise Impossible(f'The world has no kind called "{own.thing}".')
    if PLAYER in names_in(found) and outline.player not in outline.code.kinds():
        raise Impossible("The player's kind is made by code, which a plan cannot change.")


def as_changes(statements: list[Statement], outline: Outline, request: str) -> list[Statement]:
    added = {singular(said.thing) for said in calls_in(statements) if said.verb == "add"} - {*EDIT_CUES["foes"][:2]}
    each = [own for said in statements for own in _for_each_foe(said, outline, added)]
    plain = [_as_a_fact(said) if isinstance(said, Rule) else said for said in Names(each, outline.looks).settled(each)]
    found = [own for said in plain for own in (_meant(said, outline) if isinstance(said, Call) else [said])]
    found = list({str(said): said for said in found}.values())  # a model may say a thing in two ways
    found = _with_lives(with_goals(found, outline, request), outline)
    _refuse_the_unknown(statements, found, outline)
    return [*found, call("edit")]
