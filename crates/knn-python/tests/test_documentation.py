import doctest

import pytest

import knn_rs


@pytest.mark.parametrize("name", sorted(set(knn_rs.__all__) - {"load"}))
def test_docstring_examples(name):
    runner = doctest.DocTestRunner()
    for example in doctest.DocTestFinder().find(getattr(knn_rs, name), globs={}):
        runner.run(example)
    assert runner.tries and not runner.failures


@pytest.mark.parametrize("page", ["README.md", "crates/knn-python/README.md", "docs/python.md"])
def test_examples_in_pages(page, run_examples):
    run_examples(page)
