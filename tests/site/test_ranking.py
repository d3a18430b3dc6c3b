import csv
import io
import random
from datetime import timedelta

import pytest
from sqlmodel import select

from heldout import clock
from heldout.records import accounts, boards, ranks, standings
from heldout.records.tables import Standing, Submission, User
from support.folders import edit_config, offset_by, scoring
from support.solutions import PASSING, RAISING

pytestmark = pytest.mark.both_databases


def ranking(client, slug="line"):
    entries = client.api(f"/challenges/{slug}/leaderboard")["entries"]
    return [(entry["rank"], entry["user"]) for entry in entries]


def test_scores_that_look_alike_rank_by_their_digits_in_page_api_and_csv(line, live):
    assert live.user("lower").submit(scoring(0.90001), "line")["score"] == 0.9
    assert live.user("upper").submit(scoring(0.90004), "line")["score"] == 0.9
    assert ranking(live.visitor) == [(1, "upper"), (2, "lower")]
    exported = live.visitor.get("/api/v1/challenges/line/leaderboard.csv").content
    rows = list(csv.reader(io.StringIO(exported.decode("utf-8-sig"))))
    assert [row[:3] for row in rows[1:]] == [["1", "upper", "0.9"], ["2", "lower", "0.9"]]
    page = live.visitor.get("/challenges/line/leaderboard").text
    assert page.index(">upper<") < page.index(">lower<")


def test_the_same_fit_by_polyfit_and_lstsq_shares_a_rank_earliest_first(live):
    by_lstsq = """import numpy as np
def predict(train_X, train_y, test_X):
    powers = lambda rows: np.vander(np.ravel(rows), 3)
    return powers(test_X) @ np.linalg.lstsq(powers(train_X), train_y, rcond=None)[0]
"""
    second, first = live.user("second"), live.user("first")
    first.submit(PASSING)
    second.submit(by_lstsq)
    assert ranking(first, "noisy-quadratic") == [(1, "first"), (1, "second")]
    overall = first.api("/leaderboard")["entries"]
    assert [(each["rank"], each["user"]) for each in overall] == [(1, "first"), (1, "second")]


def test_anything_above_par_ranks_as_par(line, start_site):
    edit_config(line, par=0.9)
    live = start_site()
    for name, score in (("honest", 0.9), ("lucky", 0.97), ("behind", 0.89)):
        live.user(name).submit(scoring(score), "line")
    assert ranking(live.visitor) == [(1, "honest"), (1, "lucky"), (3, "behind")]


def test_a_negative_score_outranks_none_and_the_earlier_best_stays(line, live):
    learner = live.user()
    live.user("other").submit(RAISING, "line")
    assert learner.submit(offset_by(1000), "line")["score"] == -99
    assert ranking(learner) == [(1, "learner")]
    learner.submit(scoring(0.8), "line")
    for worse in (scoring(0.1), offset_by(1e308), RAISING):
        learner.submit(worse, "line")
    [entry] = learner.api("/challenges/line/leaderboard")["entries"]
    assert (entry["score"], entry["attempts"]) == (0.8, 5)


def test_lower_is_better_for_an_error_metric(line, start_site):
    edit_config(line, metric="mae", target=0.3, baseline=1.0)
    live = start_site()
    assert live.user("far").submit(offset_by(0.5), "line")["verdict"] == "below_target"
    assert live.user("near").submit(offset_by(0.25), "line")["verdict"] == "passed"
    assert ranking(live.visitor) == [(1, "near"), (2, "far")]


def test_ranks_on_every_page_equal_a_plain_count_and_a_recount(line, live):
    chance, best, start = random.Random(1), {}, clock.now()
    with live.site.database.write() as session:
        listing = live.site.library.by_slug(session, "line")
        users = [accounts.create_user(session, f"learner {number}") for number in range(130)]
        for _ in range(500):
            user = chance.choice(users)
            score = chance.choice(
                [0.0, 0.9, -3.0, round(chance.uniform(-1, 1), 2), 0.9 + chance.random() / 1e3]
            )
            submission = Submission(
                user_id=user.id,
                challenge_id=listing.id,
                code="",
                score=score,
                verdict="passed" if score >= 0.5 else "below_target",
                received_at=start + timedelta(seconds=chance.random()),
            )
            session.add(submission)
            session.flush()
            standings.count_in(session, listing, submission)
            best[user.name] = max(score, best.get(user.name, -99))

    expected = {name: 1 + sum(other > own for other in best.values()) for name, own in best.items()}
    pages = [live.visitor.api("/challenges/line/leaderboard", page=page) for page in (1, 2, 3)]
    assert {each["user"]: each["rank"] for page in pages for each in page["entries"]} == expected
    assert (pages[0]["total"], pages[0]["pages"]) == (len(best), 3)

    with live.site.database.write() as session:
        for user in session.exec(
            select(User).join(Standing).where(Standing.board == listing.id)
        ).all():
            assert ranks.place_of(session, listing.id, user).rank == expected[user.name]
        counted = boards.stored(session, listing.id), boards.stored(session, 0)
        standings.recount(session, listing)
        standings.recount_points(session)
        assert (boards.stored(session, listing.id), boards.stored(session, 0)) == counted


def test_a_board_stream_speaks_when_the_board_changes(live):
    with live.client().stream("GET", "/api/v1/leaderboard/events") as stream:
        events = (line for line in stream.iter_lines() if line.startswith("data:"))
        next(events)
        live.user().submit(PASSING)
        assert "changed" in next(events)
