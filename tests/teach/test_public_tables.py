import os
import subprocess

import pytest

from heldout.authoring.new.create import create_challenge
from heldout.authoring.new.request import Request
from support.places import HELDOUT


@pytest.mark.parametrize(
    ("table", "label", "window"),
    [
        ("concrete", "strength", None),
        ("insurance", "charges", None),
        ("songs", "Popularity", None),
        ("champagne", "2", 12),
    ],
)
def test_a_pushed_table_is_a_live_challenge_that_its_reference_solves(
    shared_data, sandbox, live, teacher, tmp_path, table, label, window
):
    folder, source = tmp_path / table, shared_data / "tables" / f"{table}.csv"
    create_challenge(Request(folder, source, label, window=window), sandbox)
    access = {"HELDOUT_URL": live.url, "HELDOUT_TOKEN": teacher.token}
    subprocess.run([HELDOUT, "challenge", "push", folder], env=os.environ | access, check=True)
    reference = (folder / "hidden" / "reference.py").read_text()
    assert live.user().submit(reference, table)["verdict"] == "passed"
