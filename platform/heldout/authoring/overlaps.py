"""Finds rolling windows, in which one row's inputs hold another row's label."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from heldout.catalog.problems import Problem
from heldout.catalog.row_files import ROW_FILES
from heldout.catalog.rows import Dataset, Floats, Rows

_LONGEST_LAG = 400
_FEWEST_ROWS = 8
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
    numeric, lags = _numeric(rows), {}
    reach = min(_LONGEST_LAG, len(rows) - 1)
    for lag in sorted(range(-reach, reach + 1), key=abs)[1:]:
        at = moves[(moves + lag >= 0) & (moves + lag < len(rows))]
        labels = rows.labels[at]
        # Enough rows that a match of a few distinct values is not chance.
        if len(at) < 2 or len(at) * np.log2(len(np.unique(labels))) < 20:
            continue
        shares = (rows.features[at + lag][:, numeric] == labels[:, None]).mean(axis=0)
        if shares.max(initial=0) >= 0.9 and np.mean(rows.labels[at + lag] == labels) < 0.9:
            lags[lag] = rows.columns[numeric[shares.argmax()]]
    return lags


def _lag_out_of_order(rows: Rows, pool: list[Rows]) -> str | None:
    """The newest of a run of lag columns, however the rows were shuffled or split."""
    sample = np.random.default_rng(0).permutation(len(rows))[:_SAMPLE]
    features, labels, numeric = rows.features[sample], rows.labels[sample], _numeric(rows)
    for start, position in enumerate(numeric):
        matches = [np.flatnonzero(_among(other.features[:, position], labels)) for other in pool]
        candidates = np.vstack(
            [other.features[at] for other, at in zip(pool, matches, strict=True)]
        )
        for run in (numeric[start:], numeric[start::-1]):
            if _continues(np.column_stack([labels, features[:, run]]), candidates, run):
                return rows.columns[position]
    return None


def _continues(windows: Floats, candidates: Floats, run: list[int]) -> bool:
    """Whether most windows, label first, moved on by a step, pick out just one other row.

    By chance, at most 37% do: the peak of a Poisson count's chance of being 1.
    """
    wanted, own = np.zeros(len(windows), np.uint64), np.zeros(len(windows), np.uint64)
    offered, alive = np.zeros(len(candidates), np.uint64), np.arange(len(candidates))
    # One whole number says little: ranks match row numbers.
    fractions = bool(np.any(windows[:, 0] % 1))
    for depth, position in enumerate(run):
        wanted = pd.util.hash_array(wanted) + pd.util.hash_array(windows[:, depth])
        own = pd.util.hash_array(own) + pd.util.hash_array(windows[:, depth + 1])
        offered = pd.util.hash_array(offered) + pd.util.hash_array(candidates[alive, position])
        counts = pd.Series(offered).value_counts().reindex(wanted, fill_value=0).to_numpy()
        others = counts - (wanted == own)
        if (depth or fractions) and np.mean(others == 1) >= 0.8:
            return True
        if np.mean(others > 0) < 0.8:
            return False
        kept = pd.Series(offered).isin(wanted).to_numpy()
        offered, alive = offered[kept], alive[kept]
    return False


def _among(values: Floats, known: Floats) -> "pd.Series[bool]":
    return pd.Series(values).isin(known)
