"""Turns `plt.show()`, `savefig("x.png")` and figures left open into PNG images."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

import matplotlib
import matplotlib.pyplot as plt
from matplotlib.figure import Figure

from heldout.grading.inside.swapping import swapped
from heldout.grading.inside.tracebacks import headline
from heldout.grading.inside.wire import MAX_FIGURE_BYTES, MAX_FIGURE_PIXELS, MAX_FIGURES

matplotlib.use("agg")

_DPI = 100
_savefig = Figure.savefig


class Gallery:
    """The figures of one call. Where nobody will see them, none is drawn."""

    def __init__(self, draw: bool) -> None:
        self.images: list[bytes] = []
        self._draw = draw

    @contextmanager
    def collecting(self) -> Iterator[None]:
        @wraps(_savefig)
        def savefig(figure: Figure, fname: Any, **options: Any) -> None:
            if isinstance(fname, str | os.PathLike):
                self._keep(figure)
            else:
                _savefig(figure, fname, **options)

        with (
            swapped(plt, "show", lambda *_, **__: self._show_all()),
            swapped(plt, "pause", lambda *_, **__: None),
            swapped(Figure, "show", lambda figure, *_, **__: self._keep(figure)),
            swapped(Figure, "savefig", savefig),
        ):
            try:
                yield
            finally:
                self._show_all()

    def _show_all(self) -> None:
        for number in plt.get_fignums():
            self._keep(plt.figure(number))
            plt.close(number)

    def _keep(self, figure: Figure) -> None:
        if not self._draw or not figure.axes:
            return
        # A figure that is lost costs no score: Submit, which draws none, would not notice it.
        try:
            image = _png(figure)
        except Exception as error:
            print(f"A figure could not be drawn. {headline(error)}", file=sys.stderr)
            return
        if image in self.images:  # saved and then shown
            return
        if len(self.images) == MAX_FIGURES:
            print(f"Only the first {MAX_FIGURES} figures are shown.", file=sys.stderr)
            self._draw = False
        else:
            self.images.append(image)


def _png(figure: Figure) -> bytes:
    dpi = min(_DPI, MAX_FIGURE_PIXELS / max(figure.get_size_inches()))
    while True:
        stream = io.BytesIO()
        with matplotlib.rc_context({"savefig.bbox": "standard"}):
            _savefig(figure, stream, format="png", dpi=dpi)
        if stream.tell() <= MAX_FIGURE_BYTES:
            return stream.getvalue()
        dpi /= 2
