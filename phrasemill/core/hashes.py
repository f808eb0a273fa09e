"""The 64-bit hashes that stand for words and phrases. Models store them, so they never change."""

import hashlib
from collections.abc import Iterable
from functools import reduce
from typing import Any, Literal, TypeVar

from phrasemill.core.arrays import Hashes

H = TypeVar("H", int, Hashes)

_BASE = 0x100000001B3
_MASK = 2**64 - 1


def hash_of(text: str, byte_order: Literal["big", "little"] = "big") -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), byte_order)


def joined(before: H, after: H, shift: Any = _BASE) -> H:
    """The hash of two phrases in a row. `shift` is `shift_of(words in the second phrase)`."""
    both: H = (before * shift + after) & _MASK
    return both


def shift_of(words: int) -> int:
    return pow(_BASE, words, 2**64)


def phrase_hash(word_hashes: Iterable[int]) -> int:
    return reduce(joined, word_hashes, 0)
