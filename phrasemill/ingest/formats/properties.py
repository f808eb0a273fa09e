"""Takes the title and authors from PDF or Word properties, which programs often fill with junk."""

import re

from phrasemill.ingest.entries import first, split_list

_NO_TITLE = re.compile(
    r"microsoft \w+ - .*|.*\.(?:docx?|dvi|indd|pdf|qx[dp]|rtf|tex|txt)|untitled.*|doi:.*|pii:.*"
    r"|(?:word )?document ?\d*|title|\S*[\d_]\S*|\W*",
    re.I,
)
_NO_AUTHOR = re.compile(
    r"(?:microsoft office |windows )?user\d*|admin(?:istrator)?|anonymous|author|owner|unknown"
    r"|python-docx|\W*",
    re.I,
)


def best_title(stated: str, shown: str, text: str) -> str:
    """Chooses between the title in the properties (`stated`) and that on the page (`shown`).

    `stated` may be left over from a template, so it comes first only if it fits the text.
    """
    stated = "" if _NO_TITLE.fullmatch(stated.strip()) else stated
    words, text = re.findall(r"\w{4,}", stated.lower()), text.lower()
    fits = 2 * sum(word in text for word in words) > len(words)
    return first([stated if fits else "", shown, stated])


def authors_in(text: str) -> list[str]:
    names = split_list(text)
    if len(names) == 1:
        # `Darwin, Charles` is one name. `Charles Darwin, Alfred Wallace` is two.
        parts = re.split(r",? and |, ", names[0])
        if all(" " in part and not part.endswith(".") for part in parts):
            names = parts
    return [name for name in names if not _NO_AUTHOR.fullmatch(name)]
