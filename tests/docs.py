"""The docs' code blocks, as tests run them."""

import os
import re
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent


def examples(doc, language, changes=None):
    """Each block of `language` in a doc. `changes` swaps what must differ on a test machine."""
    blocks = re.findall(rf"```{language}\n(.*?)```", (ROOT / doc).read_text("utf-8"), re.S)
    for old, new in (changes or {}).items():
        assert any(old in block for block in blocks), f"{doc} no longer says {old}"
        blocks = [block.replace(old, str(new)) for block in blocks]
    return blocks


def shell_variables(home):
    """Those of a shell in which TSF is installed."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return {**os.environ, "TSF_HOME": str(home), "PATH": path}
