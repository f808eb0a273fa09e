"""A librarian's rules file: phrases or concepts to block, variants to merge, terms to force."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from phrasemill.core.errors import RulesError
from phrasemill.core.files import as_unicode
from phrasemill.core.languages import LANGUAGES
from phrasemill.core.settings import digest_of
from phrasemill.text.cleaning import clean
from phrasemill.text.keys import PhraseFinder, key_maker
from phrasemill.text.languages.language import Language, load_language
from phrasemill.thesaurus.concepts import NONE, Role
from phrasemill.thesaurus.vocabulary import Vocabulary

MAX_CHARACTERS = 5_000_000
MAX_PHRASE_CHARACTERS = 200
_SECTIONS = ("block", "merge", "force")
_TAB_BETWEEN_WORDS = re.compile(r"[^\s;=] *\t\s*[^\s;=]")

_OPENING = 2


@dataclass(frozen=True)
class Rule:
    action: str
    phrase: str
    label: str
    where: str


class LanguageRules:
    """The rules compiled for one language, so that they match phrases by key."""

    def __init__(self, rules: tuple[Rule, ...], language: Language) -> None:
        self._keys = key_maker(language)
        self._blocked: set[str] = set()
        self._labels: dict[str, str] = {}
        for rule in rules:
            if rule.action == "block":
                self._blocked.add(self._keys.identity(rule.phrase))
            elif rule.action == "merge":
                self._labels.setdefault(self._keys.identity(rule.phrase), rule.label)
        forced = [rule.phrase for rule in rules if rule.action == "force"]
        labels = {self._labels.get(self._keys.identity(phrase)) for phrase in forced}
        variants = [
            rule.phrase for rule in rules if rule.action == "merge" and rule.label in labels
        ]
        self.forced = PhraseFinder(forced + variants, language)

    def apply(self, key: str) -> str | None:
        """The facet value to use for a key, or None if it is blocked."""
        if not self._blocked and not self._labels:
            return key
        identity = self._keys.identity(key)
        label = self._labels.get(identity, key)
        is_blocked = identity in self._blocked or self._keys.identity(label) in self._blocked
        return None if is_blocked else label


@dataclass(frozen=True)
class Rules:
    rules: tuple[Rule, ...] = ()
    _compiled: dict[Language, LanguageRules] = field(default_factory=dict, compare=False)

    @classmethod
    def read(cls, path: Path) -> "Rules":
        try:
            with as_unicode(path.open("rb")) as file:
                text = file.read(MAX_CHARACTERS + 1)
        except OSError as error:
            raise RulesError(f"Cannot read the rules {path}: {error.strerror}.") from error
        except UnicodeDecodeError:
            raise RulesError(f"{path} is not UTF-8 text; save it as UTF-8.") from None
        if len(text) > MAX_CHARACTERS:
            raise RulesError(f"{path} is longer than the limit of {MAX_CHARACTERS:,} characters.")
        rules = tuple(_parse(text, str(path)))
        _refuse_contradictions(rules)
        return cls(rules)

    @property
    def digest(self) -> str:
        """A hash of the rules. It ignores comments, spacing and order, which change no result.

        So editing those makes no document pending.
        """
        meaning = sorted({(rule.action, rule.phrase, rule.label) for rule in self.rules})
        return digest_of(meaning) if meaning else "none"

    def in_language(self, language: Language) -> LanguageRules:
        if language not in self._compiled:
            ordered = tuple(sorted(self.rules, key=lambda rule: (rule.phrase, rule.label)))
            self._compiled[language] = LanguageRules(ordered, language)
        return self._compiled[language]


def _parse(text: str, name: str) -> Iterator[Rule]:
    action = None
    for number, raw in enumerate(text.split("\n"), 1):
        where = f"{name}, line {number}"
        written = f" {raw}".replace("\t#", " #").partition(" #")[0]  # but C# is a phrase
        line = " ".join(clean(written).split())
        if not line:
            continue
        if line.startswith("["):
            action = line.strip("[] ").lower()
            if action not in _SECTIONS:
                raise RulesError(f"{where}: the sections are [block], [merge] and [force].")
            continue
        if action is None:
            raise RulesError(f"{where}: put [block], [merge] or [force] on a line above this.")
        label, equals, listed = line.partition("=") if "=" in line else ("", "", line)
        label, *phrases = (part.strip(' "“”') for part in (label, *listed.split(";")))
        if action == "merge" and not label:
            raise RulesError(f"{where}: write it as `label = variant; another variant`.")
        if action != "merge" and equals:
            raise RulesError(f"{where}: a line with = belongs under [merge].")
        if any("," in phrase for phrase in phrases) or _TAB_BETWEEN_WORDS.search(written):
            raise RulesError(f"{where}: separate phrases with ; and not with a comma or a tab.")
        for phrase in filter(None, (label, *phrases)):
            if len(phrase) > MAX_PHRASE_CHARACTERS:
                raise RulesError(
                    f"{where}: the limit for a phrase is {MAX_PHRASE_CHARACTERS} characters."
                )
            yield Rule(action, phrase, label, where)


def _refuse_contradictions(rules: tuple[Rule, ...]) -> None:
    keys = key_maker(load_language(LANGUAGES[0]))
    first: dict[tuple[bool, str], Rule] = {}
    for rule in rules:
        other = first.setdefault((rule.action == "merge", keys.identity(rule.phrase)), rule)
        if (other.action, other.label) != (rule.action, rule.label):
            raise RulesError(f"{rule.where}: {rule.phrase!r} contradicts {other.where}.")


def blocked_uris(vocabulary: Vocabulary, rules: Rules) -> frozenset[str]:
    """The URIs of the concepts that the rules block.

    A line that names no concept is an error, or a changed label could undo a block unnoticed.
    """
    thesaurus, identity = vocabulary.thesaurus, key_maker(load_language(LANGUAGES[0])).identity
    # Making a key for each label of a large thesaurus would take long.
    openings = {rule.phrase[:_OPENING].lower() for rule in rules.rules}
    named: dict[str, dict[int, set[int]]] = defaultdict(lambda: defaultdict(set))
    for label in thesaurus.labels() if openings else ():
        if label.role != Role.NOTE and label.text[:_OPENING].lower() in openings:
            named[identity(label.text)][label.role].add(int(thesaurus.current[label.concept]))
    blocked: set[int] = set()
    for rule in rules.rules:
        if rule.action != "block":
            raise RulesError(
                f"{rule.where}: [{rule.action}] would make a tag that is no concept, so with a "
                "vocabulary only [block] works. Add a label to the vocabulary instead."
            )
        if not (by_role := named[identity(rule.phrase)]):
            raise RulesError(f"{rule.where}: {rule.phrase!r} is no label in {vocabulary.path}.")
        blocked |= by_role[min(by_role)]  # a preferred label beats any other
    return frozenset(thesaurus.uris[concept] for concept in blocked - {NONE})
