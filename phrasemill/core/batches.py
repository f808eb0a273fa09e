"""Cuts a stream into batches whose memory is bounded."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from phrasemill.core.document import Document

T = TypeVar("T")
R = TypeVar("R")

BATCH_DOCUMENTS = 256
BATCH_CHARACTERS = 500_000


def batches(
    items: Iterable[T], *, size_of: Callable[[T], int], max_items: int, max_size: int
) -> Iterator[list[T]]:
    """Yields lists within both limits. An item over `max_size` gets a batch of its own."""
    batch: list[T] = []
    total = 0
    for item in items:
        size = size_of(item)
        if batch and (len(batch) == max_items or total + size > max_size):
            yield batch
            batch, total = [], 0
        batch.append(item)
        total += size
    if batch:
        yield batch


def document_batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    return batches(
        documents,
        size_of=lambda document: document.size,
        max_items=BATCH_DOCUMENTS,
        max_size=BATCH_CHARACTERS,
    )


def with_results(
    items: Iterable[T], results_of: Callable[[Iterator[T]], Iterable[R]]
) -> Iterator[tuple[T, R]]:
    """Pairs each item with its result, from a function that reads ahead but keeps the order."""
    waiting: deque[T] = deque()

    def noted() -> Iterator[T]:
        for item in items:
            waiting.append(item)
            yield item

    return ((waiting.popleft(), result) for result in results_of(noted()))
