"""The twelve families of shapes. An object faces +x, with y up; each call draws new proportions and paints."""

import math
from collections.abc import Callable

from toyshift.data.world import palette as c
from toyshift.data.world.palette import Palette
from toyshift.data.world.parts import (
    BOWL,
    CONE,
    PATCHES,
    PLAIN,
    SEGMENTS,
    SPOTS,
    STRIPES,
    VESSEL,
    Paint,
    Part,
    bead,
    blob,
    box,
    chain,
    egg,
    fin,
    part,
    rod,
    upright,
)

Uniform = Callable[[float, float], float]
SIDES = (-1, 1)
DARK, GLASS, METAL = Paint((0.07, 0.07, 0.08)), Paint((0.13, 0.22, 0.3)), Paint((0.75, 0.76, 0.78))
LAMP, CHINA = Paint((1, 0.97, 0.75)), Paint((0.95, 0.94, 0.9))
PAINTWORK = (c.WHITE, c.SILVER, c.BLACK, c.RED, c.RED, c.BLUE, c.BLUE, c.YELLOW, c.GREEN)
GLAZES = (c.WHITE, c.WHITE, c.CREAM, c.RED, c.BLUE, c.SKY, c.GREEN, c.BLACK, c.YELLOW)
DECOR = (PLAIN, PLAIN, PLAIN, STRIPES, SPOTS)


def airplane(u: Uniform, palette: Palette) -> list[Part]:
    body = palette.paint(c.WHITE, c.WHITE, c.SILVER, c.GREY, lifelike=0.4)
    wing, tail = palette.trim(body), palette.paint(c.RED, c.BLUE, c.WHITE)
    r, span, sweep, chord = u(0.14, 0.22), u(0.85, 1.15), u(0.05, 0.5), u(0.22, 0.32)
    parts = [
        rod((-0.4, 0, 0), (0.6, 0, 0), r, body),
        egg((0.15, 0, 0), (1.05, 0, 0), r, body),
        rod((-0.4, 0, 0), (-1, r / 2, 0), r, body, 0.3),
        blob((0.75, 0.5 * r, 0), (0.16, 0.55 * r, 0.7 * r), GLASS),
        fin((-0.72, r / 2, 0), (-0.98, r + u(0.3, 0.48), 0), 0.22, (0, 0, 0.035), tail),
    ]
    for s in SIDES:
        parts += [
            fin((0.15, -r / 3, 0), (0.15 - sweep, 0.05, s * span), chord, (0, 0.04, 0), wing),
            fin((-0.8, r / 2, 0), (-0.95, r / 2, s * 0.42), 0.15, (0, 0.03, 0), wing),
            rod((0.42 - sweep / 3, -r, s * 0.42), (0.05, -r, s * 0.42), 0.085, tail, 0.7),
        ]
    return parts


def ball(u: Uniform, palette: Palette) -> list[Part]:
    colour = palette.colour(c.WHITE, c.WHITE, c.ORANGE, c.YELLOW, c.RED, c.BLUE)
    marks = palette.colour(c.BLACK, c.BLACK, c.WHITE, c.BLUE, lifelike=0.4)
    paint = Paint(colour, marks, palette.rng.choice((PLAIN, STRIPES, SPOTS, SPOTS, SEGMENTS)), u(0.55, 1))
    x, y, z = u(-1, 1), u(0.1, 1), u(-1, 1)
    reach = (u(1.2, 1.45) if u(0, 1) < 0.15 else 1) / math.hypot(x, y, z)
    return [egg((-x * reach, -y * reach, -z * reach), (x * reach, y * reach, z * reach), 1, paint)]


def _wheels(axles: tuple[float, ...], track: float, radius: float) -> list[Part]:
    tyres = [rod((x, 0, s * (track - 0.14)), (x, 0, s * (track + 0.04)), radius, DARK) for x in axles for s in SIDES]
    return tyres + [rod((x, 0, -track - 0.05), (x, 0, track + 0.05), radius / 2, METAL) for x in axles]


def car(u: Uniform, palette: Palette) -> list[Part]:
    body = palette.paint(*PAINTWORK)
    w, h, roof, length, x, taper = u(0.38, 0.48), u(0.26, 0.36), u(0.22, 0.32), u(0.48, 0.66), u(-0.25, -0.05), 0.68
    return [
        box((0, h / 2 - 0.02, 0), (0.97, h / 2, w), body, 0.95),
        blob((0, h - 0.06, 0), (1, u(0.1, 0.16), w), body),
        box((x, h + roof / 2 - 0.02, 0), (length, roof / 2, 0.93 * w), GLASS, taper),
        box((x, h + roof / 2 - 0.02, 0), (0.04, roof / 2, 0.96 * w), body, taper),
        box((x, h + roof, 0), (length * taper + 0.02, 0.025, w * taper), body, 0.9),
        *(bead((0.92, 0.6 * h, s * 0.65 * w), 0.08, LAMP) for s in SIDES),
        *_wheels((-0.58, 0.58), w, u(0.18, 0.25)),
    ]


