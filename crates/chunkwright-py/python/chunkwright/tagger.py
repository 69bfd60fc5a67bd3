"""Whole pipelines from tokens or text to labels, on the command's model files."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypedDict, overload

from . import _native
from ._annotations import is_missing, is_spacy_document, to_list
from ._records import is_table, name_class_labels
from ._types import (
    Documents,
    Files,
    Labels,
    Path,
    Sentences,
    Source,
    SpanLists,
    check_keywords,
    to_resource_files,
)
from .corpus import is_text_with_spans, read_corpus
from .corrector import Corrector
from .errors import InputError, InputTypeError
from .metrics import summarise_evaluation

if TYPE_CHECKING:
    from typing_extensions import Unpack

Sentence = Sequence[str | tuple[str, ...]]
Batch = Iterable[list[str]] | Iterable[list[tuple[str, ...]]] | _native.Corpus

# `None` is a missing text, so it cannot be the default.
_NO_INPUT: Any = object()


class Span(NamedTuple):
    """A chunk. ``start`` and ``end`` slice what was tagged: a text, or a sentence's tokens."""

    start: int
    end: int
    label: str
    text: str
    confidence: float


class TextToken(NamedTuple):
    """A token of running text. ``start`` and ``end`` slice that text."""

    start: int
    end: int
    text: str


class Explanation(NamedTuple):
    """Why a token got its label. ``details`` is what ``chunkwright explain --json`` prints."""

    label: str
    text: str
    details: dict[str, Any]

    def __str__(self) -> str:
        return self.text


class Choices(TypedDict, total=False):
    """The options of ``chunkwright train``. Each has a default that suits the others."""

    learner: Literal["crf", "memm", "cmm", "mbl", "boost"]
    features: Path
    gazetteers: Files
    clusters: Files
    vectors: Path | None
    scheme: str
    min_count: int
    seed: int
    tune: bool
    correct: bool
    column_taggers: bool
    flat: bool
    algorithm: str
    c1: float
    c2: float
    iterations: int
    history: int
    beam_width: int
    rounds: int
    k: int
    metric: str
    weighting: str
    decay: str
    min_frequency: int
    ngram: int
    combination: str
    outside_penalty: float
    folds: int
    rule_mode: Literal["spans", "tokens"]
    rule_templates: Path
    tau_min: int
    epsilon_max: int
    caution: float


class _InputOptions(TypedDict, total=False):
    documents: Documents
    predict_columns: bool


