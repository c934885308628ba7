"""Ward's method on the unit sphere. As in k-means, a row's length is its weight."""

from dataclasses import dataclass

import numpy as np

from mediakin.numeric.blocks import Floats, Ints, lengths_of

# Up to so many rows (32 MB), their dot products are kept, which saves a third of the time.
MOST_TABULATED = 2048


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

    def pairs_within(self, left: Ints, right: Ints) -> Floats:
        """For each node, how many of the pairs of rows `left`-`right` it holds both of."""
        count = len(self.order)
        parents = np.zeros(len(self.spans), np.intp)
        parents[self.children] = np.arange(count, len(self.spans))[:, None]
        # Each pair climbs to the first node that holds both. A parent has a higher number.
        joined = np.zeros(len(self.spans))
        while len(left):
            low, high = np.minimum(left, right), np.maximum(left, right)
            joined += np.bincount(low[met := low == high], minlength=len(joined))
            left, right = parents[low[~met]], high[~met]
        for node, (one, other) in enumerate(self.children.tolist(), count):
            joined[node] += joined[one] + joined[other]
        return joined

    def cut_totals(self, values: Floats) -> Floats:
        """From a value for each node, their sum over the cut into 1, 2 ... n nodes."""
        gains = values[self.children].sum(axis=1) - values[len(self.order) :]
        return np.cumsum(np.append(values[-1], gains[::-1]))


def ward(sums: Floats, *groupings: Ints) -> Dendrogram:
    """Each merge loses the least tightness. Rows in different groups are merged last."""
    count, groups = len(sums), _Groups(sums, groupings)
    # A group's nearest is sought again only once its `least` loss, a lower bound, comes up.
    nearest, least = np.zeros(count, np.intp), np.full(count, -np.inf)
    sought, changed = np.full(count, -1), np.zeros(count, np.intp)  # at which merge
    nodes = list(range(count))
    children: list[tuple[int, int]] = []
    while (merge := count + len(children)) < 2 * count - 1:
        a = int(least.argmin())
        b = int(nearest[a])
        if is_current := sought[a] >= changed[b]:
            children.append((nodes[a], nodes[b]))
            groups.merge(a, b)
            nodes[a], changed[a], changed[b], least[b] = merge, merge, 2 * count, np.inf
        losses = groups.losses(a)
        nearest[a], sought[a] = losses.argmin(), merge - (not is_current)
        least[a] = losses[nearest[a]]
        if is_current and (nearer := losses < least).any():
            nearest[nearer], least[nearer], sought[nearer] = a, losses[nearer], merge
    return _laid_out(children)


class _Groups:
    """The rows as they merge. A group keeps the place of one of its rows."""

    def __init__(self, sums: Floats, groupings: tuple[Ints, ...]) -> None:
        self._sums = sums = sums.astype(np.float64)
        self._products = sums @ sums.T if len(sums) <= MOST_TABULATED else None
        self._lengths = lengths_of(sums)
        self._squares = self._lengths**2
        self._surcharge = 2 * self._lengths.sum() + 1  # more than any merge can lose
        self._groupings = [each for each in groupings if (each != each[0]).any()]

    def merge(self, a: int, b: int) -> None:
        self._sums[a] += self._sums[b]
        self._squares[a] = self._sums[a] @ self._sums[a]
        self._lengths[a], self._lengths[b] = self._squares[a] ** 0.5, np.inf
        if self._products is not None:
            self._products[a] += self._products[b]
            self._products[:, a] = self._products[a]

    def losses(self, a: int) -> Floats:
        """Of merging `a` with each other group, and infinite where there is none."""
        products = self._sums @ self._sums[a] if self._products is None else self._products[a]
        merged = np.sqrt(np.maximum(self._squares[a] + self._squares + 2 * products, 0))
        losses: Floats = self._lengths[a] + self._lengths - merged
        if self._groupings:
            losses += self._surcharge * sum(each != each[a] for each in self._groupings)
        losses[a] = np.inf
        return losses


def _laid_out(children: list[tuple[int, int]]) -> Dendrogram:
    count = len(children) + 1
    sizes, starts = [1] * count, [0] * (2 * count - 1)
    for left, right in children:
        sizes.append(sizes[left] + sizes[right])
    for node, (left, right) in reversed(list(enumerate(children, count))):
        starts[left], starts[right] = starts[node], starts[node] + sizes[left]
    spans = np.column_stack([starts, np.add(starts, sizes)])
    return Dendrogram(np.array(children, np.intp).reshape(-1, 2), np.argsort(starts[:count]), spans)
