"""A challenge's rows in memory, and as bytes for the database."""

import hashlib
import io
import json
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Rows:
    """Features and labels. A text column holds indices into its words; an empty cell is NaN."""

    columns: tuple[str, ...]
    features: Floats  # shape (rows, columns), C order
    labels: Floats
    words: dict[int, tuple[str, ...]] = field(default_factory=dict)  # by column position

    def __len__(self) -> int:
        return len(self.labels)

    def take(self, positions: Indices) -> "Rows":
        """These rows, with no trace of the others: unused words are dropped too."""
        features = self.features[positions]
        words = {}
        for column, known in self.words.items():
            filled = ~np.isnan(features[:, column])
            used, renumbered = np.unique(features[filled, column], return_inverse=True)
            features[filled, column] = renumbered
            words[column] = tuple(known[int(index)] for index in used)
        return Rows(self.columns, features, self.labels[positions], words)


@dataclass(frozen=True, eq=False)
class Dataset:
    """Every split has the same columns in the same order, and its own sorted words."""

    train: Rows
    test: Rows
    final: Rows | None = None
    truth: Rows | None = None  # the noise-free curve of a one-feature challenge

    def splits(self) -> dict[str, Rows]:
        named = {"train": self.train, "test": self.test, "final": self.final, "truth": self.truth}
        return {name: rows for name, rows in named.items() if rows is not None}

    @cached_property
    def digest(self) -> str:
        digest = hashlib.sha256(self._layout())
        for rows in self.splits().values():
            digest.update(np.ascontiguousarray(rows.features).data)
            digest.update(np.ascontiguousarray(rows.labels).data)
        return digest.hexdigest()

    def _layout(self) -> bytes:
        layout = {
            name: {"count": len(rows), "columns": rows.columns, "words": rows.words}
            for name, rows in self.splits().items()
        }
        return json.dumps(layout).encode()

    def to_bytes(self) -> bytes:
        stream = io.BytesIO()
        stream.write(self._layout() + b"\n")
        for rows in self.splits().values():
            np.save(stream, rows.features, allow_pickle=False)
            np.save(stream, rows.labels, allow_pickle=False)
        return stream.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> "Dataset":
        stream = io.BytesIO(content)
        splits = {}
        for name, layout in json.loads(stream.readline()).items():
            words = {int(column): tuple(known) for column, known in layout["words"].items()}
            features, labels = np.load(stream), np.load(stream)
            splits[name] = Rows(tuple(layout["columns"]), features, labels, words)
        return cls(**splits)