class Tagger:
    """A trained pipeline. Get one from ``train`` or ``load``. Threads can share it."""

    def __init__(self, model: _native.Tagger) -> None:
        self._model = model

    @classmethod
    def train(
        cls,
        tokens: Source | Sentences | None = None,
        labels: Labels | SpanLists | None = None,
        *,
        texts: Iterable[str] | None = None,
        spans: SpanLists | None = None,
        documents: Documents = None,
        **choices: Unpack[Choices],
    ) -> Tagger:
        """Train on sentences with their labels, on texts with their spans, or on a whole corpus.

        A corpus is a ``Corpus`` or anything that ``read_corpus`` takes: files, a Hugging Face
        ``Dataset``, a data frame or spaCy ``Doc`` objects. A span is ``(start, end, label)``.
        The sentences of a list are independent unless ``documents`` names each one's document.
        ``choices`` are the options of ``chunkwright train``, with ``_`` for ``-``.
        """
        check_keywords("train", choices, Choices)
        options: dict[str, object] = dict(choices)
        resources = to_resource_files(
            choices.get("gazetteers"), choices.get("clusters"), choices.get("vectors")
        )
        options |= {"gazetteers": None, "clusters": None, "vectors": None, "column_taggers": None}
        if (column_taggers := choices.get("column_taggers")) is not None:
            options["no_column_taggers"] = not column_taggers
        examples = _read_examples(tokens, labels, texts, spans, documents)
        return cls(_native.Tagger.train(examples, options, resources))

    def extend(
        self,
        tokens: Source | Sentences | None = None,
        labels: Labels | SpanLists | None = None,
        *,
        texts: Iterable[str] | None = None,
        spans: SpanLists | None = None,
        documents: Documents = None,
    ) -> Tagger:
        """A new tagger that has also learned from these examples, which may bring new labels."""
        examples = _read_examples(tokens, labels, texts, spans, documents)
        return type(self)(self._model.extend(examples))

    def with_rules(self, corrector: Corrector) -> Tagger:
        """A new tagger that applies these rules to this one's labels."""
        return type(self)(self._model.with_rules(corrector._rules))

    @classmethod
    def load(cls, path: Path) -> Tagger:
        """Read a model file."""
        return cls(_native.Tagger.load(path))

    def save(self, path: Path) -> None:
        """Atomically replace the file at ``path``."""
        self._model.save(path)

    @overload
    def tag(self, tokens: str) -> list[Span]: ...  # type: ignore[overload-overlap]
    @overload
    def tag(self, *, texts: Iterable[str]) -> list[list[Span]]: ...
    @overload
    def tag(self, tokens: Sentence, **options: Unpack[_InputOptions]) -> list[str]: ...
    @overload
    def tag(self, tokens: Batch, **options: Unpack[_InputOptions]) -> list[list[str]]: ...
    @overload
    def tag(
        self, tokens: Sentence, *, spans: Literal[True], **options: Unpack[_InputOptions]
    ) -> list[Span]: ...
    @overload
    def tag(
        self, tokens: Batch, *, spans: Literal[True], **options: Unpack[_InputOptions]
    ) -> list[list[Span]]: ...
    def tag(
        self,
        tokens: Any = _NO_INPUT,
        *,
        texts: Iterable[str] | None = None,
        spans: bool = False,
        documents: Documents = None,
        predict_columns: bool = False,
    ) -> Any:
        """Tag running text, which gives spans, or tokens, which give labels.

        Spans include nested ones, and labels are those of the outermost spans. A missing text,
        such as ``None`` or NaN, has no spans.

        Args:
            tokens: A text, one sentence as a list of tokens, a list of such lists, or a
                ``Corpus``. A token is a string, or a tuple of the word and its feature columns.
            texts: Several texts, in place of ``tokens``.
            spans: Gives spans with confidences for tokens too.
            documents: A name for each sentence's document. Without it, the sentences of a list
                are independent: none affects the labels of another.
            predict_columns: Predicts the feature columns, such as parts of speech, from the words.
        """
        if texts is not None:
            if tokens is not _NO_INPUT and tokens is not None:
                raise TypeError("give either tokens or texts")
            items = to_list("texts", texts, "a list of texts")
            present = ["" if is_missing(text) else text for text in items]
            return _as_spans(self._model.text_spans(present))
        if tokens is _NO_INPUT:
            raise TypeError("give either tokens or texts")
        if isinstance(tokens, str) or is_missing(tokens):
            return self.tag(texts=[tokens])[0]
        batch, is_single = self._as_batch(tokens)
        model_input = (batch, documents, predict_columns)
        tagged = (
            _as_spans(self._model.spans(model_input)) if spans else self._model.labels(model_input)
        )
        return tagged[0] if is_single else tagged

    def tokenize(self, text: str) -> list[list[TextToken]]:
        """The sentences of tokens into which ``tag`` cuts ``text``."""
        sentences = self._model.tokenize("" if is_missing(text) else text)
        return [list(map(TextToken._make, tokens)) for tokens in sentences]

    def evaluate(
        self,
        gold: Source | _native.Corpus,
        *,
        overlap: bool = False,
        samples: int = 10_000,
        confidence: float = 0.9,
        seed: int = 0,
    ) -> dict[str, Any]:
        """Tag a test set and score all layers, with the result of ``metrics.score_spans``.

        Annotated text is tagged as running text and scored by offsets.
        """
        corpus = gold if isinstance(gold, _native.Corpus) else read_corpus(gold)
        evaluation = self._model.evaluate(corpus, overlap)
        return summarise_evaluation(evaluation, samples, confidence, seed)

    def explain(
        self,
        tokens: str | Sentence | Batch,
        index: int,
        *,
        sentence: int = 0,
        documents: Documents = None,
        predict_columns: bool = False,
    ) -> Explanation:
        """Explain the label of the token at ``index`` or, in a text, at that character."""
        import json  # Only this call needs it, and it would add to every program's start.

        if index < 0 or sentence < 0:
            raise IndexError("tokens and sentences are counted from 0")
        if isinstance(tokens, str):
            # The reader would skip a byte-order mark, which the caller's index counts.
            unmarked = tokens.lstrip("\ufeff").rjust(len(tokens))
            label, text, details = self._model.explain_text(unmarked, index)
        else:
            model_input = (self._as_batch(tokens)[0], documents, predict_columns)
            label, text, details = self._model.explain(model_input, sentence, index)
        return Explanation(label, text, json.loads(details))

    @property
    def n_columns(self) -> int:
        """The columns that a token needs: the word, and the features after it."""
        return self._model.n_columns

    @property
    def n_layers(self) -> int:
        """The levels of nested spans that it predicts: 1 unless its training data had more."""
        return self._model.n_layers

    def summary(self) -> str:
        """The training summary that ``chunkwright inspect`` prints."""
        return self._model.summary()

    def _as_batch(self, tokens: Any) -> tuple[Any, bool]:
        """Also returns whether ``tokens`` was one sentence. Other types pass through unchanged."""
        if not isinstance(tokens, list):
            if isinstance(tokens, bytes | Mapping | Set) or not isinstance(tokens, Iterable):
                return tokens, False
            tokens = list(tokens)
        if not tokens or not isinstance(tokens[0], (str, tuple)):
            return tokens, False
        width = self._model.n_training_columns
        if not _are_plain_tokens(tokens, width):
            _reject_sentences(tokens, width)
        return [tokens], True


