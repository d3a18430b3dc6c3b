"""The learner's code: which file is meant, what is in it, and where a line of it came from."""

import os
import re
import sys
from dataclasses import dataclass
from importlib.util import decode_source
from pathlib import Path

from heldout.cli.client.folder import SOLUTION, PulledFolder, slug_here
from heldout.cli.client.output import Document
from heldout.errors import InvalidError, NotFoundError, TooLargeError
from heldout.protocol import MAX_CODE_BYTES

STDIN = Path("-")
_NAME_ON_SERVER = "solution.py"


@dataclass(frozen=True)
class Target:
    slug: str
    file: Path
    folder: PulledFolder | None  # of this challenge, or else the one that we are in


@dataclass(frozen=True)
class Source:
    path: Path
    code: str
    # For a notebook: the cell and line of each line of `code`, and what is not in it.
    origins: list[tuple[int, int]] | None = None
    left_out: list[Document] | None = None

    def locate(self, result: Document) -> Document:
        """The result, with places in the code restated as places in the learner's file."""
        located = dict(result)
        if traceback := result.get("traceback"):
            names = "|".join(map(re.escape, (_NAME_ON_SERVER, os.path.abspath(self.path))))
            located["traceback"] = re.sub(
                rf'File "(?:{names})", line (\d{{1,9}})',
                lambda found: f'File "{self.path}", {self._place(int(found[1]))}',
                traceback,
            )
        if self.origins is not None:
            located |= {"cell": None, "left_out": self.left_out}
            if 0 < (line := result.get("line") or 0) <= len(self.origins):
                located["cell"], located["line"] = self.origins[line - 1]
                located["message"] = re.sub(
                    rf"\bline {line}\b", self._place(line), result["message"], count=1
                )
        return located

    def _place(self, line: int) -> str:
        if self.origins is None or not 0 < line <= len(self.origins):
            return f"line {line}"
        return "cell {}, line {}".format(*self.origins[line - 1])


def find_target(first: str | None, second: str | None, command: str) -> Target:
    """From `SLUG FILE`, or as much of it as a pulled folder does not supply."""
    usage = f"heldout {command} SLUG FILE"
    if first is not None and second is not None:
        if _names_a_file(first) and not _names_a_file(second):
            raise InvalidError(f"The challenge comes first: `heldout {command} {second} {first}`.")
        slug, file = first.rstrip("/\\"), Path(second)
        return Target(slug, file, _folder_of(slug, file.parent) or PulledFolder.around())
    if first is not None and _names_a_file(first):
        folder = PulledFolder.around(Path(first).parent) or PulledFolder.around()
        return Target(slug_here(folder, usage), Path(first), folder)
    if first is None:
        folder = PulledFolder.around()
    else:
        folder = PulledFolder.at(Path(first)) or _folder_of(first, Path())
    if folder is None:
        pull = f"heldout pull {first or 'SLUG'}"
        raise InvalidError(f"Name the challenge and the file, `{usage}`, or first `{pull}`.")
    return Target(folder.slug, folder.path / SOLUTION, folder)


def _names_a_file(word: str) -> bool:
    return word == str(STDIN) or os.path.isfile(word) or word.lower().endswith((".py", ".ipynb"))


def _folder_of(slug: str, near: Path) -> PulledFolder | None:
    found = (PulledFolder.around(near), PulledFolder.around(), PulledFolder.at(Path(slug)))
    return next((folder for folder in found if folder and folder.slug == slug), None)


def read_source(path: Path) -> Source:
    if path != STDIN and not os.path.exists(path):
        raise NotFoundError(f"There is no file {path}.")
    if path.suffix.lower() == ".ipynb":
        from heldout.cli.client.notebook import read_notebook

        source = read_notebook(path)
        _require_small(path, source.code.encode())
        return source
    with sys.stdin.buffer if path == STDIN else path.open("rb") as file:
        content = file.read(MAX_CODE_BYTES + 1)
    _require_small(path, content)
    try:
        return Source(path, decode_source(content))
    except (SyntaxError, UnicodeError, LookupError) as error:
        raise InvalidError(f"Python cannot read {path} ({error}). Save it as UTF-8.") from error


def _require_small(path: Path, code: bytes) -> None:
    if len(code) > MAX_CODE_BYTES:
        raise TooLargeError(f"The code in {path} is over the limit of {MAX_CODE_BYTES >> 10} KB.")
