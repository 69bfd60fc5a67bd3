"""Times the Python interfaces and prints JSON: python_package.py RUNS JOB FILE...

ours TRAIN TEST    Chunkwright's CRF and report
theirs TRAIN TEST  sklearn-crfsuite's and seqeval's, on the same lists
tag MODEL TEST     loading a tagger and tagging a batch
"""

import json
import sys
import time
from collections.abc import Callable
from typing import Any

import chunkwright

RUNS = int(sys.argv[1])


def extract_features(rows: list[tuple[str, ...]]) -> list[dict[str, Any]]:
    """The usual kind of feature dict: strings and booleans about a word and its neighbours."""
    tokens = []
    for position, (word, *_) in enumerate(rows):
        features = {"bias": 1.0, "end3": word[-3:], "end2": word[-2:], "digits": word.isdigit()}
        for offset in (-1, 0, 1):
            if not 0 <= position + offset < len(rows):
                features[f"{offset}:edge"] = True
                continue
            other, *tags = rows[position + offset]
            features[f"{offset}:lower"] = other.lower()
            features[f"{offset}:title"] = other.istitle()
            features[f"{offset}:upper"] = other.isupper()
            for tag in tags[:1]:
                features[f"{offset}:pos"] = tag
                features[f"{offset}:pos2"] = tag[:2]
        tokens.append(features)
    return tokens


def measure_min_seconds(clock: Callable[[], float], task: Callable[[], object], runs: int) -> float:
    times = []
    for _ in range(runs):
        start = clock()
        task()
        times.append(clock() - start)
    return min(times)


def measure_estimator(job: str, train_path: str, test_path: str) -> dict[str, object]:
    if job == "ours":
        crf_class, report = chunkwright.CRF, chunkwright.metrics.classification_report
        clock = time.perf_counter
    else:
        import seqeval.metrics
        import sklearn_crfsuite

        crf_class, report = sklearn_crfsuite.CRF, seqeval.metrics.classification_report
        # They use one core, so other work on the machine need not count against them.
        clock = time.process_time
    train, test = chunkwright.read_corpus(train_path), chunkwright.read_corpus(test_path)
    X_train, X_test = ([extract_features(rows) for rows in corpus.rows] for corpus in (train, test))
    y_train, y_test = train.labels, test.labels
    crf = crf_class(c1=0.1, c2=0.1, max_iterations=100, all_possible_transitions=True)
    fit_seconds = measure_min_seconds(clock, lambda: crf.fit(X_train, y_train), 1)
    y_pred = [list(labels) for labels in crf.predict(X_test)]
    return {
        "fit_seconds": fit_seconds,
        "predict_seconds": measure_min_seconds(clock, lambda: crf.predict(X_test), RUNS),
        "report_seconds": measure_min_seconds(
            clock, lambda: report(y_test, y_pred, zero_division=0), RUNS
        ),
        "f1": 100 * chunkwright.metrics.f1_score(y_test, y_pred),
    }


def measure_tagger(model_path: str, test_path: str) -> dict[str, object]:
    test = chunkwright.read_corpus(test_path)
    rows, documents = test.rows, test.documents

    def tag() -> list[list[str]]:
        return chunkwright.Tagger.load(model_path).tag(rows, documents=documents)

    labels = [label for sentence in tag() for label in sentence]
    return {"seconds": measure_min_seconds(time.perf_counter, tag, RUNS), "labels": labels}


if __name__ == "__main__":
    job, *paths = sys.argv[2:]
    print(json.dumps(measure_tagger(*paths) if job == "tag" else measure_estimator(job, *paths)))
