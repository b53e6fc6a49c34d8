"""A plan is made in English. The request is put into that, and the world's messages back into the user's language."""

from collections.abc import Callable

import regex

from boxdream.agents.author.asking import LETTER, Conversation
from boxdream.agents.author.models import Model
from boxdream.agents.author.plan.request import plain, quotations
from boxdream.errors import UserError
from boxdream.looks.words import look_words

ENGLISH, NO_GAME = "English", "not a game"
# A small model mistakes one language for another, so the writing narrows its choice.
_SCRIPTS = {
    "Hiragana": "Japanese",
    "Katakana": "Japanese",
    "Hangul": "Korean",
    "Han": "Chinese",
    "Cyrillic": "Russian Ukrainian Bulgarian Serbian",
    "Arabic": "Arabic Persian Urdu",
    "Devanagari": "Hindi",
    **{name: name for name in ("Greek", "Hebrew", "Thai")},
}
_OTHERS = (
    "Spanish French German Portuguese Italian Dutch Polish Swedish Danish Norwegian Finnish Czech Hungarian Romanian "
    "Catalan Turkish Indonesian Vietnamese"
)


def _glossary(request: str) -> str:
    """The library knows its looks' Chinese names better than a small model does."""
    words = {word: look for word, look in look_words().items() if len(word) > 1 and not word.isascii()}
    found = dict.fromkeys(regex.findall(r"\L<words>", request, words=words))
    return f"\n({', '.join(f'{word}: {words[word]}' for word in found)})".replace("-", " ") * bool(found)


class Language:
    def __init__(self, model: Model, request: str, is_whole_game: bool) -> None:
        self._model, self._request, self._is_whole_game = model, plain(request), is_whole_game
        self._name, self._english, self._messages = ENGLISH, "", dict[str, str]()

    def english(self) -> str:
        if not self._english:
            own = regex.sub("“.*?”", "", self._request)
            scripts = (names for script, names in _SCRIPTS.items() if regex.search(rf"\p{{{script}}}", own))
            names = next(scripts, _OTHERS).replace(" ", "|")
            pattern = "|".join(
                [*[ENGLISH] * ("Spanish" in names), *[NO_GAME] * self._is_whole_game, f"({names}): {LETTER}+"]
            )
            answer = Conversation(self._model, "english").fill(self._request + _glossary(own), {"answer": pattern})[
                "answer"
            ]
            if answer == NO_GAME or not any(map(str.isalnum, self._request)):
                raise UserError("That is not a request for a game. Say what the player does, and what wins.")
            self._name, _, translation = answer.partition(": ")
            self._english = plain(translation) if self._name != ENGLISH and translation.strip() else self._request
        return self._english

    def written(self, write: Callable[..., str]) -> str:
        """`write` takes a `message` function. It runs once to find the messages, and again to use them translated."""
        wanted = dict[str, str]()
        source = write(message=lambda english: wanted.setdefault(english, english))
        if self._name == ENGLISH:
            return source
        self._messages |= dict(zip(quotations(self._english), quotations(self._request), strict=False))
        self._messages |= {english: english for english in wanted if english in self._request}  # a name
        if fresh := [english for english in wanted if english not in self._messages]:
            question, patterns = f"Into {self._name}: {' | '.join(fresh)}", dict.fromkeys(fresh, f"{LETTER}{{1,100}}")
            self._messages |= Conversation(self._model, "messages").fill(question, patterns)
        return write(message=self._messages.__getitem__)
