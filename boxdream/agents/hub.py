"""Finding a pretrained model: in a folder, in the cache, or on Hugging Face once the user knows its size."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import huggingface_hub as hub
import transformers
from huggingface_hub.errors import HTTPError
from safetensors import SafetensorError

from boxdream.errors import UserError, first_line

WANTED = (".safetensors", ".json", ".jinja", ".txt", ".model")  # no pickles, and no code


def _is_whole(folder: Path) -> bool:
    return (folder / "config.json").is_file() and any(folder.glob("*.safetensors"))


def fetch(name: str, agree: Callable[[str], bool]) -> Path:
    """The model's folder. One that is already here is used without a word to the network."""
    if (folder := Path(name).expanduser()).exists():
        if not _is_whole(folder):
            raise UserError(
                f"{name} is not a folder with a config.json and .safetensors weights. "
                "For a .gguf file, serve it with llama.cpp or Ollama, and give --endpoint."
            )
        return folder
    try:
        config = hub.try_to_load_from_cache(name, "config.json")
        if isinstance(config, str) and _is_whole(Path(config).parent):
            return Path(config).parent
        files = [f.rfilename for f in hub.model_info(name).siblings or []]
        files = [file for file in files if "/" not in file and file.endswith(WANTED)]
        sizes = {file: hub.get_hf_file_metadata(hub.hf_hub_url(name, file)).size or 0 for file in files}
        if "config.json" not in sizes or not any(file.endswith(".safetensors") for file in sizes):
            raise UserError(f'"{name}" has no .safetensors weights for transformers.')
        if not agree(f"{name} is a download of {sum(sizes.values()) / 1e9:.2f} GB from Hugging Face. Go on?"):
            raise UserError("Nothing was downloaded.")
        for file in sorted(sizes, key=lambda file: file == "config.json"):  # last, so that it marks a whole download
            config = hub.hf_hub_download(name, file)
        return Path(str(config)).parent
    except (OSError, ValueError, HTTPError) as error:
        cause = first_line(error)
        raise UserError(f'"{name}" is not a folder, and could not be had from Hugging Face: {cause}') from error


@contextmanager
def loading(folder: Path, what: str) -> Iterator[None]:
    """Quietly, and with one message if the files are not `what` they should be."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError, KeyError, RuntimeError, ImportError, SafetensorError) as error:
        cause = first_line(error)
        raise UserError(f"{folder} cannot be loaded as {what}: {cause}") from error
