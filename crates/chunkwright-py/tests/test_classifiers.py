"""The classifiers of tables, under scikit-learn's own checks and on mixed columns."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from chunkwright import InputError, RipperClassifier, TimblClassifier

ROWS = [[sky, wind] for sky in ("sun", "rain") for wind in (1, 2.5, 7, 9)] * 10
CLASSES = ["sail" if sky == "sun" and wind < 5 else "stay" for sky, wind in ROWS]
NEW = [["sun", 2], ["sun", 8.0], ["rain", 2]]
BOTH = pytest.mark.parametrize("kind", [TimblClassifier, RipperClassifier])


def list_expected_failures(estimator):
    return {
        "check_sample_weight_equivalence_on_dense_data": "a row is grown on or pruned on whole",
        "check_all_zero_sample_weights_error": "the message has other words",
    }


@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks(
    [TimblClassifier(), RipperClassifier()], expected_failed_checks=list_expected_failures
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@BOTH
@pytest.mark.parametrize(
    "form",
    [list, lambda rows: np.array(rows, dtype=object), lambda rows: pd.DataFrame(rows)],
    ids=["list", "array", "frame"],
)
def test_mixed_columns_in_each_form(kind, form):
    model = pickle.loads(pickle.dumps(kind().fit(form(ROWS), CLASSES)))
    assert list(model.predict(form(NEW))) == ["sail", "stay", "stay"]
    assert model.predict_proba(form(NEW)).tolist() == [[1, 0], [0, 1], [0, 1]]


def test_rules_name_a_frames_columns():
    frame = pd.DataFrame(ROWS, columns=["sky", "wind"])
    model = RipperClassifier().fit(frame, CLASSES, sample_weight=[2] * len(ROWS))
    assert model.rules_ == [
        "(wind <= 2.5) and (sky = sun) => sail (40/0)",
        "otherwise => stay (120/0)",
    ]
    gaps = pd.DataFrame({"sky": ["sun", "sun", None], "wind": [1, None, 1]}).convert_dtypes()
    assert list(model.apply(gaps)) == [0, 1, 1]
    with pytest.raises(ValueError, match="same order"):
        model.predict(frame[["wind", "sky"]])
    for model in (
        RipperClassifier(categorical=["wind"]).fit(frame, CLASSES),
        RipperClassifier(categorical="all").fit(frame, CLASSES),
        RipperClassifier().fit(frame.astype("category"), CLASSES),
    ):
        assert "wind = " in model.rules_[0]


def test_euclidean_neighbours_are_scikit_learns():
    random = np.random.default_rng(0)
    X, y, new = random.random((200, 4)), random.integers(2, size=200), random.random((50, 4))
    X = MinMaxScaler().fit_transform(X)
    ours = TimblClassifier(5, metric="euclidean", weighting="none").fit(X, y)
    theirs = KNeighborsClassifier(5).fit(X, y)
    assert ours.predict_proba(new) == pytest.approx(theirs.predict_proba(new))
    found = [[rows[0] for _, rows in groups] for groups in ours.neighbours(new)]
    assert found == theirs.kneighbors(new)[1].tolist()


def test_metrics_for_single_columns():
    X, y = [["liver", "a"], ["lungs", "b"], ["lungs", "b"]], [0, 1, 1]
    assert TimblClassifier().fit(X, y).predict([["livers", "b"]]) == [1]
    model = TimblClassifier(feature_metrics={0: "levenshtein", -1: "ignore"}).fit(X, y)
    assert model.predict([["livers", "b"]]) == [0]


def test_alpha_is_an_argument_or_part_of_the_decays_name():
    def predict_probability(**options):
        model = TimblClassifier(2, weighting="none", **options).fit([["a"], ["b"]], [0, 1])
        return model.predict_proba([["a"]])[0, 0]

    assert predict_probability(decay="exponential", alpha=2) == pytest.approx(1 / (1 + np.exp(-2)))
    assert predict_probability(decay="exponential:3") == pytest.approx(1 / (1 + np.exp(-3)))


def test_categories_that_are_numbers_or_missing():
    X, y = [[2**60], [2**60 + 1], [3], [None]], list("abcd")
    model = TimblClassifier(categorical="all").fit(X, y)
    assert list(model.predict([[2**60 + 1], [3.0], [np.nan]])) == list("bcd")


@pytest.mark.parametrize("algorithm", ["ib1", "igtree", "tribl", "tribl2", "ib2"])
def test_each_algorithm_recalls_its_rows(algorithm):
    model = TimblClassifier(algorithm=algorithm).fit(ROWS * 2, CLASSES * 2)
    assert model.score(ROWS, CLASSES) == 1
    assert model.predict_proba(ROWS)[np.array(CLASSES) == "sail", 0].min() >= 0.5


@pytest.mark.parametrize(
    ("estimator", "grid"),
    [
        (TimblClassifier(), {"feature_metrics": [{0: "ignore"}, None]}),
        (RipperClassifier(), {"max_rules": [0, None]}),
    ],
)
def test_grid_search(estimator, grid):
    search = GridSearchCV(estimator, grid, cv=2).fit(ROWS, CLASSES)
    assert (search.best_index_, search.best_score_) == (1, 1)


@BOTH
@pytest.mark.parametrize(
    ("row", "message"),
    [
        (["sun", "calm"], 'row 1, column "x1": expected a number'),
        (["sun", np.inf], 'row 1, column "x1": inf is beyond'),
        ([{}, 1], 'row 1, column "x0": .*found dict'),
        (["sun"], "row 1: 1 cells, but row 0 has 2"),
    ],
)
def test_invalid_cell_is_reported_with_its_location(kind, row, message):
    with pytest.raises(InputError, match=message):
        kind().fit(ROWS, CLASSES).predict([["sun", 1], row])


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (TimblClassifier(metric="manhattan"), "`metric` with one of overlap"),
        (TimblClassifier(k=0), "k must be"),
        (TimblClassifier(categorical=["sky"]), "no column 'sky'"),
        (RipperClassifier(folds=1), "folds"),
    ],
)
def test_invalid_settings_are_rejected(estimator, message):
    with pytest.raises(ValueError, match=message):
        estimator.fit(ROWS, CLASSES)
