"""A copy of a generated challenge with fresh, secret rows on which its lesson still holds."""

import math
import random
import shutil
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import tomlkit

from heldout.authoring.check import check_challenge
from heldout.authoring.generator import generate_rows
from heldout.authoring.luck import rounded_score, shortfall
from heldout.authoring.report import CheckReport
from heldout.authoring.solutions import NO_FINAL_TARGET
from heldout.authoring.trial import try_solution
from heldout.catalog.challenge import Challenge, Sheet
from heldout.catalog.config_file import CONFIG_FILE
from heldout.catalog.folder import (
    check_slug,
    check_unused,
    load_challenge,
    staged_folder,
    write_dataset,
)
from heldout.errors import InvalidError
from heldout.grading.metrics import METRICS, Metric
from heldout.grading.practice import practise
from heldout.grading.results import Verdict
from heldout.grading.runner import Runner

REMEASURED = ("baseline", "target", "par", "ceiling", "final_target")
_MOST_DRAWS = 500
_PATIENCE_SECONDS = 180
_SEED_BITS = 63  # the generator is public, so a short seed could be found from the training rows
_DRIFT = 1.5  # how many times larger or smaller than the original's the reference's error may be


class _Unsuitable(Exception):
    """The lesson does not hold on this draw."""


@dataclass(frozen=True)
class _Original:
    sheet: Sheet
    reference: float  # its shortfall, on the original rows
    warnings: int
    practice_passes: dict[str, bool]  # by solution's code


def can_redraw(challenge: Challenge) -> bool:
    sheet = challenge.sheet
    has_code = None not in (sheet.generator, sheet.reference, sheet.baseline)
    return has_code and sheet.config.source is None


def redraw(challenge: Challenge, slug: str, runner: Runner, seed: int | None = None) -> Challenge:
    """Try secret seeds until one suits. `seed` makes the search repeatable, and so not secret."""
    check_slug(slug)
    original = _study(challenge, runner)
    seeds = random.SystemRandom() if seed is None else random.Random(seed)
    deadline = time.monotonic() + _PATIENCE_SECONDS
    reasons: Counter[str] = Counter()
    while reasons.total() < _MOST_DRAWS and time.monotonic() < deadline:
        try:
            return _draw(original, slug, seeds.getrandbits(_SEED_BITS), runner)
        except _Unsuitable as reason:
            reasons[str(reason)] += 1
    raise InvalidError(
        f"The lesson of {challenge.slug} held on none of {reasons.total()} fresh draws. "
        f"Most often: {reasons.most_common(1)[0][0]}"
    )


def redraw_folder(source: Path, destination: Path, runner: Runner) -> Challenge:
    """Write a redrawn copy of a folder, whole or not at all, keeping its comments."""
    check_unused(destination)
    if source.resolve() in destination.resolve().parents:
        raise InvalidError(f"{destination} is inside {source}. Name a folder beside it.")
    copy = redraw(load_challenge(source), destination.name, runner)
    document = tomlkit.parse((source / CONFIG_FILE).read_text("utf-8-sig"))
    document.update(copy.config.model_dump(include={"seed", *REMEASURED}, exclude_none=True))
    files = [path for path in source.rglob("*") if path.is_file() and not path.is_symlink()]
    with staged_folder(destination) as staged:
        for path in files:
            if path.suffix not in (".csv", ".pyc"):
                target = staged / path.relative_to(source)
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, target)
        (staged / CONFIG_FILE).write_text(tomlkit.dumps(document), "utf-8")
        write_dataset(copy.rows, copy.config.label, staged)
    return copy


def _study(challenge: Challenge, runner: Runner) -> _Original:
    if not can_redraw(challenge):
        raise InvalidError(
            f"{challenge.slug} cannot be redrawn. That takes rows made from a seed, with "
            "generate.py, reference.py and baseline.py in its hidden folder."
        )
    sheet = challenge.sheet
    if len({generate_rows(sheet, seed, runner).test.labels.tobytes() for seed in (1, 2)}) == 1:
        raise InvalidError(
            f"The generator of {challenge.slug} ignores its seed: nothing is secret."
        )
    report = _check_but_for_final_target(challenge, runner)
    if not report.ok or report.figures.reference is None:
        raise InvalidError(f"{challenge.slug} must pass its check first. {report.problems[0]}")
    solutions = dict.fromkeys(filter(None, (sheet.reference, sheet.baseline, sheet.starter)))
    return _Original(
        sheet,
        float(shortfall(METRICS[sheet.config.metric], report.figures.reference)),
        len(report.problems),
        {code: _passes_practice(challenge, code, runner) for code in solutions},
    )


