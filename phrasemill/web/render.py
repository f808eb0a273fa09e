"""Fills the templates. Everything that goes into one is escaped."""

import re
from urllib.parse import urlencode

import jinja2
from fastapi.responses import HTMLResponse

from phrasemill.index.search import LONGEST_VALUE, MAX_PREFIX
from phrasemill.web.choices import Choices

_CLOUD_LEVELS = 6


_templates = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _label(field: str) -> str:
    return re.sub(r"[_.]+", " ", field).strip().capitalize()


_templates.globals |= {
    "everything": Choices(),
    "longest_value": LONGEST_VALUE,
    "max_prefix": MAX_PREFIX,
}
_templates.filters |= {
    "number": "{:,}".format,
    "counted": _counted,
    "label": _label,
    "level": lambda weight: round(weight * (_CLOUD_LEVELS - 1)),
    "document_url": lambda document_id: f"/document?{urlencode({'id': document_id})}",
}


def render(page: str, **values: object) -> HTMLResponse:
    return HTMLResponse(_templates.get_template(f"{page}.html").render(page=page, **values))
