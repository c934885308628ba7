"""Pieces of SVG, on a canvas of WIDTH by HEIGHT."""

import math
from random import Random

WIDTH, HEIGHT = 320, 240


def circle(x: float, y: float, radius: float, colour: str, opacity: float = 1) -> str:
    return ellipse(x, y, radius, radius, colour, opacity)


def ellipse(x: float, y: float, across: float, down: float, colour: str, opacity: float = 1) -> str:
    size = f'cx="{x}" cy="{y}" rx="{across}" ry="{down}"'
    return f'<ellipse {size} fill="{colour}" fill-opacity="{opacity}"/>'


def box(x: float, y: float, width: float, height: float, colour: str, corner: float = 0) -> str:
    size = f'x="{x}" y="{y}" width="{width}" height="{height}" rx="{corner}"'
    return f'<rect {size} fill="{colour}"/>'


def shape(outline: str, colour: str, opacity: float = 1) -> str:
    return f'<path d="{outline}" fill="{colour}" fill-opacity="{opacity}"/>'


def line(outline: str, colour: str, width: float) -> str:
    pen = f'stroke="{colour}" stroke-width="{width}" stroke-linecap="round"'
    return f'<path d="{outline}" fill="none" {pen}/>'


def placed(
    *parts: str, x: float, y: float, size: float = 1, turn: float = 0, facing: int = 1
) -> str:
    """Parts drawn around the origin, moved into the scene. `facing` -1 mirrors them."""
    transform = f"translate({x} {y}) scale({size * facing} {size}) rotate({turn})"
    return f'<g transform="{transform}">{"".join(parts)}</g>'


def backdrop(top: str, bottom: str) -> str:
    stops = f'<stop stop-color="{top}"/><stop offset="1" stop-color="{bottom}"/>'
    gradient = f'<linearGradient id="backdrop" x2="0" y2="1">{stops}</linearGradient>'
    return gradient + box(0, 0, WIDTH, HEIGHT, "url(#backdrop)")


def ridge(y: float, height: float, length: float, phase: float, colour: str) -> str:
    """Everything under a wavy line: a hill or a wave."""
    points = " ".join(
        f"{x} {y + height * math.sin(math.tau * x / length + phase):.1f}"
        for x in range(0, WIDTH + 1, 4)
    )
    return shape(f"M0 {HEIGHT}L{points}V{HEIGHT}z", colour)


def clouds(random: Random, time: float) -> str:
    cloud = box(-26, 0, 56, 14, "white", 7), circle(-6, 1, 12, "white"), circle(10, 3, 9, "white")
    return "".join(
        placed(*cloud, x=x + random.uniform(0, 90) - 6 * time, y=random.uniform(20, 70), size=size)
        for x, size in ((10, 0.9), (120, 0.6), (220, 1.1))
    )
