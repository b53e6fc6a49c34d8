"""A plan is made in English. The request is put into that, and the world's messages back into the user's language."""

from collections.abc import Callable
from functools import cache

import regex
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from boxdream.agents.author.asking import LETTER, Conversation
from boxdream.agents.author.models import Model
from boxdream.agents.author.plan.cues import CUES, commands_in, says
from boxdream.agents.author.plan.request import plain, quotations
from boxdream.errors import UserError
from boxdream.looks.words import look_words

ENGLISH, NO_GAME = "English", "not a game"
_CODES = "en es fr de pt it nl pl sv da no fi cs hu ro ca tr id vi ja ko zh ru uk bg sr ar fa ur hi el he th"
_LANGUAGES = (
    "English Spanish French German Portuguese Italian Dutch Polish Swedish Danish Norwegian Finnish Czech Hungarian "
    "Romanian Catalan Turkish Indonesian Vietnamese Japanese Korean Chinese Russian Ukrainian Bulgarian Serbian Arabic "
    "Persian Urdu Hindi Greek Hebrew Thai"
)
_NAMES = dict(zip(_CODES.split(), _LANGUAGES.split(), strict=True))
SURE = 0.9


@cache
def _identifier() -> LanguageIdentifier:
    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages(list(_NAMES))
    return identifier


def _likely(words: str) -> list[str]:
    """A small model mistakes one language for another, so it chooses among these. A few words may be English."""
    (_, most), *_ = ranked = _identifier().rank(words)
    likely = [_NAMES[code] for code, chance in ranked if chance >= most / 4]
    return list(dict.fromkeys(likely + [ENGLISH] * (most < SURE)))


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
            ways = [name if name == ENGLISH else f"{name}: {LETTER}+" for name in _likely(own)]
            answer = self._ask(self._request + _glossary(own), ways) if ways != [ENGLISH] else ENGLISH
            self._name, _, translation = answer.partition(": ")
            english = plain(translation) if translation.strip() else self._request
            if not any(map(str.isalnum, self._request)) or (self._is_whole_game and not self._is_a_game(english)):
                raise UserError("That is not a request for a game. Say what the player does, and what wins.")
            self._english = english
        return self._english

    def _ask(self, question: str, ways: list[str]) -> str:
        return Conversation(self._model, "english").fill(question, {"answer": "|".join(ways)})["answer"]

    def _is_a_game(self, english: str) -> bool:
        """The model is asked only if the words leave a doubt, since it has refused real games."""
        is_plain = says(CUES["playing"], english) or sum(len(words) for _, words, _ in commands_in(english)) > 1
        return bool(is_plain) or self._ask(english, [ENGLISH, NO_GAME]) == ENGLISH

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
