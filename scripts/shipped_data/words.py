"""Builds the English word table from general word frequencies and the corpora's running text."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise

import simplemma
import wordfreq

from phrasemill.text.cleaning import clean
from phrasemill.text.languages.language import WordEntry, WordTable, small_words
from phrasemill.text.tokeniser import make_tokeniser

COMMON_WORDS = 70_000
MIN_DOCUMENTS = 8
_BEFORE_NOUN = {"the", "a", "an", "of", "their", "its", "our"}
_BEFORE_VERB = {"to", "we", "can", "will", "may", "which", "it", "they", "not", "must", "should"}
_AFTER_NOUN = {"of", "is", "are", "was", "has", ",", "."}


def english_table(texts: Iterable[str]) -> WordTable:
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    documents, total, after_article, after_modal, phrase_final = (Counter[str]() for _ in range(5))
    tokeniser = make_tokeniser(small_words("en"))
    for text in texts:
        tokens = tokeniser.findall(clean(text))
        mid_sentence = set()
        for before, token in pairwise(tokens):
            word = token.lower()
            total[word] += 1
            after_article[word] += before in _BEFORE_NOUN
            after_modal[word] += before in _BEFORE_VERB
            phrase_final[before.lower()] += token in _AFTER_NOUN
            if before.islower():
                mid_sentence.add(token)
        for token in mid_sentence:
            spellings[token.lower()][token] += 1
        documents.update({token.lower() for token in mid_sentence})

    frequencies = wordfreq.get_frequency_dict("en")
    known = set(wordfreq.top_n_list("en", COMMON_WORDS))
    # Being known to wordfreq at all keeps out the corpora's broken words and TeX.
    known |= {w for w, count in documents.items() if count >= MIN_DOCUMENTS and w in frequencies}

    def pos_tags(word: str) -> str:
        shares = "".join(
            str(sum(counts[word] / total[word] > step for step in (0.01, 0.05, 0.15, 0.4)))
            if total[word] >= 8
            else "?"
            for counts in (after_article, after_modal, phrase_final)
        )
        base = word.removesuffix("s")
        stem = base.removesuffix("e")
        relatives = (f"{base}s", f"{stem}ed", f"{stem}ing", f"{word}ly")
        own = frequencies[word]
        return shares + "".join(
            str(sum(frequencies.get(relative, 0) / own > step for step in (0.01, 0.3)))
            for relative in relatives
        )

    entries = (
        WordEntry(
            _usual_spelling(word, spellings[word], frequencies[word]),
            _zipf(frequencies[word]),
            pos_tags(word),
        )
        for word in known
        if word.isalnum() and not word[0].isdigit()
    )
    return WordTable.of(entry for entry in entries if not is_likely_acronym(entry, "en"))


def is_likely_acronym(entry: WordEntry, code: str) -> bool:
    """wordfreq has no capitals. Left in the table, "pbl" would put `PBL` in lower case."""
    word = entry.spelling
    is_word = simplemma.is_known(word, code) or simplemma.is_known(word.capitalize(), code)
    return len(word) <= 4 and word.islower() and entry.frequency < 42 and not is_word


def _zipf(frequency: float) -> int:
    return round(10 * math.log10(frequency * 1e9))


def _usual_spelling(word: str, seen: Counter[str], frequency: float) -> str:
    # The corpora are mostly computer science, where "CAFE" may be commoner than "cafe".
    needed = 2 if _zipf(frequency) < 30 else 3 if _zipf(frequency) < 38 or len(word) < 4 else 6
    if not seen or len(word) == 1:
        return word
    spelling, count = max(sorted(seen.items()), key=lambda item: item[1])
    is_settled = count >= needed and seen[word] <= 0.2 * seen.total()
    return spelling if is_settled and spelling.lower() == word else word
