"""Measurements of the real commands and servers. They borrow the tests' means of starting them."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
