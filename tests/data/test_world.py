import math
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from random import Random

import numpy as np
import pytest
from PIL import Image
from pydantic import ValidationError

from toyshift.data.world import World, parts, scenes
from toyshift.data.world.render import Light, draw

TOYBOX = ["airplane", "ball", "car", "cat", "cup", "duck", "giraffe", "helicopter", "horse", "mug", "spoon", "truck"]
DOMAINS = pytest.mark.parametrize("domain", ["toy", "web"])
RED, BLUE = parts.Paint((1, 0, 0)), parts.Paint((0, 0, 1))
SIDE_ON, END_ON = np.eye(3), parts.rotation(0, math.pi / 2)


def world(domain="toy", **fields):
    return World(**{"domain": domain, "size": 16, "objects": 1, "val_objects": 0, "test_objects": 0} | fields)


def render(source, mapper=map):
    chunks = mapper(lambda task: task.decode(), source.tasks(()))
    return {row: image.tobytes() for chunk in chunks for row, image in zip(chunk.rows, chunk.images, strict=True)}


def picture(*solids, turn=SIDE_ON):
    """On black, lit from the camera: a surface's brightness is 1.1 times the z of its normal."""
    model = parts.moved(np.array(solids), turn)
    return np.asarray(draw(model, Light((0, 0, 1), 0.0, (1, 1, 1), 0.0), Image.new("RGB", (400, 400))))


@DOMAINS
def test_rows_match_the_counts_and_every_image_differs(domain):
    source = world(domain, objects=3, val_objects=1, test_objects=2, views=2)
    images = render(source)
    assert Counter(row.split for row in images) == source.counts() == {"train": 72, "val": 24, "test": 48}
    assert Counter(row.label for row in images) == dict.fromkeys(TOYBOX, 12)
    assert all(row.domain == domain and row.object.startswith(row.split) for row in images)
    assert {len(image) for image in images.values()} == {16 * 16 * 3}
    assert len(set(images.values())) == 144


@DOMAINS
def test_raising_counts_only_adds_images(domain):
    few = render(world(domain, objects=2, test_objects=1, views=2))
    many = render(world(domain, objects=3, val_objects=1, test_objects=2, views=4))
    assert few.items() < many.items()


def test_a_budget_shares_out_the_training_views_alone():
    source = world(objects=4, val_objects=1, views=2, budget=5)
    images = render(source)
    views = Counter(row.object for row in images if row.label == "cat")
    assert views == {"train-0000": 5, "train-0001": 3, "train-0002": 2, "train-0003": 2, "val-0000": 2}
    assert source.counts() == {"train": 144, "val": 24, "test": 0}
    assert images.items() < render(world(objects=4, val_objects=1, views=5)).items()


@DOMAINS
def test_the_seed_decides_the_pixels_and_threads_do_not(domain):
    first = render(world(domain, objects=4))
    with ThreadPoolExecutor(3) as pool:
        assert render(world(domain, objects=4), pool.map) == first
    assert not set(render(world(domain, objects=4, seed=1)).values()) & set(first.values())


def test_tasks_have_unique_names_and_skip_finished_work():
    source = world(objects=2, views=300)
    names = [task.name for task in source.tasks(())]
    assert len(set(names)) == len(names) > 12
    assert [task.name for task in source.tasks(set(names[::2]))] == names[1::2]


def test_an_object_split_over_two_tasks_keeps_its_views_in_order():
    first, second, *_ = world(size=8, views=300).tasks(())
    origins = [row.origin for row in first.decode().rows + second.decode().rows]
    assert origins == sorted(set(origins))
    assert len(origins) == 300


@pytest.mark.parametrize("fields", [{"objects": 1, "views": 48}, {"objects": 48, "views": 1}])
def test_views_of_one_toy_and_one_view_of_many_both_cover_the_rotations(fields, monkeypatch):
    angles, toy_picture = {0: [], 1: [], 2: []}, scenes.toy_picture

    def record(model, axis, angle, *rest):
        angles[axis].append(angle / math.tau % 1)
        return toy_picture(model, axis, angle, *rest)

    monkeypatch.setattr(scenes, "toy_picture", record)
    rows = next(iter(world(**fields).tasks(()))).decode().rows
    assert Counter(row.clip for row in rows) == {"rx": 16, "ry": 16, "rz": 16}
    assert {row.view for row in rows} == {"front", "back", "left", "right", "top", "bottom"}
    for turns in angles.values():
        for count in range(2, 17):
            seen = np.sort(turns[:count])
            assert np.diff(seen, append=seen[0] + 1).max() < 2 / count


