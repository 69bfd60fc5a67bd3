"""Each form of input gives the same labels, and models survive files and pickles."""

import pickle

import pytest
from conftest import SAMPLE

from chunkwright import Corrector, InputError, ModelError, Tagger, metrics, read_corpus

TOKENS = [["Zoë", "met", "Bo", "Li", "."], [], ["Rain", "fell", "."]]
LABELS = [["B-PER", "O", "B-PER", "I-PER", "O"], [], ["O", "O", "O"]]
TEXT = "Rain fell 🌧.\n\nZoë met Bo  Li."


@pytest.fixture(scope="module")
def small():
    return Tagger.train(iter(TOKENS * 9), iter(LABELS * 9))


def test_tokens_give_labels_or_spans(small):
    assert small.tag(iter(TOKENS)) == LABELS
    assert small.tag(TOKENS[0]) == small.tag([(word,) for word in TOKENS[0]]) == LABELS[0]
    assert (small.tag([]), small.tag([[]]), small.tag("")) == ([], [[]], [])
    spans = small.tag(TOKENS[::-1], spans=True)
    assert spans[:2] == [[], []]
    assert [span[:4] for span in spans[2]] == [(0, 1, "PER", "Zoë"), (2, 4, "PER", "Bo Li")]
    assert all(0.5 < span.confidence <= 1 for span in small.tag(TOKENS[0], spans=True))


@pytest.mark.parametrize("text", [TEXT, "\ufeff" + TEXT])
def test_offsets_slice_the_text(small, text):
    spans = small.tag(text)
    assert [text[span.start : span.end] for span in spans] == ["Zoë", "Bo  Li"]
    assert [span.text for span in spans] == ["Zoë", "Bo  Li"]
    assert small.tag(texts=iter(["", text])) == [[], spans]
    explanation = small.explain(text, text.index("Li") + 1)
    assert (explanation.label, explanation.details["token_idx"]) == ("I-PER", 3)


def test_explanations(small):
    explanation = small.explain(TOKENS[::-1], 2, sentence=2)
    assert (explanation.label, explanation.details["tokens"]) == ("B-PER", TOKENS[0])
    assert explanation.details["features_for"][0]["feature"] in str(explanation)
    for tokens, index in [(TOKENS[0], 5), (TOKENS[0], -1), (TEXT, 4)]:
        with pytest.raises(IndexError):
            small.explain(tokens, index)


def test_a_file_a_corpus_and_lists_agree(tagger, train, held_out):
    from_lists = Tagger.train(train.rows, train.labels, documents=train.documents, iterations=20)
    labels = tagger.tag(held_out)
    assert from_lists.tag(held_out.rows, documents=held_out.documents) == labels
    assert metrics.f1_score(held_out.labels, labels) > 0.4
    found = [
        [(s.label, s.start, s.end - 1) for s in row] for row in tagger.tag(held_out, spans=True)
    ]
    assert found == list(map(metrics.get_entities, labels))


def test_a_large_batch_is_tagged_as_its_documents_are(tagger, train):
    # Enough for the binding to use more than one batch.
    copies = 70_000 // sum(map(len, train.tokens)) + 1
    names = [(copy, name) for copy in range(copies) for name in train.documents]
    assert tagger.tag(train.rows * copies, documents=names) == tagger.tag(train) * copies


def test_missing_columns_are_rejected_or_predicted(tagger, held_out):
    assert tagger.n_columns == 2
    with pytest.raises(InputError, match=r"reads 2 columns, but this has 1.*predict_columns=True"):
        tagger.tag(held_out.tokens)
    labels = tagger.tag(held_out.tokens, predict_columns=True)
    assert metrics.accuracy_score(tagger.tag(held_out), labels) > 0.9
    assert tagger.explain(held_out.tokens, 0, predict_columns=True).label == labels[0][0]


def test_running_text_from_a_file(tagger, tmp_path):
    text = "Griep geeft koorts en hoofdpijn."
    (tmp_path / "text").write_text(text)
    spans = tagger.tag(read_corpus(tmp_path / "text", format="text"), spans=True)[0]
    assert [span[2:] for span in spans] == [span[2:] for span in tagger.tag(text)] != []


@pytest.mark.parametrize(
    "choices",
    [
        {"learner": "crf", "features": "paper", "c2": 0.1, "scheme": "IOB2", "correct": True},
        {"learner": "memm", "algorithm": "passive-aggressive"},
        {"learner": "cmm", "beam_width": 2, "history": 1},
        {"learner": "mbl", "k": 1, "metric": "overlap", "combination": "middle"},
        {"learner": "boost", "rounds": 30},
    ],
    ids=lambda choices: choices["learner"],
)
def test_each_learner_round_trips_through_a_file_and_a_pickle(choices, tmp_path):
    tagger = Tagger.train(TOKENS * 9, LABELS * 9, **choices)
    tagger.save(tmp_path / "model")
    for copy in (Tagger.load(tmp_path / "model"), pickle.loads(pickle.dumps(tagger))):
        assert copy.tag(TOKENS) == LABELS
        assert choices["learner"] in copy.summary()


