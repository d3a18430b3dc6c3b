import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from heldout.services import explore
from support.folders import write_line_challenge

COLUMNS = "/challenges/table/columns"


@pytest.fixture
def serve(tmp_path, start_site):
    """Serves a challenge whose training rows are this frame."""

    def start(frame):
        folder = write_line_challenge(tmp_path / "challenges" / "table")
        frame.to_csv(folder / "train.csv", index=False)
        frame.head(20).to_csv(folder / "hidden" / "test.csv", index=False)
        return start_site(slugs=())

    return start


def awkward_rows(count=60):
    steps = np.arange(count)
    return pd.DataFrame(
        {
            "size": np.where(steps % 10 == 0, np.nan, steps * 1.5),
            "same": 7,
            "huge": (-1.0) ** steps * 1e200,
            "town": np.array(["north", "south", "east"])[steps % 3],
            "day": pd.date_range("2020-01-01", periods=count),
            "y": np.sqrt(steps),
        }
    )


def test_the_summary_agrees_with_pandas(serve):
    frame = awkward_rows()
    overview = serve(frame).visitor.api(COLUMNS)
    size, same, huge, town, _, label = overview["columns"]
    known = frame["size"].agg(["min", "max", "median", "mean", "std"]).tolist()
    assert [size[name] for name in ("least", "most", "median", "mean", "deviation")] == (
        pytest.approx(known)
    )
    assert size["correlation"] == pytest.approx(frame["size"].corr(frame["y"]))
    assert (size["missing"], same["correlation"], huge["deviation"]) == (6, None, None)
    assert (town["distinct"], town["mean"], label["name"]) == (3, None, "y")
    assert overview["heat_map"]["columns"] == [0, 1, 2, 5]


def test_a_column_is_plotted_without_its_empty_cells(serve):
    frame = awkward_rows()
    visitor = serve(frame).visitor
    points = visitor.api(f"{COLUMNS}/0")
    assert sorted(points["x"]) == frame["size"].dropna().tolist()
    assert points["y"] == pytest.approx(np.sqrt(np.array(points["x"]) / 1.5))
    assert set(visitor.api(f"{COLUMNS}/3")["x"]) == {"north", "south", "east"}
    assert visitor.get(f"/api/v1{COLUMNS}/5").status_code == 404


def test_many_rows_are_sampled_once_and_keep_their_extremes(serve, monkeypatch):
    frame = pd.DataFrame({"x": np.arange(30_000), "y": np.arange(30_000) % 7})
    frame.loc[12_345, "y"] = 99
    visitor = serve(frame).visitor
    overview = visitor.api(COLUMNS)
    assert (overview["rows"], overview["sampled_rows"]) == (30_000, explore.SAMPLED_ROWS)
    assert overview["columns"][-1]["most"] == max(overview["series"]["y"]) == 99
    assert len(overview["series"]["y"]) <= explore.SERIES_POINTS
    monkeypatch.delattr(explore, "_make_study")
    assert len(visitor.api(f"{COLUMNS}/0")["x"]) == explore.PLOTTED_ROWS


def test_a_wide_table_maps_the_columns_closest_to_the_label(serve):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 80))).add_prefix("c")
    live = serve(frame.assign(y=frame["c70"] + frame["c3"]))
    mapped = live.visitor.api(COLUMNS)["heat_map"]["columns"]
    assert len(mapped) == explore.HEAT_MAP_COLUMNS and {3, 70, 80} <= set(mapped)


def test_every_kind_of_column_is_drawn(serve, open_browser):
    page = open_browser(serve(awkward_rows()))
    page.goto("/challenges/table")
    page.get_by_role("tab", name="Data").click()
    for name, count in {"same": 60, "huge": 60, "town": 60, "day": 60, "size": 54}.items():
        page.get_by_label("Plot the label against").select_option(name)
        plot = page.locator("#data").get_by_role("img", name=f"y against {name}")
        expect(plot.locator("circle")).to_have_count(count)
