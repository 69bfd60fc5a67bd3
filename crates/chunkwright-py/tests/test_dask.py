"""Two worker processes on loopback give what one process gives."""

import itertools
import os

import dask.bag
import pytest
from distributed import Client, LocalCluster

from chunkwright import InputError, Tagger
from chunkwright.dask import tag_documents


class UnpickleCountingTagger(Tagger):
    """Notes in a file each process that it is sent to."""

    def __setstate__(self, state):
        vars(self).update(state)
        with open(self.log, "a") as log:
            print(os.getpid(), file=log)


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def documents(train):
    grouped = itertools.groupby(zip(train.documents, train.rows, strict=True), lambda pair: pair[0])
    return [[rows for _, rows in pairs] for _, pairs in grouped]


def test_sentences(client, tagger, documents):
    bag = dask.bag.from_sequence([[], *documents], npartitions=7)
    for spans in (False, True):
        expected = [tagger.tag(rows, documents=[0] * len(rows), spans=spans) for rows in documents]
        assert tag_documents(tagger, bag, spans=spans).compute() == [[], *expected]
    with pytest.raises(InputError, match="a document must be"):
        tag_documents(tagger, dask.bag.from_sequence([["one", "sentence"]])).compute()


def test_texts_with_the_model_sent_once(client, tagger, documents, tmp_path):
    texts = [" ".join(row[0] for rows in document for row in rows) for document in documents]
    counted = UnpickleCountingTagger(tagger._model)
    counted.log = tmp_path / "log"
    bag = dask.bag.from_sequence(texts, npartitions=12)
    assert tag_documents(counted, bag).compute() == list(map(tagger.tag, texts))
    arrivals = counted.log.read_text().split()
    assert [arrivals.count(str(pid)) for pid in client.run(os.getpid).values()] == [1, 1]
