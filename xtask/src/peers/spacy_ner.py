"""Times spaCy's entity recogniser and prints JSON.

spacy_ner.py train MODEL FILE DEVELOPMENT_FILE
spacy_ner.py tag MODEL FILE RUNS

The model has spaCy's `efficiency` configuration for a CPU, and reads gold tokens. The files hold
tab-separated columns with the word first and an IOB2 label last. Times are processor times.
"""

import contextlib
import itertools
import json
import pathlib
import shutil
import sys
import tempfile
import time

import spacy
from spacy.cli.init_config import init_config
from spacy.cli.train import train as run_training
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

EPOCH_COUNT = 12
STEPS_PER_EVALUATION = 400
# This is what spaCy's documentation recommends for `spacy convert`.
SENTENCES_PER_DOCUMENT = 10


def read_documents(path: str, vocab: Vocab, *, is_labelled: bool) -> list[Doc]:
    blocks = pathlib.Path(path).read_text(encoding="utf-8").split("\n\n")
    sentences = [
        [line.split("\t") for line in block.strip("\n").split("\n")]
        for block in blocks
        if block.strip("\n") and not block.startswith("-DOCSTART-")
    ]
    documents = []
    for first in range(0, len(sentences), SENTENCES_PER_DOCUMENT):
        group = sentences[first : first + SENTENCES_PER_DOCUMENT]
        rows = list(itertools.chain.from_iterable(group))
        documents.append(
            Doc(
                vocab,
                words=[row[0] for row in rows],
                sent_starts=[idx == 0 for sentence in group for idx in range(len(sentence))],
                ents=[row[-1] for row in rows] if is_labelled else None,
            )
        )
    return documents


def train(model: str, path: str, development_path: str) -> dict[str, object]:
    with tempfile.TemporaryDirectory() as scratch, contextlib.redirect_stdout(sys.stderr):
        config = init_config(lang="xx", pipeline=["ner"], optimize="efficiency")
        config["training"].update(max_epochs=EPOCH_COUNT, eval_frequency=STEPS_PER_EVALUATION)
        for role, source in {"train": path, "dev": development_path}.items():
            config["paths"][role] = f"{scratch}/{role}.spacy"
            documents = read_documents(source, Vocab(), is_labelled=True)
            DocBin(docs=documents).to_disk(config["paths"][role])
        config.to_disk(f"{scratch}/config.cfg")
        start = time.process_time()
        run_training(f"{scratch}/config.cfg", f"{scratch}/output")
        seconds = time.process_time() - start
        # The rename is atomic, so a later run never finds a partial model.
        shutil.copytree(f"{scratch}/output/model-best", model + ".part", dirs_exist_ok=True)
        pathlib.Path(model + ".part").replace(model)
    return {"seconds": seconds}


def tag(model: str, path: str, runs: str) -> dict[str, object]:
    pipeline, times = spacy.load(model), []
    for _ in range(int(runs)):
        documents = read_documents(path, pipeline.vocab, is_labelled=False)
        start = time.process_time()
        documents = list(pipeline.pipe(documents))
        times.append(time.process_time() - start)
    labels = [
        f"{token.ent_iob_}-{token.ent_type_}" if token.ent_type else "O"
        for token in itertools.chain.from_iterable(documents)
    ]
    return {"seconds": min(times), "labels": labels}


if __name__ == "__main__":
    job, *arguments = sys.argv[1:]
    print(json.dumps(train(*arguments) if job == "train" else tag(*arguments)))
