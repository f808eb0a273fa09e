"""The choices that a user makes about extraction."""

from dataclasses import dataclass
from pathlib import Path

from phrasemill.core.errors import OptionError
from phrasemill.core.languages import LANGUAGES, primary_code

METHODS = ("svm", "lda")
PRESETS = ("default", "paper")
DEFAULT_TOP = 10
MAX_TOP = 100
DEFAULT_INFLATION = 2.0


@dataclass(frozen=True)
class ExtractionOptions:
    """The arguments of `Extractor`, as a value that can go to another process."""

    method: str | None = None
    preset: str | None = None
    parser: str | None = None
    model: Path | None = None
    language: str | None = None
    rules: Path | None = None
    top: int = DEFAULT_TOP
    min_score: float = 0.0
    inflation: float = DEFAULT_INFLATION
    vocabulary: Path | None = None
    label_language: str | None = None

    def __post_init__(self) -> None:
        checked_top(self.top)
        if self.language is not None and primary_code(self.language) not in LANGUAGES:
            raise OptionError(f"phrasemill reads {', '.join(LANGUAGES)}, not {self.language!r}.")
        for name in ("language", "label_language"):
            if tag := getattr(self, name):
                object.__setattr__(self, name, primary_code(tag))
        if self.label_language and not self.vocabulary:
            raise OptionError("--label-language chooses among the labels of a --vocabulary.")
        if not 0 <= self.min_score <= 1:
            raise OptionError(f"The least score must be between 0 and 1, not {self.min_score}.")
        if not 1 < self.inflation <= 100:
            raise OptionError(f"Inflation must be over 1 and at most 100, not {self.inflation}.")


def checked_top(top: int) -> int:
    if not 1 <= top <= MAX_TOP:
        raise OptionError(f"top must be between 1 and {MAX_TOP}, not {top}.")
    return top
