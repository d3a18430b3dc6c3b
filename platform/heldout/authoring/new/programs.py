"""Writes the starter, and the solutions from which the baseline and reference are chosen."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from heldout.catalog.config import Config
from heldout.catalog.rows import Rows
from heldout.grading.splits import FEW_ROWS

# A fit's time grows with its cells, so a large table is sampled down to this many.
_MOST_FITTED_CELLS = 2_000_000
_FEWEST_FITTED_ROWS = 2_000
_MOST_FOREST_CELLS = 40_000

_SIGNATURE = "def predict(train_X: pd.DataFrame, train_y: pd.Series, test_X: pd.DataFrame):"

STARTER = f'''import pandas as pd


{_SIGNATURE}
    """Return one prediction for each row of test_X."""
    # This ignores every column. Press Run, look at the errors, then fit a model.
    return [train_y.mean()] * len(test_X)
'''

_WITH_CALENDAR = '''
DATES = {dates}


def with_calendar(rows):
    """Each date becomes numbers: one for the trend, and one for each cycle."""
    for name in DATES:
        when = pd.to_datetime(rows[name], format="ISO8601")
        rows[name] = (when - pd.Timestamp("2000-01-01")) / pd.Timedelta(days=1)
        for part in ("dayofyear", "dayofweek", "hour"):
            rows[f"{{name}}: {{part}}"] = getattr(when.dt, part)
    return rows
'''


@dataclass(frozen=True)
class Program:
    name: str
    code: str


@dataclass(frozen=True)
class _Model:
    name: str
    imports: tuple[str, ...]
    regressor: str
    encoder: str = 'TargetEncoder(target_type="continuous")'


MEAN = Program(
    "training mean",
    f"import pandas as pd\n\n\n{_SIGNATURE}\n    return [train_y.mean()] * len(test_X)\n",
)
LAST_VALUE = Program(
    "last value",
    f"import pandas as pd\n\n\n{_SIGNATURE}\n    return test_X.iloc[:, -1]\n",
)

_LINEAR = _Model(
    "linear model",
    ("linear_model import RidgeCV", "preprocessing import StandardScaler"),
    "make_pipeline(StandardScaler(), RidgeCV(alphas=[0.01, 0.1, 1, 10, 100]))",
    'OneHotEncoder(handle_unknown="ignore", max_categories=20, sparse_output=False)',
)
_FOREST = _Model(
    "extra trees",
    ("ensemble import ExtraTreesRegressor",),
    "ExtraTreesRegressor(n_estimators=100, min_samples_leaf=2, random_state=0)",
)


def _boosting(metric: str) -> _Model:
    loss = 'loss="absolute_error", ' if metric in ("mae", "mape") else ""
    return _Model(
        "gradient boosting",
        ("ensemble import HistGradientBoostingRegressor",),
        f"HistGradientBoostingRegressor({loss}max_depth=5, random_state=0)",
    )


def fitted_programs(train: Rows, dates: Sequence[str], config: Config) -> list[Program]:
    """The linear model first. A series is fitted once for each batch, so it gets cheaper ones."""
    models = [_LINEAR]
    if not config.window or len(train) >= FEW_ROWS:
        models.append(_boosting(config.metric))
    if not config.window and train.features.size <= _MOST_FOREST_CELLS:
        models.append(_FOREST)
    width = len(train.columns) + 10 * len(train.words)  # once encoded
    most_rows = _MOST_FITTED_CELLS // max(width, 20) // ((config.window or 0) + 1)
    most_rows = max(most_rows, _FEWEST_FITTED_ROWS)
    return [Program(model.name, _write(model, train, dates, most_rows)) for model in models]


def _write(model: _Model, train: Rows, dates: Sequence[str], most_rows: int) -> str:
    imports = ["impute import SimpleImputer", "pipeline import make_pipeline", *model.imports]
    texts = len(train.words) - len(dates)
    body = []
    if len(train) > most_rows:
        body += [
            "# A sample keeps the fit well inside the time limit.",
            f"train_X = train_X.sample(min(len(train_X), {most_rows:_}), random_state=0)",
            "train_y = train_y[train_X.index]",
        ]
    if dates:
        body.append("train_X, test_X = with_calendar(train_X), with_calendar(test_X)")
    fill = 'SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)'
    if texts:
        imports += ["compose import make_column_transformer"]
        imports += [f"preprocessing import {model.encoder.partition('(')[0]}"]
        body += [
            f"encode = {model.encoder}",
            f"fill = {fill}",
            'text = list(train_X.select_dtypes(exclude="number"))',
            "prepare = make_column_transformer((encode, text), remainder=fill)",
        ]
    else:
        body.append(f"prepare = {fill}")
    body += [
        f"model = {model.regressor}",
        "return make_pipeline(prepare, model).fit(train_X, train_y).predict(test_X)",
    ]
    lines = ["import pandas as pd", *(f"from sklearn.{name}" for name in sorted(imports))]
    if dates:
        lines.append(_WITH_CALENDAR.format(dates=json.dumps(dates, ensure_ascii=False)).rstrip())
    return "\n".join([*lines, "", "", _SIGNATURE, *(f"    {line}" for line in body), ""])
