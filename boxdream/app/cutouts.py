"""The looks of what `create` cuts out of a photograph, from the learner that `learn` uses."""

from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

DETAIL, EFFORT = 2, 0.4
BRIGHTEN = 0.4  # stops. A photograph has its own shade, and the renderer adds more.


def learn_cutout(picture: Image.Image) -> bytes:
    """A drawing is seen from the north, and a photograph from the south, so it is turned round."""
    from boxdream.training.learn import job

    with TemporaryDirectory() as folder:
        picture.save(source := Path(folder, "cutout.png"))
        order = job.Order(source=source, turn=180, fills=True, brighten=BRIGHTEN, detail=DETAIL, effort=EFFORT)
        return job.learn(order, order.subject(), lambda rounds, _: rounds)
