"""TiMBL's and RIPPER's learners as scikit-learn classifiers.

``X`` is a list of rows, a NumPy array or a data frame. A column that holds only numbers is
numeric, unless it is a pandas category or is listed in ``categorical``: by index from 0, by name,
or as ``"all"``. ``None`` and NaN are missing values.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import column_or_1d

from . import _native
from ._table import Column, TableClassifier


class TimblClassifier(TableClassifier):
    """Memory-based learning, with TiMBL's predictions and defaults.

    A missing value is the category ``"?"``, and an error in a numeric column.

    Args:
        k: The number of nearest distances whose rows vote.
        metric: For categories: ``"overlap"``, ``"mvdm"``, ``"jeffrey"``, ``"jensen_shannon"``,
            ``"levenshtein"`` or ``"dice"``; numbers then differ by their share of the range.
            For whole rows of numbers: ``"euclidean"``, ``"cosine"`` or ``"dot_product"``.
        weighting: ``"none"``, ``"gain_ratio"``, ``"information_gain"``, ``"chi_squared"``,
            ``"shared_variance"`` or ``"standard_deviation"``.
        decay: ``"none"``, ``"inverse_distance"``, ``"inverse_linear"``, or ``"exponential"``
            with ``alpha`` and ``beta``.
        min_frequency: Rarer values are compared by overlap.
        algorithm: ``"ib1"``, ``"igtree"``, ``"tribl2"``, ``"tribl"`` with ``levels``, or
            ``"ib2"`` with ``bootstrap``.
        feature_metrics: Another metric for some columns, or ``"ignore"``.
        n_bins: The number of bins used to compute a numeric column's weight.
        random_state: A seed that breaks ties, in place of the classes' frequencies.

    Attributes:
        feature_weights_: The weight of each column.
    """

    def __init__(
        self,
        k: int = 1,
        *,
        metric: str = "overlap",
        weighting: str = "gain_ratio",
        decay: str = "none",
        alpha: float = 1.0,
        beta: float = 1.0,
        min_frequency: int = 1,
        algorithm: str = "ib1",
        levels: int = 1,
        bootstrap: int = 1,
        feature_metrics: Mapping[Column, str] | None = None,
        n_bins: int = 20,
        categorical: Sequence[Column] | str | None = None,
        random_state: int | None = None,
    ) -> None:
        self.k = k
        self.metric = metric
        self.weighting = weighting
        self.decay = decay
        self.alpha = alpha
        self.beta = beta
        self.min_frequency = min_frequency
        self.algorithm = algorithm
        self.levels = levels
        self.bootstrap = bootstrap
        self.feature_metrics = feature_metrics
        self.n_bins = n_bins
        self.categorical = categorical
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> TimblClassifier:
        """Compute the column weights and index the rows."""
        table = self._build_training_table(X, y)
        chosen = (self.feature_metrics or {}).items()
        metrics = {self._find_column(column): metric for column, metric in chosen}
        self.model_ = _native.Timbl.fit(table, metrics, self)
        self.feature_weights_ = np.array(self.model_.weights())
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The class of each row."""
        cells = self._read_test_cells(X)
        return self.classes_[self.model_.predict(cells)]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Each class's share of the votes."""
        cells = self._read_test_cells(X)
        return self._compute_probabilities(self.model_.votes(cells))

    def neighbours(self, X: Any) -> list[list[tuple[float, list[int]]]]:
        """For each row, the nearest distances, each with the training rows that lie there."""
        cells = self._read_test_cells(X)
        return self.model_.neighbours(cells)


class RipperClassifier(TableClassifier):
    """An ordered list of readable rules, learned by RIPPER with the defaults of Weka's JRip.

    A missing value meets no condition.

    Args:
        folds: One row in this many is held out to prune each rule.
        min_positives: The minimum weight of its class that a rule must keep.
        passes: The number of optimisation passes.
        prune: Whether rules are pruned and optimised.
        check_error_rate: Whether a rule that is wrong on half its rows is rejected.
        class_order: ``"rarest_first"`` or ``"commonest_first"``. The last class is the default.
        loss_ratio: The cost of a false positive relative to a false negative.
        max_conditions: The maximum number of conditions in one rule.
        max_total_conditions: The maximum number of conditions in all rules.
        max_rules: The maximum number of rules, excluding the default.
        random_state: The seed of the splits into growing and pruning rows. ``None`` is 1.

    Attributes:
        rules_: The rules as text, with (rows covered/rows wrong). The default is the last.
    """

    def __init__(
        self,
        *,
        folds: int = 3,
        min_positives: float = 2,
        passes: int = 2,
        prune: bool = True,
        check_error_rate: bool = True,
        class_order: str = "rarest_first",
        loss_ratio: float = 1.0,
        max_conditions: int | None = None,
        max_total_conditions: int | None = None,
        max_rules: int | None = None,
        categorical: Sequence[Column] | str | None = None,
        random_state: int | None = None,
    ) -> None:
        self.folds = folds
        self.min_positives = min_positives
        self.passes = passes
        self.prune = prune
        self.check_error_rate = check_error_rate
        self.class_order = class_order
        self.loss_ratio = loss_ratio
        self.max_conditions = max_conditions
        self.max_total_conditions = max_total_conditions
        self.max_rules = max_rules
        self.categorical = categorical
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> RipperClassifier:
        """Learn the rules. A row's weight counts as that many rows of evidence."""
        table = self._build_training_table(X, y)
        weights = (
            None if sample_weight is None else column_or_1d(sample_weight, dtype=float).tolist()
        )
        self.model_ = _native.Ripper.fit(table, weights, self)
        self.rules_ = self.model_.describe()
        return self

    def apply(self, X: Any) -> NDArray[np.intp]:
        """The index in ``rules_`` of the first rule that each row matches."""
        cells = self._read_test_cells(X)
        return np.array(self.model_.apply(cells), dtype=np.intp)

    def predict(self, X: Any) -> NDArray[Any]:
        """The class of each row."""
        rules = self.apply(X)
        return self.classes_[[chosen for chosen, _ in self.model_.outcomes()]][rules]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Each class's share of the training rows of the rule that a row matches."""
        rules = self.apply(X)
        return self._compute_probabilities(self.model_.outcomes())[rules]
