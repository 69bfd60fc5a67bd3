"""The scores of ``sklearn_crfsuite.metrics``: scikit-learn's, over the tokens of all sentences."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

from ._native import read_paired_lists
from ._types import Labels


def _score_tokens(name: str, y_true: Labels, y_pred: Labels, **options: Any) -> Any:
    from sklearn import metrics

    gold, predicted = (
        list(chain.from_iterable(side)) for side in read_paired_lists(y_true, y_pred)
    )
    return getattr(metrics, name)(gold, predicted, **options)


def flat_accuracy_score(y_true: Labels, y_pred: Labels) -> float:
    """The fraction of tokens whose labels are the same string."""
    return float(_score_tokens("accuracy_score", y_true, y_pred))


def flat_precision_score(y_true: Labels, y_pred: Labels, **options: Any) -> Any:
    """scikit-learn's ``precision_score`` over tokens."""
    return _score_tokens("precision_score", y_true, y_pred, **options)


def flat_recall_score(y_true: Labels, y_pred: Labels, **options: Any) -> Any:
    """scikit-learn's ``recall_score`` over tokens."""
    return _score_tokens("recall_score", y_true, y_pred, **options)


def flat_f1_score(y_true: Labels, y_pred: Labels, **options: Any) -> Any:
    """scikit-learn's ``f1_score`` over tokens."""
    return _score_tokens("f1_score", y_true, y_pred, **options)


def flat_fbeta_score(y_true: Labels, y_pred: Labels, beta: float, **options: Any) -> Any:
    """scikit-learn's ``fbeta_score`` over tokens."""
    return _score_tokens("fbeta_score", y_true, y_pred, beta=beta, **options)


def flat_classification_report(
    y_true: Labels, y_pred: Labels, labels: Sequence[str] | None = None, **options: Any
) -> Any:
    """scikit-learn's ``classification_report`` over tokens."""
    return _score_tokens("classification_report", y_true, y_pred, labels=labels, **options)


def sequence_accuracy_score(y_true: Labels, y_pred: Labels) -> float:
    """The fraction of sentences in which every label is right."""
    gold, predicted = read_paired_lists(y_true, y_pred)
    return sum(a == b for a, b in zip(gold, predicted, strict=True)) / max(len(gold), 1)
