"""The same random numbers in every run, so that the same code gets the same score."""

import random
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.random import bit_generator

from heldout.grading.inside.swapping import swapped

SEED = 0


@contextmanager
def seeded() -> Iterator[None]:
    random.seed(SEED)
    np.random.seed(SEED)
    # Every numpy generator made without a seed, as by `default_rng()`, asks `randbits` for one.
    with swapped(bit_generator, "randbits", random.Random(SEED).getrandbits):
        yield
