"""Files to download."""

import csv
import io
from collections.abc import Iterable, Sequence
from urllib.parse import quote

from fastapi import Response

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def download(content: bytes, filename: str, media_type: str) -> Response:
    disposition = f"attachment; filename*=UTF-8''{quote(filename, safe='')}"
    return Response(content, media_type=media_type, headers={"content-disposition": disposition})


def csv_download(rows: Iterable[Sequence[object]], filename: str) -> Response:
    """For spreadsheets: text stays text, and numbers stay numbers."""
    stream = io.StringIO()
    csv.writer(stream).writerows([_inert(cell) for cell in row] for row in rows)
    # Without the byte-order mark Excel garbles accented names.
    return download(stream.getvalue().encode("utf-8-sig"), filename, "text/csv")


def _inert(cell: object) -> object:
    looks_like_formula = isinstance(cell, str) and cell.lstrip(" ").startswith(FORMULA_STARTS)
    return f"'{cell}" if looks_like_formula else cell
