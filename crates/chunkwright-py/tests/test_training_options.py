"""The typed signatures match the library's table of training options, and each value reaches it."""

import numpy as np
import pytest

from chunkwright import Corrector, Tagger, _native
from chunkwright.corrector import RuleOptions
from chunkwright.tagger import Choices

TOKENS = [["Lake", "Vale", "froze"], ["Ada", "wrote"]] * 40
GOLD = [["B-LOC", "I-LOC", "O"], ["B-PER", "O"]] * 40
PREDICTED = [["B-PER", "I-PER", "O"], ["B-PER", "O"]] * 40


def test_train_declares_exactly_the_options_of_the_table():
    keywords = {keyword for keyword, _ in _native.list_training_options()}
    expected = keywords - {"no_column_taggers"} | {
        "column_taggers",
        "gazetteers",
        "clusters",
        "vectors",
    }
    assert set(Choices.__annotations__) == expected


def test_learn_declares_exactly_the_rule_options_of_the_table():
    options = _native.list_training_options()
    expected = {keyword.removeprefix("rule_") for keyword, is_rule in options if is_rule}
    assert set(RuleOptions.__annotations__) == expected


def test_train_takes_folds_and_a_rule_mode():
    # With one stump, the base tagger makes errors for the rules to correct.
    options = {"learner": "boost", "rounds": np.int64(1), "c1": None, "tune": np.False_}
    documents = [index // 2 for index in range(len(TOKENS))]
    assert Tagger.train(TOKENS, GOLD, documents=documents, **options).tag(TOKENS) != GOLD
    tagger = Tagger.train(TOKENS, GOLD, documents=documents, folds=2, rule_mode="tokens", **options)
    assert tagger.tag(TOKENS) == GOLD


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 1}, "the argument `folds` with 2 or more"),
        ({"tau_min": 3}, "the argument `rule_mode` with tokens"),
        ({"min_count": -1}, '"-1".*the argument `min_count`'),
        ({"iterations": 1.5}, '"1.5".*the argument `iterations`'),
    ],
)
def test_hints_name_the_keyword_argument(options, message):
    with pytest.raises(ValueError, match=message):
        Tagger.train(TOKENS, GOLD, **options)


def test_a_missing_template_file_is_an_os_error(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        Tagger.train(TOKENS, GOLD, rule_templates=tmp_path / "absent")


def test_learn_ignores_the_thresholds_of_the_other_mode():
    assert Corrector.learn(TOKENS, GOLD, PREDICTED, tau_min=99).rules
    assert Corrector.learn(TOKENS, GOLD, PREDICTED, mode="tokens", caution=9).rules


def test_learn_has_no_error_limit_with_epsilon_max_none():
    gold = [PREDICTED[0], *GOLD[1:]]
    assert not Corrector.learn(TOKENS, gold, PREDICTED, mode="tokens").rules
    assert Corrector.learn(TOKENS, gold, PREDICTED, mode="tokens", epsilon_max=None).rules


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"rule_mode": "tokens"}, TypeError, "no option 'rule_mode'"),
        ({"mode": "words"}, ValueError, "mode must be"),
        ({"n_folds": 1}, ValueError, "folds"),
    ],
)
def test_learn_rejects_invalid_options(options, error, message):
    with pytest.raises(error, match=message):
        Corrector.learn(TOKENS, GOLD, PREDICTED, **options)
