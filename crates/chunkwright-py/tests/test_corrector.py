"""Rules are learned, applied, saved and reported in terms of the caller's lists."""

import pickle

import pytest

from chunkwright import Corrector, InputError, ModelError

TOKENS = [["Lake", "Vale", "froze"], [], ["Ada", "wrote"]] * 40
GOLD = [["B-LOC", "I-LOC", "O"], [], ["B-PER", "O"]] * 40
PREDICTED = [["B-PER", "I-PER", "O"], [], ["B-PER", "O"]] * 40


@pytest.fixture(scope="module", params=["spans", "tokens"])
def corrector(request):
    return Corrector.learn(iter(TOKENS), GOLD, PREDICTED, mode=request.param)


def test_apply_corrects_labels_and_reports_changes(corrector):
    assert corrector.apply(TOKENS, PREDICTED) == GOLD
    assert corrector.apply([[]], [[]]) == [[]]
    changes = corrector.changes(TOKENS[1:], PREDICTED[1:])
    assert len(changes) == 78
    assert sorted(change[:4] for change in changes)[:2] == [
        (2, 0, "B-PER", "B-LOC"),
        (2, 1, "I-PER", "I-LOC"),
    ]
    rule = corrector.rules[changes[0].rule]
    assert ("LOC" in rule.text, rule.corrections, rule.errors) == (True, 40, 0)


def test_round_trips_through_a_file_and_a_pickle(corrector, tmp_path):
    corrector.save(tmp_path / "rules.txt")
    for copy in (Corrector.load(tmp_path / "rules.txt"), pickle.loads(pickle.dumps(corrector))):
        assert copy.rules == corrector.rules
        assert copy.apply(TOKENS, PREDICTED) == GOLD


def test_thresholds_templates_columns_and_gazetteers(tmp_path):
    assert Corrector.learn(TOKENS, GOLD, PREDICTED, mode="tokens", tau_min=40).rules == []
    templates, places = tmp_path / "templates.txt", tmp_path / "places.txt"
    templates.write_text("ne_0 pos_0 gazetteer(places)_0\n")
    places.write_text("Lake Vale\nNew Moor\n")
    rows = [[(word, "N") for word in words] for words in TOKENS]
    options = {"mode": "tokens", "templates": templates, "gazetteers": {"places": places}}
    corrector = Corrector.learn(rows, GOLD, PREDICTED, **options)
    new = [[("New", "N"), ("Moor", "N")]]
    assert corrector.apply(new, [["B-PER", "I-PER"]]) == [["B-LOC", "I-LOC"]]
    with pytest.raises(InputError, match=r"sentence 1, token 0: .* 2 columns, but this has 1"):
        corrector.apply([[], ["New"]], [[], ["O"]])
    corrector.save(tmp_path / "rules.txt")
    with pytest.raises(ValueError, match="places"):
        Corrector.load(tmp_path / "rules.txt")


def test_rules_do_not_cross_document_boundaries(tmp_path):
    path = tmp_path / "rules.txt"
    Corrector.learn(TOKENS, GOLD, GOLD).save(path)
    path.write_text(path.read_text() + "span.type=ORG doc.type=PER doc.same=0 => type=PER\n")
    corrector = Corrector.load(path)
    tokens, predicted = [["Ada"]] * 3, [["B-PER"], ["B-PER"], ["B-ORG"]]
    assert corrector.apply(tokens, predicted, documents=["a", "a", "a"]) == [["B-PER"]] * 3
    assert corrector.apply(tokens, predicted, documents=["a", "a", "b"]) == predicted
    with pytest.raises(InputError, match="documents: 2 names for 3 sentences"):
        corrector.apply(tokens, predicted, documents=[1, 2])


@pytest.mark.parametrize(
    ("tokens", "predicted", "message"),
    [
        ([[], ["a", None]], [[], ["O", "O"]], "tokens, sentence 1, token 1: .*found None"),
        ([[], ["a", ("b", "N")]], [[], ["O", "O"]], "tokens, sentence 1, token 1: found 2 cells"),
        ([[], ["a", "b"]], [[], ["O"]], "predicted, sentence 1, token 1: .*2 in tokens"),
        ([[], ["a", "b"]], [[], ["O", "0"]], 'predicted, sentence 1, token 1: .*"0"'),
        ([[], ["a", "b"]], [[], ["O", "S-PER"]], "predicted, sentence 1, token 1: .*IOB2"),
        (["a", "b"], [["O", "O"]], "tokens, sentence 0: expected a list of tokens"),
    ],
)
def test_invalid_input_is_reported_with_its_location(corrector, tokens, predicted, message):
    with pytest.raises(InputError, match=message):
        corrector.apply(tokens, predicted)


def test_invalid_files_are_rejected(corrector, tmp_path):
    (tmp_path / "notes.txt").write_text("not rules\n")
    with pytest.raises(ModelError, match=r"notes\.txt"):
        Corrector.load(tmp_path / "notes.txt")
    with pytest.raises(FileNotFoundError, match="absent"):
        Corrector.load(tmp_path / "absent")
    with pytest.raises(FileNotFoundError, match="absent"):
        corrector.save(tmp_path / "absent" / "rules.txt")
