"""Reading corpora from files as the command does, and from other libraries' objects."""

import os
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from . import _native
from ._annotations import (
    AnnotatedText,
    is_spacy_document,
    pair_texts,
    read_spacy_documents,
    to_list,
)
from ._records import format_records, is_table, name_class_labels
from ._types import Documents, Source, SpanLists
from .errors import CorpusWarning, InputError, InputTypeError

_EXPECTED = "a path, paths, a Dataset, a data frame, records, spaCy Docs or (text, spans) pairs"


def read_corpus(
    path: Source,
    spans: SpanLists | None = None,
    *,
    documents: Documents = None,
    format: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    quotes: bool | None = None,
    header: bool | None = None,
    comments: bool | None = None,
    token_column: int | str | None = None,
    feature_columns: Sequence[int | str] | None = None,
    label_column: int | str | None = None,
    sentence_column: int | str | None = None,
    labelled: bool = True,
    label_kind: Literal["chunks", "plain"] | None = None,
    label_map: Mapping[str, str] | None = None,
    runs_as_chunks: bool = False,
    skip_unannotated: bool = False,
    offset_unit: Literal["characters", "utf-16", "bytes"] | None = None,
    cut_tokens: Literal["split", "widen"] | None = None,
    drop_bad_spans: bool = False,
    sentence_per_line: bool = False,
) -> _native.Corpus:
    """Read files in any of the command's formats, or data in memory. ``None`` means auto-detect.

    ``path`` is a path, a list of paths, a Hugging Face ``Dataset``, a data frame or a list of dicts
    with the fields of JSON Lines records, spaCy ``Doc`` objects, or ``(text, spans)`` pairs. With
    ``spans``, it is a list of texts, and ``documents`` may name each one's document.

    A column is a name in the header, or a number as on the command line: from 1, or from -1 for
    the last. With ``labelled=False``, no column is taken for labels.
    """
    if isinstance(feature_columns, str):
        feature_columns = [feature_columns]
    options = {
        "format": format,
        "encoding": encoding,
        "separator": separator,
        "quotes": quotes,
        "header": header,
        "comments": comments,
        "token_column": _to_optional_str(token_column),
        "feature_columns": None if feature_columns is None else list(map(str, feature_columns)),
        "label_column": _to_optional_str(label_column),
        "sentence_column": _to_optional_str(sentence_column),
        "labelled": labelled,
        "label_kind": label_kind,
        "label_map": dict(label_map or {}),
        "runs_as_chunks": runs_as_chunks,
        "skip_unannotated": skip_unannotated,
        "offset_unit": offset_unit,
        "cut_tokens": cut_tokens,
        "drop_bad_spans": drop_bad_spans,
        "sentence_per_line": sentence_per_line,
    }
    if spans is not None:
        texts = pair_texts(path, name_class_labels(spans), documents=documents)
        corpus, messages = _native.read_texts(texts, options)
    elif documents is not None:
        raise InputError("documents: only texts with spans take it; other data has its own")
    else:
        corpus, messages = _read_source(path, options)
    for message in messages:
        warnings.warn(message, CorpusWarning, stacklevel=2)
    return corpus


def _read_source(source: Any, options: dict[str, Any]) -> tuple[_native.Corpus, list[str]]:
    if isinstance(source, str | os.PathLike):
        return _native.read_corpus([source], options)
    allows_hidden = options["skip_unannotated"] or not options["labelled"]
    if is_table(source):
        return _native.read_records(
            type(source).__name__, format_records(source, allows_hidden), options
        )
    items = [source] if is_spacy_document(source) else to_list("path", source, _EXPECTED)
    if not items:
        raise InputError(f"path: expected {_EXPECTED}, found an empty collection")
    if all(isinstance(item, str | os.PathLike) for item in items):
        return _native.read_corpus(items, options)
    if all(isinstance(item, Mapping) for item in items):
        return _native.read_records("records", format_records(items, allows_hidden), options)
    texts: list[AnnotatedText]
    if is_spacy_document(items[0]):
        texts = read_spacy_documents(items, options["label_column"])
        options = options | {"label_column": None}
    elif all(map(is_text_with_spans, items)):
        texts = pair_texts([item[0] for item in items], [item[1] for item in items])
    else:
        found = type(items[0]).__name__
        raise InputTypeError(f"path: expected {_EXPECTED}, found a collection of {found}")
    return _native.read_texts(texts, options)


def is_text_with_spans(item: object) -> bool:
    """Whether ``item`` is a pair such as ``("Ada sang.", {"entities": [(0, 3, "PER")]})``."""
    match item:
        case (str(), [] | [_, *_] | {} as spans):
            return not (isinstance(spans, Sequence) and any(isinstance(one, str) for one in spans))
    return False


def _to_optional_str(column: int | str | None) -> str | None:
    return None if column is None else str(column)
