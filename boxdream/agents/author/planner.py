"""The way that a small model writes: it turns each part of a request into a few calls, and we turn those into Lua.

The parts are the keys of its answer, so it cannot pass one over. A part whose calls leave out something that it states
is asked for again, and the user is told of any that is still not done.
"""

from collections.abc import Callable, Mapping
from functools import partial

from boxdream.agents.author.asking import ABOUT_THE_WHOLE, LETTER, PROMPTS, Conversation, about_a_world
from boxdream.agents.author.chat import Impossible, Tell
from boxdream.agents.author.editing import form, reading
from boxdream.agents.author.editing.changes import as_changes
from boxdream.agents.author.editing.edit import write_edit
from boxdream.agents.author.editing.outline import Outline
from boxdream.agents.author.language import Language
from boxdream.agents.author.models import Model
from boxdream.agents.author.plan import phrases
from boxdream.agents.author.plan.appearance import appearance, stand_in
from boxdream.agents.author.plan.cues import Plan, commands_in, name_slots, number_slots, part_pattern
from boxdream.agents.author.plan.game import Game
from boxdream.agents.author.plan.gaps import Gap, gaps_in
from boxdream.agents.author.plan.levels import by_level, first_level_text
from boxdream.agents.author.plan.names import PLAYER, Names, names_in
from boxdream.agents.author.plan.order import in_order
from boxdream.agents.author.plan.phrases import Call, Forms, Statement
from boxdream.agents.author.plan.places import places_named
from boxdream.agents.author.plan.reading import setting_of, with_answer, with_details
from boxdream.agents.author.plan.request import parts_of
from boxdream.agents.author.proof import Draft
from boxdream.agents.author.writing.claims import claims_of
from boxdream.agents.author.writing.sighted import Sighted
from boxdream.agents.author.writing.world import Heading, write_world
from boxdream.looks import BOX

ROUNDS = 2  # of asking for what is left out
FEW_WORDS = 8  # a request of fewer leaves things to the model, which may then name its own
_OUR_OWN = (*phrases.SETTING, "maze")  # a model may say these, but only the request's words count


class _Planner:
    def __init__(self, model: Model, task: str, request: str, tell: Tell) -> None:
        self._model, self._tell, self._request, self._tries = model, tell, request, 0
        self._talk, self._language = Conversation(model, task), Language(model, request, task == "create")

    def _detailed(self, plan: Plan) -> Plan:
        return with_details(plan)

    def _gaps(self, plan: Plan) -> list[Gap]:
        return gaps_in(plan)

    def _plan(
        self, question: str, complaint: str | None, patterns: dict[str, str], picture: bytes | None = None
    ) -> tuple[Plan, dict[str, str]]:
        """The plan, and the answers for the keys that are no part of the request."""
        self._tries += 1
        question = f"{PROMPTS['again']['whole'].format(complaint=complaint)}\n" * bool(complaint) + question
        answer = self._talk.fill(question, patterns, picture, self._tries > 2)
        plan = self._detailed({part: phrases.read(answer.pop(part)) for part in self._parts()})
        asked = set[tuple[str, str]]()
        for _ in range(ROUNDS):
            if not (gaps := [gap for gap in self._gaps(plan) if (gap.text, gap.pattern) not in asked]):
                break
            self._tell("Asking for what the plan left out.")
            asked |= {(gap.text, gap.pattern) for gap in gaps}
            texts = {gap.text: [own for own in gaps if own.text == gap.text] for gap in gaps}
            wanted = {key: "; ".join(gap.pattern for gap in own) for key, own in texts.items()}
            for key, line in self._talk.fill(" ".join(texts), wanted).items():
                for gap, said in zip(texts[key], line.split("; "), strict=True):
                    plan = self._detailed(with_answer(plan, gap, said))
        return plan, answer

    def _undone(self, plan: Plan) -> list[str]:
        unsaid = [part for part, said in plan.items() if any(own.verb == "cannot" for own in phrases.calls_in(said))]
        return list(dict.fromkeys([*unsaid, *(gap.part for gap in self._gaps(plan))]))

    def _parts(self) -> list[str]:
        return [f"{part}." if part in ABOUT_THE_WHOLE else part for part in parts_of(self._language.english())]

    def _game(self, statements: list[Statement], known: Mapping[str, str], present: Mapping[str, int]) -> Game:
        looks = {
            name: appearance(known.get(name, "person" if name == PLAYER else name)) for name in names_in(statements)
        }
        if unknown := [name for name, own in looks.items() if own.look == BOX and name not in known]:
            self._tell("Choosing looks.")
            chosen = Conversation(self._model, "looks").fill(", ".join(unknown), dict.fromkeys(unknown, phrases.NAME))
            for name in unknown:
                verbs = {said.verb for said in phrases.calls_in(statements) if said.thing == name}
                looks[name] = stand_in(chosen[name], verbs, looks[name].color)
        return Game(statements, looks, self._language.english(), present)

    def _draft(self, game: Game, write: Callable[..., str], undone: list[str]) -> Draft:
        layouts = (self._language.written(partial(write, seed=seed)) for seed in range(2))
        return Draft(next(layouts), claims_of(game), undone, layouts)


