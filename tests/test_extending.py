"""The architecture page's model and page each take one new file and one line."""

import shutil
import subprocess
import sys

import pytest

from tests.docs import ROOT, examples

DOC = "docs/architecture.md"
MODEL, PAGE = examples(DOC, "python")
ADDITIONS = {
    "model": (
        ("tsf_core/models/record.py", MODEL),
        (
            "tsf_core/models/catalogue.py",
            '("matrix"',
            '("record", "Track record", "record:Record"),',
        ),
        ["tests/models/test_every_model.py", "-k", "record"],
    ),
    "page": (
        ("pages/sources.py", PAGE),
        ("app.py", '("data"', '("sources", "Sources", "list"),'),
        ["tests/pages/test_every_page.py", "-k", "opens and sources"],
    ),
}


@pytest.mark.parametrize(("new", "edit", "tests"), ADDITIONS.values(), ids=ADDITIONS)
def test_the_shared_tests_find_and_pass_an_addition(tmp_path, new, edit, tests):
    tree = shutil.copytree(ROOT, tmp_path / "tsf", ignore=shutil.ignore_patterns(".*", "__py*"))
    (path, code), (registry, before, line) = new, edit
    assert line in (ROOT / DOC).read_text("utf-8")
    (tree / path).write_text(code, "utf-8")
    listed = (tree / registry).read_text("utf-8")
    (tree / registry).write_text(listed.replace(before, line + before), "utf-8")
    run = subprocess.run([sys.executable, "-m", "pytest", "-q", *tests], cwd=tree, check=False)
    assert run.returncode == 0  # and it is 5 if no test took the addition up
