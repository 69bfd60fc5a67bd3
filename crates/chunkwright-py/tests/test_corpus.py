"""Each option of the reader reaches it, and its errors come back in Python's terms."""

import gzip

import pytest

from chunkwright import CorpusError, CorpusWarning, read_corpus

CLEAN = "Zoë NNP B-PER\nsings VBZ O\n\nYes UH O\n"
ROWS = [[("Zoë", "NNP"), ("sings", "VBZ")], [("Yes", "UH")]]
LABELS = [["B-PER", "O"], ["O"]]


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "corpus.txt"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_corpus(path, **options)

    return read


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (CLEAN, {}),
        (gzip.compress(CLEAN.replace("\n", "\r\n").encode("utf-16"), mtime=0), {}),
        (CLEAN.encode("latin1"), {"encoding": "latin1"}),
        (CLEAN.replace(" ", ";"), {"separator": ";", "quotes": False}),
        ("a b c\n" + CLEAN, {"header": True}),
        ("# a O\n" + CLEAN, {"comments": True}),
        (CLEAN.replace(" O", " 0"), {"label_map": {"0": "O"}}),
        (CLEAN.replace("B-PER", "PER"), {"runs_as_chunks": True}),
        (
            "B-PER NNP Zoë a\nO VBZ sings a\nO UH Yes b\n",
            {"token_column": 3, "feature_columns": [2], "label_column": 1, "sentence_column": -1},
        ),
    ],
    ids=range(9),
)
def test_forms_of_one_corpus(read, content, options):
    corpus = read(content, **options)
    assert (corpus.rows, corpus.labels, corpus.scheme, len(corpus)) == (ROWS, LABELS, "IOB2", 2)
    assert corpus.tokens == [["Zoë", "sings"], ["Yes"]]


def test_documents_and_kinds_of_label(read):
    assert read(f"{CLEAN}-DOCSTART-\n{CLEAN}").documents == [0, 0, 1, 1]
    assert read(CLEAN, label_kind="plain").scheme is None
    unlabelled = read(CLEAN, labelled=False)
    assert unlabelled.rows[1] == [("Yes", "UH", "O")]
    with pytest.raises(CorpusError, match="labels are missing"):
        _ = unlabelled.labels


def test_errors_and_warnings_name_the_line_and_the_argument(read, tmp_path):
    with pytest.raises(CorpusError, match=r"corpus.txt, line 5: .*`skip_unannotated`") as caught:
        read(CLEAN + "no X _\n")
    assert (caught.value.line, caught.value.option) == (5, "skip_unannotated")
    with pytest.warns(CorpusWarning, match="left out 1 sentence"):
        assert len(read(CLEAN + "no X _\n", skip_unannotated=True)) == 1
    with pytest.raises(FileNotFoundError, match="absent"):
        read_corpus(tmp_path / "absent")
