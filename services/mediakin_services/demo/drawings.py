"""A scene for each topic, as SVG. `random` varies it, and `time` in seconds moves it."""

import math
from collections.abc import Callable
from random import Random

from mediakin_services.demo.shapes import (
    HEIGHT,
    WIDTH,
    backdrop,
    box,
    circle,
    clouds,
    ellipse,
    line,
    placed,
    ridge,
    shape,
)

BRIGHT = ("#e4572e", "#f2a541", "#2a9d8f", "#3d6fd1", "#c8375f", "#7b5cc4")
SKIES = (("#6db8ec", "#e3f4fc"), ("#f59e7b", "#ffe9b8"), ("#8fa6e8", "#fde0dc"))
DARK, CREAM, GOLD = "#27303f", "#fffaf0", "#ffcf56"


def sailing(random: Random, time: float) -> list[str]:
    def boat(x: float, y: float, size: float) -> str:
        hull, jib = random.sample(BRIGHT, 2)
        return placed(
            line("M0 0V-112", DARK, 2.5),
            shape("M-4-108Q-22-60-56-14H-4z", CREAM),
            shape("M4-100Q52-58 52-12Q26-20 4-12z", jib),
            shape("M0-112l-16-4 16-5z", hull),
            shape("M-62-5H66Q54 20 34 22H-48z", hull),
            line("M-55 2H56", CREAM, 2),
            x=x,
            y=y,
            size=size,
            turn=random.uniform(-5, 5) + 5 * math.sin(3 * time),
            facing=random.choice((1, -1)),
        )

    swell = random.uniform(0, 6) + 3 * time
    return [
        backdrop(*random.choice(SKIES)),
        circle(random.uniform(30, 290), random.uniform(35, 110), 20, "#fff3c4"),
        clouds(random, time),
        ridge(150, 1.5, 40, swell, "#4aa8d8"),
        boat(random.choice((40, 280)), 156, 0.32),
        ridge(172, 3, 60, -swell, "#2f8cc4"),
        boat(random.uniform(120, 200), 184, random.uniform(1, 1.35)),
        ridge(200, 5, 70, swell, "#1f71ad"),
        ridge(222, 5, 90, 2 - swell, "#175a91"),
    ]


def space(random: Random, time: float) -> list[str]:
    stars = [
        circle(WIDTH * random.random(), HEIGHT * random.random(), random.uniform(0.4, 1.4), CREAM)
        for _ in range(70)
    ]
    side, tilt = random.choice((1, -1)), random.uniform(-25, 25)
    planet = placed(
        line("M-82 0A82 19 0 0 1 82 0", "#e8d5a9", 7),
        circle(0, 0, 48, random.choice(BRIGHT)),
        shape("M-40-26Q0-16 40-26L45-16Q0-5-45-16zM-48-3Q0 8 48-3V3Q0 14-48 3z", CREAM, 0.35),
        shape("M24-41.5A48 48 0 1 1-41.5 24A56 56 0 0 0 24-41.5", "black", 0.25),
        line("M-82 0A82 19 0 0 0 82 0", "#e8d5a9", 7),
        x=160 + side * random.uniform(25, 55),
        y=random.uniform(90, 150),
        size=random.uniform(0.85, 1.25),
        turn=tilt + 4 * time,
    )
    rocket = placed(
        shape(f"M-7 24Q0 {72 + 14 * math.sin(20 * time)} 7 24z", GOLD),
        shape("M-10 4L-22 32L0 20L22 32L10 4z", BRIGHT[0]),
        shape("M0-40Q22-12 10 25H-10Q-22-12 0-40", CREAM),
        circle(0, -9, 6, BRIGHT[3]),
        x=160 - side * (115 - 12 * time),
        y=random.uniform(110, 175) - 35 * time,
        size=random.uniform(0.7, 1),
        turn=20 * side,
    )
    moon = circle(random.uniform(30, 290), random.choice((26, 214)), random.uniform(7, 14), "#ccd")
    night = backdrop("#090d26", random.choice(("#35205e", "#12386b", "#4a1c4d")))
    return [night, *stars, moon, planet, rocket]


def birds(random: Random, time: float) -> list[str]:
    back, breast = random.choice(
        (("#8a6642", "#ef6c35"), ("#3d7fd1", GOLD), ("#5c6678", "#e8586a"), ("#7b9440", "#f6e27a"))
    )
    leaves = [
        placed(
            shape("M0 0Q15-14 36 0Q15 14 0 0", random.choice(("#4c9a52", "#6fb75f", "#2f7d4f"))),
            x=x,
            y=y,
            turn=random.uniform(25, 155) + 8 * math.sin(4 * time + x),
        )
        for y in (0, 186)
        for x in range(10, WIDTH, 26)
    ]
    song = 4 * abs(math.sin(9 * time))
    bird = placed(
        line("M-6-22L-8 0M8-22L8 0", "#6b4a2b", 2.5),
        shape("M-24-48L-78-22L-70-13L-18-30z", back),
        ellipse(0, -46, 36, 29, back),
        circle(22, -76, 20, back),
        shape("M41-72Q46-28 6-18Q-14-16-24-25Q12-34 18-66z", breast),
        shape("M10-58Q-20-72-48-34Q0-24 10-58", "black", 0.25),
        shape(f"M40-83L57 {-79 - song}L43-77L55 {-77 + song}L40-72z", "#e89b2d"),
        circle(28, -81, 3.4, DARK),
        circle(29, -82, 1.1, "white"),
        x=random.uniform(125, 195),
        y=182 - 8 * abs(math.sin(3 * time)),
        size=random.uniform(1.05, 1.4),
        turn=random.uniform(-8, 8),
        facing=random.choice((1, -1)),
    )
    light = circle(WIDTH * random.random(), HEIGHT * random.random(), 34, "white", 0.25)
    wood = backdrop(random.choice(("#cfeccb", "#d6eef2", "#f7efc9")), "#a9d69a")
    return [wood, light, *leaves, line("M0 190Q160 176 320 188", "#7a5535", 9), bird]


