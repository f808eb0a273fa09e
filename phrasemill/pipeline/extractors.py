"""Extracts from many documents, so that one which fails, crashes or hangs spoils no other."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from functools import cached_property, partial
from itertools import chain
from typing import TYPE_CHECKING, Protocol

from phrasemill.core.batches import document_batches, with_results
from phrasemill.core.document import Document, Extraction
from phrasemill.core.errors import DocumentError, PhrasemillError, WorkerError
from phrasemill.core.options import ExtractionOptions
from phrasemill.core.pool import Pool, ProcessLostError
from phrasemill.core.reporter import Problem, Reporter

if TYPE_CHECKING:  # each of the pool's processes imports this module
    from phrasemill.ingest.reader import Record
    from phrasemill.keyphrase.extractor import Extractor

Result = Extraction | DocumentError

# The time limit is granted again for this many characters, far more than they need.
_BUILTIN_CHARACTERS = 2_000_000
_NEURAL_CHARACTERS = 10_000


class BatchExtractor(Protocol):
    @property
    def signature(self) -> dict[str, str]: ...

    def map(self, documents: Iterable[Document]) -> Iterator[Result]:
        """A result for each document, in order. Reads a few batches ahead."""


class LocalExtractor:
    """Extracts in this process. An exception fails only the document that caused it."""

    def __init__(self, extractor: "Extractor", explain: bool = False) -> None:
        self._extractor, self._explain, self.signature = extractor, explain, extractor.signature

    def map(self, documents: Iterable[Document]) -> Iterator[Result]:
        return chain.from_iterable(map(self._extract, document_batches(documents)))

    def __call__(self, documents: Sequence[Document]) -> tuple[dict[str, str], list[Result]]:
        """Answers a task of an `ExtractorPool`."""
        return self.signature, self._extract(documents)

    def _extract(self, documents: Sequence[Document]) -> list[Result]:
        try:
            return [*self._extractor.analyse(documents, explain=self._explain)]
        except PhrasemillError:
            raise
        except Exception as error:
            if len(documents) == 1:
                return [DocumentError(f"extraction failed ({type(error).__name__}: {error})")]
        return [result for document in documents for result in self._extract([document])]


def _load(options: ExtractionOptions, explain: bool) -> LocalExtractor:
    from phrasemill.keyphrase.extractor import Extractor

    return LocalExtractor(Extractor.of(options), explain)


class ExtractorPool:
    """Extracts in other processes, so that a document which crashes or hangs one can be named."""

    def __init__(
        self,
        options: ExtractionOptions,
        jobs: int = 1,
        *,
        time_limit: float | None = None,
        explain: bool = False,
    ) -> None:
        self._time_limit = time_limit
        self._pool = Pool(partial(_load, options, explain), jobs)

    @cached_property
    def signature(self) -> dict[str, str]:
        """The extractor's signature. Starts the first process, so a bad option fails here."""
        signature: dict[str, str] = self._pool.run([])[0]
        return signature

    def map(self, documents: Iterable[Document]) -> Iterator[Result]:
        is_builtin = self.signature["parser"] == "builtin"
        extract = partial(self._extract, _BUILTIN_CHARACTERS if is_builtin else _NEURAL_CHARACTERS)
        return chain.from_iterable(self._pool.map(extract, document_batches(documents)))

    def close(self) -> None:
        self._pool.close()

    def _extract(self, share: int, documents: Sequence[Document]) -> list[Result]:
        """Extracts a batch. If its process is lost, retries the documents one by one.

        So a document fails only if it ends two processes, the second time alone.
        """
        with suppress(ProcessLostError):
            return self._run(share, documents)
        results: list[Result] = []
        for document in documents:
            try:
                results += self._run(share, [document])
            except ProcessLostError as error:
                results.append(DocumentError(f"extraction {error}"))
        return results

    def _run(self, share: int, documents: Sequence[Document]) -> list[Result]:
        shares = 1 + sum(document.size for document in documents) / share
        seconds = self._time_limit and self._time_limit * shares
        answer: tuple[dict[str, str], list[Result]] = self._pool.run(documents, seconds)
        signature, results = answer
        # A new process reads the files again, and if they were edited the stamps would be lies.
        if signature != self.signature:
            raise WorkerError(
                "The model, rules or vocabulary have changed under a worker. Restart it."
            )
        return results


def extract_records(
    records: Iterable["Record"],
    options: ExtractionOptions,
    jobs: int,
    reporter: Reporter,
    *,
    explain: bool = False,
) -> Iterator[tuple["Record", Extraction]]:
    """Streams the records with their keyphrases, in order, and reports those that fail."""
    with closing(ExtractorPool(options, jobs, explain=explain)) as pool:
        for record, result in with_results(records, lambda rs: pool.map(r.document for r in rs)):
            if isinstance(result, Extraction):
                yield record, result
            else:
                reporter.problem(Problem(record.where, str(result)))