def truck(u: Uniform, palette: Palette) -> list[Part]:
    cab, load = palette.paint(*PAINTWORK), palette.paint(c.WHITE, c.WHITE, c.SILVER, c.ORANGE, c.BLUE, c.RED)
    w, h, top, front, style = u(0.36, 0.45), u(0.3, 0.38), u(0.36, 0.5), u(0.3, 0.42), u(0, 1)
    middle, half = (front - 1) / 2, (front + 1) / 2
    if style < 0.6:
        cargo = box((middle, 0.2 + top, 0), (half, top, w + 0.02), load)
    elif style < 0.8:
        cargo = rod((-1, 0.18 + w, 0), (front, 0.18 + w, 0), w, load)
    else:
        cargo = box((middle, 0.47, 0), (half - 0.1, 0.27, w - 0.05), load, 1.2)
    return [
        cargo,
        box((0, 0.1, 0), (1, 0.08, w - 0.1), DARK),
        box((0.74, 0.08 + h, 0), (0.26, h, w), cab, 0.92),
        box((0.8, 1.55 * h + 0.03, 0), (0.205, 0.11, w), GLASS, 0.95),
        box((1, 0.22, 0), (0.02, 0.1, 0.6 * w), METAL),
        *_wheels((-0.72, 0.68) if u(0, 1) < 0.4 else (-0.74, -0.28, 0.68), w, u(0.19, 0.24)),
    ]


def helicopter(u: Uniform, palette: Palette) -> list[Part]:
    body = palette.paint(c.OLIVE, c.OLIVE, c.BLACK, c.GREY, c.RED, c.YELLOW, c.BLUE)
    trim, r, length, tail = palette.trim(body), u(0.27, 0.38), u(0.45, 0.6), -u(1.1, 1.35)
    rotor = trim if palette.toy and u(0, 1) < 0.4 else DARK
    blades, phase, reach, hub = palette.rng.choice((2, 3, 4, 4)), u(0, math.tau), u(0.85, 1.1), (0, r + 0.2, 0)
    angles = [phase + math.tau * i / blades for i in range(blades)]
    parts = [
        blob((0.08, 0, 0), (length, r, 0.85 * r), body),
        blob((0.1 + 0.42 * length, 0.18 * r, 0), (0.58 * length, 0.7 * r, 0.72 * r), GLASS),
        rod((-0.2, 0.05, 0), (tail, 0.14, 0), 0.14, body, 0.35),
        fin((tail + 0.05, 0.05, 0), (tail - 0.08, 0.45, 0), 0.1, (0, 0, 0.03), trim),
        rod((tail - 0.15, 0.06, 0.07), (tail + 0.15, 0.38, 0.07), 0.03, rotor),
        rod((0, 0, 0), hub, 0.14, trim, 0.4),
        *(rod(hub, (reach * math.cos(a), hub[1], reach * math.sin(a)), 0.042, rotor) for a in angles),
    ]
    for s in SIDES:
        parts.append(rod((-0.35, -r - 0.16, s * r), (0.55, -r - 0.16, s * r), 0.035, rotor))
        parts += [rod((x, -r / 2, s * r / 2), (x, -r - 0.16, s * r), 0.028, rotor) for x in (-0.12, 0.3)]
    return parts


def _quadruped(u: Uniform, half: float, girth: float, leg: float, thick: float, coat: Paint, foot: Paint) -> list[Part]:
    """A trunk about the origin, on four legs in mid-stride."""
    parts = [egg((-1.25 * half, 0, 0), (1.25 * half, 0, 0), girth, coat)]
    for x in (-0.72 * half, 0.72 * half):
        stride = u(-0.2, 0.2) * leg
        parts.append(bead((x, 0, 0), 0.93 * girth, coat))
        for s in SIDES:
            sole = (1.15 * x + s * stride, -leg, s * 0.6 * girth)
            parts += [rod((x, 0, s * 0.45 * girth), sole, thick, coat, 0.45), bead(sole, 0.62 * thick, foot)]
    return parts


