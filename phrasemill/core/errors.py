"""Failures that a user can act on. Each message is a plain sentence that names the cause."""

import re

_CREDENTIALS = re.compile(r"^(\w[\w+]*://)?.*@", re.S)


class PhrasemillError(Exception):
    """The base of every error that phrasemill raises on purpose."""


class OptionError(PhrasemillError):
    """An option has a value that cannot work."""


class DocumentError(PhrasemillError):
    """One document cannot be read or tagged. The others are not affected."""


class ModelError(PhrasemillError):
    """A model cannot be read, written or trained."""


class RulesError(PhrasemillError):
    """A rules file cannot be read or understood."""


class VocabularyError(PhrasemillError):
    """A thesaurus cannot be read, or does not fit the model or the records."""


class ParserError(PhrasemillError):
    """A parser or its models are missing, or it does not give what the method needs."""


class EngineError(PhrasemillError):
    """The index cannot be reached, or rejected a request."""


class MissingIndexError(EngineError):
    """There is no such index."""


class UnsafeIndexError(PhrasemillError):
    """Writing tags would damage the index."""


class SettingsConflictError(PhrasemillError):
    """The index is being tagged with other settings than this process has."""


class WorkerError(PhrasemillError):
    """The broker or a worker cannot do the work."""


def without_secrets(url: str) -> str:
    return _CREDENTIALS.sub(lambda match: match[1] or "", url).partition("?")[0]


class TransientError(EngineError):
    """The same request may well succeed later."""
