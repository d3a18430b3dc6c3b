"""Finds rolling windows, in which one row's inputs hold another row's label."""

from collections.abc import Iterator

import numpy as np

from heldout.catalog.problems import Problem
from heldout.catalog.row_files import ROW_FILES
from heldout.catalog.rows import Dataset, Floats, Indices, Rows

_LONGEST_LAG = 400
_FEWEST_ROWS = 8
_FEWEST_TRACED = 15
_WINDOWS_TRACED = 40
_SAMPLE = 500


def overlapping_windows(dataset: Dataset, window: int | None) -> Iterator[Problem]:
    """Hidden labels that stay within reach, given that rows `window + 1` apart share a batch."""
    splits = {name: rows for name, rows in dataset.splits().items() if name != "truth"}
    for name, rows in splits.items():
        if name == "train" or len(rows) < _FEWEST_ROWS:
            continue
        lags = _lags_in_order(rows)
        unbatched = [lag for lag in lags if lag % ((window or 0) + 1) == 0]
        if unbatched:
            lag = min(unbatched, key=abs)
            distance = f"{abs(lag)} {'above' if lag > 0 else 'below'}"
            yield Problem(
                ROW_FILES[name],
                f"These windows overlap and are not batched apart: `{lags[lag]}` holds the label "
                f"of the row {distance}, so a solution can copy it. "
                f"Set `window = {max(map(abs, lags))}` in challenge.toml.",
            )
        elif not lags and (column := _lag_out_of_order(rows, list(splits.values()))):
            yield Problem(
                ROW_FILES[name],
                f"These windows overlap: their labels stand in `{column}` of other rows, and "
                "cannot be batched apart as the rows are not consecutive. Split the series by "
                "time, keep each file in time order and set `window` in challenge.toml.",
            )


def _numeric(rows: Rows) -> list[int]:
    return [position for position in range(len(rows.columns)) if position not in rows.words]


def _lags_in_order(rows: Rows) -> dict[int, str]:
    """By distance in rows, a column that repeats the label from that far back."""
    # Only rows where the label moves count: a flat stretch matches at every distance.
    moves = np.flatnonzero(np.diff(rows.labels))[:_SAMPLE] + 1
    reach = min(_LONGEST_LAG, len(rows) - 1)
    near, lags = rows.features[: moves.max(initial=0) + reach + 1], {}
    numeric = [
        position
        for position in _numeric(rows)
        if 2 * np.isin(rows.labels[moves], near[:, position]).sum() > len(moves)
    ]
    for lag in sorted(range(-reach, reach + 1), key=abs)[1:] if numeric else ():
        at = moves[(moves + lag >= 0) & (moves + lag < len(rows))]
        labels = rows.labels[at]
        # Enough rows that a match of a few distinct values is not chance.
        if len(at) < 2 or len(at) * np.log2(len(np.unique(labels))) < 20:
            continue
        shares = (rows.features[at[:, None] + lag, numeric] == labels[:, None]).mean(axis=0)
        if shares.max() >= 0.9 and np.mean(rows.labels[at + lag] == labels) < 0.9:
            lags[lag] = rows.columns[numeric[shares.argmax()]]
    return lags


def _lag_out_of_order(rows: Rows, pool: list[Rows]) -> str | None:
    """The newest of a run of lag columns, however the rows were shuffled or split."""
    if len(rows) < _FEWEST_TRACED:
        return None
    sample = np.random.default_rng(0).permutation(len(rows))[:_WINDOWS_TRACED]
    features, labels, numeric = rows.features[sample], rows.labels[sample], _numeric(rows)
    columns = [np.concatenate([other.features[:, at] for other in pool]) for at in numeric]
    for start, position in enumerate(numeric):
        for run in (slice(start, None), slice(start, None, -1)):
            if _continues(np.column_stack([labels, features[:, numeric[run]]]), columns[run]):
                return rows.columns[position]
    return None


def _continues(windows: Floats, columns: list[Floats]) -> bool:
    """Whether most windows, label first, moved on by a step, pick out just one other row.

    By chance, at most 37% do: the peak of a Poisson count's chance of being 1.
    """
    # One whole number says little: ranks match row numbers.
    fractions = bool(np.any(windows[:, 0] % 1))
    matches: dict[bytes, Indices] = {}  # the rows that start with these values
    for depth, column in enumerate(columns, 1):
        earlier, matches = matches, {}
        for window in windows:
            if (key := window[:depth].tobytes()) in matches:
                continue
            if depth == 1:
                matches[key] = np.flatnonzero(column == window[0])
            else:
                alive = earlier[window[: depth - 1].tobytes()]
                matches[key] = alive[column[alive] == window[depth - 1]]
        itself = (windows[:, :depth] == windows[:, 1 : depth + 1]).all(axis=1)
        others = np.array([len(matches[window[:depth].tobytes()]) for window in windows]) - itself
        if (depth > 1 or fractions) and np.mean(others == 1) >= 0.8:
            return True
        if np.mean(others > 0) < 0.8:
            break
    return False
