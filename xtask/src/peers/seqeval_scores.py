"""Times seqeval and prints JSON: seqeval_scores.py FILE chunks|plain

The file holds tab-separated columns with gold and prediction last. The time is processor time,
and leaves out starting Python and importing seqeval.
"""

import itertools
import json
import sys
import time

from seqeval.metrics import classification_report

Labels = list[list[str]]


def read(path: str, prefix: str) -> tuple[Labels, Labels]:
    gold: Labels = []
    predicted: Labels = []
    with open(path, encoding="utf-8", newline="\n") as lines:
        for is_text, group in itertools.groupby(lines, lambda line: line != "\n"):
            rows = [line[:-1].split("\t") for line in group]
            if is_text and rows[0][0] != "-DOCSTART-":
                gold.append([prefix + row[-2] for row in rows])
                predicted.append([prefix + row[-1] for row in rows])
    return gold, predicted


def main() -> None:
    path, kind = sys.argv[1:]
    start = time.process_time()
    # seqeval knows only chunks, so a plain label becomes a chunk of one token.
    gold, predicted = read(path, "B-" if kind == "plain" else "")
    report = classification_report(gold, predicted, output_dict=True, zero_division=0)
    seconds = time.process_time() - start

    del report["macro avg"], report["weighted avg"]
    figures = {
        name: [float(row[key]) for key in ("precision", "recall", "f1-score", "support")]
        for name, row in report.items()
    }
    outcome = {
        "overall": figures.pop("micro avg"),
        "by_type": figures,
        "seconds": seconds,
    }
    json.dump(outcome, sys.stdout)


if __name__ == "__main__":
    main()
