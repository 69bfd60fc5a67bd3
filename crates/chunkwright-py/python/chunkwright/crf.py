"""sklearn-crfsuite's estimator."""

from __future__ import annotations

import itertools
import warnings
from collections.abc import Iterable
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from . import _native
from ._types import Labels
from .metrics import flat_accuracy_score

Features = dict[str, Any] | list[str] | tuple[str, ...] | set[str]
"""One token's features: a dict of strings, numbers, booleans, dicts and lists, or just names."""

Sentence = Iterable[Features]

# These parameters configure CRFsuite's optimiser and do not change the objective.
_IGNORED_PARAMETERS = ("num_memories", "epsilon", "period", "linesearch", "max_linesearch")


class CRF(BaseEstimator):
    """A linear-chain conditional random field over feature dicts. ``None`` is a default.

    Args:
        algorithm: ``"lbfgs"`` (the default), ``"ap"`` for the averaged perceptron, or ``"pa"``
            for passive-aggressive learning.
        min_freq: Features whose values sum to less than this get no weight. Default: 0.
        all_possible_states: Give each attribute a weight for labels that it was not seen with.
        all_possible_transitions: Give a weight to pairs of labels that were not seen.
        c1: The strength of L1 regularisation, for ``"lbfgs"``. Default: 0.
        c2: The strength of L2 regularisation, for ``"lbfgs"``. Default: 1.
        max_iterations: Default: 1,000 for ``"lbfgs"``, and 20 passes for the others.
        delta: Stop when ten iterations lower the loss by less than this fraction. Default: 0.0001.
        c: The maximum step size of ``"pa"``. Default: 1.
        random_state: The seed for the order of the sentences for ``"ap"`` and ``"pa"``.
        verbose: Print the loss after each iteration.

    ``num_memories``, ``epsilon``, ``period``, ``linesearch`` and ``max_linesearch`` are accepted
    and have no effect.

    Attributes:
        loss_curve_: The loss at each iteration; for ``"ap"`` and ``"pa"``, the wrong labels.
    """

    def __init__(
        self,
        algorithm: str | None = None,
        min_freq: float | None = None,
        all_possible_states: bool | None = None,
        all_possible_transitions: bool | None = None,
        c1: float | None = None,
        c2: float | None = None,
        max_iterations: int | None = None,
        *,
        delta: float | None = None,
        c: float | None = None,
        random_state: int = 0,
        verbose: bool = False,
        num_memories: int | None = None,
        epsilon: float | None = None,
        period: int | None = None,
        linesearch: str | None = None,
        max_linesearch: int | None = None,
    ) -> None:
        self.algorithm = algorithm
        self.min_freq = min_freq
        self.all_possible_states = all_possible_states
        self.all_possible_transitions = all_possible_transitions
        self.c1 = c1
        self.c2 = c2
        self.max_iterations = max_iterations
        self.delta = delta
        self.c = c
        self.random_state = random_state
        self.verbose = verbose
        self.num_memories = num_memories
        self.epsilon = epsilon
        self.period = period
        self.linesearch = linesearch
        self.max_linesearch = max_linesearch

    def fit(
        self,
        X: Iterable[Sentence],
        y: Labels,
        X_dev: Iterable[Sentence] | None = None,
        y_dev: Labels | None = None,
    ) -> CRF:
        """Train on all cores. With ``verbose``, print the final accuracy on ``X_dev``."""
        if (X_dev is None) != (y_dev is None):
            raise ValueError("X_dev and y_dev must be given together")
        if ignored := [name for name in _IGNORED_PARAMETERS if getattr(self, name) is not None]:
            warnings.warn(f"no effect in Chunkwright: {', '.join(ignored)}", stacklevel=2)
        losses = []

        def report(iteration: int, loss: float) -> None:
            losses.append(loss)
            if self.verbose:
                print(f"iteration {iteration}: loss {loss:.2f}")

        self.model_ = _native.Crf.fit(X, y, self, report)
        self.loss_curve_ = losses
        if self.verbose and X_dev is not None and y_dev is not None:
            print(f"accuracy on X_dev: {self.score(X_dev, y_dev):.4f}")
        return self

    def predict(self, X: Iterable[Sentence]) -> list[list[str]]:
        """The most probable labels of each sentence."""
        return self._get_fitted_model().predict(X)

    def predict_single(self, xseq: Sentence) -> list[str]:
        """The most probable labels of one sentence."""
        return self.predict([xseq])[0]

    def predict_marginals(self, X: Iterable[Sentence]) -> list[list[dict[str, float]]]:
        """For each token of each sentence, the probability of each label."""
        return self._get_fitted_model().marginals(X)

    def predict_marginals_single(self, xseq: Sentence) -> list[dict[str, float]]:
        """For each token of one sentence, the probability of each label."""
        return self.predict_marginals([xseq])[0]

    def score(self, X: Iterable[Sentence], y: Labels) -> float:
        """The fraction of tokens that get the right label."""
        return flat_accuracy_score(y, self.predict(X))

    @property
    def classes_(self) -> list[str]:
        """The labels, in order of first use."""
        return self._get_fitted_model().labels

    @property
    def attributes_(self) -> list[str]:
        """The attributes that have a weight."""
        return self._get_fitted_model().attributes()

    @property
    def num_attributes_(self) -> int:
        """The number of attributes that have a weight."""
        return len(self.attributes_)

    @property
    def state_features_(self) -> dict[tuple[str, str], float]:
        """The weight of each ``(attribute, label)``, unless it is 0."""
        return self._get_fitted_model().state_features()

    @property
    def transition_features_(self) -> dict[tuple[str, str], float]:
        """The weight of each ``(label, next label)``, unless it is 0."""
        labels = self.classes_
        pairs = itertools.product(labels, labels)
        weights = zip(pairs, self._get_fitted_model().transition_weights(), strict=True)
        return {pair: weight for pair, weight in weights if weight}

    def _get_fitted_model(self) -> _native.Crf:
        if not hasattr(self, "model_"):
            raise NotFittedError("this CRF is not fitted yet: call fit first")
        return self.model_
