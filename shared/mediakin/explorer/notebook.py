"""A result as a notebook shows it: its map, and its clusters with some of their objects.

There is no script, so it also shows where a notebook is only read, as on GitHub.
"""

import colorsys
from html import escape

import numpy as np

from mediakin.collection.thumbnails import objects_with_thumbnails
from mediakin.explorer.layout import SIDE, read_layout
from mediakin.explorer.objects import data_url
from mediakin.result.files import ResultFiles
from mediakin.result.records import Cluster
from mediakin.words.shortening import shortened

# A notebook saves its outputs, so these keep one near 300 kB.
DOTS = 3000
CLUSTERS = 12
EXEMPLARS = 3
WIDTH = 640
MARGIN = 70  # room for the name of a cluster at the edge
LINE = 14  # the height of a name


def notebook_html(result: ResultFiles) -> str:
    largest = sorted(result.clusters, key=lambda cluster: -cluster.size)[:CLUSTERS]
    drawn = data_url("image/svg+xml", _map(result, largest).encode())
    rows = {object_id: row for row, object_id in enumerate(result.ids)}
    lines = [
        f'<tr><td>{it.id}</td><td style="text-align:left"><span style="color:{_colour(it.id)}">●'
        f"</span> {escape(it.name)}</td><td>{it.size:,}</td>"
        f'<td style="text-align:left">{_exemplars(result, it, rows)}</td></tr>'
        for it in largest
    ]
    more = len(result.clusters) - len(largest)
    notes = [*result.info.notes, *[f"{more:,} smaller clusters are in .clusters."] * bool(more)]
    return (
        # Or Jupyter would take what lies between two prices in dollars for a formula.
        '<div class="tex2jax_ignore mathjax_ignore">'
        f"<p><b>{escape(repr(result).removeprefix('<Result: ')[:-1])}</b></p>"
        f'<img src="{drawn}" alt="The map of the clusters" style="max-width:100%">'
        '<table><tr><th>Id</th><th style="text-align:left">Cluster</th><th>Objects</th>'
        f'<th style="text-align:left">Examples</th></tr>{"".join(lines)}</table>'
        + "".join(f"<p>{escape(note)}</p>" for note in notes)
        + "</div>"
    )


def _map(result: ResultFiles, named: list[Cluster]) -> str:
    layout, labels = read_layout(result.collection), result.labels
    scale = (WIDTH - 2 * MARGIN) / SIDE
    points = (layout.positions - layout.positions.min(axis=0)) * scale
    size = points.max(axis=0) + np.array([2 * MARGIN, 4 * LINE])
    points += (MARGIN, 2 * LINE)
    drawn = np.random.default_rng(0).permutation(len(labels))[:DOTS]
    spacing = layout.spacing * scale * np.sqrt(len(labels) / len(drawn))
    shapes = [
        # A stroke of no length with round ends is the shortest way to spell a dot.
        f'<path stroke="{_colour(cluster)}" d="'
        + "".join(f"M{x:.1f} {y:.1f}h0" for x, y in points[drawn[labels[drawn] == cluster]])
        + '"/>'
        for cluster in np.unique(labels[drawn]).tolist()
    ]
    taken: list[tuple[float, float, float]] = []
    for cluster in filter(lambda it: it.size, named):
        name = shortened("".join(filter(str.isprintable, cluster.name)), 24)
        (x, y), half = np.median(points[labels == cluster.id], axis=0), len(name) * LINE / 4
        if all(abs(x - a) > half + other or abs(y - b) > LINE for a, b, other in taken):
            taken.append((x, y, half))
            shapes.append(f'<text x="{x:.0f}" y="{y:.0f}">{escape(name)}</text>')
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{size[0]:.0f}" height="{size[1]:.0f}">'
        f"<style>path{{stroke-linecap:round;stroke-width:{np.clip(0.8 * spacing, 2, 16):.1f}px}}"
        "text{font:600 12px sans-serif;text-anchor:middle;fill:#222;paint-order:stroke;"
        f"stroke:#fff;stroke-width:3px;stroke-linejoin:round}}</style>{''.join(shapes)}</svg>"
    )


def _exemplars(result: ResultFiles, cluster: Cluster, rows: dict[str, int]) -> str:
    slots = sorted(int(result.slots[rows[it]]) for it in cluster.exemplars[:EXEMPLARS])
    shown = []
    for member, thumbnails in objects_with_thumbnails(result.collection, slots, 1):
        words = escape(shortened(" ".join((member.title or member.text or member.id).split()), 90))
        if picture := data_url("image/jpeg", next(iter(thumbnails.values()), b"")):
            style = "height:56px;display:inline;margin:0 4px 0 0"
            shown.append(f'<img src="{picture}" alt="{words}" title="{words}" style="{style}">')
        else:
            shown.append(f"<div>{words}</div>")
    return "".join(shown)


def _colour(cluster: int) -> str:
    """Steps of the golden angle keep the hues of any number of clusters apart."""
    shares = colorsys.hls_to_rgb((0.6 + cluster * 0.381966) % 1, 0.52, 0.55)
    return "#" + bytes(round(255 * share) for share in shares).hex()
