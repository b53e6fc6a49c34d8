"""A plan is made in English. The request is put into that, and the world's messages back into the user's language."""

from collections.abc import Callable
from functools import cache

import regex
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from boxdream.agents.author.asking import LETTER, Conversation
from boxdream.agents.author.models import Model
from boxdream.agents.author.plan.appearance import appearance
from boxdream.agents.author.plan.cues import CUES, commands_in, says
from boxdream.agents.author.plan.request import plain, quotations, unquoted
from boxdream.errors import UserError
from boxdream.looks import BOX
from boxdream.looks.words import look_words

ENGLISH, LANGUAGE, GAME, NO_GAME = "English", "its language", "a game", "not a game"
_REFUSAL = "That is not a request for a game. Say what the player does, and what wins."
_COMMAS = ("\uff0c", "\uff1b")  # Chinese joins whole sentences with these
_PIECE = r"(?:“[^”]*”|[^.!?。\uff01\uff1f\uff0c\uff1b]|\.(?=\d))+.?"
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
    words |= CUES["false_friends"]
    found = dict.fromkeys(regex.findall(r"\L<words>", request.lower(), words=words))
    return f"\n({', '.join(f'{word}: {words[word]}' for word in found)})".replace("-", " ") * bool(found)


class Language:
    def __init__(self, model: Model, request: str, is_whole_game: bool) -> None:
        self._model, self._request, self._is_whole_game = model, plain(request), is_whole_game
        self._name, self._english, self._messages = ENGLISH, "", dict[str, str]()

    def english(self) -> str:
        if not self._english:
            if not any(map(str.isalnum, self._request)):
                raise UserError(_REFUSAL)
            likely = _likely(unquoted(self._request))
            english = self._translated(likely) if likely != [ENGLISH] else self._request
            if self._is_whole_game and not self._is_a_game(english):
                raise UserError(_REFUSAL)
            self._english = english
        return self._english

    def _translated(self, likely: list[str]) -> str:
        """Each piece is a key of the answer, so the model cannot pass one over."""
        pieces = dict.fromkeys(filter(None, map(str.strip, regex.findall(_PIECE, self._request))))
        patterns = {LANGUAGE: "|".join(likely)} | dict.fromkeys(pieces, f"{LETTER}+")
        answer = Conversation(self._model, "english").fill(self._request + _glossary(self._request), patterns)
        self._name = answer[LANGUAGE]
        ended = (
            answer[piece].strip().rstrip(",.")
            + ("," if piece.endswith(_COMMAS) else "." * (answer[piece][-1] not in "!?"))
            for piece in pieces
        )
        return self._request if self._name == ENGLISH else plain(" ".join(ended))

    def _is_a_game(self, english: str) -> bool:
        """The model is asked only if the words leave a doubt, since it has refused real games."""
        if says(CUES["playing"], english) or any(
            appearance(" ".join(words)).look != BOX for _, words, _ in commands_in(english)
        ):
            return True
        return Conversation(self._model, "game").fill(english, {"answer": f"{GAME}|{NO_GAME}"})["answer"] == GAME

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
