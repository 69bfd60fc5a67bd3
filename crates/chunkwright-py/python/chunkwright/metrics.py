"""seqeval's scores, sklearn-crfsuite's token scores, confidence intervals and a paired test.

``y_true`` and ``y_pred`` hold a list of labels for each sentence. By default, chunks are counted
as conlleval counts them, in any tag scheme. ``mode="strict"`` leaves out those that ``scheme``
would not write. ``suffix=True`` reads ``PER-B`` for ``B-PER``. A ratio whose denominator is 0 is
``zero_division``: 0, 1, or 0 with a warning.

``score_spans`` and ``compare_spans`` take spans with character offsets in place of labels.
"""

from __future__ import annotations

import os
import warnings
from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol, cast, get_args, overload

from . import _native
from ._annotations import AnnotatedText, is_spacy_document, pair_texts, to_list
from ._flat import (
    flat_accuracy_score,
    flat_classification_report,
    flat_f1_score,
    flat_fbeta_score,
    flat_precision_score,
    flat_recall_score,
    sequence_accuracy_score,
)
from ._records import is_table, name_class_labels
from ._types import Labels, Source, SpanLists
from .corpus import read_corpus
from .errors import InputError, InputTypeError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

__all__ = [
    "Comparison",
    "Interval",
    "accuracy_score",
    "classification_report",
    "compare",
    "compare_spans",
    "confidence_interval",
    "f1_score",
    "flat_accuracy_score",
    "flat_classification_report",
    "flat_f1_score",
    "flat_fbeta_score",
    "flat_precision_score",
    "flat_recall_score",
    "get_entities",
    "precision_score",
    "recall_score",
    "score_spans",
    "sequence_accuracy_score",
]

Average = Literal["micro", "macro", "weighted"]
Measure = Literal["precision", "recall", "f1"]
Mode = Literal["strict"] | None
Scheme = str | type | None
Unit = Literal["sentence", "document"]
ZeroDivision = Literal["warn"] | float

_MEASURES: tuple[Measure, ...] = ("precision", "recall", "f1")
_COLUMNS = ("precision", "recall", "f1-score", "support")
# What seqeval calls the type of a bare B or I.
_UNNAMED = "_"


class _Bounds(NamedTuple):
    observed: float
    mean: float
    half_width: float
    low: float
    high: float


class Interval(_Bounds):
    """A score on the test set, and over resampled test sets. Report ``mean`` ± ``half_width``.

    It is the named tuple ``(observed, mean, half_width, low, high)``. The attribute ``unit`` says
    what was resampled: ``"sentence"`` or ``"document"``.
    """

    unit: Unit = "sentence"

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}, unit={self.unit!r})"


class Comparison(NamedTuple):
    """The first system's score minus the second's, and its two-sided p-value."""

    difference: Interval
    p_value: float

    @property
    def unit(self) -> Unit:
        """What was resampled and swapped: ``"sentence"`` or ``"document"``."""
        return self.difference.unit


class _Scorer(Protocol):
    @overload
    def __call__(
        self, y_true: Labels, y_pred: Labels, *, average: Average = ..., **options: Any
    ) -> float: ...
    @overload
    def __call__(
        self, y_true: Labels, y_pred: Labels, *, average: None, **options: Any
    ) -> NDArray[np.float64]: ...


def _evaluate(
    y_true: Labels,
    y_pred: Labels,
    suffix: bool,
    mode: Mode,
    scheme: Scheme,
    document_ids: list[int] | None = None,
) -> _native.Evaluation:
    if mode not in (None, "strict"):
        raise ValueError(f"mode must be None or 'strict', not {mode!r}")
    name = scheme.__name__ if isinstance(scheme, type) else scheme
    return _native.Evaluation(y_true, y_pred, suffix, mode == "strict", name, document_ids)


def _get_scores_by_type(
    evaluation: _native.Evaluation, zero: float
) -> list[tuple[str, _native._ScoreRow]]:
    return sorted((kind or _UNNAMED, row) for kind, row in evaluation.by_type(zero))


