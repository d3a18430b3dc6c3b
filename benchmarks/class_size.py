"""What may grow with the number of users and submissions."""

from contextlib import contextmanager
from functools import partial

from benchmarks.client import SLUG, Client
from benchmarks.filling import fill_course, fill_site
from benchmarks.report import duration, line, medians, ratio, seconds
from benchmarks.sites import DATABASES, fresh_site, teacher_token
from support.folders import write_line_challenge

ATTEMPTS = {SLUG: 6, "f2-parabola": 2, "outliers": 2}  # ten for each learner
LEARNERS_PAGES = {
    "overall board": "/leaderboard",
    "a challenge's board": f"/challenges/{SLUG}/leaderboard",
    "my rank, in the board's JSON": f"/api/v1/challenges/{SLUG}/leaderboard",
    "home": "/",
    "history": f"/api/v1/submissions?challenge={SLUG}",
    "profile": "/profile",
    "workbench": f"/challenges/{SLUG}",
}
TEACHERS_PAGES = {
    "overview": "/teach",
    "a challenge": f"/teach/challenges/{SLUG}",
    "its submissions": f"/teach/challenges/{SLUG}/submissions",
    "held": "/teach/held",
    "users": "/teach/users",
}
COURSE_PAGES = {
    "course page": "/courses/{}",
    "course board": "/courses/{}/leaderboard",
    "people": "/courses/{}/people",
}


@contextmanager
def _used_site(database, learners):
    with fresh_site(database) as site:
        server = site.server().ready()
        yield site, server, Client(server, fill_site(site, learners, ATTEMPTS))


def boards():
    """100,000 users and 1,000,000 submissions, beside 100 and 1,000"""
    for database in DATABASES:
        with _used_site(database, 100_000) as (*_, large), _used_site(database, 100) as (*_, small):
            for name, path in LEARNERS_PAGES.items():
                times = medians(partial(large.get, path), partial(small.get, path), repeats=31)
                ratio(f"{database}, {name}", *times, "small", most=2)


def gradebook():
    """2,000 learners × 20 assignments × 3 submissions"""
    slugs = [f"line-{number}" for number in range(20)]
    for database in DATABASES:
        with fresh_site(database) as site:
            for slug in slugs:
                write_line_challenge(site.folder / "challenges" / slug)
            teacher = Client(site.server().ready(), teacher_token(site))
            course = fill_course(site, 2000, slugs)
            for name, path in (
                ("page", f"/courses/{course}/gradebook"),
                ("CSV", f"/api/v1/courses/{course}/gradebook.csv"),
            ):
                (time,) = medians(partial(teacher.get, path), repeats=5)
                line(f"{database}, gradebook {name}", duration(time), "", "≤ 1 s", time <= 1)
            for name, path in COURSE_PAGES.items():
                (time,) = medians(partial(teacher.get, path.format(course)), repeats=5)
                line(f"{database}, {name}", duration(time))


def roster():
    """Importing a roster, then importing it again"""
    with fresh_site() as site:
        teacher = site.client(site.server().ready(), teacher_token(site))

        def upload(path, content):
            teacher.post(path, files={"file": ("roster.csv", content)}).raise_for_status()

        for count in (50, 10_000):
            rows = (f"Learner {n},learner{n}@example.org,{n:08},A\n" for n in range(count))
            content = f"Name,Email,Student ID,Section\n{''.join(rows)}"
            send = partial(upload, f"/courses/{fill_course(site)}/people", content)
            line(f"{count:,} rows", duration(seconds(send)), f"again {duration(seconds(send))}")


def upkeep():
    """Backup, restore and the instructor's pages, with 1,000 and 200,000 submissions"""
    for learners in (100, 20_000):
        with _used_site("SQLite", learners) as (site, server, _):
            size, file = f"{10 * learners:,} submissions", site.folder / "backup"
            for command in ("backup", "restore"):
                time = seconds(partial(_succeed, site, command, file, "--replace"))
                line(f"{size}, {command}", duration(time))
            teacher = Client(server, teacher_token(site))
            for name, path in TEACHERS_PAGES.items():
                (time,) = medians(partial(teacher.get, path), repeats=5)
                line(f"{size}, {name}", duration(time))


def _succeed(site, *arguments):
    site.run(*arguments).check_returncode()
