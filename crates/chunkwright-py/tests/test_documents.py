"""Sentences in a list are independent unless documents are given, in tagging and in resampling."""

import pickle

import pytest

from chunkwright import Corrector, InputError, InputTypeError, Tagger, metrics, read_corpus


@pytest.mark.parametrize("options", [{}, {"spans": True}, {"predict_columns": True}])
def test_a_sentence_gets_the_same_result_in_any_batch(tagger, held_out, options):
    sentences = held_out.rows
    expected = [tagger.tag(sentence, **options) for sentence in sentences]
    assert tagger.tag(sentences, **options) == expected
    assert tagger.tag(sentences[::-1], **options) == expected[::-1]


def test_sentences_stay_independent_across_internal_batches(tagger, held_out):
    copy_count = 90_000 // sum(map(len, held_out.tokens)) + 1
    expected = tagger.tag(held_out.rows, spans=True) * copy_count
    assert tagger.tag(held_out.rows * copy_count, spans=True) == expected


def test_a_corpus_and_given_documents_keep_their_context(tagger, held_out):
    with_context = tagger.tag(held_out, spans=True)
    assert tagger.tag(held_out.rows, documents=held_out.documents, spans=True) == with_context
    assert tagger.tag(held_out.rows, spans=True) != with_context


def test_an_explanation_does_not_depend_on_the_batch(tagger, held_out):
    sentences = held_out.rows[:30]
    for index, sentence in enumerate(sentences):
        in_batch, alone = tagger.explain(sentences, 0, sentence=index), tagger.explain(sentence, 0)
        assert in_batch.details["candidates"] == alone.details["candidates"]


def test_rules_read_other_sentences_only_in_a_given_document(tmp_path):
    path = tmp_path / "rules"
    rule = "span.type=ORG doc.type=PER doc.same=0 => type=PER"
    path.write_text(f"ntpc-rules 1\nmode spans\nscheme IOB2\n\n{rule}\n")
    corrector = Corrector.load(path)
    tokens, predicted = [["Ada"]] * 3, [["B-PER"], ["B-PER"], ["B-ORG"]]
    assert (corrector.apply(tokens, predicted), corrector.changes(tokens, predicted)) == (
        predicted,
        [],
    )
    assert corrector.apply(tokens, predicted, documents=[0] * 3) == [["B-PER"]] * 3


def test_training_on_a_list_sees_no_context_between_its_sentences(tmp_path):
    # Only its other occurrence, in the sentence before, tells the two uses of a name apart.
    (tmp_path / "templates").write_text("word_0\ncapitalised.elsewhere(lower_-1)\n")
    sentences, labels = [], []
    for title, label in [("dr", "B-PER"), ("in", "B-LOC")] * 10:
        sentences += [[title, "Paris"], ["Paris"]]
        labels += [["O", label], [label]]
    documents = [index // 2 for index in range(len(sentences))]
    options = {"features": tmp_path / "templates"}
    by_document = Tagger.train(sentences, labels, documents=documents, **options)
    assert by_document.tag(sentences, documents=documents)[1::2] == labels[1::2]
    independent = Tagger.train(sentences, labels, **options)
    explanation = independent.explain(sentences, 0, sentence=1, documents=documents)
    assert "elsewhere" not in explanation.text


# Twenty documents of 25 sentences and an empty one. Every second document is wrong throughout.
DOCUMENTS = [f"note {index}" for index in range(20) for _ in range(26)]
GOLD = ([["B-X"]] * 25 + [[]]) * 20
PREDICTED = ([["B-X"]] * 25 + [[]] + [["B-Y"]] * 25 + [[]]) * 10


def test_given_documents_are_resampled_in_any_order():
    interval = metrics.confidence_interval(GOLD, PREDICTED, documents=iter(DOCUMENTS))
    # The correct documents in a sample are binomial (20, 0.5), with the percentiles 6 and 14.
    assert (interval.low, interval.high, interval.unit) == (0.3, 0.7, "document")
    assert repr(pickle.loads(pickle.dumps(interval))).endswith("high=0.7, unit='document')")
    gold, predicted, documents = (
        [items[index] for offset in range(26) for index in range(offset, len(items), 26)]
        for items in (GOLD, PREDICTED, DOCUMENTS)
    )
    assert metrics.confidence_interval(gold, predicted, documents=documents) == interval


def test_sentences_are_resampled_without_twenty_documents():
    interval = metrics.confidence_interval(GOLD, PREDICTED, samples=999)
    assert (interval.unit, round(interval.half_width, 2)) == ("sentence", 0.04)
    few = [min(name, "note 8") for name in DOCUMENTS]
    fallback = metrics.confidence_interval(GOLD, PREDICTED, documents=few, samples=999)
    assert (fallback, fallback.unit) == (interval, "sentence")


def test_the_documents_of_a_corpus_are_resampled(tmp_path):
    (tmp_path / "gold").write_text(("-DOCSTART- O\n\n" + "a B-X\n\n" * 25) * 20)
    corpus = read_corpus(tmp_path / "gold")
    predicted = [["B-Y"]] * 50 + [["B-X"]] * 450
    assert metrics.confidence_interval(corpus, predicted).unit == "document"
    # The systems differ in two documents, so half of all swaps give as large a difference.
    comparison = metrics.compare(corpus, corpus.labels, predicted)
    assert (comparison.unit, round(comparison.p_value, 1)) == ("document", 0.5)
    assert metrics.compare(corpus.labels, corpus.labels, predicted, samples=99).p_value == 0.01
    with pytest.raises(InputError, match="a Corpus has its own"):
        metrics.confidence_interval(corpus, predicted, documents=corpus.documents)


@pytest.mark.parametrize(
    ("documents", "error", "message"),
    [
        ([1, 2], InputError, "documents: 2 names for 520 sentences"),
        ("name", InputTypeError, "found str"),
        ([[1]], InputTypeError, "unhashable"),
    ],
)
def test_invalid_documents_are_rejected(documents, error, message):
    with pytest.raises(error, match=message):
        metrics.confidence_interval(GOLD, PREDICTED, documents=documents)
