"""A whole class at the deadline. The requests are raw bytes, to spare the cores."""

import asyncio
import json
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import cycle
from urllib.parse import urlsplit

from benchmarks.client import SLUG, Client
from benchmarks.cold import grade_cold
from benchmarks.grading import QUADRATIC
from benchmarks.report import duration, line, seconds
from benchmarks.sites import fresh_site
from benchmarks.solutions import SCIKIT_LEARN, varied

LEARNERS = 500
COLD_RUNS = 8
PAGES = ("/", f"/challenges/{SLUG}", f"/challenges/{SLUG}/leaderboard", "/leaderboard")
SECONDS_BETWEEN_PAGES = 0.1


def _request(address, token, target, body=""):
    return (
        f"{target} HTTP/1.1\r\nhost: {address.netloc}\r\nauthorization: Bearer {token}\r\n"
        f"connection: close\r\ncontent-type: application/json\r\ncontent-length: {len(body)}\r\n"
        f"\r\n{body}"
    ).encode()


async def _exchange(address, request):
    reader, writer = await asyncio.open_connection(address.hostname, address.port)
    writer.write(request)
    response = await reader.read()
    writer.close()
    return response


async def _time_page(address, token, page):
    started = time.perf_counter()
    response = await _exchange(address, _request(address, token, f"GET {page}"))
    assert response.startswith(b"HTTP/1.1 200"), response[:500]
    return time.perf_counter() - started


async def _browse(address, token, visits):
    """No visit waits for the one before, or a stall would count only once."""
    for page in cycle(PAGES):
        await asyncio.sleep(SECONDS_BETWEEN_PAGES)
        visits.append(asyncio.create_task(_time_page(address, token, page)))


async def _submit(address, token, wait):
    """If the answer does not hold the result, follow its stream."""
    target = f"POST /api/v1/challenges/{SLUG}/submissions?wait={wait}"
    body = json.dumps({"code": varied(SCIKIT_LEARN)})
    response = await _exchange(address, _request(address, token, target, body))
    if response.startswith(b"HTTP/1.1 202"):
        number = json.loads(response.partition(b"\r\n\r\n")[2])["id"]
        stream = f"GET /api/v1/submissions/{number}/events"
        response = await _exchange(address, _request(address, token, stream))
    return b'"verdict":"passed"' in response


async def _all_at_once(address, tokens, readers_token, wait):
    """How long it took, how many passed, and the times of the pages read meanwhile."""
    visits = []
    async with asyncio.TaskGroup() as tasks:
        browsing = tasks.create_task(_browse(address, readers_token, visits))
        started = time.perf_counter()
        passes = await asyncio.gather(*(_submit(address, each, wait) for each in tokens))
        taken = time.perf_counter() - started
        browsing.cancel()
    return taken, sum(passes), await asyncio.gather(*visits)


def _cold_rate():
    grade = partial(grade_cold, SCIKIT_LEARN)
    with ThreadPoolExecutor(2) as pair:
        return COLD_RUNS / seconds(lambda: list(pair.map(grade, [QUADRATIC] * COLD_RUNS)))


def _processor_seconds(server):
    """Of the server, and of its template with the children that it has reaped."""
    own, template = (each.cpu_times() for each in server.family()[:2])
    return sum(own[:2]), sum(template[:4])


def rush():
    """500 learners submit scikit-learn code at once"""
    _measure(wait=300)


def streams():
    """The same rush as browsers make it: a short wait, then a stream with the place in the queue"""
    _measure(wait=0.5)


def _measure(wait):
    with fresh_site() as site:
        server = site.server().ready()
        token, *tokens = site.tokens(*(f"learner{number}" for number in range(LEARNERS + 1)))
        reader = Client(server, token)
        reader.submit(SCIKIT_LEARN)
        for page in PAGES:
            reader.get(page)
        cold = _cold_rate()
        before = _processor_seconds(server)
        taken, passed, pages = asyncio.run(_all_at_once(urlsplit(server.url), tokens, token, wait))
        after = _processor_seconds(server)
        board = reader.get(f"/api/v1/challenges/{SLUG}/leaderboard.csv")
    rate, lost = LEARNERS / taken, LEARNERS - min(passed, board.count(b"learner") - 1)
    beside = f"{rate / cold:.1f} × two cold ({cold:.2f} /s)"
    line("throughput", f"{rate:.1f} /s", beside, "≥ 55", rate / cold >= 55)
    line("lost", str(lost), "", "none", lost == 0)
    p95, median = statistics.quantiles(pages, n=20)[-1], duration(statistics.median(pages))
    line(f"p95 of {len(pages)} pages", duration(p95), f"median {median}", "< 100 ms", p95 < 0.1)
    for name, start, end in zip(("server", "sandbox"), before, after, strict=True):
        line(f"processor time for each, {name}", duration((end - start) / LEARNERS))
