"""One learner on an idle site."""

import json
import statistics
import time
from contextlib import contextmanager, suppress
from functools import partial

from benchmarks.client import SLUG, Client
from benchmarks.cold import grade_cold
from benchmarks.report import line, medians, ratio, seconds
from benchmarks.sites import fresh_site, learner_token
from benchmarks.solutions import LINEAR, NUMPY, PURE, SCIKIT_LEARN, varied
from heldout.authoring.fetch import fetched_rows_folder
from heldout.paths import BUNDLED_CHALLENGES

QUADRATIC = BUNDLED_CHALLENGES / SLUG
PAUSE = 0.06  # for the server to fall idle after one job
LONG_PAUSE = 0.25  # after several


@contextmanager
def _learner():
    with fresh_site() as site:
        yield site, Client(site.server().ready(), learner_token(site))


def _beside_cold(what, action, code, folder, most, repeats=10, pause=PAUSE):
    """Five spells of each, in turns."""
    cold = partial(grade_cold, code, folder)
    spells = [(*medians(action, repeats=repeats, pause=pause), seconds(cold)) for _ in range(5)]
    ratio(what, *map(statistics.median, zip(*spells, strict=True)), most=most)


def latency():
    """HTTP request to stored score, 30 rows"""
    kinds = [
        ("pure Python", PURE, 0.6),
        ("numpy", NUMPY, 0.15),
        ("scikit-learn", SCIKIT_LEARN, 0.017),
    ]
    with _learner() as (_, learner):
        for name, code, most in kinds:
            _beside_cold(name, partial(learner.submit, code), code, QUADRATIC, most, repeats=20)


def batches():
    """Honolulu, eight batches, a linear model"""
    with _learner() as (site, learner):
        slug = "honolulu-next-day"
        folder = fetched_rows_folder(site.settings.data, slug)
        if not folder.exists():  # HELDOUT_SOURCES does not hold its source
            slug = "honolulu-simulated"
            folder = BUNDLED_CHALLENGES / slug
        submit = partial(learner.submit, LINEAR, slug)
        _beside_cold(slug, submit, LINEAR, folder, 0.1, repeats=5, pause=LONG_PAUSE)


def practice():
    """Run with folds, plots and diagnosis"""
    with _learner() as (_, learner):
        run = partial(learner.submit, SCIKIT_LEARN, kind="runs", folds=True)
        _beside_cold("scikit-learn", run, SCIKIT_LEARN, QUADRATIC, 0.08, 5, LONG_PAUSE)


def command():
    """`heldout submit`, the whole process"""
    with fresh_site() as site:
        login = {"url": site.server().ready().url, "token": learner_token(site)}
        file = site.folder / "solution.py"

        def submit():
            file.write_text(varied(SCIKIT_LEARN))
            done = site.run("submit", SLUG, file, **login)
            assert done.returncode == 0, done

        _beside_cold("scikit-learn", submit, SCIKIT_LEARN, QUADRATIC, 0.2, repeats=3)


def worker():
    """PostgreSQL with a separate worker, HTTP request to stored score"""
    with _learner() as (_, embedded), fresh_site("PostgreSQL") as site:
        shared = Client(site.server(serve_grades=False).ready(), learner_token(site))
        site.worker().ready()
        for name, code in (("pure Python", PURE), ("scikit-learn", SCIKIT_LEARN)):
            submits = [partial(learner.submit, code) for learner in (shared, embedded)]
            ratio(name, *medians(*submits, repeats=80, pause=PAUSE), "embedded", most=2)


def _time_to_first_score(site, token):
    started = time.perf_counter()
    server = site.server()
    while server.process.poll() is None:
        with suppress(ConnectionRefusedError):
            Client(server, token).submit(SCIKIT_LEARN)
            taken = time.perf_counter() - started
            server.stop()
            return taken
        time.sleep(0.02)
    raise RuntimeError(server.log.read_text())


def start():
    """`heldout serve` to the first graded submission"""
    rounds = []
    for _ in range(3):
        with fresh_site() as site:
            token = learner_token(site)
            starts = [_time_to_first_score(site, token) for _ in range(2)]
        rounds.append((*starts, seconds(partial(grade_cold, SCIKIT_LEARN, QUADRATIC))))
    first, later, cold = map(statistics.median, zip(*rounds, strict=True))
    ratio("first start, which loads the challenges", first, cold, most=3)
    ratio("a later start", later, cold, most=3)


def memory():
    """Idle memory of all processes (PSS), after some use"""
    with fresh_site() as site:
        server = site.server().ready()
        learner = Client(server, learner_token(site))
        for challenge in json.loads(learner.get("/api/v1/challenges")):
            learner.get(f"/challenges/{challenge['slug']}")
        for _ in range(20):
            learner.submit(SCIKIT_LEARN)
        time.sleep(2)
        family = server.family()
        megabytes = sum(each.memory_full_info().pss for each in family) / 1e6
    line(f"{len(family)} processes", f"{megabytes:.0f} MB", "", "≤ 400", megabytes <= 400)