def test_own_templates_and_a_gazetteer(tmp_path):
    (tmp_path / "templates").write_text("gazetteer(people)_0\n")
    (tmp_path / "people").write_text("Zoë\nBo Li\nAda King\n", encoding="utf-8")
    files = {"features": tmp_path / "templates", "gazetteers": {"people": tmp_path / "people"}}
    tagger = Tagger.train(TOKENS * 9, LABELS * 9, **files)
    assert tagger.tag(["Eve", "met", "Ada", "King", "."]) == ["O", "O", "B-PER", "I-PER", "O"]


def test_new_examples_and_rules_make_new_taggers(small):
    wider = small.extend([["in", "Lyon", "."]] * 9, [["O", "B-LOC", "O"]] * 9)
    assert wider.tag([["in", "Lyon", "."], TOKENS[0]]) == [["O", "B-LOC", "O"], LABELS[0]]
    gold = [[label.replace("PER", "NAME") for label in labels] for labels in LABELS]
    corrector = Corrector.learn(TOKENS * 20, gold * 20, LABELS * 20, mode="tokens")
    assert small.with_rules(corrector).tag(TOKENS) == gold
    assert small.tag(TOKENS) == LABELS


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"tokens": ["One text.", "Another."]}, r"token 0: this looks like a sentence.*texts="),
        ({"tokens": [("Zoë", "met"), ("Rain", "fell")]}, "each sentence as a list"),
        ({"tokens": [["a"], ["b", 3]]}, "sentence 1, token 1: .*found int"),
        ({"tokens": [["a"], "b"]}, "sentence 1: .*found str"),
        ({"tokens": 3}, "found int"),
        ({"texts": ["a", 3]}, "texts, text 1: .*found int"),
        ({"texts": "a"}, "expected a list of texts"),
    ],
)
def test_invalid_input_is_reported_with_its_location(small, arguments, message):
    with pytest.raises(InputError, match=message):
        small.tag(**arguments)


@pytest.mark.parametrize(
    ("labels", "choices", "message"),
    [
        ([["B-X", "0"]], {}, 'labels, sentence 0, token 1: .*"0"'),
        (None, {}, "labels: .*found None"),
        ([["B-X", "O"]], {"lerner": "crf"}, "no option 'lerner'"),
        ([["B-X", "O"]], {"learner": "svm"}, 'unknown learner "svm"'),
        ([["B-X", "O"]], {"beam_width": 2}, "the argument `learner` with cmm"),
    ],
)
def test_invalid_training_arguments_are_rejected(labels, choices, message):
    with pytest.raises((ValueError, TypeError), match=message):
        Tagger.train([["a", "b"]], labels, **choices)


def test_invalid_model_files_are_rejected(small, tmp_path):
    small.save(tmp_path / "model")
    (tmp_path / "cut").write_bytes((tmp_path / "model").read_bytes()[:-1])
    with pytest.raises(ModelError, match="cut off"):
        Tagger.load(tmp_path / "cut")
    with pytest.raises(ModelError, match="not a Chunkwright tagger model"):
        Tagger.load(SAMPLE / "test.conll")
    with pytest.raises(FileNotFoundError, match="absent"):
        Tagger.load(tmp_path / "absent")


def test_the_saved_models_give_the_labels_that_they_give_in_rust(held_out):
    directory = SAMPLE.parent / "models"
    expected = read_corpus(directory / "expected.conll", labelled=False)
    rows = held_out.rows[: len(expected)]
    taggers = [
        Tagger.load(directory / f"{name}.model") for name in ["crf", "memm", "cmm", "mbl", "boost"]
    ]
    taggers.append(taggers[0].with_rules(Corrector.load(directory / "crf.rules")))
    for column, tagger in enumerate(taggers, 2):
        labels = tagger.tag(rows, documents=expected.documents)
        assert labels == [[row[column] for row in sentence] for sentence in expected.rows]


@pytest.mark.parametrize("documents", [None, range(28)])
def test_a_default_pickle_contains_no_rare_word(documents):
    rare_words = ["Quintavius", "Zwartjeshoek", "q.zwartjes@example.org", "0612345678"]
    tokens = [*TOKENS * 9, [*rare_words[:2], "wrote", *rare_words[2:]]]
    labels = [*LABELS * 9, ["B-PER", "I-PER", "O", "O", "O"]]
    tagger = Tagger.train(tokens, labels, documents=documents)
    assert tagger.tag(tokens[-1]) == labels[-1]
    content = pickle.dumps(tagger)
    # A word in three documents is stored as text, which shows that the search can find one.
    assert (b"Rain" in content) == (documents is not None)
    for word in rare_words:
        assert word.lower().encode() not in content.lower()
