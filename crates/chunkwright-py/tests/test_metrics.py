"""The metrics beside seqeval's on random labels, and where they differ on purpose."""

import random
import warnings

import numpy as np
import pytest
import seqeval.metrics
import seqeval.scheme
import sklearn_crfsuite.metrics
from sklearn.exceptions import UndefinedMetricWarning

from chunkwright import InputError, metrics, scheme

PREFIXES = {
    "IOB1": "BI",
    "IOB2": "BI",
    "IOE1": "IE",
    "IOE2": "IE",
    "IOBES": "BIES",
    "BILOU": "BILU",
}
TYPES = ["-PER", "-creative-work", "-a-type-with-a-long-name", ""]


def generate_label_pair(seed, name, suffix=False):
    """Labels in any order, well formed or not, and a copy with a fifth of them changed."""
    draw = random.Random(seed)
    labels = ["O"] * 3 + [
        f"{kind[1:]}-{prefix}" if suffix and kind else prefix + kind
        for prefix in PREFIXES[name]
        for kind in draw.sample(TYPES, 3)
    ]
    gold = [draw.choices(labels, k=draw.randrange(12)) for _ in range(draw.randrange(8, 20))]
    return gold, [[draw.choice(labels) if draw.random() < 0.2 else x for x in s] for s in gold]


def assert_same_scores(gold, predicted, **options):
    for average in ("micro", "macro", "weighted", None):
        for name in ("precision_score", "recall_score", "f1_score"):
            ours, theirs = (
                getattr(module, name)(gold, predicted, average=average, **options)
                for module in (metrics, seqeval.metrics)
            )
            assert ours == pytest.approx(theirs, abs=1e-12), (name, average)
    ours, theirs = (
        module.classification_report(gold, predicted, output_dict=True, **options)
        for module in (metrics, seqeval.metrics)
    )
    assert list(ours.items()) == [(name, pytest.approx(row)) for name, row in theirs.items()]


@pytest.mark.parametrize("suffix", [False, True])
@pytest.mark.parametrize("name", ["IOB2", "IOE2", "IOBES"])
def test_the_default_mode_is_seqevals(name, suffix):
    for seed in range(20):
        gold, predicted = generate_label_pair(seed, name, suffix)
        assert_same_scores(gold, predicted, suffix=suffix, zero_division=seed % 2)
        for labels in (gold, gold[0]):
            expected = seqeval.metrics.sequence_labeling.get_entities(labels, suffix)
            assert metrics.get_entities(labels, suffix) == expected
        if not suffix:
            for pair in ((gold, predicted), (["O", *gold[0]], ["O", *predicted[0]])):
                assert metrics.accuracy_score(*pair) == seqeval.metrics.accuracy_score(*pair)


@pytest.mark.parametrize("suffix", [False, True])
@pytest.mark.parametrize("name", ["IOB2", "IOE2", "IOBES", "BILOU"])
def test_strict_mode_is_seqevals(name, suffix):
    options = {"mode": "strict", "scheme": getattr(seqeval.scheme, name), "suffix": suffix}
    for seed in range(12):
        assert_same_scores(
            *generate_label_pair(seed, name, suffix), zero_division=seed % 2, **options
        )


def to_iob1(labels):
    result = ["O"] * len(labels)
    previous = None
    for kind, first, last in metrics.get_entities(labels):
        result[first : last + 1] = [f"I-{kind}"] * (last + 1 - first)
        if previous == (kind, first - 1):
            result[first] = f"B-{kind}"
        previous = (kind, last)
    return result


def test_strict_iob1_keeps_every_well_formed_chunk():
    for seed in range(12):
        pair = generate_label_pair(seed, "IOB2")
        gold, predicted = ([to_iob1(labels) for labels in side] for side in pair)
        strict = metrics.f1_score(gold, predicted, mode="strict", scheme=scheme.IOB1)
        assert strict == pytest.approx(seqeval.metrics.f1_score(*pair))


@pytest.mark.parametrize("options", [{}, {"digits": 5}, {"digits": 13}, {"mode": "strict"}])
def test_the_report_text_equals_seqevals(options):
    gold = [["B-PER", "I-PER", "O", "B-a-type-with-a-long-name"], ["B-PER", "O", "B-LOC"]]
    predicted = [["B-PER", "I-PER", "O", "B-LOC"], ["I-PER", "B-PER", "B-LOC"]]
    ours, theirs = (
        module.classification_report(gold, predicted, zero_division=0, **options)
        for module in (metrics, seqeval.metrics)
    )
    assert ours == theirs


@pytest.mark.parametrize("zero_division", [0, 1])
@pytest.mark.parametrize("pair", [([["O"]], [["B-X"]]), ([["B-X"]], [["O"]])])
def test_zero_denominators_are_seqevals(pair, zero_division):
    assert_same_scores(*pair, zero_division=zero_division)


def test_a_zero_denominator_warns_by_default():
    with pytest.warns(UndefinedMetricWarning, match="no predicted chunks") as caught:
        assert metrics.precision_score([["B-X"]], [["O"]]) == 0
    assert caught[0].filename == __file__
    assert metrics.recall_score([["B-X"]], [["O"]]) == 0


