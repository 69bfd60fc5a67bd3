"""Pickles of each format version load, and predict as they did when they were written."""

import csv
import json
import pickle
import zlib

import pytest
from conftest import SAMPLE, extract_features

from chunkwright import ModelError, Tagger, metrics, read_corpus

SAVED = SAMPLE.parent / "saved"
SENTENCE_COUNT = 40
TEXT = "Griep geeft koorts en hoofdpijn. De arts schrijft paracetamol voor.\n\nGriep is een ziekte."


def read_test_sentences():
    corpus = read_corpus(SAMPLE / "test.conll")
    fields = (corpus.rows, corpus.tokens, corpus.labels, corpus.documents)
    return [field[:SENTENCE_COUNT] for field in fields]


def read_sailing(name):
    with (SAMPLE.parent / "sailing" / name).open(newline="") as file:
        records = [record for record in csv.DictReader(file) if record["wind"]]
    rows = [[r["sky"], float(r["wind"]), float(r["temperature"]), r["crew"]] for r in records]
    return rows, [record["plan"] for record in records]


def run_tagger(tagger):
    rows, tokens, _, documents = read_test_sentences()
    return {
        "labels": join_labels(tagger.tag(rows, documents=documents)),
        "spans": tagger.tag(rows, documents=documents, spans=True),
        "from_words": join_labels(tagger.tag(tokens, documents=documents, predict_columns=True)),
        "text": tagger.tag(TEXT),
    }


def run_corrector(corrector):
    rows, _, gold, documents = read_test_sentences()
    predicted = [[label.replace("symptom", "disease") for label in labels] for labels in gold]
    return {
        "rules": corrector.rules,
        "labels": join_labels(corrector.apply(rows, predicted, documents=documents)),
        "changes": corrector.changes(rows, predicted, documents=documents),
    }


def run_crf(crf):
    features = [extract_features(words) for words in read_test_sentences()[1]]
    return {
        "labels": join_labels(crf.predict(features)),
        "marginals": crf.predict_marginals_single(features[0][:3]),
        "state_feature_count": len(crf.state_features_),
        "c1": crf.c1,
    }


def run_timbl(classifier):
    rows, _ = read_sailing("test.csv")
    return {
        "classes": classifier.predict(rows).tolist(),
        "probabilities": classifier.predict_proba(rows).tolist(),
        "weights": classifier.model_.weights(),
    }


def run_ripper(classifier):
    rows, _ = read_sailing("test.csv")
    return {
        "classes": classifier.predict(rows).tolist(),
        "probabilities": classifier.predict_proba(rows).tolist(),
        "rules": classifier.model_.describe(),
    }


def join_labels(sentences):
    return [" ".join(labels) for labels in sentences]


RUNNERS = {
    "tagger": run_tagger,
    "corrector-spans": run_corrector,
    "corrector-tokens": run_corrector,
    "crf": run_crf,
    "timbl-ib1": run_timbl,
    "timbl-tribl": run_timbl,
    "ripper": run_ripper,
    "comparison": list,
}


VERSION_2_NAMES = ["tagger", "corrector-spans", "corrector-tokens"]


def read_fixture(file_name, version=1):
    return (SAVED / f"v{version}" / "python" / file_name).read_bytes()


def load_pickle(name, version=1):
    return pickle.loads(read_fixture(f"{name}.pickle", version))


def approximate_floats(value):
    """JSON data in which each float matches within single-precision rounding."""
    if isinstance(value, dict):
        return {key: approximate_floats(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(approximate_floats, value))
    return pytest.approx(value, rel=1e-6) if isinstance(value, float) else value


@pytest.mark.parametrize(
    ("name", "version"), [(name, 1) for name in RUNNERS] + [(name, 2) for name in VERSION_2_NAMES]
)
def test_a_pickle_predicts_as_recorded_before_and_after_a_round_trip(name, version):
    expected = approximate_floats(json.loads(read_fixture(f"{name}.json", version)))
    loaded = load_pickle(name, version)
    for model in (loaded, pickle.loads(pickle.dumps(loaded))):
        assert json.loads(json.dumps(RUNNERS[name](model))) == expected


def test_a_pickled_interval_has_resampled_sentences():
    assert load_pickle("comparison").unit == "sentence"


@pytest.mark.parametrize("version", [1, 2])
def test_a_pickled_tagger_learns_a_new_type_and_keeps_its_earlier_ones(train, tmp_path, version):
    tagger = load_pickle("tagger", version)
    sentence, labels = [("in", "ADP"), ("Lyon", "PROPN"), (".", "PUNCT")], ["O", "B-city", "O"]
    tagger.extend([sentence] * 9, [labels] * 9).save(tmp_path / "model")
    extended = Tagger.load(tmp_path / "model")
    assert extended.tag(sentence) == labels
    rows, gold = train.rows[:SENTENCE_COUNT], train.labels[:SENTENCE_COUNT]
    before, after = (metrics.f1_score(gold, model.tag(rows)) for model in (tagger, extended))
    assert before > 0.7
    assert after > before - 0.15


@pytest.mark.parametrize("name", ["crf", "timbl-ib1", "ripper"])
def test_an_unchanged_layout_is_written_as_in_version_1(name):
    (payload,) = load_pickle(name).model_.__getnewargs__()
    assert payload in read_fixture(f"{name}.pickle")


@pytest.mark.parametrize("name", ["crf", "timbl-ib1", "ripper"])
@pytest.mark.parametrize(("version", "message"), [(0, "version 0"), (99, "newer")])
def test_an_unknown_version_is_rejected(name, version, message):
    model = load_pickle(name).model_
    (saved,) = model.__getnewargs__()
    header, payload = saved[:12] + version.to_bytes(4, "little") + saved[16:24], saved[28:]
    with pytest.raises(ModelError, match=message):
        type(model)(header + zlib.crc32(header + payload).to_bytes(4, "little") + payload)
