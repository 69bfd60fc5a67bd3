"""Tagging a corpus that is too large for one machine. It needs ``dask[distributed]``."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice
from typing import Any

from dask.bag import Bag
from dask.delayed import delayed

from ._annotations import is_missing
from .errors import InputTypeError
from .tagger import Tagger


def tag_documents(tagger: Tagger, documents: Bag, **options: Any) -> Bag:
    """A lazy bag with one result for each document, in order, however the bag is partitioned.

    The documents are all texts, which give spans, or all lists of sentences, which give a list of
    labels for each sentence. ``spans`` and ``predict_columns`` are as for ``Tagger.tag``.
    """
    # As one task's result, the model reaches each worker once, and also a worker that joins later.
    model = delayed(tagger, traverse=False)
    tagged: Bag = documents.map_partitions(_tag_partition, model, **options)
    return tagged


def _tag_partition(partition: Iterable[Any], tagger: Tagger, **options: Any) -> list[Any]:
    documents = list(partition)
    if all(isinstance(document, str) or is_missing(document) for document in documents):
        return tagger.tag(texts=documents)
    sentences = [sentence for document in documents for sentence in document]
    if any(isinstance(sentence, str | tuple) for sentence in sentences):
        raise InputTypeError("a document must be a text, or a list of sentences that are lists")
    names = [name for name, document in enumerate(documents) for _ in document]
    tagged = iter(tagger.tag(sentences, documents=names, **options))
    return [list(islice(tagged, len(document))) for document in documents]