class WorldPlanner(_Planner):
    def __init__(self, model: Model, request: str, sighted: Sighted | None, tell: Tell) -> None:
        super().__init__(model, "create", request, tell)
        self._sighted = sighted

    def write(self, complaint: str | None) -> Draft:
        self._tell("Planning the game.")
        sighted, request = self._sighted, " ".join(parts := self._parts())
        seen = dict(sighted.counts) if sighted else {}
        forms = {**phrases.GOALS, **phrases.FACTS, **phrases.SETTING, **phrases.LAYOUT, **phrases.NOTHING}
        forms = {verb: form for verb, form in forms.items() if not sighted or verb != "level"}
        effects: Forms = {verb: form for verb, form in phrases.EFFECTS.items() if verb != "win"}
        is_free = self._tries > 1 or (len(request.split()) < FEW_WORDS and not any(commands_in(request)))
        patterns = dict[str, str]()
        for i, part in enumerate(parts):
            names = {} if is_free else name_slots(" ".join(parts[: i + 1]), seen)
            names |= {} if is_free else {"money": name_slots(request, ["coin"])["money"]}  # a price often comes later
            slots = number_slots(part, request) | names
            patterns[part] = part_pattern(forms, effects, slots, part, request)
        patterns |= {"place": "|".join(places_named(first_level_text(parts))), "title": f"{LETTER}{{1,40}}"}
        more = "\n" + PROMPTS["again"]["sighted"].format(things=sighted.describe()) if sighted and seen else ""
        plan, answer = self._plan(request + more, complaint, patterns, sighted.png if sighted else None)
        statements = [
            said for said in in_order(by_level(plan)) if not (isinstance(said, Call) and said.verb in _OUR_OWN)
        ]
        statements += setting_of(request)
        known, undone = {name: name for name in seen}, self._undone(plan)
        game = self._game(Names(statements, known).settled(statements), known, seen)
        if not game.steps:
            raise Impossible(f'A plan cannot do this: "{" ".join(undone)}"' if undone else "It has no goal that wins.")
        heading = Heading(self._request, answer["title"], answer["place"])
        return self._draft(game, partial(write_world, game, heading, sighted=sighted), undone)


class EditPlanner(_Planner):
    def __init__(self, model: Model, request: str, outline: Outline, tell: Tell) -> None:
        super().__init__(model, "edit", request, tell)
        self._outline, self._form, self._found_nothing = outline, list[form.Part](), False

    def _parts(self) -> list[str]:
        return list(dict.fromkeys(wish for part in super()._parts() for wish in form.wishes_in(part)))

    def _detailed(self, plan: Plan) -> Plan:
        return reading.with_details(plan, self._outline)

    def _gaps(self, plan: Plan) -> list[Gap]:
        return reading.gaps_in(plan, self._form)

    def write(self, complaint: str | None) -> Draft:
        self._tell("Choosing the changes.")
        outline, request = self._outline, " ".join(parts := self._parts())
        self._form = [form.Part(outline, parts, i, self._found_nothing) for i in range(len(parts))]
        question = about_a_world(form.shown(outline, self._form), request)
        if self._found_nothing:  # the request may only have lacked our words, so it is read afresh
            self._talk, complaint = Conversation(self._model, "edit"), None
        plan, _ = self._plan(question, complaint, {part.text: part.pattern for part in self._form})
        statements = as_changes([own for said in plan.values() for own in said], outline, request)
        if all(said.verb in (*phrases.NOTHING, "edit") for said in phrases.calls_in(statements)):
            self._found_nothing = True
            raise Impossible(f'A plan cannot do this: "{self._request}" A stronger model can, with --write lua.')
        game = self._game(statements, outline.looks, {name: outline.counts[name] for name in outline.looks})
        return self._draft(game, partial(write_edit, outline, game), self._undone(plan))
