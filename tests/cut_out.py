"""Quicker learners for what is cut out of a photograph."""

from importlib.resources import files


def unlearned(_picture):
    return (files("boxdream.looks") / "library" / "bush.look").read_bytes()


def hurry(monkeypatch):
    monkeypatch.setattr("boxdream.app.cutouts.DETAIL", 0.1)
    monkeypatch.setattr("boxdream.app.cutouts.EFFORT", 0.3)
