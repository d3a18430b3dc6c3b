"""Splits a text file into rows."""

import csv
import io
import itertools
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from heldout.tables.names import name_key
from heldout.tables.options import ReadOptions
from heldout.tables.records import HEAD_ROWS, Record, Records, tidy
from heldout.tables.remarks import Remark, TableError, check_shape, quoted

# Earlier ones win a tie: a comma is the likeliest to be part of a cell.
_DELIMITERS = "\t;|,"
# What Excel's "CSV" and "Unicode Text" write, in the main languages of Windows.
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "cp1250", "cp1251", "cp932", "cp949", "cp950", "gb18030"]


def read_delimited(content: bytes, file: str, options: ReadOptions) -> Records:
    count = max(content.count(b"\n"), content.count(b"\r"))
    check_shape(file, count, 1)
    encoding = options.encoding or _encoding_of(content, file)
    lines = _lines(content, encoding, file)
    head = list(itertools.islice(lines, 2 * HEAD_ROWS))

    if head and (stated := re.fullmatch(r'"?sep=(.)"?[,;\s]*', head[0])):
        delimiter, head[0] = stated[1], "\n"
    else:
        delimiter = max(_DELIMITERS, key=lambda mark: _fit(head, mark, options.likely_names))
    notes = []
    if not options.encoding and not encoding.startswith("utf"):
        example = re.search(r"\w*[^\x00-\x7f]+\w*", content.decode(encoding, "replace"))
        word = quoted(example[0] if example else "")
        text = f"Not UTF-8, so read as {encoding}. If {word} looks wrong, save it as UTF-8."
        notes.append(Remark(file, text, setting="encoding"))
    rows = _split(itertools.chain(head, lines), delimiter, file)
    return Records(rows, count + 1, delimiter, notes)


def _encoding_of(content: bytes, file: str) -> str:
    import charset_normalizer

    matches = charset_normalizer.from_bytes(
        content, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    if not matches:
        raise TableError(Remark(file, "This is not a CSV, TSV or xlsx file."))
    # Valid UTF-8 is never an accident, however odd its text looks. Ties go to Western Windows.
    best = min(matches, key=lambda m: (m.encoding != "utf_8", m.chaos, m.encoding != "cp1252"))
    return best.encoding


def _lines(content: bytes, encoding: str, file: str) -> Iterator[str]:
    try:
        yield from map(tidy, io.TextIOWrapper(io.BytesIO(content), encoding))
    except (LookupError, UnicodeError) as error:
        text = f"Cannot be read as {encoding}: {error}."
        raise TableError(Remark(file, text, setting="encoding")) from error


def _fit(head: list[str], delimiter: str, likely_names: tuple[str, ...]) -> tuple[int, int]:
    """How well the delimiter explains these lines: by the header, then by rows of equal width."""
    try:
        rows = list(csv.reader(head, delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return 0, 0
    keys = set(map(name_key, likely_names))
    header = max((len(row) for row in rows if keys.intersection(map(name_key, row))), default=0)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return min(header, 2), 0 if header == 1 else max(widths.values(), default=0)


def _split(lines: Iterable[str], delimiter: str, file: str) -> Iterator[Record]:
    done = 0
    try:
        for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True):
            done += 1
            yield list(map(str.strip, row))
    except csv.Error as error:
        fault = Remark(
            file,
            'A cell starts with a quote (") but does not end with one. Put the whole cell in '
            "quotes, and double each quote inside it.",
            done + 1,
        )
        if "field limit" in str(error):
            too_long = f"A cell has over {csv.field_size_limit():,} characters, or an open quote."
            fault = replace(fault, text=too_long)
        raise TableError(fault) from error
