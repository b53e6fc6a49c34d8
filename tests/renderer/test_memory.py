"""Tiles and the store, without a network."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from boxdream.renderer.compiler import compile_scene
from boxdream.renderer.compiler.maps import DEPTH, Surface
from boxdream.renderer.compiler.tiles import MOST_TILES, Site, find_tiles
from boxdream.renderer.memory import SIDE, SpatialMemory
from boxdream.scene import Box, Camera, Scene, Size
from boxdream.scene.rays import Grid, lens

SIZE = Size(160, 96)
WALL = Box(1, "wall", (0, 6, 0), (5, 1, 3), 20)
VIEW = Scene(Camera((0, 0, 2), pitch=-10), (WALL,))
near = st.floats(-1, 1)


def look(scene):
    maps = compile_scene(scene, Grid.full(SIZE))
    return maps, find_tiles(maps)


def points(maps):
    (eye, corner, across, down), (ys, xs) = lens(maps.scene.camera, SIZE), np.divmod(np.arange(len(maps.owner)), 160)
    return eye + (corner + xs[:, None] * across + ys[:, None] * down) * maps.scenery[DEPTH, :, None]


def remembering(scene=VIEW):
    """A memory of where each pixel was, in tens of metres."""
    memory, (maps, tiling) = SpatialMemory(256), look(scene)
    memory.lift(maps, tiling, np.column_stack([points(maps) / 10, np.ones(len(maps.owner))]))
    return memory


def recalled(memory, scene):
    """The maps, which pixels are known, and where the memory says that they were."""
    maps, tiling = look(scene)
    values = memory.read(tiling)
    return maps, (values[:, 3] > 0.99) & (maps.scenery[DEPTH] < 8), values[:, :3] * 10


@given(near, near, near, near)
def test_a_pixel_comes_back_at_its_own_place_from_any_camera(x, y, yaw, roll):
    maps, known, places = recalled(remembering(), replace(VIEW, camera=Camera((x, y, 1.5), 30 * yaw, -15, 30 * roll)))
    assert known.mean() > 0.1 and np.percentile(np.abs(places - points(maps))[known], 99) < 0.2


@given(st.floats(0.1, 9), st.floats(0.1, 9), st.floats(0.1, 9), st.floats(0, 360))
def test_a_tile_holds_its_pixels_and_only_a_roomy_top_is_a_bay(width, depth, height, yaw):
    maps, tiling = look(Scene(Camera((0, -9, 7), pitch=-25), (Box(1, "wall", (0, 0, 0), (width, depth, height), yaw),)))
    on = (tiling.tile >= 0) & (maps.surface != Surface.SKY)
    planes, (u, v) = tiling.planes[tiling.tile[on]], tiling.spots[:2, on, None]
    assert np.allclose(planes[:, :3] + u * planes[:, 3:6] + v * planes[:, 6:], points(maps)[on], atol=5e-3)
    assert len(set(tiling.names)) == len(tiling.names) and 0 <= min(u.min(), v.min()) <= max(u.max(), v.max()) <= 1
    bays = tiling.planes[tiling.sites == Site.BAY]
    assert np.allclose(bays[:, 2], height, atol=1e-3) and (height > 1.9 or not len(bays))


def test_a_wall_that_rises_keeps_its_tiles():
    low, high = (look(replace(VIEW, boxes=(WALL._replace(size=(5, 1, height)),)))[1] for height in (2.5, 2.6))
    assert set(low.names[low.sites == Site.BAY]) == set(high.names[high.sites == Site.BAY]) != set()


def test_what_a_wall_showed_moves_with_it_and_goes_with_it():
    memory = remembering()
    maps, known, places = recalled(memory, replace(VIEW, boxes=(WALL._replace(position=(1.5, 6, 0)),)))
    wall = known & (maps.surface == Surface.WALL)
    assert wall.sum() > 1000 and np.abs(points(maps) - places - (1.5, 0, 0))[wall].mean() < 0.05

    hidden = look(VIEW)[0].surface == Surface.WALL
    for boxes in ((), (WALL._replace(id=2),), (WALL._replace(look="box"),)):
        assert (memory.read(look(replace(VIEW, boxes=boxes))[1])[hidden, 3] > 0.5).mean() < 0.02


@given(st.lists(st.tuples(st.integers(0, 12), st.sampled_from(["mark", "blank", "visit"])), max_size=60))
def test_it_is_bounded_and_forgets_the_oldest_first(steps):
    memory, order, tiling = SpatialMemory(pages=3, tiles=6), {}, look(VIEW)[1]
    for name, step in steps:
        if step != "visit":
            memory.write(name, np.full((SIDE, SIDE, 4), name / 20) if step == "mark" else None)
            order = {other: value for other, value in order.items() if other != name} | {
                name: name / 20 * (step == "mark")
            }
        elif memory.visit(np.array([name]))[0]:
            order[name] = order.pop(name)
        assert len(memory) <= 6
    kept = list(order)[len(order) - len(memory) :]
    assert memory.visit(np.arange(13)).tolist() == [name in kept for name in range(13)]
    for name in kept:
        assert memory.read(tiling._replace(names=np.full_like(tiling.names, name)))[-1, 0] == pytest.approx(
            order[name], abs=0.01
        )


def test_a_view_of_too_many_tiles_leaves_the_rest_out():
    slats = tuple(Box(i, "wall", (i % 60 * 0.1 - 3, 5, i // 60 * 0.1), (0.1, 0.1, 0.1)) for i in range(2400))
    _, tiling = look(replace(VIEW, boxes=slats))
    assert len(tiling.names) == MOST_TILES == tiling.tile.max() + 1 and tiling.tile.min() == -1
