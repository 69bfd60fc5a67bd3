"""Texts with spans: training from other libraries' objects, nested spans, and scores by offsets.

The stand-ins have the attributes of spaCy's and Hugging Face's classes that the package reads.
"""

import json
from types import SimpleNamespace

import pandas as pd
import pytest

from chunkwright import CorpusWarning, InputError, Tagger, metrics, read_corpus

TEXTS = ["😀 Zoë left the Bank of Ulm today.", "We like Ulm-based firms.", "Rain fell."] * 4
SPANS = [[(2, 5, "PER"), (15, 26, "ORG"), (23, 26, "LOC")], [(8, 11, "LOC")], []] * 4
RECORDS = [
    {"text": text, "spans": [dict(zip(("start", "end", "label"), s, strict=True)) for s in spans]}
    for text, spans in zip(TEXTS, SPANS, strict=True)
]


class Dataset(list):
    def __init__(self, rows, **features):
        super().__init__(rows)
        self.features = features


def make_doc(text, spans, group=None):
    spans = [SimpleNamespace(start_char=a, end_char=b, label_=label) for a, b, label in spans]
    return SimpleNamespace(
        text=text,
        ents=[] if group else spans,
        spans={group: spans} if group else {},
        has_annotation=lambda name, require_complete: group is None,
    )


def count_spans(scores):
    return scores["gold"], scores["predicted"], scores["correct"]


@pytest.fixture(scope="module")
def nested():
    return Tagger.train(TEXTS, SPANS)


def test_nested_spans_are_learned_from_texts(nested):
    assert [[span[:3] for span in spans] for spans in nested.tag(texts=TEXTS)] == SPANS
    assert nested.n_layers == 2
    assert nested.explain(TEXTS[0], 23).details["inner"][0]["label"] == "B-LOC"
    scores = nested.evaluate(RECORDS, samples=0)
    assert (count_spans(scores), count_spans(scores["outer"])) == ((16,) * 3, (12,) * 3)
    extended = nested.extend(texts=["Take aspirin."] * 6, spans=[[(5, 12, "DRUG")]] * 6)
    assert extended.tag("Take aspirin.")[0].label == "DRUG"


@pytest.mark.parametrize(
    "source",
    [
        RECORDS,
        pd.DataFrame(RECORDS),
        Dataset(RECORDS),
        [(text, {"entities": spans}) for text, spans in zip(TEXTS, SPANS, strict=True)],
        list(map(make_doc, TEXTS, SPANS)),
        list(map(make_doc, TEXTS, SPANS, ["sc"] * len(TEXTS))),
    ],
    ids=["records", "frame", "dataset", "pairs", "ents", "group"],
)
def test_each_source_gives_the_same_spans(source):
    corpus = read_corpus(source)
    assert (corpus.texts, corpus.spans, len(corpus.layers)) == (TEXTS, SPANS, 2)
    assert Tagger.train(source, iterations=1).n_layers == 2


def test_a_span_group_is_chosen_by_name():
    docs = [make_doc(TEXTS[0], SPANS[0], "names")]
    with pytest.raises(InputError, match="the spans are in 'names'"):
        read_corpus(docs)
    assert read_corpus(docs, label_column="names").spans == SPANS[:1]


def test_class_labels_get_their_names():
    def list_of(*names):
        return SimpleNamespace(feature=SimpleNamespace(names=names))

    rows = [{"id": "0", "tokens": ["Zoë", "sang"], "pos_tags": [0, 1], "ner_tags": [1, 0]}]
    dataset = Dataset(rows, pos_tags=list_of("NNP", "VBD"), ner_tags=list_of("O", "B-PER"))
    assert read_corpus(dataset).labels == [["B-PER", "O"]]
    assert read_corpus(dataset, label_column="pos_tags").labels == [["NNP", "VBD"]]
    assert Tagger.train(dataset).tag(read_corpus(dataset)) == [["B-PER", "O"]]
    with pytest.raises(InputError, match="row 0: the ClassLabel -1 has no name"):
        read_corpus(Dataset([rows[0] | {"ner_tags": [-1, -1]}], **dataset.features))
    with pytest.raises(InputError, match=r"one split .* 'train'"):
        Tagger.train({"train": dataset})


@pytest.mark.parametrize("missing", [None, float("nan"), pd.NA])
def test_a_missing_value_gives_no_spans(nested, missing):
    column = pd.Series([TEXTS[1], missing], dtype=object)
    expected = [nested.tag(TEXTS[1]), []]
    assert nested.tag(texts=column) == column.apply(nested.tag).tolist() == expected
    with pytest.warns(CorpusWarning, match="line 2: left out 1 document"):
        corpus = read_corpus([missing, "No spans.", TEXTS[1]], [missing, missing, SPANS[1]])
    assert corpus.texts == ["", TEXTS[1]]


@pytest.mark.parametrize(
    ("spans", "message"),
    [
        ([[], [(0, 9, "X")]], r'spans, text 1: the span "X" at 0..9 runs past the end .* 2'),
        ([[], [(1, 1, "X")]], "text 1: .* does not end after its start"),
        ([[], [(-1, 1, "X")]], r"text 1: expected \(start, end, label\)"),
        ([[], (0, 1, "X")], "text 1: expected"),
        ([[]], "1 items for 2 texts"),
    ],
)
def test_an_invalid_span_is_reported_with_its_text(spans, message):
    with pytest.raises(InputError, match=message):
        Tagger.train(["ab", "éé"], spans)


def test_tokens_slice_the_text(nested):
    text = f"{TEXTS[0]}\n\n{TEXTS[2]}"
    sentences = nested.tokenize(text)
    assert [token.text for token in sentences[-1]] == ["Rain", "fell", "."]
    assert all(text[start:end] == word for tokens in sentences for start, end, word in tokens)


def test_several_files_are_one_corpus(tmp_path):
    paths = [tmp_path / "first.jsonl", tmp_path / "second.json"]
    paths[0].write_text(json.dumps(RECORDS[0]))
    paths[1].write_text(json.dumps(RECORDS[1:3]))
    assert read_corpus(paths).spans == SPANS[:3]
    assert Tagger.train(paths, iterations=1).n_layers == 2


def test_spans_are_scored_by_offsets():
    texts, split = ["left and right earaches"], ([(0, 4), (15, 18)], "PART")
    gold, predicted = [[split, (9, 18, "PART")]], [[split, (9, 23, "PART")]]
    assert count_spans(metrics.score_spans(gold, predicted, texts=texts, samples=0)) == (2, 2, 1)
    with pytest.warns(CorpusWarning, match="discontinuous"):
        corpus = read_corpus(texts, gold)
    assert corpus.spans == gold
    assert metrics.score_spans(corpus, predicted, overlap=True, samples=9)["interval"]["low"] == 1
    difference, _ = metrics.compare_spans(corpus, gold, predicted, samples=9)
    assert (difference.observed, difference.unit) == (0.5, "sentence")
    with pytest.raises(InputError, match="y_true: lists of spans need their texts"):
        metrics.score_spans(gold, predicted)
