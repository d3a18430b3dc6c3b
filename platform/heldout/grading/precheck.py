"""Refuses, before any of it runs, code whose mistake should cost no attempt."""

import json
from functools import lru_cache

from heldout.grading.inside.mistakes import Mistake, find_mistake
from heldout.grading.results import Refusal, Verdict
from heldout.grading.runner import Runner
from heldout.grading.text import storable
from heldout_sandbox.job import Ending, Job

_ENTRY = "heldout.grading.inside.mistakes:serve"
_READING_SECONDS = 2
# Code is read when it arrives, and again when its turn comes.
_remembered_mistake = lru_cache(maxsize=1024)(find_mistake)


def precheck(code: str) -> Refusal | None:
    """An `error` for a syntax error or a certainly missing `predict`, within milliseconds.
    None if there is neither, or if the code may take longer than that to read."""
    return _refusal(_remembered_mistake(code)) if is_quick_to_read(code) else None


def check_in_full(code: str, runner: Runner) -> Refusal | None:
    """The same for any code. The job runs none of it, so its answer can be trusted."""
    if is_quick_to_read(code):
        return precheck(code)
    outcome = runner.run(Job(_ENTRY, (json.dumps(code).encode(),), _READING_SECONDS))
    return _refusal(json.loads(outcome.result)) if outcome.ending is Ending.RETURNED else None


def is_quick_to_read(code: str) -> bool:
    """Python reads with the GIL held. For each f-string field and each nested scope it may do
    work as long as the source, and each nested `finally` doubles the work."""
    openings = sum(map(code.count, ("{", "lambda", "def", "class", "for")))
    return len(code) <= 4_000 and openings <= 50 and code.count("finally") <= 1


def _refusal(mistake: Mistake | None) -> Refusal | None:
    if mistake is None:
        return None
    message, line = mistake
    return Refusal(verdict=Verdict.ERROR, message=storable(message), line=line)
