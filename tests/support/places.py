import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
HELDOUT = str(Path(sys.executable).with_name("heldout"))
