"""The compiled loop of the fuzzy grade of similarity."""

from numba import njit

from mediakin.numeric.blocks import Floats, Ints

Compressed = tuple[Ints, Ints, Floats]  # a sparse matrix's indptr, indices and data


@njit(cache=True, nogil=True, error_model="numpy")
def fill_grades(
    rows: Ints, by_object: Compressed, by_term: Compressed, common: Ints, grades: Floats
) -> None:
    """Fill `grades`, (len(rows), objects) and zero at first. `common` is scratch, (objects,)."""
    starts, terms, weights = by_object
    term_starts, holders, held_weights = by_term
    for at, row in enumerate(rows):
        sums = grades[at]
        common[:] = 0
        for entry in range(starts[row], starts[row + 1]):
            ours = weights[entry]
            postings = slice(term_starts[terms[entry]], term_starts[terms[entry] + 1])
            for other, theirs in zip(holders[postings], held_weights[postings]):  # noqa: B905
                low, high = min(ours, theirs), max(ours, theirs)
                sums[other] += low / high + ((1 - high) / (1 - low) if low < 1 else 1)
                common[other] += 1
        own = starts[row + 1] - starts[row]
        for other in range(len(sums)):
            either = own + starts[other + 1] - starts[other] - common[other]
            sums[other] /= 2 * max(either, 1)