def _draw(original: _Original, slug: str, seed: int, runner: Runner) -> Challenge:
    """The cheapest reasons to reject a seed come first."""
    draft = Challenge(slug, original.sheet, generate_rows(original.sheet, seed, runner))
    draft = _with(draft, seed=seed, **_remeasure(original, draft, runner))
    for code, passed in original.practice_passes.items():
        if _passes_practice(draft, code, runner) != passed:
            raise _Unsuitable("a practice run pointed the wrong way.")
    report = _check_but_for_final_target(draft, runner)
    if not report.ok or len(report.problems) > original.warnings:
        raise _Unsuitable(report.problems[0])
    return _with(draft, final_target=report.figures.calibrated_final_target)


def _remeasure(original: _Original, draft: Challenge, runner: Runner) -> dict[str, float]:
    """The target and par move with the reference, so that the challenge stays as hard."""
    config, metric = draft.config, METRICS[draft.config.metric]
    old_target = float(shortfall(metric, config.target))
    room = old_target - original.reference
    reference = _shortfall_of(draft.sheet.reference, draft, runner)
    shift = round(reference - original.reference, 12)  # exact fits differ by rounding alone
    similar = original.reference / _DRIFT <= reference <= original.reference * _DRIFT
    if shift and not similar and abs(shift) > room / 4:
        raise _Unsuitable("the reference scored far from its usual score.")
    target = old_target + shift
    baseline = _shortfall_of(draft.sheet.baseline, draft, runner)
    if baseline <= target + _least_gap(metric, config.baseline, old_target):
        raise _Unsuitable("the baseline came too close to the target.")
    exact = metric.perfect + (-baseline if metric.higher_is_better else baseline)
    figures = {
        "baseline": round(exact, 4) if metric.perfect else float(f"{exact:.5g}"),
        # The factor keeps a target that has not moved from being rounded up.
        "target": rounded_score(metric, target * (1 - 1e-9), math.ceil),
    }
    if config.par is not None:
        par = max(float(shortfall(metric, config.par)) + shift, 0.0)
        figures["par"] = rounded_score(metric, par, math.ceil)
    if config.ceiling is not None:
        ceiling = float(shortfall(metric, config.ceiling)) * target / (old_target or 1)
        figures["ceiling"] = rounded_score(metric, ceiling, math.floor)
        if metric.beats(figures.get("par", figures["target"]), figures["ceiling"]):
            raise _Unsuitable("par was past the ceiling.")
    return figures


def _least_gap(metric: Metric, baseline: float, target: float) -> float:
    """Half the original's gap. How far an R² falls below 0 is mostly chance."""
    gap = (float(shortfall(metric, baseline)) - target) / 2
    return min(gap, max(1 - target, 0.0)) if metric.name == "r2" else gap


def _shortfall_of(code: str | None, challenge: Challenge, runner: Runner) -> float:
    trial = try_solution(challenge, code or "", runner)
    if trial.score is None:
        raise _Unsuitable(f"a solution failed: {trial.failure}")
    metric = METRICS[challenge.config.metric]
    return float(shortfall(metric, metric.clamped(trial.score)))


def _check_but_for_final_target(challenge: Challenge, runner: Runner) -> CheckReport:
    """The check is what calibrates that target, so its remark that there is none is dropped."""
    report = check_challenge(_with(challenge, final_target=None), runner)
    problems = [problem for problem in report.problems if NO_FINAL_TARGET not in problem.message]
    return report.model_copy(update={"problems": problems})


def _passes_practice(challenge: Challenge, code: str, runner: Runner) -> bool:
    return practise(code, challenge, runner).verdict is Verdict.PASSED


def _with(challenge: Challenge, **keys: float | None) -> Challenge:
    sheet = challenge.sheet.model_copy(update={"config": challenge.config.model_copy(update=keys)})
    return Challenge(challenge.slug, sheet, challenge.dataset)
