"""A small shop whose columns go with its three topics, or do not."""

import numpy as np

from tests.support.collections import topic_rows

MISFILED = "005"


def shop_rows():
    """Cooking is by Acme, football is dear, and astronomy came last. `lot` is chance."""
    rows, rng = topic_rows(per_topic=16), np.random.default_rng(0)
    for number, row in enumerate(rows):
        topic = row["topic"]
        month = rng.integers(10, 13) if topic == "astronomy" else rng.integers(1, 10)
        row |= {
            "brand": "Acme" if topic == "cooking" else ("Zenith", "Vega")[number % 2],
            "price": int(rng.integers(500, 900) if topic == "football" else rng.integers(1, 99)),
            "listed": f"2024-{month:02}-{rng.integers(1, 29):02}",
            "lot": int(rng.integers(1000)),
        }
    rows[int(MISFILED)]["topic"] = "football"
    return rows
