"""The Dutch medical sample, and what is trained on it."""

from pathlib import Path

import pytest

import chunkwright

SAMPLE = Path(__file__).parents[3] / "fixtures" / "med-sample"


def extract_features(words):
    return [
        {
            "bias": 1.0,
            "word": word.lower(),
            "suffix": word[-3:],
            "title": word.istitle(),
            "length": len(word) / 10,
            "previous": {"word": words[i - 1].lower()} if i else ["none"],
        }
        for i, word in enumerate(words)
    ]


@pytest.fixture(scope="session")
def train():
    return chunkwright.read_corpus(SAMPLE / "train.conll")


@pytest.fixture(scope="session")
def held_out():
    return chunkwright.read_corpus(SAMPLE / "test.conll")


@pytest.fixture(scope="session")
def X(train):
    return [extract_features(words) for words in train.tokens]


@pytest.fixture(scope="session")
def y(train):
    return train.labels


@pytest.fixture(scope="session")
def crf(X, y):
    return chunkwright.CRF(c1=0.1, c2=0.1, max_iterations=15).fit(X, y)


@pytest.fixture(scope="session")
def tagger():
    return chunkwright.Tagger.train(SAMPLE / "train.conll", iterations=20)
