"""`create` and `edit` as their user meets them: what is said, what is asked, and which files are written."""

import difflib
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from PIL import Image

from boxdream.agents.author.models import ModelChoice
from boxdream.agents.picture import PICTURES
from boxdream.app.revisions import BY_THE_BOT, as_saved, bots_walkthrough, revise, write_together
from boxdream.engine.inputs import RATE, parse_inputs
from boxdream.engine.rules import Rules
from boxdream.engine.world import World
from boxdream.errors import UserError, needing
from boxdream.files import read_text, refuse_to_overwrite
from boxdream.pictures import read_picture
from boxdream.worlds import is_shipped, walkthrough_of

if TYPE_CHECKING:
    from boxdream.agents.author.writing.sighted import Sighted
    from boxdream.agents.picture.cutouts import Learner

DEFAULT_DETECTOR, DEFAULT_DEPTH = "facebook/detr-resnet-50", "Intel/dpt-large"
LONGEST_REQUEST, LONGEST_WORLD, DETECTED_SIDE = 4000, 200_000, 1333  # characters, characters, pixels
NARROWEST = 8  # a photograph's longer side over its shorter

needing_the_extra = partial(needing, "create", "Writing worlds")


class Dialogue(Protocol):
    def tell(self, text: str) -> None: ...

    def agree(self, question: str, diff: str = "") -> bool: ...


class Photograph(NamedTuple):
    """With the models that are to read it. The caller brings the learner, because play imports this module."""

    path: Path
    learn: "Learner"
    detector: str = DEFAULT_DETECTOR
    depth_model: str = DEFAULT_DEPTH


def _look(photograph: Photograph, world: Path, device: str, talk: Dialogue) -> tuple["Sighted", dict[Path, bytes]]:
    """The place, and the files that go beside the world."""
    picture, name = read_picture(photograph.path, DETECTED_SIDE), photograph.path.name
    if max(picture.size) > NARROWEST * min(picture.size):
        raise UserError(f"{name} is over {NARROWEST} times as long as it is wide. Crop it to one view.")
    from boxdream.agents.picture.models import open_eyes
    from boxdream.agents.picture.sight import look_at
    from boxdream.renderer.device import choose_device

    tell_once = cache(talk.tell)

    def learn(cutout: Image.Image) -> bytes:
        tell_once(f"Learning the looks of what is cut out of {name}. Each takes a few seconds.")
        return photograph.learn(cutout)

    eyes = open_eyes(photograph.detector, photograph.depth_model, choose_device(device), talk.agree)
    sighted, overlay, left_out = look_at(picture, eyes, learn, world.stem)
    shown = ", ".join(filter(None, (sighted.describe_scenery(), sighted.describe())))
    talk.tell(f"{name} shows {shown}." if shown else f"Nothing was found in {name} that can stand in a world.")
    if left_out:
        talk.tell(f"Left out, as having no known place on the ground: {', '.join(left_out)}.")
    files = {world.with_name(file): contents for file, contents in sighted.files.items()}
    return sighted, files | {world.with_suffix(".overlay.png"): overlay}


def _checked(request: str) -> str:
    if not (request := request.encode(errors="replace").decode().strip()):
        raise UserError("Say in words what you want.")
    if len(request) > LONGEST_REQUEST:
        raise UserError(f"The request is over the limit of {LONGEST_REQUEST:,} characters.")
    return request


def _verdict(world: Path, walkthrough: str | None, account: str, known: str | None) -> tuple[str, dict[Path, bytes]]:
    """What to say of the proof, and the walkthrough to save."""
    if not walkthrough:
        return f"No winning walkthrough was found. {account}", {}
    if walkthrough == known:
        return f"{walkthrough_of(world).name} still wins it.", {}
    won, path = f"The bot won it in {len(parse_inputs(walkthrough)) / RATE:.0f} s", bots_walkthrough(world)
    if not path:
        return f"{won}. Your own walkthroughs were left as they are.", {}
    return f"{won}, with the steps in {path.name}.", {path: (BY_THE_BOT + walkthrough).encode()}


@needing_the_extra()
def create(
    request: str, world: Path, photograph: Photograph | None, choice: ModelChoice, force: bool, talk: Dialogue
) -> None:
    request, world = _checked(request), world if world.suffix.lower() == ".lua" else Path(f"{world}.lua")
    beside, image = {name: world.with_suffix(f".{name}.png") for name in PICTURES}, photograph and photograph.path

    def refuse() -> None:
        for path in (world, *beside.values()) if image else (world,):
            refuse_to_overwrite(path, force, image)
            if path.is_dir() or not next(filter(Path.exists, path.resolve().parents)).is_dir():
                raise UserError(f"{path} cannot be a file. Choose another name.")

    refuse()
    sighted, pictures = _look(photograph, world, choice.device, talk) if photograph else (None, {})
    from boxdream.agents.author.jobs import create_world
    from boxdream.app.claims import as_told, first_scenarios

    proven = create_world(choice.open(talk.tell, talk.agree), choice.way, request, sighted, talk.tell)
    verdict, walkthrough = _verdict(world, proven.walkthrough, proven.account, None)
    told, scenarios = first_scenarios(world, proven)
    refuse()
    write_together({world: proven.source.encode(), **pictures, **walkthrough, **scenarios})
    talk.tell(f"Wrote {world}. {verdict}" + f"\nSee how the picture was read in {beside['overlay']}." * bool(image))
    for line in (*told, *as_told(proven)):
        talk.tell(line)
    talk.tell(f"Play it: boxdream play {world}")


def own_copy(world: Path) -> Path:
    """Where an edit of `world` goes. A shipped world is copied to the current folder."""
    if not is_shipped(world):
        return world
    names = (Path(f"my-{world.stem}{f'-{i}' * (i > 1)}.lua") for i in range(1, 10**6))
    return next(path for path in names if not path.exists())


@needing_the_extra()
def edit(request: str, world: Path, choice: ModelChoice, talk: Dialogue) -> Path | None:
    """Returns the file that was written, if the user agreed."""
    request, source, stored = _checked(request), read_text(world), world.read_bytes()
    if len(source) > LONGEST_WORLD:
        raise UserError(f"{world} is over the {LONGEST_WORLD:,} characters that a model may be asked to edit.")
    if choice.way == "plan":  # Lua may be asked to mend a world that does not load
        World(Rules.read(world), log=lambda _: None).close()
    keys, target = walkthrough_of(world), own_copy(world)
    if known := read_text(keys) if keys.exists() else None:
        parse_inputs(known, str(keys))  # a fault in it is named before the model is woken
    from boxdream.agents.author.jobs import edit_world
    from boxdream.app.claims import as_told, more_scenarios

    proven = edit_world(choice.open(talk.tell, talk.agree), choice.way, request, world, source, known, talk.tell)
    verdict, walkthrough = _verdict(target, proven.walkthrough, proven.account, known if target == world else None)
    diff = difflib.unified_diff(
        source.split("\n"), proven.source.split("\n"), str(world), str(target), n=2, lineterm=""
    )
    told, scenarios = more_scenarios(world, target, source, proven)
    if not talk.agree(" ".join([verdict, *told, *as_told(proven), "Apply this?"]), "\n".join(diff)):
        talk.tell("Nothing was changed.")
        return None
    if world.read_bytes() != stored:
        raise UserError(f"{world} was saved while the model worked, so it was left as it is. Ask again.")
    if target != world:
        refuse_to_overwrite(target, False)
        write_together({target: stored})
    revise(target, as_saved(stored, proven.source), walkthrough | scenarios)
    return target