def _parse_zero_division(zero_division: ZeroDivision) -> float:
    if zero_division not in ("warn", 0, 1):
        raise ValueError(f"zero_division must be 'warn', 0 or 1, not {zero_division!r}")
    return float(zero_division == 1)


def _warn_undefined(rows: Iterable[_native._ScoreRow], measures: Iterable[Measure]) -> None:
    counts = [(gold, predicted) for _, gold, predicted in rows]
    causes = {
        "precision": any(not predicted for _, predicted in counts) and "predicted",
        "recall": any(not gold for gold, _ in counts) and "gold",
        "f1": (0, 0) in counts and "gold or predicted",
    }
    for measure in filter(causes.get, measures):
        from sklearn.exceptions import UndefinedMetricWarning

        message = (
            f"{measure} is set to 0 where there are no {causes[measure]} chunks; "
            "use zero_division to choose its value"
        )
        warnings.warn(message, UndefinedMetricWarning, stacklevel=3)


def _warn_weights(sample_weight: object) -> None:
    if sample_weight is not None:
        warnings.warn("sample_weight has no effect, as in seqeval", stacklevel=3)


def _make_scorer(name: str, measure: Measure, summary: str) -> _Scorer:
    def score(
        y_true: Labels,
        y_pred: Labels,
        *,
        average: Average | None = "micro",
        suffix: bool = False,
        mode: Mode = None,
        sample_weight: Sequence[float] | None = None,
        zero_division: ZeroDivision = "warn",
        scheme: Scheme = None,
    ) -> Any:
        _warn_weights(sample_weight)
        if mode == "strict" and scheme is None:
            warnings.warn("mode='strict' has no effect without scheme, as in seqeval", stacklevel=2)
            mode = None
        evaluation = _evaluate(y_true, y_pred, suffix, mode, scheme)
        zero, column = _parse_zero_division(zero_division), _MEASURES.index(measure)
        rows = [row for _, row in _get_scores_by_type(evaluation, zero)]
        overall = evaluation.average("micro" if average is None else average, zero)
        if zero_division == "warn":
            _warn_undefined([overall] if average == "micro" else [overall, *rows], [measure])
        if average is not None:
            return overall[0][column]
        import numpy as np

        return np.array([ratios[column] for ratios, _, _ in rows])

    # pickle finds a function by its name.
    score.__name__ = score.__qualname__ = name
    score.__doc__ = f"{summary} With ``average=None``, an array by type in alphabetical order."
    return cast(_Scorer, score)


precision_score = _make_scorer(
    "precision_score", "precision", "The fraction of predictions that is right."
)
recall_score = _make_scorer("recall_score", "recall", "The fraction of gold chunks that is found.")
f1_score = _make_scorer("f1_score", "f1", "The harmonic mean of chunk precision and recall.")


def accuracy_score(y_true: Labels | Iterable[str], y_pred: Labels | Iterable[str]) -> float:
    """The fraction of tokens with the right label, in sentences or in two flat lists."""
    return _evaluate(_wrap_flat_list(y_true), _wrap_flat_list(y_pred), False, None, None).accuracy()


def get_entities(seq: Labels | Iterable[str], suffix: bool = False) -> list[tuple[str, int, int]]:
    """Each chunk's type, first token and last token. Sentences count as joined by one ``O``."""
    entities = _native.extract_entities(_wrap_flat_list(seq), suffix)
    return [(kind or _UNNAMED, first, last) for kind, first, last in entities]


def _wrap_flat_list(labels: Any) -> Any:
    """Wrap a flat list of labels as one sentence. Other types pass through unchanged."""
    if isinstance(labels, str | bytes | Mapping | Set) or not isinstance(labels, Iterable):
        return labels
    items = list(labels)
    return [items] if items and isinstance(items[0], str) else items


