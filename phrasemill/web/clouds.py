"""Which keys a tag cloud has, and how large each is."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

from phrasemill.index.search import Facet, Listing, Searcher
from phrasemill.web.choices import Choices, Weighting

DEFAULT_SIZE = 80
MAX_SIZE = 300
CANDIDATES = 400
"""The distinctive keys are chosen from this many of the hits' commonest."""
_ENOUGH_SHARED = 20
_EVEN_WEIGHT = 0.25


@dataclass(frozen=True)
class Tag:
    key: str
    count: int
    weight: float
    """From 0 for the least of the cloud to 1 for the greatest."""


@dataclass(frozen=True)
class Cloud:
    total: int
    by: Weighting
    tags: list[Tag]
    """The weightiest first."""


def facets_needed(choices: Choices, size: int) -> int:
    return CANDIDATES if choices.weighting == "distinctive" else size + len(choices.narrowing)


def make_cloud(searcher: Searcher, choices: Choices, listing: Listing, size: int) -> Cloud:
    """Builds the tag cloud of a search, without the chosen facets, which every hit has."""
    facets = [facet for facet in listing.facets if facet.key not in choices.values("facet")]
    scored = [(float(facet.count), facet) for facet in facets]
    by: Weighting = "frequency"
    if choices.weighting == "distinctive" and choices.is_narrowed:
        # Among many hits, a key that only one has says nothing about them, however rare it is.
        shared = [facet for facet in facets if facet.count > 1]
        candidates = shared if len(shared) >= _ENOUGH_SHARED else facets
        background = searcher.background([facet.key for facet in candidates])
        everywhere = {facet.key: facet.count for facet in background.facets}
        surprises = (
            (_surprise(f.count, listing.total, everywhere.get(f.key, 0), background.total), f)
            for f in candidates
        )
        # When the hits are the whole collection, nothing sets them apart.
        if distinctive := [(score, facet) for score, facet in surprises if score > 0]:
            scored, by = sorted(distinctive, key=lambda pair: -pair[0]), "distinctive"
    return Cloud(listing.total, by, _weighted(scored[:size]))


def _surprise(count: int, hits: int, everywhere: int, documents: int) -> float:
    """The log-likelihood ratio of the hits against the rest, or 0 if the key is no commoner."""
    others = documents - hits
    # The two counts come from two requests, and the index may change between them.
    elsewhere = min(max(0, everywhere - count), others)
    if others <= 0 or count * others <= elsewhere * hits:
        return 0
    apart = _log_likelihood(count, hits) + _log_likelihood(elsewhere, others)
    return 2 * (apart - _log_likelihood(count + elsewhere, documents))


def _log_likelihood(count: int, total: int) -> float:
    return sum(part * math.log(part / total) for part in (count, total - count) if part > 0)


def _weighted(scored: Sequence[tuple[float, Facet]]) -> list[Tag]:
    """Weights tags so that area follows score, capped by rank so that only a few are large."""
    roots = sorted(math.sqrt(score) for score, _ in scored)

    def weight(root: float) -> float:
        if roots[0] == roots[-1]:
            return _EVEN_WEIGHT
        by_score = (root - roots[0]) / (roots[-1] - roots[0])
        by_rank = bisect_left(roots, root) / bisect_left(roots, roots[-1])
        return round(min(by_score, by_rank**2), 3)

    return [Tag(facet.key, facet.count, weight(math.sqrt(score))) for score, facet in scored]
