import pytest

from heldout.catalog.folder import load_challenge
from heldout.grading.practice import practise
from support.places import ROOT

FOLDERS = sorted(path.parent for path in (ROOT / "challenges").glob("*/train.csv"))


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_reference_draws_no_false_alarm(folder, tuned, sandbox):
    challenge = tuned(load_challenge(folder), time_limit_seconds=60)
    report = practise(challenge.sheet.reference, challenge, sandbox)
    assert (report.verdict, report.diagnosis) == ("passed", [])


def test_tomorrow_equals_today_is_told_that_it_overshoots(sandbox):
    challenge = load_challenge(ROOT / "challenges" / "honolulu-simulated")
    (finding,) = practise(challenge.sheet.starter, challenge, sandbox).diagnosis
    assert finding.kind == "overshoot"
    assert "only 84% as much" in finding.text  # the series' correlation with its day before
