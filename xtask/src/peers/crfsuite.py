"""Times python-crfsuite and prints JSON.

crfsuite.py train paper|rich MODEL FILE
crfsuite.py tag paper|rich MODEL FILE RUNS

The files hold tab-separated columns with the label last. Times are processor times, which
other work on the machine cannot lengthen.
"""

import itertools
import json
import os
import sys
import time
from collections.abc import Callable, Iterator

import pycrfsuite

Rows = list[list[str]]

# No cell can hold a tab.
EDGE = "\t"


def read_sentences(path: str) -> Iterator[Rows]:
    with open(path, encoding="utf-8", newline="\n") as lines:
        for is_text, group in itertools.groupby(lines, lambda line: line != "\n"):
            if is_text:
                rows = [line[:-1].split("\t") for line in group]
                if rows[0][0] != "-DOCSTART-":
                    yield rows


def shift_cells(cells: list[str], offset: int) -> list[str]:
    edge = [EDGE] * abs(offset)
    return (cells + edge)[offset:] if offset > 0 else (edge + cells)[: len(cells)]


def build_attributes(name: str, cells: list[str], *offsets: int) -> list[str]:
    """One attribute for each token: the cells at these offsets, together."""
    prefix = f"{name}{offsets}="
    return [
        prefix + " ".join(parts)
        for parts in zip(*(shift_cells(cells, at) for at in offsets), strict=True)
    ]


def compute_shape(word: str) -> str:
    def classify_character(character: str) -> str:
        return (
            "X"
            if character.isupper()
            else "x"
            if character.islower()
            else "d"
            if character.isdecimal()
            else character
        )

    return "".join(key for key, _ in itertools.groupby(word, classify_character))


def paper(columns: Rows) -> Rows:
    return [
        build_attributes(f"c{idx}", cells, at)
        for idx, cells in enumerate(columns)
        for at in range(-3, 4)
    ]


def rich(columns: Rows) -> Rows:
    words = columns[0]
    lower, shapes = [word.lower() for word in words], [compute_shape(word) for word in words]
    near = [(at,) for at in range(-2, 3)]
    pairs = [(-1, 0), (0, 1)]
    templates = [["bias"] * len(words), build_attributes("word", words, 0)]
    templates += [build_attributes("lower", lower, *at) for at in near + pairs]
    templates += [build_attributes("shape", shapes, *at) for at in [*near, (-1, 0, 1)]]
    templates += [build_attributes("pos", tags, *at) for tags in columns[1:] for at in near + pairs]
    for size in range(1, 5):
        templates.append([f"prefix{size}={word[:size]}" for word in lower])
        templates.append([f"suffix{size}={word[-size:]}" for word in lower])
    return templates


RECIPES: dict[str, tuple[Callable[[Rows], Rows], dict[str, float]]] = {
    "paper": (paper, {"c1": 0.0, "c2": 1.0, "max_iterations": 1000}),
    "rich": (rich, {"c1": 0.1, "c2": 0.1, "max_iterations": 100}),
}


def extract_attributes(recipe: str, rows: Rows) -> Rows:
    columns = [[row[idx] for row in rows] for idx in range(min(2, len(rows[0]) - 1))]
    return [list(token) for token in zip(*RECIPES[recipe][0](columns), strict=True)]


def train(recipe: str, model: str, path: str) -> dict[str, object]:
    parameters = {**RECIPES[recipe][1], "feature.possible_transitions": True}
    trainer = pycrfsuite.Trainer(params=parameters, verbose=False)
    for rows in read_sentences(path):
        trainer.append(extract_attributes(recipe, rows), [row[-1] for row in rows])
    start = time.process_time()
    # The rename is atomic, so a later run never finds a partial model.
    trainer.train(model + ".part")
    seconds = time.process_time() - start
    os.replace(model + ".part", model)
    return {"loss": trainer.logparser.last_iteration["loss"], "seconds": seconds}


def tag(recipe: str, model: str, path: str, runs: str) -> dict[str, object]:
    test, times = list(read_sentences(path)), []
    for _ in range(int(runs)):
        start = time.process_time()
        tagger = pycrfsuite.Tagger()
        tagger.open(model)
        loading, extraction, tagging = time.process_time() - start, 0.0, 0.0
        labels: list[str] = []
        for rows in test:
            start = time.process_time()
            extracted = extract_attributes(recipe, rows)
            middle = time.process_time()
            labels += tagger.tag(extracted)
            extraction += middle - start
            tagging += time.process_time() - middle
        times.append((loading, extraction + tagging, tagging))
    names = ("loading_seconds", "seconds", "seconds_without_extraction")
    best = {name: min(run[idx] for run in times) for idx, name in enumerate(names)}
    return {**best, "labels": labels}


if __name__ == "__main__":
    job, *arguments = sys.argv[1:]
    print(json.dumps(train(*arguments) if job == "train" else tag(*arguments)))
