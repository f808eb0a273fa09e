"""Tags search indexes with keyphrases, for facets and tag clouds."""

from typing import TYPE_CHECKING

from phrasemill.core.document import Document, Extraction, Keyphrase
from phrasemill.core.errors import PhrasemillError
from phrasemill.core.version import __version__

if TYPE_CHECKING:
    from phrasemill.keyphrase.extractor import Extractor
    from phrasemill.pipeline.tagger import Tagger

__all__ = [
    "Document",
    "Extraction",
    "Extractor",
    "Keyphrase",
    "PhrasemillError",
    "Tagger",
    "__version__",
]


def __getattr__(name: str) -> object:
    # The extractor needs NumPy, which `--help` and `status` should not wait for.
    if name == "Extractor":
        from phrasemill.keyphrase.extractor import Extractor

        return Extractor
    if name == "Tagger":
        from phrasemill.pipeline.tagger import Tagger

        return Tagger
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