def _are_plain_tokens(items: list[Any], width: int) -> bool:
    """A quick test without a loop in Python, which would cost as much as the tagging."""
    try:
        if isinstance(items[0], str):
            return " " not in "".join(items)
        return max(map(len, items)) <= width
    except TypeError:
        return False


def _reject_sentences(items: list[Any], width: int) -> None:
    for index, item in enumerate(items):
        if isinstance(item, str) and " " in item.strip():
            hint = "pass texts as texts=[...], and tokens with spaces as [[...]]"
        elif isinstance(item, tuple) and len(item) > width:
            hint = "a tuple is one token's columns, so pass each sentence as a list"
        else:
            continue
        raise InputError(f"tokens, token {index}: this looks like a sentence; {hint}", 0, index)


def _as_spans(found: list[list[_native._Span]]) -> list[list[Span]]:
    return [list(map(Span._make, spans)) for spans in found]


def _read_examples(
    tokens: Any, labels: Any, texts: Any, spans: Any, documents: Documents
) -> tuple[object, object, object]:
    """The sentences or the corpus, then any documents and labels that the sentences need."""
    if texts is not None or spans is not None:
        if labels is not None or (texts is not None and tokens is not None) or spans is None:
            raise TypeError("give either tokens with labels, or texts with spans")
        return (
            read_corpus(tokens if texts is None else texts, spans, documents=documents),
            None,
            None,
        )
    labels = name_class_labels(labels)
    if isinstance(tokens, _native.Corpus):
        return tokens, documents, labels
    if isinstance(tokens, str | os.PathLike) or is_table(tokens) or is_spacy_document(tokens):
        return (read_corpus(tokens) if labels is None else tokens), documents, labels
    tokens = to_list("tokens", tokens, "a list of sentences")
    first = next((item for item in tokens if not is_missing(item)), None)
    if labels is not None:
        if isinstance(first, str):
            labels = to_list("labels", labels, "a list of spans for each text")
            if not _has_string_labels(labels):
                return read_corpus(tokens, labels, documents=documents), None, None
        return tokens, documents, labels
    is_path_or_record = isinstance(first, str | os.PathLike | Mapping)
    if is_path_or_record or is_spacy_document(first) or is_text_with_spans(first):
        return read_corpus(tokens), documents, None
    raise InputTypeError("labels: expected a list of labels for each sentence, found None")


def _has_string_labels(labels: list[Any]) -> bool:
    """Whether ``labels`` are tags instead of spans, so that strings are misplaced tokens."""
    firsts = (item[0] if isinstance(item, list | tuple) and item else item for item in labels)
    return any(isinstance(first, str) for first in firsts)
