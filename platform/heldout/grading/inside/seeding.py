"""The same random numbers in every run, so that the same code gets the same score."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
from numpy.random import bit_generator

from heldout.grading.inside.swapping import swapped

SEED = 0
_seed = random.Random.seed
_MODULE_GENERATOR: random.Random = vars(random)["_inst"]


@contextmanager
def seeded() -> Iterator[None]:
    random.seed(SEED)
    np.random.seed(SEED)
    entropy = random.Random(SEED).getrandbits

    def seed(generator: random.Random, a: Any = None, version: int = 2) -> None:
        _seed(generator, entropy(128) if a is None else a, version)

    with (
        # Every numpy generator made without a seed, as by `default_rng()`, asks `randbits` for one.
        swapped(bit_generator, "randbits", entropy),
        swapped(random.Random, "seed", seed),
        swapped(random, "seed", partial(seed, _MODULE_GENERATOR)),
    ):
        yield
