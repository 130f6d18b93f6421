"""How each domain pictures an object: its pose, framing, light and surroundings."""

import math
from random import Random

import numpy as np
from PIL import Image

from toyshift.data.world import palette as c
from toyshift.data.world.palette import vary
from toyshift.data.world.parts import (
    BOX,
    CONE,
    ELLIPSOID,
    PATCHES,
    PLAIN,
    STRIPES,
    Model,
    Paint,
    Vector,
    blob,
    bounds,
    chain,
    moved,
    rod,
    rotation,
    upright,
)
from toyshift.data.world.render import Light, draw

RAYS = 3  # along each side of a pixel
SIDES = (("back", "front"), ("bottom", "top"), ("left", "right"))

# A place lists the shades of its upper part, its ground and its clutter.
FIELD = ((c.SKY, c.SKY, c.OLIVE), (c.GRASS, c.GRASS, c.TAN), (c.GREEN, c.OLIVE, c.GRASS))
STREET = ((c.SKY, c.SILVER), (c.GREY, c.SILVER), (c.GREY, c.CREAM, c.GREEN, c.CHESTNUT))
AIR = ((c.SKY, c.SKY, c.SILVER), (c.SKY, c.SKY, c.GRASS), (c.WHITE, c.SKY, c.SILVER))
POND = ((c.GRASS, c.SKY), (c.BLUE, c.SKY), (c.GRASS, c.SKY, c.OLIVE))
ROOM = ((c.CREAM, c.SILVER, c.GREY), (c.TAN, c.CHESTNUT, c.CREAM, c.GREY), (c.BROWN, c.WHITE, c.BLUE, c.RED, c.TAN))
PLACES = (FIELD, STREET, AIR, POND, ROOM)
HABITATS = {
    **dict.fromkeys(("airplane", "helicopter"), AIR),
    **dict.fromkeys(("ball", "giraffe", "horse"), FIELD),
    **dict.fromkeys(("car", "truck"), STREET),
    **dict.fromkeys(("cat", "cup", "mug", "spoon"), ROOM),
    "duck": POND,
}
AT_HOME = 0.3  # otherwise any place will do, so that the background hints at the class and never settles it
ELEVATIONS = {"airplane": (0.1, 0.8), "cup": (0.15, 0.6), "mug": (0.15, 0.6)}  # radians


def _framed(model: Model, turn: np.ndarray, fill: float, shift: Vector) -> Model:
    """Turn the model and centre it, with its longer side across `fill` of the picture."""
    low, high = bounds(moved(model, turn))
    low, high = low.min(axis=0), high.max(axis=0)
    scale = 2 * fill / (high - low)[:2].max()
    return moved(model, turn, scale, shift - scale * (low + high) / 2)


def _wash(rng: Random, colour: Vector, unevenness: float, size: int) -> Image.Image:
    """One colour, unevenly lit."""
    gains = np.array([255 * rng.uniform(1 - unevenness, 1 + unevenness) for _ in range(9)]).reshape(3, 3, 1)
    patches = Image.fromarray((gains * colour).clip(0, 255).astype(np.uint8))
    return patches.resize((size, size), Image.Resampling.BILINEAR)


def _hand(rng: Random, toy: Model) -> Model:
    """A hand that reaches in from below or a side, thumb in front of the toy and fingers behind."""
    u, tone = rng.uniform, rng.uniform(0.6, 1)
    skin = Paint((0.92 * tone, 0.7 * tone**1.3, 0.58 * tone**1.5))
    parts = [
        blob((0.62, 0, -0.3), (0.32, 0.27, 0.14), skin),
        rod((0.75, 0, -0.3), (3, 0, -0.3), 0.19, skin, 1.5),
        *chain([(0.66, 0.12, -0.2), (0.36, 0.22, 0.9), (u(0.05, 0.2), u(0, 0.2), 1.2)], 0.085, skin),
    ]
    for y in (-0.22, -0.08, 0.06):
        parts += chain([(0.5, y, -0.35), (u(0, 0.15), 1.4 * y - 0.05, -0.9)], 0.07, skin)
    turn = rotation(2, u(-math.pi - 0.3, 0.3))
    grip = toy[(toy[:, :3] @ turn[:, 0]).argmax(), :3] * (0.55, 0.55, 0) + 0.1 * turn[:, 0]
    return moved(np.array(parts), turn, u(1, 1.35), grip)


