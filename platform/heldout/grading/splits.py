"""Splits training rows into rows to fit and rows to validate on, alike on every machine."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from heldout.catalog.rows import Floats, Indices, Rows

FOLDS = 5
# Below this, one validation split is too small to trust, so five folds are pooled.
FEW_ROWS = 200
_ROWS_HASHED_AT_ONCE = 4_096


@dataclass(frozen=True)
class Split:
    fit: Indices
    validation: Indices  # ascending


@dataclass(frozen=True)
class Plan:
    splits: list[Split]
    method: str


def fixed_order(count: int) -> Indices:
    """A shuffle that numpy promises never to change."""
    return np.random.RandomState(0).permutation(count)


def plan_splits(rows: Rows, *, series: bool, folds: bool) -> Plan:
    count = len(rows)
    folds = folds or count < FEW_ROWS
    if series:
        return _in_time_order(count, folds)
    fold_of = _deal_folds(rows)
    splits = [
        Split(np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold))
        for fold in range(min(FOLDS, count) if folds else 1)
    ]
    if folds:
        return Plan(
            splits,
            f"{len(splits)} folds of the {count:,} training rows, pooled: "
            "each row is predicted by a fit that did not see it.",
        )
    held_back = len(splits[0].validation)
    return Plan(
        splits,
        f"Of the {count:,} training rows, {count - held_back:,} are fitted "
        f"and {held_back:,} held back for validation.",
    )


def _in_time_order(count: int, folds: bool) -> Plan:
    """Always fit on the past. Folds share the later half, so that none fits on a sliver."""
    start = count // 2 if folds else count - count // FOLDS
    stretches = np.array_split(np.arange(start, count), FOLDS if folds else 1)
    splits = [Split(np.arange(stretch[0]), stretch) for stretch in stretches if len(stretch)]
    latest = f"the last {count - start:,} of the {count:,} training rows"
    if folds:
        return Plan(
            splits,
            f"{len(splits)} folds in time order, pooled: {latest}, "
            "each stretch predicted by a fit on the rows before it.",
        )
    return Plan(splits, f"In time order: {latest} are predicted by a fit on those before.")


def _deal_folds(rows: Rows) -> Indices:
    """Each row's fold. Copies of a row share one, or memorising would pass for learning."""
    group_of = _groups(rows)
    groups = int(group_of.max()) + 1
    return (fixed_order(groups) % FOLDS)[group_of]


def _groups(rows: Rows) -> Indices:
    fingerprints = _fingerprints(rows.features)
    same_features = _numbered(fingerprints)
    if same_features.max() + 1 >= max(len(rows) / 2, FOLDS):
        return same_features
    # Few distinct inputs, such as doses or categories: hidden rows will repeat them too.
    same_rows = _numbered(_fingerprints(np.column_stack([same_features, rows.labels])))
    return same_rows if same_rows.max() + 1 >= 4 * FOLDS else np.arange(len(rows))


def _fingerprints(table: Floats) -> NDArray[np.uint64]:
    """Equal for equal rows, and far cheaper to sort than the rows."""
    weights = np.random.RandomState(0).randint(2**63, size=table.shape[1], dtype=np.uint64) | 1
    parts = []
    for start in range(0, len(table), _ROWS_HASHED_AT_ONCE):
        bits = (table[start : start + _ROWS_HASHED_AT_ONCE] + 0.0).view(np.uint64)  # -0.0 is 0.0
        parts.append((bits ^ (bits >> 32)) @ weights)
    return np.concatenate(parts)


def _numbered(values: NDArray[np.uint64]) -> Indices:
    """Equal values get one number, in order of first appearance."""
    _, first, inverse = np.unique(values, return_index=True, return_inverse=True)
    is_first = np.zeros(len(values), dtype=bool)
    is_first[first] = True
    numbers: Indices = np.cumsum(is_first) - 1
    return numbers[first][inverse]
