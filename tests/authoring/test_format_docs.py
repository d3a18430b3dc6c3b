import re

from heldout.authoring.generator import generate_rows
from heldout.catalog.challenge import Sheet
from heldout.catalog.config import GRADING_KEYS, Config, Source
from heldout.catalog.config_file import parse_config
from heldout.catalog.folder import SHEET_FILES
from heldout.catalog.row_files import ROW_FILES
from support.places import ROOT

MANUAL = (ROOT / "docs" / "challenge-format.md").read_text()


def documented(text):
    return set(re.findall(r"^\| `([^`]+)` \|", text, re.MULTILINE))


def example(language):
    return re.search(f"```{language}\n(.*?)```", MANUAL, re.DOTALL)[1]


def test_every_key_and_file_is_documented_and_nothing_else():
    files = ["challenge.toml", *SHEET_FILES.values(), *ROW_FILES.values()]
    assert documented(MANUAL) == {*Config.model_fields, *Source.model_fields, *files}


def test_the_keys_that_make_a_new_version_stand_under_grading():
    assert documented(MANUAL.split("### Grading")[1].split("###")[0]) == GRADING_KEYS


def test_the_examples_work(sandbox):
    config = parse_config(example("toml")).config.model_copy(update={"label": "y"})
    sheet = Sheet(config=config, starter="", generator=example("python"))
    assert len(generate_rows(sheet, 2**63 - 1, sandbox).final) == 500
