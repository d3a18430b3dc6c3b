"""Where the package's own pages and challenges are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries both folders inside the package; a checkout keeps them at its root.
_ROOT = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parents[1]

TEMPLATES = _ROOT / "templates"
BUNDLED_CHALLENGES = _ROOT / "challenges"
DEFAULT_DATA = Path("heldout-data")
