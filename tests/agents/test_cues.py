"""What the words of a request allow a model, and what they find missing from its plan."""

import re

import pytest

from boxdream.agents.author.plan import phrases
from boxdream.agents.author.plan.cues import name_slots, number_slots, part_pattern, spoken_of
from boxdream.agents.author.plan.gaps import gaps_in
from boxdream.agents.author.plan.levels import by_level
from boxdream.agents.author.plan.order import in_order
from boxdream.agents.author.plan.places import places_named
from boxdream.agents.author.plan.reading import setting_of, with_details

FORMS = {**phrases.GOALS, **phrases.FACTS, **phrases.LAYOUT}


@pytest.mark.parametrize(
    ("part", "right", "wrong"),
    [
        ("Kill 3 imps in 20 seconds.", "defeat(3, imp); time_limit(20)", ["defeat(20, imp)", "time_limit(3)"]),
        ("Break 3 vases, then slay the imp.", "defeat(3, vase)", ["use(break)", "deadly(imp)", "defeat(vase imp)"]),
        ("Drive my van to the hut.", "drive(van, hut)", ["drive(hut, van)", "chases(van)"]),
        ("Thorns take 2 health.", "hurts(thorn, 2)", ["there(2, thorn)", "hurts(player, 2)", "hurts(van, 2)"]),
        ("The ogre has 9 HP.", "hp(ogre, 9)", ["hurts(ogre, 9)", "boss(ogre)"]),
        ("Find 5 hearts and 2 health potions.", "collect(5, heart); collect(2, potion)", ["defeat(5, heart)"]),
        ("Find the cat in the cemetery.", "reach(cat)", ["reach(cemetery)", "reach(exit)", "wrong_order_loses()"]),
    ],
)
def test_a_part_allows_only_its_own_numbers_names_and_rules(part, right, wrong):
    pattern = part_pattern(FORMS, {}, number_slots(part, part) | name_slots(part), part, part)
    assert [line for line in (right, *wrong) if re.fullmatch(pattern, line)] == [right]


@pytest.mark.parametrize(
    ("part", "given", "missing"),
    [
        ("A ghost hunts you.", "there(ghost)", "chases(ghost)"),
        ("Step in the tar and you lose.", "there(tar)", "deadly(tar)"),
        ("Get the ruby within 9 seconds.", "time_limit(9)", "collect(ruby)"),
        ("Last for 30 seconds.", "time_limit(30)", "survive(30)"),
        ("Gather 4 eggs and take them to the cook.", "collect(4, egg); there(cook)", "bring(egg, cook)"),
        ("Then dig up the chest.", "none()", "use(chest)"),
    ],
)
def test_what_a_plan_leaves_out_is_found_and_then_is_not(part, given, missing):
    (gap,) = gaps_in({part: phrases.read(given)})
    assert re.fullmatch(gap.pattern, missing) and not gaps_in({part: phrases.read(f"{given}; {missing}")})


@pytest.mark.parametrize(
    ("plan", "meant"),
    [
        ({"2 wolves chase me.": "chases(wolf)"}, "chases(wolf); there(2, wolf)"),
        ({"Take 4 red caps.": "collect(cap)"}, "collect(4, red cap)"),
        ({"Only the axe hurts the imp.": "needs(axe, imp)"}, "needs(imp, axe)"),
        ({"The monk needs 3 eggs.": "needs(monk, 3, egg)"}, "bring(3, egg, monk)"),
        ({"Bats take 1 hp.": "hurts(bat, 1)", "I've got 4.": "use(4, bat)"}, "hurts(bat, 1); hp(player, 4)"),
        ({"Then the imp shows up.": "defeat(imp)"}, "then(); hidden(imp); defeat(imp)"),
        ({"Water the roses.": "collect(rose)"}, "use(rose)"),
        ({"The jailer has the key.": "needs(jailer, key)"}, "drops(jailer, key)"),
        ({"Pull the lever.": "use(lever)", "Walk through it.": "reach(lever)"}, "use(lever)"),
        ({"Find the gem,": "collect(gem)", "then kill the imp.": "defeat(imp)"}, "collect(gem); then(); defeat(imp)"),
        (
            {"He is safe until the 3 totems are smashed.": "needs(imp, 3, totem)"},
            "defeat(3, totem); needs(imp, 3, totem)",
        ),
    ],
)
def test_what_the_words_make_plain_is_not_left_to_the_model(plan, meant):
    read = with_details({part: phrases.read(line) for part, line in plan.items()})
    assert "; ".join(map(str, in_order(read))) == meant


def test_the_setting_and_the_constant_come_from_the_words():
    assert list(map(str, setting_of("A rainy labyrinth at midnight"))) == ["time(night)", "weather(rain)", "maze()"]
    assert places_named("A snowy forest. Then a cave.") == ["snow"] and "farm" in places_named("Anywhere")
    names = {name: name for name in ("SWORD_PRICE", "BREAD_PRICE", "LAPS")}
    assert spoken_of(names, "The sword is too dear") == {"SWORD_PRICE": 2, "BREAD_PRICE": 1}


def test_each_part_goes_to_its_own_level_in_whatever_order_they_are_spoken_of():
    plan = {
        "A door in a swamp leads to the second level,": "level(swamp); reach(door)",
        "a desert with 4 stars.": "collect(4, star)",
        "A ghost haunts the first level.": "chases(ghost)",
    }
    ordered = by_level({part: phrases.read(line) for part, line in plan.items()})
    assert "; ".join(map(str, in_order(ordered))) == "reach(door); chases(ghost); level(desert); collect(4, star)"