def toy_picture(model: Model, axis: int, angle: float, rng: Random, size: int) -> tuple[np.ndarray, str]:
    """The toy turned from its side view about a camera axis, and which of its sides then faces the camera."""
    u = rng.uniform
    turn = rotation(axis, angle) @ rotation(0, u(0, 0.4)) @ rotation(1, u(-0.3, 0.3)) @ rotation(2, u(-0.15, 0.15))
    toy = _framed(model, turn, u(0.8, 1), (u(-0.06, 0.06), u(-0.06, 0.06), 0))
    exposure = u(0.7, 1.05)
    light = Light((u(-0.6, 0.6), 0.6, 0.8), 0.55, (exposure, exposure, exposure * u(0.9, 1)), 0.3)
    wall = _wash(rng, vary(rng, (u(20, 230), u(0, 0.35), u(0.4, 0.85))), 0.2, size * RAYS)
    picture = draw(np.concatenate([toy, _hand(rng, toy)]), light, wall)
    facing = abs(turn[2]).argmax()
    return np.asarray(picture.reduce(RAYS)), SIDES[facing][int(turn[2, facing] > 0)]


def _backdrop(rng: Random, label: str, light: Light, floor: float) -> Image.Image:
    """Ground and clutter, drawn coarsely so that they are out of focus."""
    u = rng.uniform
    above, below, clutter = HABITATS[label] if rng.random() < AT_HOME else rng.choice(PLACES)
    horizon, ground = u(floor + 0.2, 0.6), vary(rng, rng.choice(below))
    texture = Paint(ground, [v * u(0.8, 0.9) for v in ground], rng.choice((PLAIN, STRIPES, PATCHES)), u(0.2, 0.8))
    parts = [upright(BOX, (0, horizon - 2, -3), (2, 2, 0.1), texture)]
    for _ in range(rng.randint(4, 9)):
        colour, half = vary(rng, rng.choice(clutter)), (u(0.08, 0.4), u(0.08, 0.45), 0.2)
        paint = Paint(colour, [0.8 * v for v in colour], rng.choice((PLAIN, STRIPES, PATCHES)), u(0.2, 0.5))
        centre = (u(-1.1, 1.1), horizon + u(-0.2, 0.6), u(-2.5, -1))
        parts.append(upright(rng.choice((ELLIPSOID, CONE, BOX)), centre, half, paint))
    if HABITATS[label] is not AIR:
        parts.append(blob((0, floor + 0.05, 0), (0.7, 0.13, 0.01), Paint([0.6 * v for v in ground])))
    scenery = moved(np.array(parts), rotation(2, u(-0.1, 0.1)))
    return draw(scenery, light._replace(ambient=0.8, gloss=0.0), _wash(rng, vary(rng, rng.choice(above)), 0.12, 40))


def web_picture(model: Model, label: str, rng: Random, size: int) -> np.ndarray:
    """The object upright, from a side or three-quarter view, as photographers take it."""
    u = rng.uniform
    heading, elevation = rng.gauss(-0.25, 0.75), u(*ELEVATIONS.get(label, (0, 0.6)))
    roll = u(-1, 1) * {"spoon": 1, "airplane": 0.35, "helicopter": 0.2}.get(label, 0.15)
    mirror = np.diag([rng.choice((-1, 1)), 1, 1])
    turn = mirror @ rotation(2, roll) @ rotation(0, elevation) @ rotation(1, heading)
    subject = _framed(model, turn, u(0.7, 1.1), (u(-0.2, 0.2), u(-0.15, 0.15), 0))
    exposure, warmth = u(0.8, 1.15), u(-0.1, 0.1)
    tint = (exposure * (1 + warmth), exposure, exposure * (1 - warmth))
    light = Light((u(-1, 1), u(0.3, 1), u(0.4, 1)), u(0.35, 0.65), tint, u(0, 0.25))
    backdrop = _backdrop(rng, label, light, bounds(subject)[0][:, 1].min())
    picture = draw(subject, light, backdrop.resize((size * RAYS, size * RAYS), Image.Resampling.BILINEAR))
    return np.asarray(picture.reduce(RAYS))
