"""Times one call of the package and prints its seconds: python_call.py EXPRESSION RUNS SECONDS

It runs in a directory of the `features` suite. The names in the expression are created beforehand.
"""

import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import chunkwright
from chunkwright import Corrector, Tagger, read_corpus


def read_table(path: str) -> tuple[list[list[str]], list[str]]:
    rows = [line.split() for line in Path(path).read_text(encoding="utf-8").splitlines()]
    return [row[:-1] for row in rows], [row[-1] for row in rows]


FACTORIES: dict[str, Callable[[], object]] = {
    "train": lambda: read_corpus("train"),
    "test": lambda: read_corpus("test"),
    "tokens": lambda: read_corpus("test").tokens,
    "gold": lambda: read_corpus("test").labels,
    "tagged": lambda: read_corpus("tagged").labels,
    "other": lambda: read_corpus("other").labels,
    "text": lambda: Path("text").read_text(encoding="utf-8"),
    "corrector": lambda: Corrector.load("../fixes.rules"),
    "train_table": lambda: read_table("train.table"),
    "test_rows": lambda: read_table("test.table")[0],
    "timbl": lambda: chunkwright.TimblClassifier().fit(*read_table("../normal/train.table")),
    "ripper": lambda: chunkwright.RipperClassifier().fit(*read_table("../normal/train.table")),
}


def create_value(name: str) -> Any:
    if name in FACTORIES:
        return FACTORIES[name]()
    model = Path("..", f"{name}.model")
    return Tagger.load(model) if model.exists() else getattr(chunkwright, name, None)


def main(expression: str, runs: str, time_budget_seconds: str) -> None:
    code = compile(expression, "the expression", "eval")
    # Not attributes, and not the words in strings.
    used = re.findall(r"(?<![./'\w])\w+", expression)
    names = {name: create_value(name) for name in used}
    times: list[float] = []
    while len(times) < int(runs) and sum(times) < float(time_budget_seconds):
        start = time.perf_counter()
        result = eval(code, names)
        times.append(time.perf_counter() - start)
        del result
    print(min(times))


if __name__ == "__main__":
    main(*sys.argv[1:])
