"""The types of arguments that several modules take."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ._native import Corpus

Path = str | os.PathLike[str]
Labels = Iterable[Iterable[str]]
Token = str | Sequence[str]
"""A word, or a tuple of the word and its feature columns."""
Sentences = Iterable[Iterable[Token]] | Corpus
Documents = Iterable[object] | None
"""A name or number for each sentence, which changes where a document starts."""
Source = Path | Iterable[Any]
"""A path, paths, a ``Dataset``, a data frame, records, spaCy ``Doc`` objects or texts."""
SpanLists = Iterable[Any]
"""For each text, its spans: ``(start, end, label)``, ``([(start, end), ...], label)`` or dicts."""
Files = Mapping[str, Path] | None
"""Word lists, by the names that templates use for them."""


def to_resource_files(
    gazetteers: Files, clusters: Files, vectors: Path | None
) -> tuple[dict[str, Path], dict[str, Path], Path | None]:
    return dict(gazetteers or {}), dict(clusters or {}), vectors


def check_keywords(function_name: str, keywords: Iterable[str], signature: type) -> None:
    """Raise ``TypeError`` for a keyword that the ``TypedDict`` ``signature`` does not declare."""
    if unknown := sorted(set(keywords).difference(signature.__annotations__)):
        known = ", ".join(signature.__annotations__)
        raise TypeError(f"{function_name} has no option {unknown[0]!r}; its options are {known}")
