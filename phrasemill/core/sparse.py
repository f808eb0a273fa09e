"""Sparse vectors and matrices, whose cost grows with their entries, not with the thesaurus."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from phrasemill.core.arrays import Array, Flags, Floats, Ints, run_starts


def ranges(starts: Array, ends: Array) -> tuple[Ints, Ints]:
    """Expands ranges. Returns the index of each element's range, and the elements."""
    sizes = ends - starts
    owner = np.arange(len(sizes)).repeat(sizes)
    return owner, np.arange(len(owner)) + (ends - sizes.cumsum())[owner]


def places_in(sorted_keys: Array, keys: Array) -> tuple[Flags, Ints]:
    """A mask of the keys that are in `sorted_keys`, and their positions there."""
    place = sorted_keys.searchsorted(keys)
    found = place < len(sorted_keys)
    found[found] = sorted_keys[place[found]] == keys[found]
    return found, place[found]


@dataclass(frozen=True, slots=True)
class Vector:
    """A sparse vector."""

    keys: Array
    """Sorted, and distinct."""
    values: Array

    @classmethod
    def of(cls, keys: Array, values: Array, combine: np.ufunc = np.add) -> Self:
        order = keys.argsort(kind="stable")
        keys = keys[order]
        (first,) = run_starts(keys).nonzero()
        return cls(keys[first], combine.reduceat(values[order], first))

    def at(self, keys: Array) -> Floats:
        if not len(self.keys):
            return np.zeros(len(keys))
        place = self.keys[:-1].searchsorted(keys)
        values: Floats = self.values[place] * (self.keys[place] == keys)
        return values

    def best(self, count: int) -> "Vector":
        """The `count` highest entries. Ties go to the lowest keys."""
        if len(self.keys) <= count:
            return self
        contenders = np.flatnonzero(self.values >= np.partition(self.values, -count)[-count])
        order = np.argsort(-self.values[contenders], kind="stable")
        return self.only(np.sort(contenders[order[:count]]))

    def only(self, kept: Array) -> "Vector":
        return Vector(self.keys[kept], self.values[kept])


@dataclass(frozen=True, slots=True)
class Table:
    """A sparse matrix in compressed sparse row (CSR) form."""

    starts: Ints
    columns: Array
    weights: Array

    @classmethod
    def of(cls, row_count: int, rows: Array, columns: Array, weights: Array) -> Self:
        order = np.argsort(rows, kind="stable")
        starts = np.searchsorted(rows[order], np.arange(row_count + 1))
        return cls(starts, columns[order].astype(np.int32), weights[order].astype(np.float32))

    @classmethod
    def stored(cls, arrays: Mapping[str, Array], name: str) -> Self:
        return cls(*(arrays[f"{name}_{part}"] for part in ("starts", "columns", "weights")))

    def arrays(self, name: str) -> dict[str, Array]:
        parts = {"starts": self.starts, "columns": self.columns, "weights": self.weights}
        return {f"{name}_{part}": values for part, values in parts.items()}

    def check(self, row_count: int, column_count: int) -> None:
        """Validates a table that was loaded from a file, or raises `ValueError`."""
        if not (
            self.starts.shape == (row_count + 1,)
            and self.columns.shape == self.weights.shape == (self.starts[-1],)
            and (np.diff(self.starts, prepend=0) >= 0).all()
            and ((self.columns >= 0) & (self.columns < column_count)).all()
        ):
            raise ValueError("a table does not fit")

    def row(self, number: int) -> Array:
        return self.columns[self.starts[number] : self.starts[number + 1]]

    def listed(self, rows: Array) -> tuple[Ints, Array, Floats]:
        """The entries of some rows, as three arrays: index into `rows`, column and weight."""
        owner, place = ranges(self.starts[rows], self.starts[rows + 1])
        return owner, self.columns[place], self.weights[place].astype(np.float64)

    def entries(self, rows: Vector) -> tuple[Array, Floats]:
        """The columns of some rows, and their weights times those of the rows."""
        owner, columns, weights = self.listed(rows.keys)
        return columns, weights * rows.values[owner]

    def spread(self, rows: Vector, combine: np.ufunc = np.add) -> Vector:
        if not len(self.columns):  # as the links of a plain list of subjects are
            return Vector(self.columns, np.zeros(0))
        return Vector.of(*self.entries(rows), combine)
