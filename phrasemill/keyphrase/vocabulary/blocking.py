"""The concepts that a rules file blocks."""

from collections import defaultdict

from phrasemill.core.errors import RulesError
from phrasemill.core.languages import LANGUAGES
from phrasemill.keyphrase.keys import key_maker
from phrasemill.keyphrase.languages.language import load_language
from phrasemill.keyphrase.rules import Rules
from phrasemill.keyphrase.vocabulary.prepared import Vocabulary
from phrasemill.keyphrase.vocabulary.thesaurus import NONE, Role

_OPENING = 2


def blocked_uris(vocabulary: Vocabulary, rules: Rules) -> frozenset[str]:
    """A line that names no concept is an error, or a new label could undo a block unnoticed."""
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
