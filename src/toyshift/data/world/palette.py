"""Colours: saturated plastic for toys, and each class's natural range on the web."""

import colorsys
from random import Random

from toyshift.data.world.parts import PLAIN, Paint, Vector

Shade = tuple[float, float, float]  # hue in degrees, saturation, value

WHITE, SILVER, GREY, BLACK = (40, 0.04, 0.93), (215, 0.06, 0.75), (220, 0.06, 0.45), (230, 0.1, 0.14)
RED, ORANGE, YELLOW, GREEN = (0, 0.8, 0.7), (26, 0.8, 0.88), (50, 0.8, 0.92), (135, 0.65, 0.4)
BLUE, SKY, OLIVE, GRASS = (218, 0.7, 0.55), (208, 0.4, 0.88), (80, 0.45, 0.35), (92, 0.5, 0.52)
CREAM, TAN, CHESTNUT, BROWN = (40, 0.22, 0.88), (36, 0.52, 0.8), (20, 0.72, 0.52), (22, 0.6, 0.28)


def vary(rng: Random, shade: Shade) -> Vector:
    hue, saturation, value = shade
    hue, saturation = hue + rng.uniform(-7, 7), saturation * rng.uniform(0.8, 1.15)
    return colorsys.hsv_to_rgb(hue / 360 % 1, saturation, value * rng.uniform(0.85, 1.07))


class Palette:
    """Draws the paints of one object."""

    def __init__(self, rng: Random, toy: bool) -> None:
        self.rng, self.toy = rng, toy

    def colour(self, *natural: Shade, lifelike: float = 0) -> Vector:
        """A toy has any bright colour or, with chance `lifelike`, a brightened natural one."""
        hue, saturation, value = self.rng.choice(natural)
        if not self.toy:
            return vary(self.rng, (hue, saturation, value))
        if self.rng.random() < lifelike:
            return vary(self.rng, (hue, min(0.87, 1.4 * saturation), min(0.93, 1.25 * value)))
        return vary(self.rng, (self.rng.uniform(0, 360), 0.85, 0.88))

    def paint(self, *natural: Shade, lifelike: float = 0, patterns: tuple[int, ...] = (PLAIN,)) -> Paint:
        colour, marks = self.colour(*natural, lifelike=lifelike), self.colour(*natural, lifelike=lifelike)
        return Paint(colour, marks, self.rng.choice(patterns), self.rng.uniform(0.3, 0.7))

    def trim(self, body: Paint) -> Paint:
        """Wings and the like: a colour of their own on a toy, the body's on the real thing."""
        return self.paint(WHITE) if self.toy else Paint(body.colour)
