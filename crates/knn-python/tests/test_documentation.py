import doctest
from pathlib import Path

import pytest

import knn_rs

CRATE = Path(__file__).parents[1]


@pytest.mark.parametrize("name", sorted(set(knn_rs.__all__) - {"load"}))
def test_docstring_examples(name):
    runner = doctest.DocTestRunner()
    for example in doctest.DocTestFinder().find(getattr(knn_rs, name), globs={}):
        runner.run(example)
    assert runner.tries and not runner.failures


@pytest.mark.parametrize("page", [CRATE / "README.md", CRATE.parents[1] / "docs" / "python.md"])
def test_examples_in_pages(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # Without this, a closing fence would count as expected output.
    text = page.read_text(encoding="utf-8").replace("```", "")
    result = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest(text, {}, page.name, None, 0)
    )
    assert result.attempted and not result.failed