def cat(u: Uniform, palette: Palette) -> list[Part]:
    fur = palette.colour(c.ORANGE, c.GREY, c.GREY, c.BLACK, c.WHITE, c.CREAM, lifelike=0.7)
    pattern = palette.rng.choice((PLAIN, STRIPES, STRIPES, PATCHES))
    coat = Paint(fur, CHINA.colour if pattern == PATCHES else [0.55 * v for v in fur], pattern, u(0.2, 0.3))
    coat, face = coat._replace(grain=0.9) if pattern == PATCHES else coat, Paint(fur)
    r = u(0.27, 0.34) if palette.toy else u(0.24, 0.29)
    if u(0, 1) < 0.4:  # sitting
        x, y, rump = 0.28, u(0.52, 0.62), (-0.35, -0.42, 0)
        parts = [egg((-0.25, -0.55, 0), (0.3, 0.5, 0), 0.3, coat), blob((-0.14, -0.3, 0), (0.36, 0.28, 0.35), coat)]
        for s in SIDES:
            parts += chain([(0.2, 0.1, s * 0.12), (0.33, -0.5, s * 0.12)], 0.08, face)
    else:
        half = u(0.42, 0.52)
        x, y, rump = half + 0.16, u(0.2, 0.36), (-half, 0.08, 0)
        parts = _quadruped(u, half, u(0.22, 0.28), u(0.45, 0.58), 0.13, coat, face)
    lift = u(0.15, 0.34)
    bends = ((0, 0), (0.3, 0.3 * lift), (0.42, 1.2 * lift), (u(0.3, 0.55), 2 * lift))
    parts += [*chain([(rump[0] - dx, rump[1] + dy, 0) for dx, dy in bends], 0.06, coat), bead((x, y, 0), r, face)]
    gaze = u(-1.2, 1.2)
    cos, sin = r * math.cos(gaze), r * math.sin(gaze)

    def head(ahead: float, up: float, side: float) -> tuple[float, float, float]:
        return x + ahead * cos - side * sin, y + up * r, ahead * sin + side * cos

    parts += [bead(head(0.7, -0.3, 0), 0.36 * r, CHINA), bead(head(1, -0.15, 0), 0.11 * r, Paint((0.9, 0.4, 0.45)))]
    for s in SIDES:
        parts.append(rod(head(0, 0.55, s * 0.48), head(0.05, 1.55, s * 0.82), 0.44 * r, face, 0.05))
        parts.append(bead(head(0.78, 0.2, s * 0.38), 0.18 * r, DARK if max(fur) > 0.3 else LAMP))
    return parts


def horse(u: Uniform, palette: Palette) -> list[Part]:
    coat = palette.paint(c.CHESTNUT, c.CHESTNUT, c.BROWN, c.BROWN, c.BLACK, c.WHITE, lifelike=0.7)
    hair = palette.paint(c.BLACK, c.BLACK, c.BROWN, c.CREAM, lifelike=0.6)
    half, x, y = u(0.48, 0.58), u(0.72, 0.9), u(0.42, 0.68)
    nose = (x + u(0.28, 0.38), y - u(0.15, 0.3), 0)
    parts = [
        *_quadruped(u, half, u(0.24, 0.3), u(0.78, 0.95), 0.12, coat, DARK),
        rod((0.75 * half, 0.02, 0), (x, y, 0), 0.22, coat, 0.55),
        egg((0.75 * half - 0.2, 0.14, 0), (x - 0.02, y + 0.17, 0), 0.11, hair),
        bead((x, y, 0), 0.14, coat),
        rod((x, y, 0), nose, 0.14, coat, 0.6),
        bead(nose, 0.088, coat),
        egg((-1.12 * half, 0.2, 0), (-1.2 * half - u(0.1, 0.4), -u(0.35, 0.6), 0), 0.09, hair),
    ]
    for s in SIDES:
        parts.append(rod((x - 0.02, y + 0.08, s * 0.07), (x, y + 0.28, s * 0.1), 0.05, coat, 0.2))
        parts.append(bead((x + 0.09, y, s * 0.11), 0.03, DARK))
    return parts


def giraffe(u: Uniform, palette: Palette) -> list[Part]:
    hide, marks = palette.colour(c.TAN, c.TAN, c.YELLOW, lifelike=0.85), palette.colour(c.CHESTNUT, lifelike=0.85)
    coat, half, x, y = Paint(hide, marks, SPOTS, u(0.16, 0.24)), u(0.3, 0.38), u(0.45, 0.8), u(1, 1.35)
    parts = [
        *_quadruped(u, half, u(0.21, 0.26), u(0.8, 1), 0.1, coat, Paint(marks)),
        rod((0.75 * half, 0.05, 0), (x, y, 0), 0.16, coat, 0.5),
        egg((x - 0.12, y + 0.05, 0), (x + 0.36, y - u(0, 0.15), 0), 0.115, Paint(hide)),
        rod((-1.2 * half, 0.08, 0), (-1.2 * half - 0.14, -0.42, 0), 0.028, Paint(marks)),
    ]
    for s in SIDES:
        parts.append(rod((x, y, s * 0.04), (x - 0.04, y + 0.26, s * 0.07), 0.028, Paint(marks)))
        parts.append(egg((x - 0.03, y + 0.04, 0), (x - 0.12, y + 0.13, s * 0.24), 0.04, Paint(hide)))
        parts.append(bead((x + 0.1, y + 0.04, s * 0.095), 0.028, DARK))
    return parts


