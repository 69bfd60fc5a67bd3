"""Readable rules that correct any model's labels."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, NamedTuple, TypedDict

from . import _native
from ._types import Documents, Files, Labels, Path, Sentences, check_keywords, to_resource_files

if TYPE_CHECKING:
    from typing_extensions import Unpack

# The options that ``Tagger.train`` takes under another keyword.
_TRAINING_KEYWORDS = {"mode": "rule_mode", "templates": "rule_templates"}
_IGNORED_BY_MODE = {"spans": ("tau_min", "epsilon_max"), "tokens": ("caution",)}


class RuleOptions(TypedDict, total=False):
    """The rule options of ``chunkwright correct learn``. ``Corrector.learn`` describes them."""

    mode: Literal["spans", "tokens"]
    templates: Path | None
    tau_min: int
    epsilon_max: int | None
    caution: float | None


class Rule(NamedTuple):
    """A rule, with what it did to the predictions that it was learned from, if that is known."""

    text: str
    corrections: int | None
    errors: int | None


class Change(NamedTuple):
    """One label replaced by another. ``rule`` is an index into ``Corrector.rules``."""

    sentence: int
    token: int
    before: str
    after: str
    rule: int


class Corrector:
    """An ordered list of NTPC rules. Get one from ``learn`` or ``load``.

    ``tokens`` is a ``Corpus`` or a list of sentences, in which a token is a string or a tuple of
    columns. ``documents`` names each sentence's document; without it, the sentences of a list are
    independent, and rules that read the document see one sentence at a time.
    """

    def __init__(self, rules: _native.Corrector) -> None:
        self._rules = rules

    @classmethod
    def learn(
        cls,
        tokens: Sentences,
        gold: Labels,
        predicted: Labels,
        *,
        documents: Documents = None,
        n_folds: int | None = None,
        seed: int | None = None,
        gazetteers: Files = None,
        clusters: Files = None,
        vectors: Path | None = None,
        **options: Unpack[RuleOptions],
    ) -> Corrector:
        """Learn from the predictions of a model that was not trained on these sentences.

        Args:
            n_folds: The number of folds on which span rules are validated. Default: 5.
            seed: The seed of those folds. Default: 0.
            mode: ``"spans"`` (the default), or ``"tokens"`` for the paper's single-token rules.
            templates: A file of rule templates that replaces the built-in ones.
            tau_min: A token rule needs more corrections than this. Default: 15.
            epsilon_max: A token rule may make this many errors; ``None`` for no limit. Default: 0.
            caution: The standard errors subtracted from a span rule's precision. Default: 0.5.
        """
        check_keywords("learn", options, RuleOptions)
        mode = options.get("mode", "spans")
        if mode not in _IGNORED_BY_MODE:
            raise ValueError(f"mode must be 'spans' or 'tokens', not {mode!r}")
        values: dict[str, object] = {"seed": seed}
        for name, value in options.items():
            if name not in _IGNORED_BY_MODE[mode]:
                is_unlimited = name == "epsilon_max" and value is None
                values[_TRAINING_KEYWORDS.get(name, name)] = 2**32 - 1 if is_unlimited else value
        resources = to_resource_files(gazetteers, clusters, vectors)
        return cls(
            _native.Corrector.learn(tokens, documents, gold, predicted, values, n_folds, resources)
        )

    @classmethod
    def load(
        cls,
        path: Path,
        *,
        gazetteers: Files = None,
        clusters: Files = None,
        vectors: Path | None = None,
        training: _native.Corpus | None = None,
    ) -> Corrector:
        """Read a rule file. Rules that read ``lexicon`` or ``entities`` need ``training``."""
        return cls(
            _native.Corrector.load(path, to_resource_files(gazetteers, clusters, vectors), training)
        )

    def save(self, path: Path) -> None:
        """Write the rules as the text file that the command reads."""
        self._rules.save(path)

    def apply(
        self, tokens: Sentences, predicted: Labels, *, documents: Documents = None
    ) -> list[list[str]]:
        """The corrected labels of each sentence."""
        return self._rules.apply(tokens, documents, predicted)[0]

    def changes(
        self, tokens: Sentences, predicted: Labels, *, documents: Documents = None
    ) -> list[Change]:
        """What ``apply`` changes, in order, and by which rule."""
        return [Change(*change) for change in self._rules.apply(tokens, documents, predicted)[1]]

    @property
    def rules(self) -> list[Rule]:
        """The rules, in the order in which they apply."""
        return [Rule(*rule) for rule in self._rules.rules()]

    def __repr__(self) -> str:
        return f"<Corrector: {len(self.rules)} rules>"
