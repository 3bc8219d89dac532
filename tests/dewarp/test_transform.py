"""The geometry of a `Transform`, with and without a mesh. No model takes part."""

import pickle

import cv2
import numpy as np
import pytest

from ocr_orient import Transform
from ocr_orient.dewarp import maps
from ocr_orient.dewarp.mesh import Mesh

SEEDS = range(12)


def turning(seed):
    rng = np.random.default_rng(seed)
    size = tuple(rng.integers(200, 500, 2).tolist())
    return Transform(rng.uniform(0, 360), size, rng.choice([1, 1, 2.08, 0.5]))


def bending(seed):
    """A turn, joined with a random smooth map."""
    rng, turn = np.random.default_rng(seed), turning(seed)
    flat = maps.lattice(*[np.linspace(0, 1, 5)] * 2)
    coarse = turn.to_source((flat + rng.normal(0, 0.02, flat.shape)) * turn.output_size)
    size = tuple(rng.integers(400, 700, 2).tolist())
    return Transform(turn.angle, turn.source_size, turn.pixel_aspect, Mesh.spanning(coarse, size))


def test_the_top_right_corner_of_a_clockwise_page_goes_to_the_top_left():
    transform = Transform(90, (800, 600))
    assert transform.output_size == (600, 800)
    assert transform.to_output([(800, 0)]).tolist() == [[0, 0]]
    assert transform.to_source([(0, 0)]).tolist() == [[800, 0]]


def test_a_meshs_outer_nodes_are_the_outputs_corners():
    corners = np.array([[(30, 20), (330, 40)], [(10, 420), (350, 400)]], float)
    transform = Transform(0, (400, 450), mesh=Mesh.spanning(corners, (301, 403)))
    found = transform.to_source([(0, 0), (301, 0), (0, 403), (301, 403)])
    assert found == pytest.approx(corners.reshape(4, 2), abs=0.1)
    assert transform.dewarped
    assert not transform.is_identity
    assert not transform.is_exact


@pytest.mark.parametrize("make", [turning, bending])
@pytest.mark.parametrize("seed", SEEDS)
def test_points_come_back_also_from_beyond_the_page(make, seed):
    transform = make(seed)
    fractions = np.random.default_rng(seed).uniform(-0.3, 1.3, (2000, 2))
    source, output = fractions * transform.source_size, fractions * transform.output_size
    assert np.abs(transform.to_source(transform.to_output(source)) - source).max() < 0.25
    assert np.abs(transform.to_output(transform.to_source(output)) - output).max() < 0.5


@pytest.mark.parametrize("make", [turning, bending])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_drawn_mark_lands_where_its_point_does(make, seed):
    transform = make(seed)
    width, height = transform.source_size
    x, y = (np.random.default_rng(seed).uniform(0.25, 0.75, 2) * (width, height)).astype(int)
    source = np.zeros((height, width), np.float32)
    source[y - 2 : y + 3, x - 2 : x + 3] = 1
    moved = transform.resample(source, 0)
    assert moved.shape[::-1] == transform.output_size
    mass = cv2.moments(moved)
    centre = np.array([mass["m10"], mass["m01"]]) / mass["m00"] + 0.5
    assert centre == pytest.approx(transform.to_output([(x + 0.5, y + 0.5)])[0], abs=0.2)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_turn_keeps_the_corners_and_true_lengths(seed):
    transform = turning(seed)
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * transform.source_size
    moved = transform.to_output(corners)
    assert (moved > -1e-6).all()
    assert (moved < np.add(transform.output_size, 1e-6)).all()
    before = (corners[1:] - corners[0]) * (1, transform.pixel_aspect)
    after = (moved[1:] - moved[0]) * transform.output_pixel
    assert np.linalg.norm(after, axis=1) == pytest.approx(np.linalg.norm(before, axis=1))


@pytest.mark.parametrize("quarters", range(4))
@pytest.mark.parametrize("pixel_aspect", [1, 2.08])
def test_quarter_turns_move_each_pixel_exactly(quarters, pixel_aspect):
    source = np.arange(35).reshape(5, 7)
    transform = Transform(90 * quarters, (7, 5), pixel_aspect)
    moved = transform.resample(source, 0)
    landed = transform.to_output(maps.lattice(np.arange(7), np.arange(5)) + 0.5)
    assert (landed % 1 == 0.5).all()
    assert np.array_equal(moved[landed[..., 1].astype(int), landed[..., 0].astype(int)], source)


@pytest.mark.parametrize("shape", [(), (1,), (2,), (3,), (4,)])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float64])
def test_a_mesh_keeps_the_channels_and_fills_what_lies_outside(shape, dtype):
    nodes = maps.lattice([-50.0, 100.0], [0.0, 80.0])
    transform = Transform(0, (100, 80), mesh=Mesh.spanning(nodes, (150, 300)))
    moved = transform.resample(np.full((80, 100, *shape), 7, dtype), 200)
    assert (moved.shape, moved.dtype) == ((300, 150, *shape), dtype)
    assert moved[:, :45] == pytest.approx(200)
    assert moved[10:-10, 55:-5] == pytest.approx(7)


def test_a_mesh_takes_no_points_and_is_picklable_but_has_no_matrix():
    transform = pickle.loads(pickle.dumps(bending(0)))
    assert transform.to_output([]).shape == (0, 2)
    assert np.array_equal(transform.to_source([(5, 6)]), bending(0).to_source([(5, 6)]))
    with pytest.raises(ValueError, match="no matrix"):
        _ = transform.matrix
