"""Splits cleaned text into words and marks."""

import re
from collections.abc import Iterable

_TOKEN = r"""
      [a-z]++(?=[\ ,])                         # most words; first only for speed
    | (?:https?://|www\.)\S++
    | (?:[A-Z]\.){2,}+                         # U.S.
    ELISION
    | (?:\w++|(?<![\w.])\.[A-Z]{3}\b)          # .NET
      (?: (?: [-@&]
            | 'NOT_POSSESSIVE                  # O'Brien
            | \.(?=[a-z\d]|NET\b)              # Node.js, but not a sentence with no space before it
            | /(?<=[A-Z]/)(?=[A-Z])            # TCP/IP
          ) \w++
      )*+
      (?:(?:\+\+?|\#)(?![\w+\#]))?             # C++, C#, CD4+
    | '(?<=\w')[sS]\b
    | [^\ \t]
"""


def make_tokeniser(small_words: Iterable[str]) -> re.Pattern[str]:
    """Compiles a language's token pattern.

    An elided word (`l'`) or a possessive (`'s`) among `small_words` is a token of its own.
    """
    words = sorted(small_words)
    elided = "|".join(re.escape(word) for word in words if word.endswith("'"))
    pattern = _TOKEN.replace("ELISION", f"| (?i:{elided})(?=\\w)" if elided else "")
    return re.compile(
        pattern.replace("NOT_POSSESSIVE", r"(?![sS]\b)" * ("'s" in words)), re.VERBOSE
    )


def join_tokens(spellings: list[str]) -> str:
    """The text that adjacent tokens of one phrase came from."""
    return " ".join(spellings).replace(" '", "'").replace("' ", "'")
