"""The manual's snippets run, each page's from top to bottom."""

import re
import shutil

import pytest
from conftest import ROOT


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_snippets(page, run_python, tmp_path):
    shutil.copytree(ROOT / "examples/models", tmp_path / "examples/models")
    run_python("\n".join(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)))
    assert (tmp_path / "sample.png").exists()
