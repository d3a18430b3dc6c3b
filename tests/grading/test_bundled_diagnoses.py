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
