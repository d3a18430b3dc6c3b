import re
from itertools import groupby

import numpy as np
import pytest

from heldout.authoring.check import check_folder
from heldout.authoring.redraw import redraw
from heldout.catalog.folder import read_folder
from heldout.grading.metrics import METRICS
from heldout.grading.submit import final_score
from heldout.web.pages.markdown import markdown
from support.places import ROOT

FOLDER = ROOT / "challenges"


def sheet_of(slug):
    return read_folder(FOLDER / slug, rows=False).challenge().sheet


def prose_of(sheet):
    config = sheet.config
    return [sheet.statement, config.summary, *config.teaches, *config.pitfalls, *config.hints]


def test_the_course_is_sixteen_challenges_in_four_unbroken_trails():
    configs = [sheet_of(folder.name).config for folder in FOLDER.iterdir()]
    configs.sort(key=lambda config: config.order)
    assert len({config.order for config in configs}) == len(configs) == 16
    assert [len(list(run)) for _, run in groupby(configs, lambda c: c.trail)] == [4, 4, 4, 4]


def test_the_page_has_every_part(slug):
    sheet = sheet_of(slug)
    config = sheet.config
    assert {"category", "difficulty", "minutes", "baseline_name"} <= config.model_fields_set
    assert config.summary and config.teaches and config.pitfalls and config.related
    assert len(config.hints) >= 2
    assert "## Your task" in sheet.statement
    assert not re.search("^# ", sheet.statement, re.MULTILINE)


def test_every_challenge_that_it_names_exists(slug):
    sheet = sheet_of(slug)
    named = {*sheet.config.related, *re.findall(r"\(/challenges/([^)]+)\)", sheet.statement)}
    if sheet.config.source and sheet.config.source.offline_twin:
        named.add(sheet.config.source.offline_twin)
    assert named <= {folder.name for folder in FOLDER.iterdir()} - {slug}


def test_all_its_maths_and_markdown_render(slug):
    for text in prose_of(sheet_of(slug)):
        assert not re.search(r"[$\\`]|\*\*|---", markdown(text)), text


def test_other_peoples_rows_are_not_shipped(slug):
    has_rows = any((FOLDER / slug).rglob("*.csv"))
    assert has_rows == (sheet_of(slug).config.source is None)


def test_the_reference_passes_and_draws_no_diagnosis(lesson, slug):
    it = lesson(slug)
    assert it.submit(it.sheet.reference).verdict == "passed"
    report = it.run(it.sheet.reference)
    assert report.verdict == "passed"
    # The outliers are in that challenge's rows, so saying so is no false alarm.
    assert {finding.kind for finding in report.diagnosis} <= {"outliers"} & {slug}


def test_the_starter_runs_and_misses_the_target(lesson, slug):
    it = lesson(slug)
    assert it.submit(it.sheet.starter).verdict == "below_target"
    in_practice = "passed" if slug == "extrapolation" else "below_target"
    assert it.run(it.sheet.starter).verdict == in_practice


def test_the_baseline_solution_scores_the_stated_baseline(lesson, slug):
    it = lesson(slug)
    result = it.submit(it.sheet.baseline)
    assert result.verdict == "below_target"
    assert round(result.score, 4) == it.config.baseline


def test_check_finds_nothing(lesson, slug, sandbox):
    assert check_folder(FOLDER / slug, sandbox, lesson(slug).fetched_rows).problems == []


@pytest.mark.parametrize("name", ["noisy-quadratic", "least-squares-by-hand", "choose-the-degree"])
def test_the_right_model_ranks_at_par(lesson, name):
    it = lesson(name)
    assert 0 <= it.submit(it.sheet.reference).score - it.config.par < 0.001


def test_the_generator_makes_the_shipped_rows(lesson, generated_slug):
    it = lesson(generated_slug)
    shipped, made = it.rows.splits(), it.drawn(it.config.seed).rows.splits()
    assert made.keys() == shipped.keys()
    for name, rows in shipped.items():
        assert made[name].columns == rows.columns
        np.testing.assert_allclose(made[name].features, rows.features, rtol=1e-12)
        np.testing.assert_allclose(made[name].labels, rows.labels, rtol=1e-12)


def test_the_reference_meets_the_final_target_on_plenty_of_rows(lesson, generated_slug, sandbox):
    it = lesson(generated_slug)
    assert len(it.rows.final) >= 500
    score = final_score(it.sheet.reference, it.challenge, sandbox)
    assert METRICS[it.config.metric].meets(score, it.config.final_target)


def test_a_true_curve_spans_the_rows_and_would_pass_unheld(lesson, generated_slug):
    it = lesson(generated_slug)
    assert (it.rows.truth is not None) == (len(it.rows.train.columns) == 1)
    if it.rows.truth is not None:
        grid, x = it.rows.truth.features, np.vstack([it.rows.train.features, it.rows.test.features])
        assert grid.min() < x.min() and x.max() < grid.max()
        metric = METRICS[it.config.metric]
        score = metric.compute(it.rows.test.labels, it.true_curve(it.rows.test))
        assert metric.meets(score, it.config.target)
        assert it.config.ceiling is None or metric.beats(it.config.ceiling, score)


def test_a_redrawn_copy_has_fresh_rows_and_the_same_lesson(lesson, generated_slug, sandbox):
    it = lesson(generated_slug)
    copy = redraw(it.challenge, "copy", sandbox, seed=0)

    def pairs(rows):
        return {row.tobytes() for row in np.column_stack([rows.features, rows.labels])}

    public = set().union(*map(pairs, it.rows.splits().values()))
    for rows in (copy.rows.test, copy.rows.final):
        assert len(pairs(rows) & public) <= 0.01 * len(rows)  # rounded rows can meet by chance
    fresh = type(it)(copy, sandbox)
    assert fresh.verdicts(it.sheet.reference) == {"passed"}
    assert fresh.submit(it.sheet.starter).verdict == "below_target"
