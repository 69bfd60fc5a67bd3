"""The CRF beside sklearn-crfsuite's, in scikit-learn's tools, and on bad input."""

import pickle

import numpy as np
import pytest
import sklearn_crfsuite
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import make_scorer
from sklearn.model_selection import GridSearchCV

from chunkwright import CRF, InputError, InputTypeError, ModelError, metrics


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"c1": 0.2, "c2": 0.5, "all_possible_transitions": True},
        {"min_freq": 2},
        {"all_possible_states": True},
    ],
)
def test_reaches_the_model_of_crfsuite(X, y, settings):
    ours = CRF(delta=1e-7, **settings).fit(X[:30], y[:30])
    theirs = sklearn_crfsuite.CRF(delta=1e-9, **settings).fit(X[:30], y[:30])
    assert ours.classes_ == theirs.classes_
    for name in ("state_features_", "transition_features_"):
        a, b = getattr(ours, name), getattr(theirs, name)
        assert max(abs(a.get(key, 0) - b.get(key, 0)) for key in {*a, *b}) < 0.02
    for sentence in X[30:40]:
        assert ours.predict_single(sentence) == theirs.predict_single(sentence)
        expected = theirs.predict_marginals_single(sentence)
        assert ours.predict_marginals_single(sentence) == [
            pytest.approx(token, abs=0.01) for token in expected
        ]
    assert ours.score(X[30:40], y[30:40]) == theirs.score(X[30:40], y[30:40])


def test_names_features_as_crfsuite_does():
    token = {
        "word": "é:x",
        b"raw": b"bytes",
        "count": 3,
        "float": np.float32(0.5),
        "yes": np.True_,
        "no": False,
        "nested": {"deeper": {"key": "value"}, "number": 2.0},
        "list": ["a", "b"],
        "set": {"c", "d"},
    }
    X, y = [[token, ["plain", "names"]]], [["A", "B"]]
    expected = sklearn_crfsuite.CRF().fit(X, y).state_features_
    assert len(expected) == 13
    assert CRF().fit(X, y).state_features_ == pytest.approx(expected, abs=1e-3)


def test_a_set_is_read_in_sorted_order():
    names = set("abcdefghij")
    assert CRF().fit([[names, ["z"]]], [["A", "B"]]).attributes_ == [*sorted(names), "z"]


def test_a_large_batch_matches_single_sentence_predictions(crf, X):
    assert crf.predict(X * 12) == [crf.predict_single(sentence) for sentence in X] * 12
    assert crf.predict_marginals(X) == [crf.predict_marginals_single(sentence) for sentence in X]


def test_takes_generators_and_empty_sentences(X, y):
    expected = CRF(max_iterations=5).fit(X[:20], y[:20])
    model = CRF(max_iterations=5).fit((iter(s) for s in [[], *X[:20]]), iter([[], *y[:20]]))
    assert model.state_features_ == expected.state_features_
    assert model.predict(iter([[], X[0], []])) == [[], expected.predict_single(X[0]), []]
    assert model.predict_marginals([[]]) == [[]]
    assert model.predict([]) == []


@pytest.mark.parametrize("algorithm", ["lbfgs", "ap", "pa"])
def test_each_algorithm_learns(X, y, algorithm):
    model = CRF(algorithm, c2=0.1 if algorithm == "lbfgs" else None, max_iterations=20).fit(
        X[:100], y[:100]
    )
    assert metrics.f1_score(y[:100], model.predict(X[:100])) > 0.5
    assert model.loss_curve_[-1] < model.loss_curve_[0] / 2


def test_verbose_prints_progress(X, y, capsys):
    CRF(max_iterations=2, verbose=True).fit(X[:5], y[:5], X_dev=X[5:9], y_dev=y[5:9])
    lines = capsys.readouterr().out.splitlines()
    assert lines[-2].startswith("iteration 2: loss")
    assert lines[-1].startswith("accuracy on X_dev")