def trains(random: Random, time: float) -> list[str]:
    def wheel(x: float, radius: float) -> str:
        parts = circle(0, 0, 12, DARK), line("M-9 0H9M0-9V9M-6-6L6 6M6-6L-6 6", "#c9ced6", 1.2)
        return placed(*parts, x=x, y=-radius, size=radius / 12, turn=300 * time)

    engine, carriage = random.sample(BRIGHT, 2)
    facing = random.choice((1, -1))
    ages = [(puff + 3 * time) % 5 for puff in range(5)]
    train = placed(
        *(circle(60 - 20 * age, -84 - 7 * age, 7 + 2 * age, "white", 1 - age / 6) for age in ages),
        box(-150, -58, 116, 44, carriage, 3),
        box(-153, -63, 122, 7, DARK, 3),
        *(box(x, -50, 18, 16, CREAM, 2) for x in range(-142, -50, 27)),
        shape("M56-48L51-76H71L66-48z", DARK),
        circle(32, -52, 8, GOLD),
        box(0, -52, 82, 34, engine, 13),
        line("M24-51V-19M48-51V-19", GOLD, 2),
        box(-26, -68, 38, 52, engine, 2),
        box(-31, -73, 48, 7, DARK, 3),
        box(-17, -60, 20, 18, CREAM, 2),
        shape("M-150-20H82L96-3H76V-13H-150z", DARK),
        *(wheel(x, 9) for x in (-134, -112, -72, -50, 48, 68)),
        *(wheel(x, 15) for x in (-10, 22)),
        x=160 + facing * (random.uniform(10, 30) + 14 * time),
        y=200,
        size=random.uniform(0.95, 1.2),
        facing=facing,
    )
    far, near = random.choice((("#a8c8a0", "#7fb069"), ("#d9c58b", "#c2a35a")))
    return [
        backdrop(*random.choice(SKIES)),
        ridge(120, 22, random.uniform(170, 300), random.uniform(0, 6), far),
        ridge(165, 10, 260, random.uniform(0, 6), near),
        box(0, 203, WIDTH, 14, "#b5aa9a"),
        *(box(x, 203, 10, 6, "#6b4a2b") for x in range(0, WIDTH, 18)),
        box(0, 200, WIDTH, 3, DARK),
        train,
    ]


def baking(random: Random, time: float) -> list[str]:
    sponge = random.choice(("#e9b872", "#7b4a2d", "#d9955b"))
    icing = random.choice((CREAM, "#f58fb0", "#4e2c1c", "#ffe58a"))
    parts = [shape("M-10 4H10L28 28H-28z", "#dfe3ea"), ellipse(0, 2, 88, 9, "white")]
    top, half = 0, 70
    tiers = random.choice((1, 2, 2, 3))
    height = 26 + 36 // tiers
    for _ in range(tiers):
        top -= height
        parts += [
            box(-half, top, 2 * half, height, sponge, 6),
            box(-half, top + 0.68 * height, 2 * half, 4, CREAM),
            box(-half - 2, top - 2, 2 * half + 4, 12, icing, 6),
            *(box(x, top, 11, random.uniform(13, 23), icing, 5.5) for x in range(-half, half, 13)),
            *(circle(x, top - 6, 5.5, "#d62839") for x in (9 - half, half - 9)),
        ]
        half -= 19
    for x in (-14, 0, 14):
        flame = ellipse(x + 1.5 * math.sin(14 * time + x), top - 30, 3.5, 6.5, "#ffb02e")
        parts += [box(x - 2, top - 22, 4, 21, random.choice(BRIGHT), 1), flame]
    wall = random.choice(("#f9d5dc", "#cde9e3", "#e2d8f3", "#fbe3c2"))
    flags = [shape(f"M{x} 0h30l-15 24z", random.choice(BRIGHT), 0.7) for x in range(1, WIDTH, 32)]
    cake = placed(*parts, x=random.uniform(135, 185), y=190, size=1.1 - 0.04 * tiers + 0.04 * time)
    return [backdrop(wall, wall), *flags, box(0, 200, WIDTH, 40, "#c99b6d"), cake]


SCENES: dict[str, Callable[[Random, float], list[str]]] = {
    scene.__name__: scene for scene in (sailing, space, birds, trains, baking)
}


def drawing(topic: str, seed: str, time: float = 0) -> str:
    content = "".join(SCENES[topic](Random(seed), time))
    size = f'width="{WIDTH}" height="{HEIGHT}"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{content}</svg>'
