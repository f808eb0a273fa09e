"""The supported languages, and normalisation of language tags."""

LANGUAGES = ("en", "de", "es", "fr", "it", "nl", "pt")
UNDETERMINED = "und"
_THREE_LETTER_CODES = {
    **{"eng": "en", "deu": "de", "ger": "de", "spa": "es", "fra": "fr", "fre": "fr"},
    **{"ita": "it", "nld": "nl", "dut": "nl", "por": "pt"},
}


def primary_code(tag: str) -> str:
    """Normalises a language tag: `en` for `EN`, `en-US`, `en_GB` and `eng`."""
    code = tag.strip().lower().replace("_", "-").partition("-")[0]
    return _THREE_LETTER_CODES.get(code, code)


def why_unread(code: str) -> str | None:
    """Why a text with this language code gets no phrases. None if the language is supported."""
    if code == UNDETERMINED:
        return "the text has no words"
    return None if code in LANGUAGES else f"the text is in {code!r}, which phrasemill does not read"