def test_pickle_and_clone(crf, X):
    saved = pickle.dumps(crf)
    assert pickle.loads(saved).predict_marginals(X[:9]) == crf.predict_marginals(X[:9])
    copy = clone(crf)
    assert copy.get_params() == crf.get_params()
    assert not hasattr(copy, "classes_")
    with pytest.raises(NotFittedError):
        copy.predict(X)
    with pytest.raises(ModelError, match="checksum"):
        pickle.loads(saved.replace(b"suffix:", b"suffox:", 1))


def test_grid_search_in_two_processes(X, y):
    scoring = make_scorer(metrics.f1_score)
    search = GridSearchCV(
        CRF(max_iterations=15), {"c2": [1000, 0.01]}, scoring=scoring, cv=2, n_jobs=2
    )
    search.fit(X[:200], y[:200])
    assert search.best_params_ == {"c2": 0.01}
    assert len(search.predict(X[:3])) == 3


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"algorithm": "l2sgd"}, 'algorithm="l2sgd" is not available: choose from .*lbfgs'),
        ({"algorithm": "arow"}, "arow"),
        ({"algorithm": "ap", "c1": 0.1}, "no parameter c1"),
        ({"c2": -1}, "c2 must be"),
        ({"c2": "1"}, "c2"),
        ({"max_iterations": 0}, "max_iterations must be"),
        ({"max_iterations": -1}, "max_iterations"),
    ],
)
def test_invalid_settings_are_rejected(settings, message):
    with pytest.raises((ValueError, TypeError), match=message):
        CRF(**settings).fit([[["a"]]], [["A"]])


def test_settings_without_effect_warn():
    with pytest.warns(UserWarning, match="no effect.*num_memories"):
        CRF(num_memories=3).fit([[["a"]]], [["A"]])


def build_cyclic_dict():
    features = {}
    features["again"] = features
    return features


def build_exponential_dict(depth):
    features = {}
    for _ in range(depth):
        features = {"a": features, "b": features}
    return features


@pytest.mark.parametrize(
    ("token", "kind", "message"),
    [
        ("word", InputTypeError, "expected a dict of features.*found str"),
        (None, InputTypeError, "found None"),
        ({"a": {"b": None}}, InputTypeError, '"a:b", found None'),
        ({1: "a"}, InputTypeError, "name as a str, found int"),
        ({"vector": [0.5]}, InputTypeError, "found float"),
        ({"vector": np.zeros(3)}, InputTypeError, '"vector", found ndarray'),
        ({"a": float("nan")}, InputError, '"a" is NaN'),
        ({"a": 1e300}, InputError, "must be within"),
        ({"a": "\ud800"}, InputError, "surrogates"),
        (build_cyclic_dict(), InputError, "nested more than 32 deep"),
        (build_exponential_dict(30), InputError, "more than 1000000 features"),
    ],
    ids=range(11),
)
def test_invalid_token_is_reported_with_its_location(crf, token, kind, message):
    X = [[["a"]], [["a"], ["b"], token]]
    for call in (crf.predict, lambda X: CRF().fit(X, [["A"], ["A"] * 3])):
        with pytest.raises(kind, match=f"X, sentence 1, token 2: .*{message}") as caught:
            call(X)
        copy = pickle.loads(pickle.dumps(caught.value))
        assert (copy.sentence, copy.token, str(copy)) == (1, 2, str(caught.value))


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([{"a": 1}], [["A"]], "X, sentence 0: expected a list of feature dicts"),
        ([[["a"]]], ["A"], "y, sentence 0: expected a list of labels"),
        ([[["a"]]], [[1]], "y, sentence 0, token 0: expected a label as a str, found int"),
        ([[["a"]]], [["A", "B"]], "y, sentence 0, token 1: .* 2 here, but 1 in X"),
        ([[["a"]], []], [["A"]], "y, sentence 1: the number of sentences is 1 here, but 2"),
        (None, [], "X: expected a list of sentences, found None"),
        ([[]], [[]], "no tokens"),
    ],
)
def test_invalid_shapes_are_rejected(X, y, message):
    with pytest.raises(ValueError, match=message):
        CRF().fit(X, y)