def test_strict_mode_needs_a_scheme_as_in_seqeval():
    with pytest.warns(UserWarning, match="no effect without scheme"):
        assert metrics.f1_score([["B-X"]], [["I-X"]], mode="strict") == 1


def make_strict_options(name):
    return {"mode": "strict", "scheme": getattr(seqeval.scheme, name)}


@pytest.mark.parametrize(
    ("gold", "predicted", "options", "expected"),
    [
        ("U-X U-X", "U-X O", {}, 2 / 3),
        ("B-X M-X B-X", "B-X I-X O", {}, 2 / 3),
        ("NOUN NOUN VERB", "NOUN VERB VERB", {}, 2 / 3),
        ("b-X b-X", "B-X B-X", {}, 1),
        ("O", "O", {"average": "macro"}, 0),
        ("O I-X", "B-X I-X", {**make_strict_options("IOB1"), "zero_division": 0}, 0),
        ("I-X B-X I-Y", "I-X B-X B-Y", make_strict_options("IOB1"), 0.8),
        ("E-X I-X", "O I-X", make_strict_options("IOE1"), 2 / 3),
    ],
)
def test_the_documented_differences(gold, predicted, options, expected):
    pair = [gold.split()], [predicted.split()]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        assert metrics.f1_score(*pair, **options) == pytest.approx(expected)
        assert seqeval.metrics.f1_score(*pair, **options) != pytest.approx(expected)


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        ([[], ["B-X", "0"]], 'y_pred, sentence 1, token 1: .*"0".*the letter "O"'),
        ([[], ["B_X", "O"]], 'sentence 1, token 0: .*probably means "B-X"'),
        ([[], ["B-X", "PAD"]], 'sentence 1, token 1: .*"PAD"'),
        ([[], ["B-X,B-Y", "O"]], "sentence 1, token 0: .*several labels"),
        ([[], ["B-X", "_"]], "sentence 1, token 1: .*not annotated"),
        ([[], ["S-X", "O"]], 'sentence 1, token 0: .*"S-X" is not of the scheme IOB2'),
        ([[], ["B-X", None]], "sentence 1, token 1: .*found None"),
        ([[], ["B-X"]], "sentence 1, token 1: .*1 here, but 2 in y_true"),
        ([[]], "sentence 1: the number of sentences"),
        (["B-X", "O"], "sentence 0: expected a list of labels for each sentence, found str"),
        ("B-X", "y_pred: expected a list of sentences, found str"),
    ],
)
def test_invalid_labels_are_reported_with_their_location(predicted, message):
    with pytest.raises(InputError, match=message):
        metrics.f1_score([[], ["B-X", "O"]], predicted, mode="strict", scheme=scheme.IOB2)


@pytest.mark.parametrize("name", ["average", "mode", "scheme", "zero_division"])
def test_invalid_options_are_rejected(name):
    with pytest.raises(ValueError, match=name):
        metrics.f1_score([["B-X"]], [["B-X"]], **{name: "unheard-of"})


def test_takes_generators_and_arrays():
    gold = (iter(labels) for labels in [["B-X", "O"], ["B-Y", "I-Y"]])
    assert metrics.f1_score(gold, np.array([["B-X", "O"], ["B-Y", "O"]])) == 0.5


def test_flat_scores_are_sklearn_crfsuites():
    pair = generate_label_pair(0, "IOB2")
    by_type = {"average": "weighted", "labels": ["B-PER", "I-PER"], "zero_division": 0}
    for name, options in {
        "flat_accuracy_score": {},
        "flat_precision_score": by_type,
        "flat_recall_score": by_type,
        "flat_f1_score": by_type,
        "flat_fbeta_score": {"beta": 2, **by_type},
        "flat_classification_report": {"digits": 3, "zero_division": 0},
        "sequence_accuracy_score": {},
    }.items():
        expected = getattr(sklearn_crfsuite.metrics, name)(*pair, **options)
        assert getattr(metrics, name)(*pair, **options) == expected


def test_intervals_and_the_paired_test():
    gold = [["B-X"], ["B-Y"]] * 50
    half = [["B-X"], ["B-X"]] * 50
    interval = metrics.confidence_interval(gold, half, samples=2000)
    # A share of 0.5 in 100 draws has a standard error of 0.05.
    assert interval == pytest.approx((0.5, 0.5, 0.082, 0.418, 0.582), abs=0.015)
    assert interval == metrics.confidence_interval(gold, half, samples=2000)
    assert interval != metrics.confidence_interval(gold, half, samples=2000, seed=1)
    found = metrics.confidence_interval(gold, half, entity_type="X", measure="recall", samples=9)
    assert found.low == 1
    better = metrics.compare(iter(gold), gold, half, samples=999)
    assert (better.difference.observed, better.p_value) == (0.5, 0.001)
    assert metrics.compare(gold, half, half, samples=999).p_value == 1
    with pytest.raises(ValueError, match="confidence"):
        metrics.confidence_interval(gold, half, confidence=95)
