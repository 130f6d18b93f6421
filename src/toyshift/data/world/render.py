"""An orthographic ray caster. The picture spans -1..1 in x (rightwards) and y (upwards); the camera looks down -z."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit
from PIL import Image

from toyshift.data.world import parts
from toyshift.data.world.parts import COLOUR, GRAIN, KIND, MARKS, PATTERN, TAPER, Model, Vector

Triple = tuple[float, float, float]
Hit = tuple[float, float, float, float]  # the depth (z), then a normal in the part's own frame
MISS = (-math.inf, 0.0, 0.0, 0.0)

# Numba's cache watches this file alone: after changing a constant in parts.py, delete __pycache__.
compiled = njit(nogil=True, cache=True, error_model="numpy")


class Light(NamedTuple):
    direction: Vector  # towards the lamp
    ambient: float
    tint: Vector
    gloss: float


def draw(model: Model, light: Light, background: Image.Image) -> Image.Image:
    """Paint the model over a square background, with one ray a pixel."""
    canvas = np.array(background)
    half = len(canvas) / 2
    low, high = parts.bounds(model)
    edges = np.stack([-high[:, 1], -low[:, 1], low[:, 0], high[:, 0]], axis=1)
    windows = (edges * half + (half + 0.5)).clip(0, len(canvas)).astype(np.int64)
    inverses = np.linalg.inv(model[:, 3:KIND].reshape(-1, 3, 3))
    lamp = np.array(light.direction) / math.hypot(*light.direction)
    depth = np.full(canvas.shape[:2], -math.inf)
    _cast(canvas, depth, model, inverses, windows, lamp, light.ambient, np.array(light.tint), light.gloss)
    return Image.fromarray(canvas)


@compiled
def _hit_box(origin: Triple, ray: Triple, mean: float, slope: float) -> Hit:
    """Clip the ray against |x|, |y| <= mean + slope z and |z| <= 1."""
    near, far = (math.inf, 0.0, 0.0, 0.0), -math.inf
    for face in range(6):
        sign = 1.0 - 2.0 * (face % 2)
        x, y = sign * (face // 2 == 0), sign * (face // 2 == 1)
        z, limit = (-slope, mean) if face < 4 else (sign, 1.0)
        facing = x * ray[0] + y * ray[1] + z * ray[2]
        t = (limit - x * origin[0] - y * origin[1] - z * origin[2]) / (facing + 1e-30)
        if facing >= 0 and t < near[0]:
            near = (t, x, y, z)
        elif facing < 0 and t > far:
            far = t
    return near if near[0] > far else MISS


@compiled
def _hit_round(origin: Triple, ray: Triple, mean: float, slope: float, kind: float) -> Hit:
    """Meet the surface x² + y² = mean² + 2 p z + q z², and a cone's lids."""
    (x, y, z), (dx, dy, dz) = origin, ray
    p, q = (0.0, -1.0) if kind <= parts.BOWL else (mean * slope, slope * slope)
    a = dx * dx + dy * dy - q * dz * dz
    b = x * dx + y * dy - (p + q * z) * dz
    discriminant = b * b - a * (x * x + y * y - mean * mean - (2 * p + q * z) * z)
    best = MISS
    for sign in (-1.0, 1.0):
        if discriminant >= 0:
            t = (sign * math.sqrt(discriminant) - b) / a
            height = z + t * dz
            if t > best[0] and -1 <= height <= (0 if kind == parts.BOWL else 1):
                best = (t, x + t * dx, y + t * dy, -p - q * height)
        if kind == parts.CONE or (kind == parts.VESSEL and sign < 0):
            t = (sign - z) / dz
            across, along, radius = x + t * dx, y + t * dy, mean + sign * slope
            if t > best[0] and across * across + along * along <= radius * radius:
                best = (t, 0.0, 0.0, sign)
    return best


@compiled
def _marked(pattern: float, x: float, y: float, z: float) -> bool:
    """Whether a point, in periods from the part's centre, takes the paint's second colour."""
    if pattern == parts.STRIPES:
        return (z + 0.2) % 1 < 0.4
    if pattern == parts.SPOTS:
        x, y, z = (x + 0.37 * z) % 1 - 0.5, (y + 0.29 * z) % 1 - 0.5, (z + 0.41 * x) % 1 - 0.5
        return x * x + y * y + z * z < 0.2
    if pattern == parts.PATCHES:
        return math.sin(5 * x + 2 * y + 1) + math.sin(4 * y - 3 * z) + math.sin(5 * z + 2 * x) > 0.5
    return pattern == parts.SEGMENTS and math.sin(3 * math.atan2(y, x)) > 0


@compiled
def _cast(
    canvas: np.ndarray,
    depth: np.ndarray,
    model: Model,
    inverses: np.ndarray,
    windows: np.ndarray,
    lamp: np.ndarray,
    ambient: float,
    tint: np.ndarray,
    gloss: float,
) -> None:
    step = 2 / len(canvas)
    for index in range(len(model)):
        part, m = model[index], inverses[index]
        mean, slope = (part[TAPER] + 1) / 2, (part[TAPER] - 1) / 2
        ray = (m[2, 0], m[2, 1], m[2, 2])
        pu = math.sqrt(part[3] * part[3] + part[4] * part[4] + part[5] * part[5]) / part[GRAIN]
        pv = math.sqrt(part[6] * part[6] + part[7] * part[7] + part[8] * part[8]) / part[GRAIN]
        pw = math.sqrt(part[9] * part[9] + part[10] * part[10] + part[11] * part[11]) / part[GRAIN]
        for row in range(windows[index, 0], windows[index, 1]):
            for column in range(windows[index, 2], windows[index, 3]):
                x, y = (column + 0.5) * step - 1 - part[0], 1 - (row + 0.5) * step - part[1]
                origin = (x * m[0, 0] + y * m[1, 0], x * m[0, 1] + y * m[1, 1], x * m[0, 2] + y * m[1, 2])
                if part[KIND] == parts.BOX:
                    t, a, b, c = _hit_box(origin, ray, mean, slope)
                else:
                    t, a, b, c = _hit_round(origin, ray, mean, slope, part[KIND])
                if t + part[2] <= depth[row, column]:
                    continue
                depth[row, column] = t + part[2]
                nx = m[0, 0] * a + m[0, 1] * b + m[0, 2] * c
                ny = m[1, 0] * a + m[1, 1] * b + m[1, 2] * c
                nz = m[2, 0] * a + m[2, 1] * b + m[2, 2] * c
                unit = math.copysign(1 / math.sqrt(nx * nx + ny * ny + nz * nz), nz)
                lit = (nx * lamp[0] + ny * lamp[1] + nz * lamp[2]) * unit
                shade = ambient + (1.1 - ambient) * lit if lit > 0 else ambient * (1 + 0.3 * lit)
                if nz < 0:  # the inside of a hollow part lies in its own shadow
                    shade *= 0.75
                halfway = (lit + nz * unit) / math.sqrt(2 + 2 * lamp[2])
                shine = gloss * halfway**32
                u, v, w = origin[0] + t * ray[0], origin[1] + t * ray[1], origin[2] + t * ray[2]
                colour = MARKS if _marked(part[PATTERN], u * pu, v * pv, w * pw) else COLOUR
                for channel in range(3):
                    value = (part[colour + channel] * shade + shine) * tint[channel]
                    canvas[row, column, channel] = 255 * value if value < 1 else 255.0
