"""`--method svm`: shortlisted candidates, ranked by a trained SVM."""

from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np

from phrasemill.core.arrays import Floats
from phrasemill.core.model_file import ModelFile
from phrasemill.keyphrase.base import Proposal, Reasons, Setup
from phrasemill.keyphrase.features import Features, feature_groups
from phrasemill.keyphrase.shortlist import Shortlist, Shortlister, propose
from phrasemill.keyphrase.svm.keyphraseness import keyphraseness_keys
from phrasemill.keyphrase.svm.model import SvmModel
from phrasemill.text.languages.language import Language
from phrasemill.text.zones import Layout


class DefaultSvm:
    def __init__(self, shortlister: Shortlister, model: SvmModel) -> None:
        self._shortlister = shortlister
        self._model = model

    def rank(self, language: Language, layouts: Sequence[Layout]) -> Sequence[Iterable[Proposal]]:
        shortlist = self._shortlister.shortlist(language, layouts)
        if not len(shortlist):
            return [[] for _ in layouts]
        groups = feature_groups(shortlist)
        groups["training data"] = self._model.keyphraseness.features(keyphraseness_keys(shortlist))
        features = {name: values for group in groups.values() for name, values in group.items()}
        points = self._model.kernel.points(features)
        scores = self._model.probability(points, features["shortness"])
        return propose(shortlist, scores, partial(self._reasons, shortlist, groups, points))

    def _reasons(
        self, shortlist: Shortlist, groups: dict[str, Features], points: Floats, row: int
    ) -> Reasons:
        """Each feature group's effect: the drop in decision value at the document's mean."""
        average = points[shortlist.document == shortlist.document[row]].mean(axis=0)
        in_group = [
            [name in group for name in self._model.kernel.names] for group in groups.values()
        ]
        decisions = self._model.decide(
            np.vstack([points[row], np.where(in_group, average, points[row])])
        )
        return dict(zip(groups, (decisions[0] - decisions[1:]).tolist(), strict=True))


def load(setup: Setup, model_file: ModelFile) -> DefaultSvm:
    return DefaultSvm(Shortlister(setup.parser), SvmModel.from_model_file(model_file))