@pytest.mark.parametrize(
    ("axis", "quarters", "side"),
    [(0, 0, "right"), (0, 1, "top"), (0, 3, "bottom"), (1, 1, "back"), (1, 2, "left"), (1, 3, "front")],
)
def test_the_named_side_is_the_one_in_the_picture(axis, quarters, side):
    normals = {"front": (1, 0, 0), "top": (0, 1, 0), "right": (0, 0, 1)}
    normals |= {"back": (-1, 0, 0), "bottom": (0, -1, 0), "left": (0, 0, -1)}
    die = np.array([parts.box((0, 0, 0), (1, 1, 1), RED), parts.box(0.2 * np.array(normals[side]), (0.9,) * 3, BLUE)])
    image, named = scenes.toy_picture(die, axis, quarters * math.pi / 2, Random(0), 32)
    assert named == side
    assert (image.argmax(axis=2) == 2)[8:24, 8:24].mean() > 0.7


def test_web_rows_have_no_clip_or_view():
    assert {(row.clip, row.view) for row in render(world("web"))} == {("", "")}


@pytest.mark.parametrize("fields", [{"objects": 0}, {"views": 0}, {"budget": 0}, {"objects": 10_001}, {"seeds": 1}])
def test_bad_fields_are_refused(fields):
    with pytest.raises(ValidationError):
        world(**fields)


@pytest.mark.parametrize(
    ("solid", "turn", "area"),
    [
        (parts.blob((0.1, 0, 0), (0.8, 0.4, 0.2), RED), SIDE_ON, math.pi * 0.8 * 0.4),
        (parts.blob((0.1, 0, 0), (0.8, 0.4, 0.2), RED), END_ON, math.pi * 0.8 * 0.2),
        (parts.upright(parts.BOWL, (0, 0, 0), (0.8, 0.4, 0.2), RED), SIDE_ON, math.pi * 0.8 * 0.4 / 2),
        (parts.box((0, 0, 0), (0.5, 0.5, 0.5), RED), parts.rotation(1, math.pi / 4), math.sqrt(2)),
        (parts.box((0, 0, 0), (0.6, 0.5, 0.3), RED, 0.5), SIDE_ON, (1.2 + 0.6) / 2),
        (parts.rod((-0.3, -0.4, 0), (0.3, 0.4, 0), 0.4, RED, 0.25), SIDE_ON, (0.8 + 0.2) / 2),
        (parts.rod((0, -0.5, 0), (0, 0.5, 0), 0.3, RED, 2), END_ON, math.pi * 0.6**2),
    ],
)
def test_silhouettes_have_the_area_that_geometry_gives(solid, turn, area):
    assert 4 * picture(solid, turn=turn).any(axis=2).mean() == pytest.approx(area, rel=0.01)


def test_a_sphere_follows_lamberts_law():
    y, x = (np.mgrid[:400, :400] + 0.5) / 200 - 1
    expected = 255 * 0.5 * 1.1 * np.sqrt((1 - x**2 - y**2).clip(0))
    assert abs(picture(parts.bead((0, 0, 0), 1, parts.Paint((0.5, 0, 0))))[..., 0] - expected).max() <= 1


def test_the_nearer_part_hides_the_farther_and_y_is_up():
    near, far = parts.bead((0.5, 0.5, 1), 0.2, RED), parts.box((0, 0, 0), (1, 1, 0.1), BLUE)
    for image in (picture(near, far), picture(far, near)):
        assert image[100, 300].tolist() == [255, 0, 0]
        assert image[300, 300].tolist() == image[100, 100].tolist() == [0, 0, 255]


@pytest.mark.parametrize(
    ("kind", "turn", "visible"),
    [(parts.VESSEL, END_ON, True), (parts.VESSEL, END_ON.T, False), (parts.CONE, END_ON, False)],
)
def test_a_vessel_shows_its_contents_from_above_alone(kind, turn, visible):
    image = picture(
        parts.upright(kind, (0, 0, 0), (0.5, 0.5, 0.5), RED, 1.2), parts.bead((0, 0, 0), 0.2, BLUE), turn=turn
    )
    assert image[..., 2].any() == visible
