"""What the writers of kinds, quests and rules all do to a world's Lua."""

import re
from collections.abc import Callable
from typing import NamedTuple

from boxdream.agents.author.plan.names import plural
from boxdream.agents.author.writing import hooks
from boxdream.agents.author.writing.source import Source, indent, text
from boxdream.worlds.starter import lua_string

USUAL_HP, ENDINGS = 10, {"win": "You win!", "lose": "You lose."}


class Draftsman(NamedTuple):
    """The file being written, its player's kind, and what turns a message into the user's language."""

    source: Source
    player: str
    message: Callable[[str], str]

    def quoted(self, english: str) -> str:
        return lua_string(self.message(english))

    def add(self, kind: str, hook: str, code: str, first: bool = False) -> None:
        self.source.use_helpers(code)
        hooks.add_behaviour(self.source, kind, hook, code, first)

    def make_mortal(self, kind: str) -> None:
        source = self.source
        if kind not in source.kinds():  # declared by code, whose business this is
            return
        if not hooks.declared(source, kind, "hp"):
            hooks.set_field(source, kind, "hp", str(USUAL_HP))
        if not hooks.declared(source, kind, "bar") and "player.hp" not in text(source.function("hud")):
            hooks.set_field(source, kind, "bar", "true")
        if not hooks.declared(source, kind, "on_death"):
            hooks.set_field(source, kind, "on_death", f"function() lose {self.quoted(ENDINGS['lose'])} end")

    def let_follow(self, kind: str) -> None:
        if "following" not in text(self.source.kinds()[kind]):
            self.add(kind, "on_tick", "if {self}.following then follow({self}) end")
            hooks.set_field(self.source, kind, "speed", "3.5")
            hooks.set_field(self.source, kind, "solid", "true")

    def show_held(self, kind: str) -> None:
        if plural(kind).upper() in text(self.source.function("hud")):  # as its author shows it
            return
        label = lua_string(f"{self.message(plural(kind).capitalize())} ")
        hooks.show(self.source, f"{label} .. player:count_of {lua_string(kind)}")

    def counted(self, deed: str, amount: str = "1") -> str:
        """Code that counts it, if the quest has such a deed."""
        wanted = f"deed = {lua_string(deed)}" in text(self.source.locals().get("QUEST"))
        said = f"advance {lua_string(deed)}" if amount == "1" else f"advance({lua_string(deed)}, {amount})"
        return f"\n{said}" * wanted


def repeated(code: str, times: int) -> str:
    return _enclosed(f"for _ = 1, {times} do", code) if times > 1 else code


def _enclosed(head: str, code: str) -> str:
    short = "\n" not in code and len(head) + len(code) < 90
    return f"{head} {code} end" if short else f"{head}\n{indent(code, '  ')}\nend"


def block(tests: list[str], body: list[str]) -> str:
    if len(body) == 1 and not tests and re.match(r"(win|lose|say) ", body[0]):
        return body[0]
    return _enclosed(f"if {' and '.join(tests)} then" if tests else "do", "\n".join(body))