def classification_report(
    y_true: Labels,
    y_pred: Labels,
    digits: int = 2,
    suffix: bool = False,
    output_dict: bool = False,
    mode: Mode = None,
    sample_weight: Sequence[float] | None = None,
    zero_division: ZeroDivision = "warn",
    scheme: Scheme = None,
) -> Any:
    """Precision, recall, F and support by type and on average, as text or as a dict of dicts.

    In strict mode without a ``scheme``, that of ``y_true`` is detected.
    """
    _warn_weights(sample_weight)
    evaluation = _evaluate(y_true, y_pred, suffix, mode, scheme)
    zero = _parse_zero_division(zero_division)
    types = _get_scores_by_type(evaluation, zero)
    averages = [(f"{name} avg", evaluation.average(name, zero)) for name in get_args(Average)]
    rows = types + averages
    if zero_division == "warn":
        _warn_undefined((row for _, row in rows), _MEASURES)
    if output_dict:
        return {
            name: dict(zip(_COLUMNS, (*ratios, gold), strict=True))
            for name, (ratios, gold, _) in rows
        }
    width = max(digits, *(len(name) for name, _ in rows))

    def format_line(name: str, *cells: object) -> str:
        return name.rjust(width) + " " + "".join(f" {cell:>9}" for cell in cells) + "\n"

    lines = [
        format_line(name, *(f"{ratio:.{digits}f}" for ratio in ratios), gold)
        for name, (ratios, gold, _) in rows
    ]
    lines.insert(len(types), "\n")
    return "".join([format_line("", *_COLUMNS), "\n", *lines])


def _read_gold(
    y_true: Labels | _native.Corpus, documents: Iterable[Hashable] | None
) -> tuple[Labels, list[int] | None]:
    """The gold labels, and the document ID of each sentence if documents are given."""
    if isinstance(y_true, _native.Corpus):
        if documents is not None:
            raise InputError("documents: a Corpus has its own")
        return y_true.labels, y_true.documents
    if documents is None:
        return y_true, None
    expected = "documents: expected a document's name or number for each sentence"
    if isinstance(documents, str | bytes | Mapping | Set):
        raise InputTypeError(f"{expected}, found {type(documents).__name__}")
    id_by_name: dict[Hashable, int] = {}
    try:
        return y_true, [id_by_name.setdefault(name, len(id_by_name)) for name in documents]
    except TypeError as error:
        raise InputTypeError(f"{expected}: {error}") from error


def _make_interval(bounds: _native._Bounds, evaluation: _native.Evaluation) -> Interval:
    interval = Interval(*bounds)
    interval.unit = evaluation.resampling_unit()
    return interval


def confidence_interval(
    y_true: Labels | _native.Corpus,
    y_pred: Labels,
    *,
    documents: Iterable[Hashable] | None = None,
    measure: Measure = "f1",
    entity_type: str | None = None,
    samples: int = 10_000,
    confidence: float = 0.9,
    seed: int = 0,
    suffix: bool = False,
    mode: Mode = None,
    scheme: Scheme = None,
) -> Interval:
    """The bootstrap interval of the overall score or of one type's.

    It resamples documents if there are 20 or more, and otherwise sentences. The documents are those
    of ``y_true`` if it is a ``Corpus``, or else ``documents`` names one for each sentence.
    """
    gold, document_ids = _read_gold(y_true, documents)
    evaluation = _evaluate(gold, y_pred, suffix, mode, scheme, document_ids)
    bounds = evaluation.interval(entity_type, (samples, seed, confidence, measure))
    return _make_interval(bounds, evaluation)


