"""The steps before any method: cleaning, finding the language, and laying out."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from phrasemill.core.batches import document_batches
from phrasemill.core.document import Document
from phrasemill.core.languages import LANGUAGES, why_unread
from phrasemill.text.boilerplate import without_boilerplate, without_medium
from phrasemill.text.cleaning import clean
from phrasemill.text.languages.detection import readable_parts
from phrasemill.text.languages.language import Language, load_language
from phrasemill.text.zones import Layout, lay_out


@dataclass(frozen=True)
class LanguageGroup:
    """The documents of a batch that are in one language."""

    language: Language
    members: list[int]
    layouts: list[Layout]


def prepare(
    documents: Sequence[Document], language: str | None
) -> tuple[list[str], list[LanguageGroup]]:
    """Each document's language code, and a group for each of those that phrasemill can read."""
    cleaned = (
        [without_medium(clean(d.title)), *(without_boilerplate(clean(text)) for text in d.passages)]
        for d in documents
    )
    read = [(language, parts) if language else readable_parts(parts) for parts in cleaned]
    codes, texts = [code for code, _ in read], [parts for _, parts in read]
    members = defaultdict(list)
    for number, code in enumerate(codes):
        if code in LANGUAGES:
            members[load_language(code)].append(number)
    return codes, [
        LanguageGroup(
            known, numbers, [lay_out(texts[n][0], texts[n][1:], known.is_word) for n in numbers]
        )
        for known, numbers in members.items()
    ]


def all_groups(
    documents: Iterable[Document], language: str | None, left_out: Counter[str] | None = None
) -> Iterator[LanguageGroup]:
    """The groups of a whole corpus, with members numbered from its start.

    Documents that are in no group are counted in `left_out`, by the reason.
    """
    done = 0
    for batch in document_batches(documents):
        codes, groups = prepare(batch, language)
        if left_out is not None:
            left_out.update(filter(None, map(why_unread, codes)))
        for group in groups:
            yield LanguageGroup(group.language, [done + n for n in group.members], group.layouts)
        done += len(batch)
