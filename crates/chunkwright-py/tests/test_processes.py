"""Threads, Ctrl-C and fork. Each case runs in a process of its own, which a timeout can end."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs fork and SIGINT")

PRELUDE = """
import itertools, os, pickle, signal, threading
import chunkwright
from chunkwright import metrics
from conftest import SAMPLE, extract_features

corpus = chunkwright.read_corpus(SAMPLE / "train.conll")
X, y = [extract_features(words) for words in corpus.tokens], corpus.labels
"""


def run(code, **environment):
    finished = subprocess.run(
        [sys.executable, "-c", PRELUDE + code],
        cwd=Path(__file__).parent,
        env={**os.environ, **environment},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert finished.returncode == 0, finished.stderr
    return finished.stdout.strip()


@pytest.mark.parametrize(
    "unbounded_call",
    [
        # No model gets two equal sentences with different labels right.
        "chunkwright.CRF('ap', max_iterations=10**9).fit(X * 2, y + [['X'] * len(s) for s in y])",
        "chunkwright.Tagger.train(corpus.tokens * 2, y + [['O'] * len(s) for s in y], "
        "algorithm='perceptron', iterations=10**9)",
        "small.predict(itertools.cycle(X))",
        "metrics.confidence_interval(y * 100, y * 100, samples=10**7)",
    ],
)
def test_another_thread_runs_and_ctrl_c_stops_the_call(unbounded_call):
    # The timer's thread needs the GIL to send the signal.
    code = f"""
signal.signal(signal.SIGINT, signal.default_int_handler)
small = chunkwright.CRF(max_iterations=2).fit(X[:5], y[:5])
threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    {unbounded_call}
except KeyboardInterrupt:
    print(metrics.confidence_interval(y, y, samples=9).mean)
"""
    assert run(code) == "1.0"


def test_a_forked_child_can_use_models_and_train():
    code = """
def work():
    again = chunkwright.CRF(max_iterations=3).fit(X, y)
    loaded = pickle.loads(pickle.dumps(tagger))
    interval = metrics.confidence_interval(y, y, samples=99)
    singly = [tagger.tag(words) for words in corpus.tokens[:40]]
    assert singly == tagger.tag(corpus.tokens[:40])
    return crf.predict(X), again.state_features_, singly, loaded.tag(corpus), interval

crf = chunkwright.CRF(max_iterations=3).fit(X, y)
tagger = chunkwright.Tagger.train(corpus.tokens[:99], y[:99], learner="mbl")
expected = work()
if (child := os.fork()) == 0:
    signal.alarm(100)
    os._exit(work() != expected)
print(os.waitpid(child, 0)[1], work() == expected)
"""
    assert run(code) == "0 True"


def test_the_number_of_threads_changes_no_model():
    code = """
import hashlib
print(hashlib.sha256(pickle.dumps(chunkwright.CRF(max_iterations=5).fit(X, y))).hexdigest())
"""
    assert run(code, RAYON_NUM_THREADS="1") == run(code, RAYON_NUM_THREADS="3")
