"""Corrects a transformer's labels for WNUT-17: wnut_correct.py DIRECTORY

The directory is the one that wnut_predict.py filled. Rules are learned on the development set.
"""

import json
import sys
from pathlib import Path

from chunkwright import Corrector, metrics

# WNUT-17 has nothing like MISC, and the model has nothing like a product or a creative work.
TYPES = {"PER": "person", "LOC": "location", "ORG": "group"}

Sentences = list[list[str]]


def map_label(label: str) -> str:
    return label[:2] + TYPES[label[2:]] if label[2:] in TYPES else "O"


def read_predictions(path: Path) -> tuple[Sentences, Sentences, Sentences]:
    part = json.loads(path.read_text())
    return part["tokens"], part["gold"], [list(map(map_label, row)) for row in part["predicted"]]


def main(directory: Path) -> None:
    tokens, gold, predicted = read_predictions(directory / "test.json")
    print(f"uncorrected: F {100 * metrics.f1_score(gold, predicted):.2f}")
    development = read_predictions(directory / "dev.json")
    for mode in ("spans", "tokens"):
        # Each set is one document, so that rules can compare a span with its other occurrences.
        corrector = Corrector.learn(*development, documents=[0] * len(development[0]), mode=mode)
        corrected = corrector.apply(tokens, predicted, documents=[0] * len(tokens))
        difference, p_value = metrics.compare(gold, corrected, predicted)
        print(
            f"{mode}: F {100 * metrics.f1_score(gold, corrected):.2f},",
            f"{100 * difference.observed:+.2f} ± {100 * difference.half_width:.2f},",
            f"p = {p_value:.4f}",
        )
        for rule in corrector.rules:
            print(f"  {rule.text}  ({rule.corrections} corrections, {rule.errors} errors)")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
