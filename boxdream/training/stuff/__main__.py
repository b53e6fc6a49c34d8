"""python -m boxdream.training.stuff ROOT, where ROOT holds the unpacked packages that labels.toml names."""

import sys
import tomllib
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file
from torch import Tensor
from torch.nn import functional as F

from boxdream.agents.picture.stuff import BACKBONE, LAYER, Features, Stuff
from boxdream.hub import fetch
from boxdream.training.stuff.samples import read_sample

DECAY, FOLDS = 0.02, 4


def _labelled(features: Tensor, rectangles: dict[str, str]) -> tuple[Tensor, Tensor]:
    """The patches whose middles are in a rectangle, and their classes."""
    labels = torch.full(features.shape[:2], -1)
    for name, listed in rectangles.items():
        for digits in listed.split():
            left, top, right, bottom = (
                round(int(digit, 11) / 10 * side) for digit, side in zip(digits, labels.shape[::-1] * 2, strict=True)
            )
            labels[top:bottom, left:right] = Stuff[name.upper()]
    return features[labels >= 0], labels[labels >= 0]


def _fit(samples: list[tuple[Tensor, Tensor]]) -> torch.nn.Linear:
    """Logistic regression. A large rectangle counts for little more than a small one."""
    features, labels = map(torch.cat, zip(*samples, strict=True))
    weights = torch.cat([own.bincount()[own] ** -0.5 for _, own in samples])
    weights /= labels.bincount(weights)[labels] ** 0.5
    torch.manual_seed(0)
    layer = torch.nn.Linear(features.shape[1], len(Stuff))
    optimiser = torch.optim.LBFGS(layer.parameters(), max_iter=80, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        total = F.cross_entropy(layer(features), labels, reduction="none") @ weights / weights.sum()
        (total := total + DECAY * layer.weight.square().sum()).backward()
        return total

    optimiser.step(loss)
    return layer


def main(root: Path) -> None:
    features = Features(fetch(BACKBONE, lambda question: print(question, "Yes.") is None), torch.device("cpu"))
    labels = tomllib.loads(Path(__file__).with_name("labels.toml").read_text(encoding="utf-8"))
    samples = [_labelled(features(np.asarray(read_sample(root, name))), own) for name, own in labels.items()]
    confusion = np.zeros((len(Stuff), len(Stuff)))
    for fold in range(FOLDS):
        layer = _fit([sample for i, sample in enumerate(samples) if i % FOLDS != fold])
        for patches, wanted in samples[fold::FOLDS]:
            np.add.at(confusion, (wanted.numpy(), layer(patches).argmax(dim=1).numpy()), 1)
    print(
        f"{len(samples)} pictures. In those left out, {confusion.trace() / confusion.sum():.0%} of patches are right:"
    )
    print(", ".join(f"{kind.name.lower()} {confusion[kind, kind] / confusion[kind].sum():.0%}" for kind in Stuff))
    save_file(_fit(samples).state_dict(), LAYER)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
