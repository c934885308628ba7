"""Ward's method on the unit sphere. As in k-means, a row's length is its weight."""

from dataclasses import dataclass

import numpy as np

from mediakin.numeric.blocks import Floats, Ints, lengths_of


@dataclass(frozen=True)
class Dendrogram:
    """Nodes are numbered as in SciPy: the n rows first, then each merge in its turn.

    The rows are put in an order in which those of every node lie side by side.
    """

    children: Ints  # (n - 1, 2): the nodes that each merge joins
    order: Ints  # (n,)
    spans: Ints  # (2n - 1, 2): where in `order` each node starts and stops

    def cut(self, k: int) -> Ints:
        """The rows' labels when `k` nodes are left."""
        undone = self.children[len(self.order) - k :]
        starts = np.zeros(len(self.order), np.intp)
        starts[self.spans[undone[:, 1], 0]] = 1
        labels = np.empty_like(starts)
        labels[self.order] = starts.cumsum()
        return labels

    def rows(self, node: int) -> Ints:
        return self.order[slice(*self.spans[node])]

    def totals(self, values: Floats | Ints) -> Floats:
        """For each node, the sum of its rows' `values`."""
        running = np.cumsum(values[self.order], axis=0, dtype=np.float64)
        running = np.concatenate([np.zeros_like(running[:1]), running])
        return np.asarray(running[self.spans[:, 1]] - running[self.spans[:, 0]])

    def inner_totals(self, table: Floats | Ints) -> Floats:
        """For each node, the sum of the square `table` over all pairs of its rows."""
        ordered = table[self.order][:, self.order]
        running = np.pad(ordered.cumsum(axis=0, dtype=np.float64).cumsum(axis=1), (1, 0))
        a, b = self.spans.T
        return np.asarray(running[b, b] - running[a, b] - running[b, a] + running[a, a])

    def cut_totals(self, values: Floats) -> Floats:
        """From a value for each node, their sum over the cut into 1, 2 ... n nodes."""
        gains = values[self.children].sum(axis=1) - values[len(self.order) :]
        return np.cumsum(np.append(values[-1], gains[::-1]))


def ward(sums: Floats, *groupings: Ints) -> Dendrogram:
    """Each merge loses the least tightness. Rows in different groups are merged last."""
    count, sums = len(sums), sums.astype(np.float64)
    lengths, gone = lengths_of(sums), np.zeros(count)
    surcharge = 2 * lengths.sum() + 1  # more than any merge can lose

    def losses(rows: slice) -> Floats:
        own = lengths[rows, None]
        merged = np.sqrt(np.maximum(own**2 + lengths**2 + 2 * sums[rows] @ sums.T, 0))
        apart = sum(groups[rows, None] != groups for groups in groupings)
        return np.asarray(own + lengths - merged + surcharge * apart + gone)

    table = losses(slice(None))
    np.fill_diagonal(table, np.inf)
    nearest, least = table.argmin(axis=1), table.min(axis=1)
    nodes, children = list(range(count)), []
    for merge in range(count, 2 * count - 1):
        a = int(least.argmin())
        b = int(nearest[a])
        children.append((nodes[a], nodes[b]))
        nodes[a] = merge
        sums[a] += sums[b]
        lengths[a], gone[b] = np.sqrt(sums[a] @ sums[a]), np.inf
        row = losses(slice(a, a + 1))[0]
        row[a] = table[:, b] = least[b] = np.inf
        table[a] = table[:, a] = row
        stale = np.flatnonzero(((nearest == a) | (nearest == b) | (row < least)) & (gone == 0))
        nearest[stale] = table[stale].argmin(axis=1)
        least[stale] = table[stale, nearest[stale]]
    return _laid_out(children)


def _laid_out(children: list[tuple[int, int]]) -> Dendrogram:
    count = len(children) + 1
    sizes, starts = [1] * count, [0] * (2 * count - 1)
    for left, right in children:
        sizes.append(sizes[left] + sizes[right])
    for node, (left, right) in reversed(list(enumerate(children, count))):
        starts[left], starts[right] = starts[node], starts[node] + sizes[left]
    spans = np.column_stack([starts, np.add(starts, sizes)])
    return Dendrogram(np.array(children, np.intp).reshape(-1, 2), np.argsort(starts[:count]), spans)
