import pytest

from heldout.grading.practice import practise
from heldout.grading.submit import grade

INVALID = {
    "return [0.0] * (len(test_X) - 1)": "expected 15 predictions, got 14",
    "return [0.0] * 4 + [np.nan] * 11": "prediction 4 is NaN",
    "return [np.inf] * 15": "prediction 0 is infinite",
    "return [1e308] * 15": "overflows",
    "return [10 ** 400] * 15": "too large",
    "return ['1.5'] * 15": "'1.5', not a real number",
    "return np.ones(15) * 1j": "1j, not a real number",
    "return np.ma.log(-np.ones(15))": "is NaN",
    "return np.ones((15, 1)) + np.ones(15)": "shape (15, 15)",
    "return np.ones(15), 3": "return the predictions alone",
    "return 1.0": "a single number",
    "return set(range(15))": "type set",
    "return iter(float, 1)": "or more",
}
ERRORS = {
    "open('notes.txt', 'w')": "files is not allowed",
    "pd.read_csv('train.csv')": "files is not allowed",
    "import tempfile; tempfile.TemporaryFile()": "files is not allowed",
    "import socket; socket.socket()": "network is not allowed",
    "import subprocess; subprocess.run(['true'])": "processes is not allowed",
    "import multiprocessing; multiprocessing.Pool(2)": "processes is not allowed",
    "import multiprocessing.pool as p; p.ThreadPool(2)": "ThreadPoolExecutor",
    "import asyncio; asyncio.run(asyncio.sleep(0))": "asyncio needs a socket",
    "os.fork()": "not allowed",
    "import torch": "You can import",
    "plt.plot([1])": "import matplotlib.pyplot as plt",
    "train_X[:, 0]": "np.asarray",
    "train_X.shape": "train_X: np.ndarray",
    "train_X['x']": "pd.DataFrame",
    "sys.exit(0)": "Do not exit",
    "breakpoint()": "heldout run --local",
    "predict(train_X, train_y, test_X)": "base case",
}


@pytest.mark.parametrize(("body", "words"), INVALID.items())
def test_invalid_output_says_what_is_wrong(body, words, solution, quadratic, sandbox):
    result = grade(solution(body), quadratic, sandbox)
    assert (result.verdict, result.score) == ("invalid_output", None)
    assert words in result.message
    assert "practice rows" in result.message


@pytest.mark.parametrize(("body", "words"), ERRORS.items())
def test_error_says_what_to_do_instead(body, words, solution, quadratic, sandbox):
    result = grade(solution(f"{body}\nreturn [0.0] * 15"), quadratic, sandbox)
    assert result.verdict == "error"
    assert words in result.message
    assert result.line in (3, 4)


def test_wrong_signature_shows_the_right_one(solution, quadratic, sandbox):
    result = grade(solution("return []", "X, y"), quadratic, sandbox)
    assert "three arguments" in result.message


def test_traceback_holds_only_the_learners_frames(solution, quadratic, sandbox):
    body = """
        try:
            np.linalg.inv(np.zeros((2, 2)))
        except Exception as error:
            raise ValueError("no fit") from error
    """
    report = practise(solution(body), quadratic, sandbox)
    assert report.line == 6
    assert report.traceback.count("File ") == report.traceback.count('File "solution.py"') == 2
    assert "np.linalg.inv(np.zeros((2, 2)))" in report.traceback


def test_practice_names_the_line_at_the_time_limit(solution, quadratic, tuned, sandbox):
    code = solution("import time\ntime.sleep(60)")
    report = practise(code, tuned(quadratic, time_limit_seconds=1), sandbox)
    assert (report.verdict, report.line) == ("time_limit", 4)
    assert "1 s" in report.message
    assert "time.sleep(60)" in report.traceback


@pytest.mark.parametrize("body", ["np.ones(10 ** 9)", "a = []\nwhile True: a.append([0] * 999)"])
def test_out_of_memory_names_the_limit(body, solution, quadratic, tuned, sandbox):
    result = grade(solution(body), tuned(quadratic, memory_limit_mb=64), sandbox)
    assert result.verdict == "memory_limit"
    assert "64 MB" in result.message
