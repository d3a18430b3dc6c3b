import subprocess

import numpy as np
import pytest

from heldout.authoring import redraw as redrawing
from heldout.authoring.check import check_folder
from heldout.authoring.redraw import can_redraw, redraw, redraw_folder
from heldout.catalog.folder import load_challenge
from heldout.errors import ConflictError, InvalidError
from heldout.grading.metrics import METRICS
from heldout.grading.results import Verdict
from heldout.grading.submit import final_score, grade
from heldout.paths import BUNDLED_CHALLENGES
from support.drafts import GENERATOR, write_draft
from support.places import HELDOUT

GENERATED = sorted(path.parent for path in BUNDLED_CHALLENGES.glob("*/train.csv"))


def generated_draft(tmp_path, generator=GENERATOR, **keys):
    files = {"hidden/generate.py": generator}
    return write_draft(tmp_path, files=files, **keys)


@pytest.mark.parametrize("folder", GENERATED, ids=lambda folder: folder.name)
def test_the_lesson_holds_on_a_redrawn_bundled_challenge(folder, sandbox):
    original = load_challenge(folder)
    copy = redraw(original, "copy", sandbox, seed=0)
    sheet, config = copy.sheet, copy.config
    assert np.isin(copy.rows.test.labels, original.rows.test.labels).mean() < 0.9
    assert grade(sheet.reference, copy, sandbox).verdict is Verdict.PASSED
    assert grade(sheet.starter, copy, sandbox).verdict is Verdict.BELOW_TARGET
    baseline = grade(sheet.baseline, copy, sandbox)
    metric = METRICS[config.metric]
    assert baseline.verdict is Verdict.BELOW_TARGET
    assert metric.clamped(baseline.score) == pytest.approx(config.baseline, rel=1e-4, abs=1e-4)
    assert metric.meets(final_score(sheet.reference, copy, sandbox), config.final_target)


def test_each_copy_has_a_long_seed_and_rows_of_its_own(tmp_path, sandbox):
    original = load_challenge(generated_draft(tmp_path))
    one, other = (redraw(original, "copy", sandbox) for _ in range(2))
    assert one.rows.digest != other.rows.digest
    assert max(one.config.seed, other.config.seed) > 2**48


def test_a_written_copy_is_the_one_measured_and_keeps_comments(tmp_path, sandbox):
    folder = generated_draft(tmp_path, par=0.88, ceiling=0.97)
    with (folder / "challenge.toml").open("a") as file:
        file.write("# ask about week 3\n")
    copy = redraw_folder(folder, tmp_path / "new" / "copy", sandbox)
    report = check_folder(tmp_path / "new" / "copy", sandbox)
    assert report.problems == []
    assert report.challenge.digest == copy.digest
    assert "# ask about week 3" in (tmp_path / "new/copy/challenge.toml").read_text()


def test_an_existing_folder_is_never_overwritten(tmp_path, sandbox):
    folder = generated_draft(tmp_path)
    with pytest.raises(ConflictError):
        redraw_folder(folder, folder, sandbox)


def test_a_challenge_without_a_generator_cannot_be_redrawn(tmp_path, sandbox):
    challenge = load_challenge(write_draft(tmp_path))
    assert not can_redraw(challenge)
    with pytest.raises(InvalidError, match="cannot be redrawn"):
        redraw(challenge, "copy", sandbox)


def test_a_generator_that_ignores_its_seed_is_refused(tmp_path, sandbox):
    folder = generated_draft(tmp_path, GENERATOR.replace("rng(seed)", "rng(1)"))
    with pytest.raises(InvalidError, match="ignores its seed"):
        redraw(load_challenge(folder), "copy", sandbox)


def test_a_lesson_that_never_holds_is_explained_and_writes_nothing(tmp_path, sandbox, monkeypatch):
    monkeypatch.setattr(redrawing, "_MOST_DRAWS", 3)
    folder = generated_draft(tmp_path, GENERATOR.replace("+ noise", "+ 9 * noise"))
    with pytest.raises(InvalidError, match=r"none of 3 fresh draws.*reference scored far"):
        redraw_folder(folder, tmp_path / "copy", sandbox)
    assert list(tmp_path.iterdir()) == [folder]


def test_the_command_redraws_a_bundled_slug_into_a_folder_that_passes(tmp_path, sandbox):
    command = [HELDOUT, "challenge", "redraw", "noisy-quadratic", "week-1"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.startswith("Wrote week-1: target 0.")
    assert check_folder(tmp_path / "week-1", sandbox).problems == []
