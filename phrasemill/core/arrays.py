"""Array types, and the few array idioms that the batch code repeats."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Hashes = NDArray[np.uint64]
Array = NDArray[Any]


def run_starts(values: Array) -> Flags:
    """Marks each element that differs from the one before it."""
    starts = np.ones(len(values), dtype=bool)
    starts[1:] = values[1:] != values[:-1]
    return starts


def place_in_run(values: Array) -> Ints:
    """Counts 0, 1, 2... within each run of equal values."""
    index = np.arange(len(values))
    return index - np.maximum.accumulate(np.where(run_starts(values), index, 0))


def group_by_first_sight(keys: Array) -> tuple[Ints, Ints]:
    """Groups equal keys. Returns each key's group number and each group's first position.

    Groups are numbered in order of appearance, which unlike sorted order does not depend on what
    else is in the batch.
    """
    order = np.argsort(keys)
    starts = run_starts(keys[order])
    first = np.minimum.reduceat(order, np.flatnonzero(starts))
    is_first = np.zeros(len(keys), dtype=bool)
    is_first[first] = True
    number = (np.cumsum(is_first) - 1)[first]
    group = np.empty(len(keys), dtype=np.int64)
    group[order] = number[np.cumsum(starts) - 1]
    return group, np.flatnonzero(is_first)


def pair_keys(hashes: Hashes, owners: Ints) -> Hashes:
    """One key for each (hash, owner) pair, such as a phrase within a document."""
    return hashes + owners.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)


def look_up(sorted_keys: Hashes, values: Array, keys: Hashes) -> Array:
    """The row of `values` for each key, or zeros where the table lacks it."""
    rows = np.zeros((len(keys), *values.shape[1:]), dtype=values.dtype)
    if len(sorted_keys):
        place = np.minimum(np.searchsorted(sorted_keys, keys), len(sorted_keys) - 1)
        found = sorted_keys[place] == keys
        rows[found] = values[place[found]]
    return rows


def sigmoid(log_odds: Array) -> Floats:
    probability: Floats = (1 + np.tanh(log_odds / 2)) / 2
    return probability
