"""Fast, exact and explainable sequence labelling on a CPU."""

import importlib
from typing import TYPE_CHECKING

from . import metrics, scheme
from ._native import VERSION as __version__
from ._native import Corpus
from .corpus import read_corpus
from .corrector import Corrector
from .errors import (
    ChunkwrightError,
    CorpusError,
    CorpusWarning,
    InputError,
    InputTypeError,
    ModelError,
)
from .tagger import Explanation, Span, Tagger, TextToken

__all__ = [
    "CRF",
    "ChunkwrightError",
    "Corpus",
    "CorpusError",
    "CorpusWarning",
    "Corrector",
    "Explanation",
    "InputError",
    "InputTypeError",
    "ModelError",
    "RipperClassifier",
    "Span",
    "Tagger",
    "TextToken",
    "TimblClassifier",
    "__version__",
    "metrics",
    "read_corpus",
    "scheme",
]

# Importing scikit-learn takes a second, which tagging and scoring need not wait for.
_ESTIMATORS = {"CRF": ".crf", "RipperClassifier": ".classifiers", "TimblClassifier": ".classifiers"}

if TYPE_CHECKING:
    from .classifiers import RipperClassifier, TimblClassifier
    from .crf import CRF
else:

    def __getattr__(name):
        if name not in _ESTIMATORS:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(_ESTIMATORS[name], __name__), name)

    def __dir__():
        return sorted({*globals(), *_ESTIMATORS})
