"""Texts with spans in memory, in the forms that other libraries give them.

spaCy and pandas are recognised by their attributes, so neither is imported.
"""

import operator
from collections.abc import Iterable, Mapping, Set
from typing import Any, NamedTuple

from .errors import InputError, InputTypeError

Fragments = list[tuple[int, int]]
SpanFields = tuple[Fragments, str]

_KEYS = (
    ("start", "start_offset", "begin"),
    ("end", "end_offset"),
    ("label", "type", "entity_group"),
)
# The span group that spaCy's span categoriser uses by default.
_SPACY_GROUP = "sc"


class AnnotatedText(NamedTuple):
    """``spans`` count characters, and are ``None`` if ``text`` is not annotated."""

    text: str
    spans: list[SpanFields] | None
    document_id: int | None = None


def is_missing(value: object) -> bool:
    """Whether ``value`` is ``None``, NaN, or pandas' ``NA`` or ``NaT``."""
    if isinstance(value, float):
        return value != value
    return value is None or type(value).__name__ in ("NAType", "NaTType")


def to_list(argument: str, items: Any, expected: str) -> list[Any]:
    """The items of an ordered collection. A string would yield characters, and a dict keys."""
    if isinstance(items, str | bytes | Mapping | Set) or not isinstance(items, Iterable):
        found = "None" if items is None else type(items).__name__
        raise InputTypeError(f"{argument}: expected {expected}, found {found}")
    return list(items)


def pair_texts(
    texts: Any, spans: Any, argument: str = "spans", documents: Any = None
) -> list[AnnotatedText]:
    """Each of ``texts`` with its item of ``spans``, which messages call ``argument``."""
    texts = to_list("texts", texts, "a list of texts")
    spans = to_list(argument, spans, "a list of spans for each text")
    document_ids: list[int | None] = [None] * len(texts)
    if documents is not None:
        names = to_list("documents", documents, "a document's name or number for each text")
        id_by_name: dict[object, int] = {}
        document_ids = [id_by_name.setdefault(name, len(id_by_name)) for name in names]
    for name, items in ((argument, spans), ("documents", document_ids)):
        if len(items) != len(texts):
            raise InputError(f"{name}: {len(items)} items for {len(texts)} texts")
    paired = []
    for index, text in enumerate(texts):
        if not isinstance(text, str) and not is_missing(text):
            message = f"texts, text {index}: expected a str, found {type(text).__name__}"
            raise InputTypeError(message, index)
        fields = None if is_missing(text) else _read_spans(spans[index], argument, index)
        paired.append(AnnotatedText("" if is_missing(text) else text, fields, document_ids[index]))
    return paired


def _read_spans(spans: Any, argument: str, index: int) -> list[SpanFields] | None:
    if is_missing(spans):
        return None
    if isinstance(spans, Mapping):
        # spaCy's training tuples have `{"entities": [...]}`.
        spans = spans.get("entities", spans)
    location = f"{argument}, text {index}"
    fields = []
    items = list(spans) if isinstance(spans, Set) else to_list(location, spans, "a list of spans")
    for span in items:
        try:
            fields.append(_read_span(span))
        except (TypeError, ValueError, LookupError) as error:
            expected = "(start, end, label), with offsets that are integers from 0"
            raise InputTypeError(
                f"{location}: expected {expected}, found {span!r}", index
            ) from error
    return fields


def _read_span(span: Any) -> SpanFields:
    if hasattr(span, "start_char"):
        span = (span.start_char, span.end_char, span.label_)
    elif isinstance(span, Mapping):
        span = [[span[key] for key in keys if key in span][0] for keys in _KEYS]  # noqa: RUF015
    fragments, label = span if len(span) == 2 else ([span[:2]], span[2])
    offsets = [(operator.index(start), operator.index(end)) for start, end in fragments]
    if not isinstance(label, str) or not all(0 <= edge < 2**63 for edge in sum(offsets, ())):
        raise ValueError(span)
    return offsets, label


def is_spacy_document(value: object) -> bool:
    """Whether ``value`` is a spaCy ``Doc``, or an ``Example`` with one."""
    document = getattr(value, "reference", value)
    return hasattr(document, "ents") and hasattr(document, "text")


def read_spacy_documents(documents: list[Any], group: str | None) -> list[AnnotatedText]:
    """The spans in ``group``, which is ``"ents"`` or a key of ``Doc.spans``.

    By default they are those of ``ents`` and of the group ``"sc"``.
    """
    texts, spans, other_groups = [], [], set[str]()
    for index, item in enumerate(documents):
        if not is_spacy_document(item):
            message = f"document {index}: expected a spaCy Doc, found {type(item).__name__}"
            raise InputTypeError(message, index)
        document = getattr(item, "reference", item)
        groups = dict(getattr(document, "spans", {}))
        # A token whose entity tag is not set is unannotated, and not outside every entity.
        if not hasattr(document, "has_annotation") or document.has_annotation(
            "ENT_IOB", require_complete=True
        ):
            groups["ents"] = document.ents
        chosen = [name for name in ([group] if group else ["ents", _SPACY_GROUP]) if name in groups]
        other_groups.update(name for name in groups if name not in chosen and len(groups[name]))
        texts.append(document.text)
        spans.append([span for name in chosen for span in groups[name]] if chosen else None)
    if other_groups and not any(spans):
        names = ", ".join(map(repr, sorted(other_groups)))
        raise InputError(f"the spans are in {names}; choose with read_corpus(label_column=...)")
    return pair_texts(texts, spans)
