"""Lists, arrays and data frames as rows of cells, with scikit-learn's checks."""

from __future__ import annotations

from collections.abc import Sequence
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from .errors import InputError

Column = int | str
"""A column's index, from 0, or its name in a data frame."""
Cells = list[Sequence[Any]]


class TrainingTable(NamedTuple):
    names: list[str]
    is_numeric: list[bool]
    cells: Cells
    class_names: list[str]
    classes: list[int]


class TableClassifier(ClassifierMixin, BaseEstimator):
    """The base class of the table classifiers."""

    categorical: Sequence[Column] | str | None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        return tags

    def _build_training_table(self, X: Any, y: Any) -> TrainingTable:
        cells = self._read_cells(X, reset=True)
        if y is None:
            raise InputError(
                f"{type(self).__name__} requires y to be passed, but the target y is None"
            )
        y = column_or_1d(y, warn=True)
        check_consistent_length(cells, y)
        check_classification_targets(y)
        self.classes_, classes = np.unique(y, return_inverse=True)
        nominal = self._find_nominal_columns(X)
        is_numeric = [i not in nominal and _has_numbers(cells, i) for i in range(len(cells[0]))]
        class_names = list(map(str, self.classes_))
        return TrainingTable(
            self._get_column_names(), is_numeric, cells, class_names, classes.tolist()
        )

    def _read_test_cells(self, X: Any) -> Cells:
        check_is_fitted(self, "model_")
        return self._read_cells(X, reset=False)

    def _read_cells(self, X: Any, reset: bool) -> Cells:
        cells: Cells = list(X) if _is_plain_table(X) else self._to_checked_array(X).tolist()
        validate_data(self, X, reset=reset, skip_check_array=True)
        return cells

    def _to_checked_array(self, X: Any) -> Any:
        if hasattr(X, "iloc"):
            X = X.astype(object).to_numpy(na_value=None)
        elif isinstance(X, list | tuple):
            # NumPy would turn the numbers in a mixed row into strings.
            X = np.array(X, dtype=object)
        return check_array(X, dtype=None, ensure_all_finite=False, estimator=self)

    def _get_column_names(self) -> list[str]:
        numbered = (f"x{index}" for index in range(self.n_features_in_))
        return list(getattr(self, "feature_names_in_", numbered))

    def _find_column(self, column: Column) -> int:
        names = self._get_column_names()
        if column in names:
            return names.index(column)
        if column in range(-len(names), len(names)):
            return int(column) % len(names)
        raise ValueError(f"X has no column {column!r}")

    def _find_nominal_columns(self, X: Any) -> set[int]:
        if isinstance(self.categorical, str):
            chosen = self._get_column_names() if self.categorical == "all" else [self.categorical]
            return set(map(self._find_column, chosen))
        dtypes = enumerate(getattr(X, "dtypes", ()))
        declared = {index for index, dtype in dtypes if str(dtype) == "category"}
        return declared | set(
            map(self._find_column, () if self.categorical is None else self.categorical)
        )

    def _compute_probabilities(
        self, outcomes: Sequence[tuple[int, list[tuple[int, float]]]]
    ) -> NDArray[np.float64]:
        """Each class's share of the weights. Where all are 0, the chosen class has everything."""
        probabilities = np.zeros((len(outcomes), len(self.classes_)))
        for row, (chosen, weights) in zip(probabilities, outcomes, strict=True):
            for index, weight in weights:
                row[index] = weight
            if not row.any():
                row[chosen] = 1
        probabilities /= probabilities.sum(axis=1, keepdims=True)
        return probabilities


def _is_plain_table(X: Any) -> bool:
    """Whether it has cells in rows that can be read as they are, without the cost of an array."""
    if not isinstance(X, list | tuple) or not set(map(type, X)) <= {list, tuple}:
        return False
    lengths = list(map(len, X))
    if len(set(lengths)) > 1:
        index = next(index for index, length in enumerate(lengths) if length != lengths[0])
        raise InputError(f"X, row {index}: {lengths[index]} cells, but row 0 has {lengths[0]}")
    return any(lengths)


def _has_numbers(cells: Cells, column: int) -> bool:
    """Whether the column has a number, and no text or truth value."""
    if isinstance(cells[0][column], str):
        return False
    types = set(map(type, map(itemgetter(column), cells))) - {type(None)}
    return bool(types) and not any(issubclass(kind, str | bool | np.bool_) for kind in types)
