"""The yardstick: grading with a fresh process and nothing else."""

import os
import subprocess
import sys

from benchmarks.solutions import varied

_GRADER = """
import csv, sys

def load(name):
    with open(f"{sys.argv[1]}/{name}") as file:
        rows = [[float(cell) for cell in row] for row in list(csv.reader(file))[1:]]
    return [row[:-1] for row in rows], [row[-1] for row in rows]

(train_X, train_y), (test_X, test_y) = load("train.csv"), load("hidden/test.csv")
predicted, mean = predict(train_X, train_y, test_X), sum(test_y) / len(test_y)
error = sum((y - guess) ** 2 for y, guess in zip(test_y, predicted))
assert 1 - error / sum((y - mean) ** 2 for y in test_y) > 0.5
"""
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def grade_cold(code, folder):
    command = [sys.executable, "-c", varied(code) + _GRADER, folder]
    subprocess.run(command, env=os.environ | _ONE_THREAD, check=True)
