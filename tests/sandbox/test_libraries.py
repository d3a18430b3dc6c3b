"""The sandbox as Heldout sets it up, from a checkout or from an installed wheel."""

from pathlib import Path

import numpy as np
import pytest

import heldout
from heldout.authoring.sandbox import PRELOAD
from heldout.paths import BUNDLED_CHALLENGES
from heldout_sandbox.inputs import packed, shareable
from heldout_sandbox.job import Ending
from heldout_sandbox.supervisor import Sandbox
from sandbox.snippets import ENTRIES, error_of, evaluate, job
from sandbox.test_limits import FILL_MEMORY


@pytest.fixture(scope="module")
def full():
    with Sandbox([*PRELOAD, ENTRIES]) as sandbox:
        yield sandbox


def test_cannot_read_the_bundled_challenges_or_the_package(full):
    secrets = [*BUNDLED_CHALLENGES.glob("*/hidden/*.*"), Path(heldout.__file__)]
    assert {"test.csv", "reference.py"} <= {path.name for path in secrets}
    for path in secrets:
        assert error_of(full, f"open({str(path)!r})") == "EACCES"
    assert error_of(full, f"os.listdir({str(BUNDLED_CHALLENGES)!r})") == "EACCES"


def test_parallel_options_time_zones_and_late_imports_work(full):
    code = """
        import importlib.metadata, numpy as np, pandas as pd, scipy.fft, scipy.spatial
        from sklearn.cluster import KMeans
        from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
        from sklearn.model_selection import cross_val_score
        X = np.arange(80.0).reshape(40, 2)
        KMeans(2).fit(X), HistGradientBoostingRegressor(max_iter=2).fit(X, X[:, 0])
        scores = cross_val_score(RandomForestRegressor(3, n_jobs=-1), X, X[:, 0], n_jobs=2)
        scipy.fft.fft(np.ones((256, 256)), workers=2)
        scipy.spatial.KDTree(X).query(X, workers=2)
        hour = pd.Timestamp("2020-01-01", tz="UTC").tz_convert("Pacific/Honolulu").hour
        result = len(scores), hour, importlib.metadata.version("numpy")
    """
    assert evaluate(full, code, time_limit_seconds=60) == (5, 14, np.__version__)


def test_every_run_draws_the_same_picture_with_the_fonts_of_the_template(full):
    code = r"""
        import io, zlib, matplotlib.pyplot as plt
        plt.plot([1, 2]), plt.title(r"Größe $\alpha^2$"), plt.xlabel("жук", weight="bold")
        picture = io.BytesIO()
        plt.savefig(picture, dpi=40)
        result = zlib.crc32(picture.getvalue())
    """
    outcomes = list(full.run_each([job(code, time_limit_seconds=60)] * 3))
    assert {(each.ending, each.output) for each in outcomes} == {(Ending.RETURNED, b"")}
    assert len({each.result for each in outcomes}) == 1


@pytest.mark.parametrize(
    "work",
    ["np.linalg.svd(np.ones((600, 600)))", "np.ones((900, 900)) @ np.ones((900, 900))"],
)
def test_linear_algebra_without_room_is_put_down_to_memory(full, work):
    starved = job(f"import numpy as np\n{FILL_MEMORY}{work}", memory_limit_mb=128)
    assert full.run(starved).ending is Ending.MEMORY_LIMIT


def test_an_array_over_shareable_rows_is_not_copied_but_a_rearranged_one_is():
    rows = np.frombuffer(shareable(np.arange(2.0**18).data)).reshape(-1, 4)
    with packed([rows.data.cast("B"), rows[1:].data, rows.T.data, rows[::-1].data], 9) as sent:
        assert [file for file, _, _ in sent[1]] == [1, 0, 0, 0]


def test_rows_larger_than_the_memory_limit_can_be_read(full):
    rows = np.arange(1_000_000 * 20, dtype=float).reshape(-1, 20)
    code = "import numpy as np; result = float(np.frombuffer(inputs[0]).sum())"
    assert evaluate(full, code, shareable(rows.data), memory_limit_mb=64) == rows.sum()
