"""From a request's words to parts, numbers, names and looks."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from boxdream.agents.author.asking import ABOUT_THE_WHOLE, PROMPTS
from boxdream.agents.author.plan import phrases
from boxdream.agents.author.plan.appearance import LOOKALIKES, appearance
from boxdream.agents.author.plan.names import Names
from boxdream.agents.author.plan.places import PLACES
from boxdream.agents.author.plan.request import MOST_PARTS, numbers_in, parts_of, plain
from boxdream.bench.cases import cases
from boxdream.looks.lasting import LASTING
from boxdream.looks.library import library
from boxdream.looks.materials import MATERIALS

FORMS = {**phrases.GOALS, **phrases.FACTS, **phrases.LAYOUT, **phrases.CHANGES, **phrases.NOTHING}
SLOTS = dict.fromkeys(("field", "constant", "counter", "color", "material", "view", "key"), "[a-zA-Z_.]+")
SLOTS |= dict.fromkeys(("rule", "message", "amount"), "[x+-]?[0-9.]+")
ANY = phrases.statements_pattern(FORMS, SLOTS, phrases.rule_pattern(phrases.CAUSES, phrases.EFFECTS, SLOTS))


@pytest.mark.parametrize(
    ("words", "numbers"),
    [
        ("Twenty-five coins in two minutes", [25, 120]),
        ("a dozen eggs, half a dozen hens, two hundred points", [12, 6, 200]),
        ("half a minute, a minute and a half, 2:15, 1.5 min, 45s", [30, 90, 135, 45]),
        ("a 3D game with level 2, the 4th gate, the blue one and “9 lives”", []),
    ],
)
def test_numbers_are_put_in_digits_and_times_in_seconds(words, numbers):
    assert numbers_in(" ".join(parts_of(words))) == numbers


def test_a_request_is_read_alike_however_it_was_typed():
    clean = ["Find 2 keys.", "Say “Two. Then three”", "then leave."]
    for typed in (
        'Find two keys. Say "Two. Then three" then leave.',
        "\ufeff- Find  TWO keys\r\n\r\n- Say « Two. Then three » then leave.\r\n",
    ):
        assert parts_of(plain(typed)) == clean


@given(st.text(st.sampled_from('ab 1.,;"“”\n\\then'), max_size=200) | st.text(max_size=60))
def test_any_text_gives_a_few_parts_that_need_no_escapes(text):
    parts = parts_of(plain(text))
    assert len(parts) <= MOST_PARTS and all(part and not re.search(r'["\\\n]', part) for part in parts)


@given(st.from_regex(ANY, fullmatch=True, alphabet=st.characters(codec="utf-8")))
def test_whatever_the_pattern_allows_is_read_whole(line):
    assert list(map(str, phrases.read(line))) == list(dict.fromkeys(line.split("; ")))


def test_the_examples_are_cut_and_held_as_a_request_is_and_are_no_benchmarks():
    answers = [*PROMPTS["create"]["examples"], *(answer for _, answer in PROMPTS["edit"]["examples"])]
    measured = {case.request for split in ("dev", "test") for case in cases(split)}
    for answer in answers:
        parts = [key for key in answer if key not in ABOUT_THE_WHOLE]
        assert parts_of(" ".join(parts)) == parts and all(re.fullmatch(ANY, answer[part]) for part in parts)
        assert " ".join(parts) not in measured


@pytest.mark.parametrize(
    ("said", "known", "meant"),
    [
        ("defeat(2, grey wolves); hp(the wolf, 3)", {}, "defeat(2, grey wolf); hp(grey wolf, 3)"),
        ("collect(apple); deadly(rotten apple)", {}, "collect(apple); deadly(rotten apple)"),
        ("there(2, bell); use(red bell); use(blue bell)", {}, "use(red bell); use(blue bell)"),
        ("reach(castle); needs(castle door, key)", {}, "reach(castle); needs(castle door, key)"),
        ("player_is(cat); hp(cat, 9); collect(time)", {}, "player_is(cat); hp(player, 9)"),
        ("remove(soldiers); add(red guard)", {"Guard": "soldier"}, "remove(Guard); add(red guard)"),
    ],
)
def test_each_kind_gets_one_name(said, known, meant):
    statements = phrases.read(said)
    assert "; ".join(map(str, Names(statements, known).settled(statements))) == meant


def test_looks_are_chosen_by_meaning_and_every_place_has_its_own():
    names = {"zombie guard": "zombie", "lava pool": "lava", "spike pit": "spikes", "exit": "portal", "qzx": "box"}
    assert {name: appearance(name).look for name in names} == names and appearance("golden key") == ("key", "gold")
    assert {*LOOKALIKES.values()} <= {*library(), *MATERIALS, *LASTING}
    for place in PLACES.values():
        assert {
            *place.inside,
            *place.outside,
            place.hero,
            *filter(None, [place.fence, place.lamps]),
        } <= library().keys()
        assert {place.ground, place.walls, place.floor or place.ground} <= MATERIALS.keys()
