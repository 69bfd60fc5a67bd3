"""The examples in the manual run."""

import re
import shutil

from conftest import SAMPLE


def test_the_examples_run(tmp_path, monkeypatch, capsys):
    manual = (SAMPLE.parents[1] / "docs" / "python.md").read_text(encoding="utf-8")
    monkeypatch.chdir(shutil.copytree(SAMPLE, tmp_path / "sample"))
    names = {}
    for example in re.findall(r"```python\n(.*?)```", manual, re.DOTALL):
        # That one needs a cluster; test_dask.py has its own.
        if "Client(" not in example:
            exec(example, names)
    printed = capsys.readouterr().out
    assert "micro avg" in printed
    assert "=> sail" in printed
