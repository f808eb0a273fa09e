"""The methods that there are. A new one is a module and a line here."""

from dataclasses import dataclass

from phrasemill.keyphrase.parsers.parser import BUILTIN, BUILTIN_GIVES, Annotation

# Raise this whenever code or tables change a result. That makes every tagged document pending.
RESULTS_VERSION = 2
OWN_MODEL = "your own "
"""In a signature, this tells a user's model from a shipped one."""
CONCEPTS = "vocabulary"
"""The method that --vocabulary brings, in place of any that finds free phrases."""
_SYNTAX = BUILTIN_GIVES | {Annotation.DEPENDENCIES}


@dataclass(frozen=True)
class Recipe:
    module: str
    """Has `load(setup, archive) -> Method`."""
    trainer: str | None
    """Has `train(job) -> Trained`."""
    needs: frozenset[Annotation] = BUILTIN_GIVES
    default_parser: str = BUILTIN
    shipped_model: str | None = None


RECIPES = {
    ("svm", "default"): Recipe("svm.default", "svm.adapting", shipped_model="svm.model"),
    ("lda", "default"): Recipe("lda.default", "lda.fitting", shipped_model="lda.model"),
    ("svm", "paper"): Recipe(
        "svm.paper", "svm.paper_training", _SYNTAX | {Annotation.PENN_TAGS}, "stanza"
    ),
    ("lda", "paper"): Recipe("lda.paper", None, _SYNTAX, "stanza"),
    (CONCEPTS, "default"): Recipe("vocabulary.tagging", "vocabulary.learning"),
}
METHODS = tuple(dict.fromkeys(method for method, _ in RECIPES if method != CONCEPTS))
PRESETS = tuple(dict.fromkeys(preset for _, preset in RECIPES))
