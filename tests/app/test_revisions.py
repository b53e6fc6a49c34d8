import stat
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from boxdream.app.revisions import as_saved, revise, undo
from boxdream.errors import UserError

lines = st.lists(st.text("aé币 ", max_size=3), max_size=8)


@given(lines, lines, st.sampled_from(["\n", "\r\n", "\r"]), st.sampled_from(["utf-8", "utf-8-sig"]))
def test_an_edit_is_saved_as_its_file_was(old, new, ending, encoding):
    def saved(rows):
        return ending.join(["-- first", *rows]).encode(encoding)

    if old:
        assert as_saved(saved(old), "\n".join(["-- first", *new])) == saved(new)


def test_mixed_line_ends_stay_on_the_lines_that_did_not_change():
    assert as_saved(b"a\r\nb\nc\r\n", "a\nb\nd\n") == b"a\r\nb\nd\r\n"


def test_edits_are_undone_in_turn_through_a_link_and_never_over_later_work():
    real, world, keys = Path("real.lua"), Path("w.lua"), Path("w.keys")
    real.write_bytes(b"0")
    real.chmod(0o640)
    world.symlink_to(real)
    revise(world, b"1", {keys: b"w 1"})
    revise(world, b"2", {keys: b"w 2"})
    assert world.is_symlink() and real.read_bytes() == b"2" and stat.S_IMODE(real.stat().st_mode) == 0o640

    real.write_bytes(b"2, and mine")
    with pytest.raises(UserError, match="changed since"):
        undo(world)
    real.write_bytes(b"2")
    undo(world)
    assert (real.read_bytes(), keys.read_bytes()) == (b"1", b"w 1")
    undo(world)
    assert real.read_bytes() == b"0" and not keys.exists()
    with pytest.raises(UserError, match="no edit to undo"):
        undo(world)
