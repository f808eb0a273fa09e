"""Reads a treebank in CoNLL-U format, and derives from it the sentences that it lacks."""

import gzip
import random
from dataclasses import dataclass, replace
from pathlib import Path

from phrasemill.text.languages.language import Language
from phrasemill.text.tokens import WordClass, class_of_penn_tag


@dataclass(frozen=True)
class Token:
    spelling: str
    tag: str
    lemma: str = ""
    relation: str = ""
    place: str = ""
    head: str = ""

    @property
    def word_class(self) -> WordClass:
        return class_of_penn_tag(self.tag)


Sentence = list[Token]


def read_treebank(path: Path) -> list[Sentence]:
    sentences = []
    for block in gzip.decompress(path.read_bytes()).decode().split("\n\n"):
        rows = [line.split("\t") for line in block.split("\n") if line.split("\t")[0].isdigit()]
        sentence: Sentence = []
        glued = False
        for number, row in enumerate(rows):
            token = Token(row[1], row[4], row[2], row[7], row[0], row[6])
            # The treebank splits "long-term" in three; our tokeniser does not.
            joins = row[4] == "HYPH" and bool(sentence) and "SpaceAfter=No" in rows[number - 1][9]
            if joins or glued:
                tag = token.tag if token.word_class <= WordClass.PROPER_NOUN else "JJ"
                token = replace(token, spelling=sentence.pop().spelling + token.spelling, tag=tag)
            sentence.append(token)
            glued = joins and "SpaceAfter=No" in row[9]
        sentences.append(sentence)
    return [sentence for sentence in sentences if sentence]


class Expositor:
    """Rewrites web talk as exposition: "I liked it" becomes "Gas sensors drift it".

    The treebank's subjects are mostly pronouns and its verbs few, so a tagger that learns from it
    alone takes a present-tense verb after a noun for another noun.
    """

    def __init__(self, sentences: list[Sentence], language: Language) -> None:
        self._language = language
        self._random = random.Random(0)
        tokens = [token for sentence in sentences for token in sentence]
        self._words = {
            tag: sorted({t.spelling for t in tokens if t.tag == tag and self._is_open(t.spelling)})
            for tag in ("NN", "NNS", "JJ")
        }
        lemmas = {t.lemma for t in tokens if t.tag.startswith("VB") and self._is_open(t.lemma)}
        self._verbs = sorted(lemma for lemma in lemmas if language.is_word(_third_person(lemma)))

    def rewrite(self, sentence: Sentence) -> Sentence | None:
        finite = {
            t.place for t in sentence if t.tag in ("VBD", "VBP", "VBZ") and t.lemma in self._verbs
        }
        subjects = {t.head: t for t in sentence if t.relation == "nsubj" and t.head in finite}
        if not subjects:
            return None
        is_plural = {
            verb: self._random.random() < 0.5
            if subject.tag == "PRP"
            else subject.tag in ("NNS", "NNPS")
            for verb, subject in subjects.items()
        }
        rewritten: Sentence = []
        for token in sentence:
            if token.place in subjects:
                verb = self._random.choice(self._verbs)
                plain = is_plural[token.place]
                rewritten.append(Token(verb, "VBP") if plain else Token(_third_person(verb), "VBZ"))
            elif token.tag == "PRP" and token.relation in ("nsubj", "obj"):
                rewritten += self._noun_phrase(is_plural.get(token.head, True))
            elif (
                token.tag in self._words
                and self._is_open(token.spelling)
                and self._random.random() < 0.5
            ):
                rewritten.append(self._any(token.tag))
            else:
                rewritten.append(token)
        first = rewritten[0].spelling
        return [replace(rewritten[0], spelling=first[0].upper() + first[1:]), *rewritten[1:]]

    def _noun_phrase(self, is_plural: bool) -> Sentence:
        article = [Token(self._random.choice(["the", "the" if is_plural else "a"]), "DT")]
        modifiers = self._random.choice(
            [[], [], ["JJ"], ["NN"], ["NN"], ["JJ", "NN"], ["NN", "NN"]]
        )
        words = [self._any(tag) for tag in [*modifiers, "NNS" if is_plural else "NN"]]
        return article + words if self._random.random() < 0.5 else words

    def _any(self, tag: str) -> Token:
        return Token(self._random.choice(self._words[tag]), tag)

    def _is_open(self, word: str) -> bool:
        language = self._language
        return word.islower() and language.is_word(word) and word not in language.function_words


def _third_person(verb: str) -> str:
    if verb.endswith("y") and verb[-2:-1] not in "aeiou":
        return verb[:-1] + "ies"
    return verb + ("es" if verb.endswith(("s", "x", "z", "ch", "sh", "o")) else "s")
