"""Parts rows into training, held-out and final rows."""

import numpy as np
import pandas as pd

from heldout.authoring.new.selection import Selection
from heldout.catalog.rows import Dataset, Floats, Indices, Rows
from heldout.errors import InvalidError

_FEWEST_ROWS = 30
_HIDDEN_SHARE = 0.2  # for the held-out rows, and again for the final ones
_MOST_HIDDEN_ROWS = 50_000  # more would slow each submission, and hardly sharpen its score
_FEWEST_GROUPS = 20


def split_by_time(rows: Rows) -> Dataset:
    """The past trains, the next stretch is held out, and the latest is final."""
    hidden = _hidden_count(rows)
    cuts = [len(rows) - 2 * hidden, len(rows) - hidden]
    return Dataset(*map(rows.take, np.split(np.arange(len(rows)), cuts)))


def split_at_random(rows: Rows, seed: int, selection: Selection) -> Dataset:
    """Rows with identical features stay together, so that remembering them earns nothing."""
    hidden = _hidden_count(rows)
    group_of = _groups(rows.features)
    distinct = int(group_of.max()) + 1
    if distinct < _FEWEST_GROUPS:
        group_of = _groups(np.column_stack([rows.features, rows.labels]))
        selection.note(
            f"The features take only {distinct} distinct values, so every split needs them all. "
            "Only rows with the same label too were kept together."
        )
    elif distinct < len(rows):
        repeats = len(rows) - distinct
        selection.note(f"Rows that repeat another's features, kept in its split: {repeats:,}.")

    # numpy promises never to change this generator's numbers.
    random = np.random.RandomState(seed)
    sizes = np.bincount(group_of)
    # A group too large to hide goes last, which is into training.
    order = np.lexsort([random.permutation(len(sizes)), sizes > hidden / 2])
    start = np.empty_like(sizes)
    start[order] = np.cumsum(sizes[order]) - sizes[order]
    shuffled = random.permutation(len(rows))
    part_of = np.minimum(start[group_of[shuffled]] // hidden, 2)
    test, final, train = (rows.take(shuffled[part_of == part]) for part in range(3))
    if min(len(test), len(final), len(train)) < 2:
        raise InvalidError(f"Too many rows of {selection.file} are identical to split it in three.")
    return Dataset(train, test, final)


def _hidden_count(rows: Rows) -> int:
    if len(rows) < _FEWEST_ROWS:
        raise InvalidError(
            f"There are {len(rows)} usable rows. Training, held-out and final rows need at least "
            f"{_FEWEST_ROWS} between them."
        )
    return min(round(len(rows) * _HIDDEN_SHARE), _MOST_HIDDEN_ROWS)


def _groups(cells: Floats) -> Indices:
    """Equal rows get one number, in order of first appearance."""
    hashes = pd.util.hash_pandas_object(pd.DataFrame(cells + 0.0), index=False)  # -0.0 is 0.0
    return pd.factorize(hashes)[0]
