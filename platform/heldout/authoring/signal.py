"""Whether the rows hold anything to learn, and can be scored at all."""

import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd

from heldout.catalog.problems import Problem
from heldout.catalog.row_files import ROW_FILES
from heldout.catalog.rows import Dataset, Floats, Rows

_SAMPLE = 3000
_SIGNIFICANCE = 0.003
_LEAST_CORRELATION = 0.05  # a million rows make any trace significant
_ENOUGH_ROWS = 50


def missing_signal(dataset: Dataset, reference: Floats | None) -> Iterator[Problem]:
    """Speaks up unless the reference's hidden predictions, or a stock model's, track the label."""
    if reference is not None and _tracks(reference, dataset.test.labels):
        return
    features, labels = _sample([dataset.train, dataset.test])
    if len(labels) < 10 or np.ptp(labels) == 0:
        return
    if any(_tracks(predicted, labels) for predicted in _stock_predictions(features, labels)):
        return
    tried = "" if reference is None else "the reference, "
    yield Problem(
        ROW_FILES["train"],
        f"There is no learnable signal: {tried}a ridge regression and a forest follow the label "
        "no better than chance, so only luck could win. Check the label, lower the noise or add "
        "rows; if a special method does work, make it hidden/reference.py.",
        "error" if len(labels) >= _ENOUGH_ROWS else "warning",
    )


def _tracks(predicted: Floats, actual: Floats) -> bool:
    from scipy import stats

    with warnings.catch_warnings(action="ignore"):  # constant predictions give NaN, a plain no
        tests = [
            test(predicted, actual, alternative="greater")
            for test in (stats.pearsonr, stats.spearmanr)
        ]
    # Ranks see through wild labels; Pearson's test sees a rare spike that is real.
    return any(t.pvalue < _SIGNIFICANCE and t.statistic > _LEAST_CORRELATION for t in tests)


def _sample(splits: list[Rows]) -> tuple[Floats, Floats]:
    """Shuffled rows of every split as a plain matrix, the commonest words in columns of 0 and 1."""
    random = np.random.default_rng(0)
    parts = [rows.take(random.permutation(len(rows))[:_SAMPLE]) for rows in splits]
    columns = []
    for position in range(len(parts[0].columns)):
        cells = pd.concat(
            pd.Series(part.features[:, position]).map(dict(enumerate(part.words[position])))
            if position in part.words
            else pd.Series(part.features[:, position])
            for part in parts
        )
        if any(position in part.words for part in parts):
            columns.append(pd.factorize(cells, sort=True)[0])  # dates sort by time
            columns += [(cells == word).to_numpy() for word in cells.value_counts().index[:20]]
        else:
            columns.append(cells.fillna(cells.median()).fillna(0).clip(-1e30, 1e30).to_numpy())
    labels = np.concatenate([part.labels for part in parts]).clip(-1e30, 1e30)
    order = random.permutation(len(labels))
    return np.column_stack(columns).astype(float)[order], labels[order]


def _stock_predictions(features: Floats, labels: Floats) -> Iterator[Floats]:
    from sklearn.ensemble import ExtraTreesRegressor
    from sklearn.linear_model import RidgeCV
    from sklearn.model_selection import cross_val_predict
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    ridge = make_pipeline(StandardScaler(), RidgeCV(np.logspace(-3, 3, 7)))
    forest = ExtraTreesRegressor(30, min_samples_leaf=2, max_features=0.5, random_state=0)
    for model in (ridge, forest):
        with warnings.catch_warnings(action="ignore"):
            predicted = cross_val_predict(model, features, labels, cv=4)
        yield predicted