def duck(u: Uniform, palette: Palette) -> list[Part]:
    if palette.toy:
        body = head = wing = palette.paint(c.YELLOW, lifelike=0.7)
        r, length, girth, y = u(0.36, 0.46), u(0.62, 0.75), u(0.42, 0.52), u(0.58, 0.7)
    else:
        body = palette.paint(c.WHITE, c.SILVER, c.TAN, c.BROWN, c.YELLOW)
        head, wing = (palette.paint(c.GREEN), palette.paint(c.BROWN, c.GREY)) if u(0, 1) < 0.5 else (body, body)
        r, length, girth, y = u(0.23, 0.3), u(0.72, 0.88), u(0.34, 0.42), u(0.6, 0.8)
    x = 0.62 * length
    parts = [
        blob((0, 0, 0), (length, girth, 1.05 * girth), body),
        rod((-0.55 * length, 0, 0), (-length - 0.2, u(0.25, 0.5), 0), 0.7 * girth, body, 0.1),
        rod((x - 0.05, 0.1, 0), (x, y, 0), 0.72 * r, head, 0.8),
        bead((x, y, 0), r, head),
        blob((x + r + 0.04, y - 0.22 * r, 0), (u(0.2, 0.28), 0.075, 0.55 * r), palette.paint(c.ORANGE, lifelike=1)),
    ]
    for s in SIDES:
        parts.append(egg((0.5 * length, 0, s * 0.7 * girth), (-0.8 * length, 0.2, s * 0.7 * girth), 0.55 * girth, wing))
        parts.append(bead((x + 0.5 * r, y + 0.28 * r, s * 0.72 * r), 0.17 * r, DARK))
    return parts


def _vessel(base: float, half: float, flare: float, outside: Paint, inside: Paint) -> list[Part]:
    return [
        upright(VESSEL, (0, 0, 0), (base, half, base), outside, flare),
        upright(VESSEL, (0, 0.02, 0), (0.92 * base, half - 0.01, 0.92 * base), inside, flare),
    ]


def cup(u: Uniform, palette: Palette) -> list[Part]:
    glaze, base, half, flare = palette.paint(*GLAZES, patterns=DECOR), u(0.3, 0.4), u(0.62, 0.85), u(1.4, 1.8)
    body = _vessel(base, half, flare, glaze, Paint(glaze.colour) if palette.toy else CHINA)
    return [*body, upright(CONE, (0, -half, 0), (base + 0.02, 0.03, base + 0.02), Paint(glaze.marks))]


def mug(u: Uniform, palette: Palette) -> list[Part]:
    glaze, base, half = palette.paint(*GLAZES, patterns=DECOR), u(0.48, 0.58), u(0.48, 0.66)
    reach, rise = u(0.42, 0.56), half * u(0.58, 0.72)
    arc = [(0.99 * base + reach * math.sin(a), rise * math.cos(a), 0) for a in (0, 0.7, 1.3, 1.85, 2.45, math.pi)]
    body = _vessel(base, half, u(0.97, 1.08), glaze, CHINA if u(0, 1) < 0.6 else Paint(glaze.colour))
    return body + chain(arc, u(0.07, 0.1), Paint(glaze.colour))[:-1]


def spoon(u: Uniform, palette: Palette) -> list[Part]:
    bowl = palette.paint(c.SILVER, c.SILVER, c.SILVER, c.WHITE, c.TAN)
    grip = palette.trim(bowl) if u(0, 1) < 0.4 else bowl
    length, width, thick = u(0.32, 0.42), u(0.22, 0.3), u(0.08, 0.12)
    return [
        part(BOWL, (1 - length, 0, 0), (length, 0, 0), (0, width, 0), (0, 0, u(0.12, 0.18)), bowl),
        rod((1.04 - 2 * length, 0, -0.02), (-0.6, 0, 0.06), 0.05, bowl, 1.3),
        blob((-0.55, 0, 0.06), (0.5, thick, 0.07), grip),
    ]


SHAPES = {
    shape.__name__: shape
    for shape in (airplane, ball, car, cat, cup, duck, giraffe, helicopter, horse, mug, spoon, truck)
}