def compare(
    y_true: Labels | _native.Corpus,
    first: Labels,
    second: Labels,
    *,
    documents: Iterable[Hashable] | None = None,
    measure: Measure = "f1",
    samples: int = 10_000,
    confidence: float = 0.9,
    seed: int = 0,
    suffix: bool = False,
    mode: Mode = None,
    scheme: Scheme = None,
) -> Comparison:
    """Test two systems' predictions against each other, by paired approximate randomisation.

    It resamples and swaps documents or sentences, as ``confidence_interval`` does.
    """
    gold, document_ids = _read_gold(y_true, documents)
    gold = _native.read_gold_lists(gold)  # A generator can be read only once.
    ours, theirs = (
        _evaluate(gold, y_pred, suffix, mode, scheme, document_ids) for y_pred in (first, second)
    )
    difference, p_value = ours.compare(theirs, (samples, seed, confidence, measure))
    return Comparison(_make_interval(difference, ours), p_value)


def _read_spans(
    argument: str, spans: Any, texts: list[str] | None
) -> _native.Corpus | list[AnnotatedText]:
    """A corpus, or else each of ``texts`` with its item of ``spans``."""
    if isinstance(spans, _native.Corpus):
        return spans
    if isinstance(spans, str | os.PathLike) or is_table(spans):
        return read_corpus(spans)
    items = to_list(
        argument, name_class_labels(spans), "a corpus, or a list of spans for each text"
    )
    if items and (isinstance(items[0], str | os.PathLike) or is_spacy_document(items[0])):
        return read_corpus(items)
    if texts is None:
        raise InputError(f"{argument}: lists of spans need their texts, as texts=[...]")
    return pair_texts(texts, items, argument)


def _evaluate_spans(
    y_true: Any, systems: Mapping[str, Any], texts: Iterable[str] | None, overlap: bool
) -> list[_native.Evaluation]:
    """An evaluation for each of ``systems``, which are keyed by their argument's name."""
    known = None if texts is None else to_list("texts", texts, "a list of texts")
    gold = _read_spans("y_true", y_true, known)
    if known is None and isinstance(gold, _native.Corpus):
        known = gold.texts
    return [
        _native.Evaluation.from_offsets(gold, _read_spans(argument, spans, known), overlap)
        for argument, spans in systems.items()
    ]


def summarise_evaluation(
    evaluation: _native.Evaluation, samples: int, confidence: float, seed: int
) -> dict[str, Any]:
    """What ``chunkwright eval --json`` prints. With ``samples=0`` it has no intervals."""
    import json  # It would add to every program's start.

    resampling = (samples, seed, confidence, "f1") if samples else None
    return cast(dict[str, Any], json.loads(evaluation.summarise(resampling)))


def score_spans(
    y_true: Source | SpanLists | _native.Corpus,
    y_pred: Source | SpanLists | _native.Corpus,
    *,
    texts: Iterable[str] | None = None,
    overlap: bool = False,
    samples: int = 10_000,
    confidence: float = 0.9,
    seed: int = 0,
) -> dict[str, Any]:
    """Score spans by their character offsets, with the result of ``chunkwright eval --json``.

    Each side is a ``Corpus``, files, a ``Dataset``, spaCy ``Doc`` objects, or a list of spans for
    each of ``texts``, which are by default those of ``y_true``. Spans may nest and be
    discontinuous. With ``overlap``, a span is correct if it overlaps a gold span of its type.
    ``samples=0`` gives no intervals.
    """
    (evaluation,) = _evaluate_spans(y_true, {"y_pred": y_pred}, texts, overlap)
    return summarise_evaluation(evaluation, samples, confidence, seed)


def compare_spans(
    y_true: Source | SpanLists | _native.Corpus,
    first: Source | SpanLists | _native.Corpus,
    second: Source | SpanLists | _native.Corpus,
    *,
    texts: Iterable[str] | None = None,
    overlap: bool = False,
    measure: Measure = "f1",
    samples: int = 10_000,
    confidence: float = 0.9,
    seed: int = 0,
) -> Comparison:
    """``compare`` for two systems' spans, which are given and scored as for ``score_spans``."""
    ours, theirs = _evaluate_spans(y_true, {"first": first, "second": second}, texts, overlap)
    difference, p_value = ours.compare(theirs, (samples, seed, confidence, measure))
    return Comparison(_make_interval(difference, ours), p_value)
