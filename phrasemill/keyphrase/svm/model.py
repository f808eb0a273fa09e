"""A trained SVM: an RBF kernel on a fixed set of landmarks, plus a linear term."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from phrasemill.core.arrays import Array, Floats, sigmoid
from phrasemill.core.errors import ModelError
from phrasemill.core.model_file import Contents, ModelFile
from phrasemill.keyphrase.features import Features
from phrasemill.keyphrase.svm.keyphraseness import KeyphrasenessCounts

_ROWS_AT_ONCE = 512  # keeps the kernel matrix in the processor's cache


@dataclass(frozen=True)
class Kernel:
    """Standardises named features, and computes their RBF kernel with each landmark."""

    names: Sequence[str]
    centre: Floats
    scale: Floats
    landmarks: Floats
    gamma: float

    def points(self, features: Features) -> Floats:
        if unknown := set(self.names) - features.keys():
            raise ModelError(f"The model needs a newer phrasemill, with {min(unknown)!r}.")
        points: Floats = np.array([features[name] for name in self.names], np.float64).T
        return (points - self.centre) * self.scale

    def rbf_kernel(self, points: Floats) -> Floats:
        exponent = points @ (2 * self.gamma * self.landmarks.T)
        exponent -= self.gamma * (self.landmarks**2).sum(axis=1)
        exponent -= self.gamma * (points**2).sum(axis=1, keepdims=True)
        np.exp(exponent, out=exponent)
        return exponent

    def weighted_sum(self, points: Floats, weights: Floats) -> Floats:
        parts = np.split(points, range(_ROWS_AT_ONCE, len(points), _ROWS_AT_ONCE))
        return np.concatenate([self.rbf_kernel(part) @ weights for part in parts])

    def contents(self) -> Contents:
        arrays = {"centre": self.centre, "scale": self.scale, "landmarks": self.landmarks}
        return {"features": list(self.names), "gamma": self.gamma}, arrays

    @classmethod
    def from_model_file(cls, model_file: ModelFile) -> "Kernel":
        names = [str(name) for name in model_file.header["features"]]
        centre, scale = (model_file.array(name, len(names)) for name in ("centre", "scale"))
        landmarks = model_file.array("landmarks", len(model_file.arrays["landmarks"]), len(names))
        return cls(names, centre, scale, landmarks, float(model_file.header["gamma"]))


@dataclass(frozen=True)
class SvmModel:
    kernel: Kernel
    landmark_weights: Floats
    feature_weights: Floats
    calibration: Floats
    """The slope, bias and short-text bias that turn a decision value into a probability."""
    keyphraseness: KeyphrasenessCounts

    def decide(self, points: Floats) -> Floats:
        linear = points @ self.feature_weights
        return linear + self.kernel.weighted_sum(points, self.landmark_weights)

    def probability(self, points: Floats, shortness: Array) -> Floats:
        slope, bias, short_bias = self.calibration
        return sigmoid(slope * self.decide(points) + bias + short_bias * shortness)

    def contents(self) -> Contents:
        header, arrays = self.kernel.contents()
        return header, {
            **arrays,
            "landmark_weights": self.landmark_weights,
            "feature_weights": self.feature_weights,
            "calibration": self.calibration,
            "memory_keys": self.keyphraseness.keys,
            "memory_counts": self.keyphraseness.counts,
        }

    @classmethod
    def from_model_file(cls, model_file: ModelFile) -> "SvmModel":
        with model_file.checking():
            kernel, keys = Kernel.from_model_file(model_file), len(model_file.arrays["memory_keys"])
            return cls(
                kernel,
                model_file.array("landmark_weights", len(kernel.landmarks)),
                model_file.array("feature_weights", len(kernel.names)),
                model_file.array("calibration", 3),
                KeyphrasenessCounts(
                    model_file.array("memory_keys", keys),
                    model_file.array("memory_counts", keys, 2),
                ),
            )
