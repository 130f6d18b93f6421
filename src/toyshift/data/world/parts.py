"""The solids that every shape is built from: a unit ellipsoid, cone or box under an affine map, and its paint."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

Vector = Sequence[float]
Part = tuple[float, ...]  # centre, three half-axes, kind, taper, paint: one row of a model
Model = np.ndarray

ELLIPSOID, BOWL, CONE, VESSEL, BOX = range(5)  # a bowl and a vessel are open towards their third axis
PLAIN, STRIPES, SPOTS, PATCHES, SEGMENTS = range(5)
KIND, TAPER, COLOUR, MARKS, PATTERN, GRAIN = 12, 13, 14, 17, 20, 21  # a model's columns


class Paint(NamedTuple):
    colour: Vector
    marks: Vector = (0, 0, 0)
    pattern: int = PLAIN
    grain: float = 1  # the pattern's period, as a length


def part(kind: int, centre: Vector, u: Vector, v: Vector, w: Vector, paint: Paint, taper: float = 1) -> Part:
    """`taper` scales the cross-section at the +w end."""
    return (*centre, *u, *v, *w, kind, taper, *paint.colour, *paint.marks, paint.pattern, paint.grain)


def upright(kind: int, centre: Vector, half: Vector, paint: Paint, taper: float = 1) -> Part:
    return part(kind, centre, (half[0], 0, 0), (0, 0, half[2]), (0, half[1], 0), paint, taper)


def blob(centre: Vector, half: Vector, paint: Paint) -> Part:
    return upright(ELLIPSOID, centre, half, paint)


def bead(centre: Vector, radius: float, paint: Paint) -> Part:
    return blob(centre, (radius, radius, radius), paint)


def box(centre: Vector, half: Vector, paint: Paint, taper: float = 1) -> Part:
    return upright(BOX, centre, half, paint, taper)


def _span(start: Vector, end: Vector) -> tuple[Vector, Vector]:
    (a, b, c), (x, y, z) = start, end
    return ((a + x) / 2, (b + y) / 2, (c + z) / 2), ((x - a) / 2, (y - b) / 2, (z - c) / 2)


def rod(start: Vector, end: Vector, radius: float, paint: Paint, taper: float = 1, kind: int = CONE) -> Part:
    centre, (x, y, z) = _span(start, end)
    turn, lean = math.atan2(y, x), math.atan2(math.hypot(x, y), z)
    cos, sin = radius * math.cos(turn), radius * math.sin(turn)
    across = (cos * math.cos(lean), sin * math.cos(lean), -radius * math.sin(lean))
    return part(kind, centre, (-sin, cos, 0), across, (x, y, z), paint, taper)


def egg(start: Vector, end: Vector, radius: float, paint: Paint) -> Part:
    return rod(start, end, radius, paint, kind=ELLIPSOID)


def chain(points: Sequence[Vector], radius: float, paint: Paint) -> list[Part]:
    """A bent rod with round joints."""
    rods = [rod(points[i], points[i + 1], radius, paint) for i in range(len(points) - 1)]
    return rods + [bead(point, radius, paint) for point in points[1:]]


def fin(root: Vector, tip: Vector, chord: float, thickness: Vector, paint: Paint, taper: float = 0.45) -> Part:
    """A swept plate whose chord lies along x."""
    centre, reach = _span(root, tip)
    return part(BOX, centre, (chord, 0, 0), thickness, reach, paint, taper)


def moved(model: Model, turn: np.ndarray, scale: float = 1, shift: Vector = (0, 0, 0)) -> Model:
    result = model.copy()
    result[:, :KIND] = (model[:, :KIND].reshape(-1, 3) @ (scale * turn.T)).reshape(-1, KIND)
    result[:, :3] += shift
    result[:, GRAIN] *= scale
    return result


def rotation(axis: int, angle: float) -> np.ndarray:
    i, j = (axis + 1) % 3, (axis + 2) % 3
    matrix = np.eye(3)
    matrix[i, i] = matrix[j, j] = math.cos(angle)
    matrix[j, i], matrix[i, j] = math.sin(angle), -math.sin(angle)
    return matrix


def bounds(model: Model) -> tuple[np.ndarray, np.ndarray]:
    """Each part's lowest and highest x, y and z. A bowl counts as its whole ellipsoid."""
    centre, u, v, w = model[:, 0:3], model[:, 3:6], model[:, 6:9], model[:, 9:12]
    kind, taper = model[:, KIND, None], model[:, TAPER, None]
    section = np.where(kind == BOX, abs(u) + abs(v), np.hypot(u, v))
    curved, radius, narrow = kind <= BOWL, np.hypot(section, w), section * taper
    below = np.where(curved, radius, np.maximum(section + w, narrow - w))
    above = np.where(curved, radius, np.maximum(section - w, narrow + w))
    return centre - below, centre + above
