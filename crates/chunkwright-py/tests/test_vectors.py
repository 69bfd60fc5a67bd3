"""Pretrained word vectors."""

import pickle

import pytest

from chunkwright import Tagger

ORGANS = ["liver", "heart", "lung", "spleen"]
PEOPLE = ["nurse", "doctor", "aunt", "judge"]


def test_a_pickled_tagger_labels_unseen_words_by_their_vectors(tmp_path):
    path = tmp_path / "words.vec"
    lines = [f"{word} 9 0 0.{idx}" for idx, word in enumerate(ORGANS)]
    lines += [f"{word} 0 9 0.{idx}" for idx, word in enumerate(PEOPLE)]
    path.write_text("\n".join(lines))
    sentences = [["the", word, "rests"] for word in ORGANS[:3] + PEOPLE[:3]] * 5
    labels = [["O", "B-organ" if words[1] in ORGANS else "B-person", "O"] for words in sentences]
    tagger = pickle.loads(pickle.dumps(Tagger.train(sentences, labels, vectors=path)))
    path.unlink()
    assert [tagger.tag(f"the {word} rests")[0].label for word in ("spleen", "judge")] == [
        "organ",
        "person",
    ]
    with pytest.raises(FileNotFoundError):
        Tagger.train(sentences, labels, vectors=str(path))
    path.write_text("liver 1 2\nheart 1\n")
    with pytest.raises(ValueError, match=r"words\.vec:2: expected 2 numbers"):
        Tagger.train(sentences, labels, vectors=path)
