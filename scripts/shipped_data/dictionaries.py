"""Builds the word table of a language that has no treebank here, from a lemma dictionary."""

import statistics
from collections import defaultdict
from functools import partial

import simplemma
import wordfreq

from phrasemill.text.languages.language import WordEntry, WordTable, word_lists
from shipped_data.words import is_likely_acronym

COMMON_WORDS = 80_000
_INFINITIVES = {
    "fr": ("er", "ir", "re"),
    "es": ("ar", "er", "ir", "ír"),
    "pt": ("ar", "er", "ir", "or"),
    "it": ("are", "ere", "ire", "rre"),
    "de": ("en", "ern", "eln"),
    "nl": ("en", "aan"),
}
_PARTICIPLES = {
    "fr": ("é", "ée", "és", "ées", "i", "ie", "ies", "u", "ue", "us", "ues"),
    "es": ("ado", "ada", "ados", "adas", "ido", "ida", "idos", "idas"),
    "pt": ("ado", "ada", "ados", "adas", "ido", "ida", "idos", "idas"),
    "it": ("ato", "ata", "ati", "ate", "ito", "ita", "iti", "ite", "uto", "uta", "uti", "ute"),
}
_GERMAN_ENDINGS = ("en", "er", "es", "em", "e")
_FEWEST_VERB_FORMS = 5
_FEWEST_ADJECTIVE_FORMS = 3
# A name is about as common in unrelated languages as in its own.
_UNRELATED = ("pl", "fi", "sv")
_NAME_GAP = 1.5


def dictionary_table(code: str) -> WordTable:
    words = [word for word in wordfreq.top_n_list(code, COMMON_WORDS) if word.isalpha()]
    frequency = {word: round(10 * wordfreq.zipf_frequency(word, code)) for word in words}
    if code == "de":  # wordfreq writes ß as ss
        sharp = {word[::-1].replace("ss", "ß", 1)[::-1]: word for word in words if "ss" in word}
        frequency |= {new: frequency[old] for new, old in sharp.items() if _is_known(new, code)}
    analysis = _Analysis(code, frequency)
    entries = (
        WordEntry(word, count, *analysis.describe(word)) for word, count in frequency.items()
    )
    return WordTable.of(entry for entry in entries if not is_likely_acronym(entry, code))


def _is_known(word: str, code: str) -> bool:
    return simplemma.is_known(word, code) or simplemma.is_known(word.capitalize(), code)


class _Analysis:
    def __init__(self, code: str, frequency: dict[str, int]) -> None:
        self._code = code
        self._frequency = frequency
        self._lemma = partial(simplemma.lemmatize, lang=code)
        self._forms = defaultdict(list)
        for word in frequency:
            if simplemma.is_known(word, code):
                self._forms[self._lemma(word)].append(word)
        plurals = word_lists(code)["plurals"]
        self._rules = plurals["rules"] + plurals.get("dictionary_rules", [])

    def describe(self, word: str) -> tuple[str, str]:
        """Its class (see `RuleTagger`) and its singular. Both are empty if it is unknown."""
        if self._code == "de":
            return self._german(word) if _is_known(word, "de") else ("", "")
        if self._is_name(word):
            return "N", word
        if not _is_known(word, self._code):
            return "", ""
        lemma = self._lemma(word).lower()
        if self._is_verb(lemma):
            is_participle = word.endswith(_PARTICIPLES.get(self._code, ()))
            return "I" if word == lemma else "P" if is_participle else "V", self._by_rule(
                word
            ) or word
        if self._code == "nl":
            inflected = [form for form in self._forms[lemma] if _is_dutch_inflection(form, lemma)]
            if inflected and word in (lemma, inflected[0]):
                return "A", inflected[0]
            return "N", lemma if word.endswith(("en", "s")) and not word.endswith("jes") else ""
        is_adjective = len(self._forms[lemma]) >= _FEWEST_ADJECTIVE_FORMS
        is_plural = word.endswith(("s", "x")) or (self._code == "it" and word.endswith("i"))
        singular = self._by_rule(word) or (lemma if is_plural else word)
        return "A" if is_adjective else "N", singular if word != lemma else word

    def _german(self, word: str) -> tuple[str, str]:
        lemma, noun = self._lemma(word), self._lemma(word.capitalize())
        ending = next((ending for ending in _GERMAN_ENDINGS if word.endswith(ending)), "")
        base = word.removesuffix(ending)
        forms = sum(base + other in self._frequency for other in _GERMAN_ENDINGS)
        if (
            ending
            and lemma.islower()
            and forms >= 3
            and lemma != word
            and not self._is_stem_of(base, lemma)
        ):
            return "A", base + "e"
        if noun[0].isupper():
            return "N", word if self._is_name(word) else noun.lower()
        return "V", word

    def _is_stem_of(self, base: str, lemma: str) -> bool:
        """True for "frage" and "fragen", which are a verb's forms and not an adjective's."""
        return lemma == base + "en"

    def _is_verb(self, lemma: str) -> bool:
        fewest = 3 if self._code == "nl" else _FEWEST_VERB_FORMS
        return lemma.endswith(_INFINITIVES[self._code]) and len(self._forms[lemma]) >= fewest

    def _by_rule(self, word: str) -> str:
        """A singular that keeps the word's gender, which the dictionary's lemma does not."""
        for ending, replacement in self._rules:
            proposal = word.removesuffix(ending) + replacement
            if word.endswith(ending) and proposal in self._frequency:
                if self._lemma(proposal) == self._lemma(word) or self._lemma(word) == proposal:
                    return str(proposal)
                if ending == "s" and self._frequency[proposal] >= self._frequency[word] - 10:
                    return str(proposal)
        return ""

    def _is_name(self, word: str) -> bool:
        abroad = statistics.median(wordfreq.zipf_frequency(word, code) for code in _UNRELATED)
        is_english_plural = word.endswith("s") and wordfreq.zipf_frequency(word[:-1], "en") > 4
        return abroad >= max(2.5, self._frequency[word] / 10 - _NAME_GAP) and not is_english_plural


def _is_dutch_inflection(form: str, lemma: str) -> bool:
    return (
        form.endswith("e")
        and not form.endswith("je")
        and not lemma.endswith("e")
        and len(form) <= len(lemma) + 2
    )
