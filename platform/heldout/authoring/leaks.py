"""Ways to know a hidden label without learning anything: repeated rows and giveaway columns."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from heldout.catalog.problems import Problem
from heldout.catalog.row_files import ROW_FILES
from heldout.catalog.rows import Dataset, Floats, Rows

_SAMPLE = 5000
_FEWEST_ROWS = 10  # below this, a perfect fit is often chance
_EXACT = 0.9999
_SUSPICIOUS = 0.99


@dataclass(frozen=True)
class Giveaway:
    columns: tuple[str, ...]
    reason: str
    certain: bool  # a noise-free function can be monotone or a sum by design


def repeated_rows(dataset: Dataset) -> Iterator[Problem]:
    """Hidden rows that a learner has seen, or final rows that a learner can probe."""
    splits = dataset.splits()
    inputs = {name: _feature_hashes(rows) for name, rows in splits.items()}
    hashes = {name: inputs[name] ^ _number_hashes(rows.labels) for name, rows in splits.items()}
    for hidden, known in (("test", "train"), ("final", "train"), ("final", "test")):
        if hidden not in hashes:
            continue
        repeated = np.flatnonzero(hashes[hidden].isin(hashes[known]))
        if not len(repeated):
            continue
        share = len(repeated) / len(hashes[hidden])
        # Data with few distinct values repeats itself under any split.
        natural = share <= 3 * hashes[known].duplicated(keep=False).mean()
        # And where the same inputs as often come with another label, memory is no guide.
        if natural and inputs[hidden].isin(inputs[known]).sum() >= 2 * len(repeated):
            continue
        yield Problem(
            ROW_FILES[hidden],
            f"{len(repeated):,} of these {len(hashes[hidden]):,} rows are repeated in "
            f"{ROW_FILES[known]}, label included, so remembering them earns score. The first is "
            f"data row {repeated[0] + 1:,}. Keep identical rows in one file.",
            "error" if share >= 0.01 and not natural else "warning",
        )


def leaking_columns(dataset: Dataset, series: bool) -> Iterator[Problem]:
    told = set()
    for name in ("train", "test", "final"):
        rows = dataset.splits().get(name)
        for giveaway in giveaway_columns(rows, series) if rows else []:
            if (giveaway.columns, giveaway.certain) in told:
                continue
            told |= {(giveaway.columns, giveaway.certain), (giveaway.columns, False)}
            advice = "Remove it." if giveaway.certain else "Remove it unless that is the lesson."
            yield Problem(
                ROW_FILES[name],
                f"A column gives the label away: {giveaway.reason}. {advice}",
                "error" if giveaway.certain else "warning",
            )


def giveaway_columns(rows: Rows, series: bool = False) -> list[Giveaway]:
    """Columns that hold the label in disguise. A series may follow its own past closely."""
    sample = np.random.default_rng(0).permutation(len(rows))[:_SAMPLE]
    features, labels = rows.features[sample], rows.labels[sample]
    # The only input, or a series' last value, is meant to predict the label well.
    only_copies = series or len(rows.columns) == 1
    found = []
    with np.errstate(all="ignore"):
        for position, name in enumerate(rows.columns):
            filled = ~np.isnan(features[:, position])
            column, known = features[filled, position], labels[filled]
            if len(known) < _FEWEST_ROWS or np.ptp(known) == 0:
                continue
            if position in rows.words:
                giveaway = None if only_copies else _text_giveaway(name, column, known)
            else:
                giveaway = _number_giveaway(name, column, known, only_copies)
            found += [giveaway] if giveaway else []
        if not found and not only_copies and (parts := _parts_of_label(rows, features, labels)):
            listed = ", ".join(f"`{part}`" for part in parts)
            found.append(Giveaway(parts, f"the label is a plain sum of {listed}", certain=False))
    return found


def _number_giveaway(
    name: str, column: Floats, labels: Floats, only_copies: bool
) -> Giveaway | None:
    if np.mean(column == labels) >= 0.99 and _squared_correlation(column, labels) > 0.5:
        return Giveaway((name,), f"`{name}` is a copy of it", certain=True)
    if only_copies:
        return None
    straight = _squared_correlation(column, labels)
    if straight >= _SUSPICIOUS:
        reason = f"a straight line on `{name}` alone has R² {straight:.4f}"
        return Giveaway((name,), reason, certain=straight >= _EXACT)
    ranks = [np.asarray(pd.Series(values).rank(), np.float64) for values in (column, labels)]
    if _squared_correlation(*ranks) >= _EXACT:
        return Giveaway((name,), f"sorting by `{name}` sorts the labels", certain=False)
    return None


def _text_giveaway(name: str, column: Floats, labels: Floats) -> Giveaway | None:
    groups = pd.Series(labels).groupby(column)
    if 2 * groups.ngroups <= len(labels) and groups.nunique().max() == 1:
        return Giveaway((name,), f"each value of `{name}` has just one label", certain=False)
    return None


def _parts_of_label(rows: Rows, features: Floats, labels: Floats) -> tuple[str, ...]:
    """Columns that add up to the label, as `casual` and `registered` do to `riders`."""
    usable = [
        position
        for position in range(len(rows.columns))
        if position not in rows.words and not np.isnan(features[:, position]).any()
    ]
    if not usable or len(labels) < len(usable) + _FEWEST_ROWS or np.ptp(labels) == 0:
        return ()
    signs = np.linalg.lstsq(features[:, usable], labels)[0].round().clip(-1, 1)
    if not np.std(features[:, usable] @ signs - labels) <= 1e-4 * np.std(labels):
        return ()
    return tuple(rows.columns[at] for at, sign in zip(usable, signs, strict=True) if sign)


def _squared_correlation(one: Floats, other: Floats) -> float:
    return float(np.corrcoef(one, other)[0, 1] ** 2) if np.ptp(one) else 0.0


def _feature_hashes(rows: Rows) -> "pd.Series[int]":
    hashes = np.zeros(len(rows), np.uint64)
    for position in range(len(rows.columns)):
        column = rows.features[:, position]
        if position in rows.words:  # each split numbers its words in its own way
            words = pd.util.hash_array(np.array([*rows.words[position], ""], dtype=object))
            cells = words[np.nan_to_num(column, nan=-1).astype(np.intp)]
        else:
            cells = _number_hashes(column)
        hashes = (hashes + cells) * np.uint64(1_000_003)
    return pd.Series(hashes)


def _number_hashes(values: Floats) -> NDArray[np.uint64]:
    # Equal cells need equal bits: one NaN, and no negative zero.
    return pd.util.hash_array(np.where(np.isnan(values), np.nan, values + 0.0))
