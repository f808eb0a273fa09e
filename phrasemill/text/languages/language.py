"""One language's word table, word lists and morphology. The lists are in a TOML file here."""

import gzip
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import Stemmer

from phrasemill.core.files import replacing
from phrasemill.core.model_file import DATA
from phrasemill.text.tokeniser import make_tokeniser

# A "singular" this much rarer than the word itself is an accident: "diabete", "athen".
_MAX_FREQUENCY_GAP = 17
_SHORTEST_COMPOUND_PART = 4


class WordEntry(NamedTuple):
    spelling: str
    """Lower case for an everyday word, `Texas` for a name, `XML` for an acronym."""
    frequency: int
    """Ten times the Zipf value: 30 is once in a million words, and each 10 is ten times more."""
    pos_tags: str
    """For the tagger: digits for its usual contexts in English, else a letter for its class."""
    singular: str = ""
    """Empty if rules must decide."""

    @property
    def verb_forms(self) -> int:
        """0 to 4, by how common its English -ed and -ing forms are beside it."""
        return sum(map(int, self.pos_tags[4:6]))


UNKNOWN = WordEntry("", 0, "")


@dataclass(frozen=True)
class WordTable:
    # Rows stay unparsed until asked for: most never are, and start-up is five times quicker.
    rows: dict[str, str]

    def __contains__(self, word: str) -> bool:
        return word in self.rows

    def __getitem__(self, word: str) -> WordEntry:
        row = self.rows.get(word)
        if row is None:
            return UNKNOWN
        spelling, frequency, pos_tags, singular = row.split(" ")
        return WordEntry(
            spelling or word, int(frequency), pos_tags, word if singular == "=" else singular
        )

    @classmethod
    def load(cls, path: Path) -> "WordTable":
        cells = gzip.decompress(path.read_bytes()).decode().split("\n")
        return cls(dict(zip(cells[::2], cells[1::2], strict=True)))

    @classmethod
    def of(cls, entries: Iterable[WordEntry]) -> "WordTable":
        rows = {}
        for spelling, frequency, pos_tags, singular in entries:
            word = spelling.lower()
            spelling, singular = (
                spelling * (spelling != word),
                "=" if singular == word else singular,
            )
            rows[word] = f"{spelling} {frequency} {pos_tags} {singular}"
        return cls(rows)

    def save(self, path: Path) -> None:
        text = "\n".join(f"{word}\n{row}" for word, row in sorted(self.rows.items()))
        with replacing(path) as file:
            file.write(gzip.compress(text.encode(), mtime=0))


class Language:
    def __init__(self, code: str, words: WordTable) -> None:
        lists = word_lists(code)
        self.code = code
        self.words = words
        self.tokeniser = make_tokeniser(small_words(code))
        self.function_words = frozenset(lists["function_words"].split())
        self.vague_words = frozenset(lists["vague_words"].split())
        self.linkers = frozenset(lists["linkers"])
        self.articles = frozenset(lists["articles"])
        self.filler = frozenset(lists["filler"].split())
        self.acronyms = frozenset(lists["acronyms"].split())
        self.spellings = {word.lower(): word for word in word_lists("en")["spellings"].split()}
        self.prefixes = frozenset(lists["prefixes"].split())
        self.labels: list[str] = lists["labels"]
        self.adjectives_follow: bool = lists.get("adjectives_follow", False)
        self.capitalises_nouns: bool = lists.get("capitalises_nouns", False)
        self.words_agree: bool = lists.get("words_agree", False)
        """Whether adjectives are inflected along with their noun."""
        self.class_endings = [
            (ending, word_class)
            for word_class, endings in lists.get("class_endings", {}).items()
            for ending in endings.split()
        ]
        self._has_solid_compounds = lists.get("writes_compounds_solid", False)
        plurals = lists["plurals"]
        self._singular_endings = tuple(plurals["singular_endings"])
        self._plural_rules: list[list[str]] = plurals["rules"]
        self._plural_endings = tuple(ending for ending, _ in self._plural_rules)
        self._fixed_singulars: dict[str, str] = {w: w for w in plurals["invariant"].split()}
        self._fixed_singulars |= plurals["irregular"]
        self._stemmer = Stemmer.Stemmer(lists["stemmer"], 0)

    def is_word(self, word: str) -> bool:
        return word in self.words

    def stem(self, word: str) -> str:
        """The stem that all inflections of a lower-case word share. Never shown to users."""
        stem: str = self._stemmer.stemWord(self.singular(word))
        return stem

    def singular(self, word: str) -> str:
        """The singular of a lower-case noun or adjective; any other word as it is."""
        return self._listed_singular(word) or self._compound_singular(word) or self._by_rule(word)

    def _listed_singular(self, word: str) -> str:
        return self._fixed_singulars.get(word) or self.words[word].singular

    def _compound_singular(self, word: str) -> str:
        """A compound is inflected like its last part."""
        if self._has_solid_compounds:
            for cut in range(_SHORTEST_COMPOUND_PART, len(word) - _SHORTEST_COMPOUND_PART):
                if word[cut:] in self._plural_endings:  # Sammlerinnen are no kind of Rinnen
                    break
                if self.words[word[cut:]].pos_tags in ("N", "A") and (
                    last := self._listed_singular(word[cut:])
                ):
                    return word[:cut] + last
        return ""

    def _by_rule(self, word: str) -> str:
        if (
            len(word) < 4
            or not word.endswith(self._plural_endings)
            or word.endswith(self._singular_endings)
            or not word.replace("'", "" if "'s" in self._plural_endings else "'").isalpha()
        ):
            return word
        proposals = [
            word.removesuffix(ending) + replacement
            for ending, replacement in self._plural_rules
            if word.endswith(ending) and len(word) - len(ending) + len(replacement) >= 3
        ]
        best = max(proposals, key=lambda proposal: self.words[proposal].frequency, default=word)
        entry = self.words[word]
        is_name = entry.spelling.istitle() and not word.endswith("ans")  # Wales, but Americans
        too_rare = entry.frequency - max(self.words[best].frequency, 10) > _MAX_FREQUENCY_GAP
        is_latin = word.endswith("ans") and not self.words[best].frequency  # elegans
        return word if is_name or too_rare or is_latin else best


@cache
def word_lists(code: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{code}.toml").read_text("utf-8"))


@cache
def small_words(code: str) -> frozenset[str]:
    """Function words, articles and linkers, without the cost of loading the whole language."""
    lists = word_lists(code)
    return frozenset([*lists["function_words"].split(), *lists["articles"], *lists["linkers"]])


def word_table_path(code: str) -> Path:
    return DATA / f"{code}.words.gz"


@cache
def load_language(code: str) -> Language:
    return Language(code, WordTable.load(word_table_path(code)))
