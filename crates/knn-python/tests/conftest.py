import doctest
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]


@pytest.fixture
def run_examples(tmp_path, monkeypatch):
    def run(page, **names):
        monkeypatch.chdir(tmp_path)
        # Without this, a closing fence would count as expected output.
        text = (ROOT / page).read_text(encoding="utf-8").replace("```", "")
        examples = doctest.DocTestParser().get_doctest(text, names, page, None, 0)
        result = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(examples)
        assert result.attempted and not result.failed

    return run
