"""Which HTML elements a browser does not show."""

import re
from collections.abc import Mapping

_HIDING_STYLE = re.compile(
    r"(?:^|[;\s])(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse))\b", re.I
)


def is_hiding(declarations: str) -> bool:
    return bool(_HIDING_STYLE.search(declarations))


def is_hidden(attributes: Mapping[str, str]) -> bool:
    """`hidden="until-found"` marks a folded section, which readers search and open."""
    is_marked = attributes.get("hidden", "until-found").lower() != "until-found"
    return is_marked or is_hiding(attributes.get("style", ""))
