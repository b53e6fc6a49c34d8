"""What a part of a request may do to a number: "8" replaces it, "+2" and "-2" move it, and "x0.5" scales it."""

import re

from boxdream.agents.author.plan.cues import EDIT_CUES, says
from boxdream.agents.author.plan.request import without_idle_numbers

_WORDS = EDIT_CUES["amounts"]
_NUMBER = re.compile(r"(?<![\w.])(x?)(\d{1,4}(?:\.\d\d?)?|one\b(?! of))(?!\d|st\b|nd\b|rd\b|th\b)", re.I)
_FACTORS = {"twice|doubl": 2, "tripl|thrice": 3, "quadrupl": 4, "hal[fv]": 0.5}
SOMEWHAT, MUCH = 1.5, 2


def _factor(factor: float, after: str) -> str:
    """Twice as slow is half as fast."""
    return f"x{round(1 / factor if factor > 1 and re.match(_WORDS['inverted'], after) else factor, 3):g}"


def _stated(found: re.Match[str], signs: str) -> list[str]:
    number = 1 if found[2].lower() == "one" else float(found[2])
    before, after = found.string[: found.start()].lower(), found.string[found.end() :].lower()
    if found[1] or re.match(r"x\b| times (?:as |\w+er\b|more|less|the|its|their|my)", after):
        return [_factor(number, after)]
    if re.match(r" ?(?:%|per ?cent)", after):
        shares = [1 + float(f"{sign}{number}") / 100 for sign in signs if not before.endswith("to ")]
        return [_factor(share, "") for share in shares or [number / 100] if share > 0]
    if moved := re.match(r" (?:\w+ )?(?:(more|extra|additional|longer)|less|fewer|shorter)\b(?! than)", after):
        return [f"{'+' if moved[1] else '-'}{number:g}"]
    is_step = re.search(r"(?:by|extra|another|additional|\+) ?$", before) or (
        before.endswith("add ") and re.match(r" (?:seconds|hp|health|hit|li[fv])\w* (?:points? )?to\b", after)
    )
    return [f"{sign}{number:g}" for sign in signs or "+"] if is_step else [f"{number:g}"]


def amounts_in(part: str, is_last: bool = True) -> list[str]:
    """A complaint that something is too fast counts only if nothing follows to say what to do about it."""
    part = re.sub(r"\ball \d+(?= (?:half|twice|\w+er\b|of them))", "all", without_idle_numbers(part))
    wish = re.sub(r"\btoo \w+", "", part, flags=re.I)
    signs = "".join(
        sign
        for sign, way in (("+", "up"), ("-", "down"))
        if says(_WORDS[way], wish) or (is_last and says(_WORDS[f"wants_{way}"], part))
    )
    found = [amount for number in _NUMBER.finditer(part) for amount in _stated(number, signs)]
    found += [_factor(by, part[at.end() :]) for words, by in _FACTORS.items() if (at := says(words, part))]
    if not any(amount[0] in "x+-" for amount in found) or says(_WORDS["a_second_wish"], part):
        vague = {"+": MUCH if says(_WORDS["much"], part) else SOMEWHAT, "-": 1 / MUCH}
        found += [f"x{vague[sign]:g}" for sign in signs]
    return list(dict.fromkeys(found + ["0"] * bool(says(_WORDS["none"], part))))


def is_relative(amount: str) -> bool:
    return amount[0] in "x+-"


def changed(old: float, amount: str, name: str) -> float:
    """What was whole stays whole, since a world may print it with %d. A `name` such as speed is no count."""
    if not is_relative(amount):
        return float(amount)
    new = max(old * float(amount[1:]) if amount[0] == "x" else old + float(amount), 0)
    is_count = old == int(old) and not says(_WORDS["measures"], name.replace("_", " "))
    return max(round(new), new > 0) if is_count else round(new, 3)
