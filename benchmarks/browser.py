"""A real server and a real browser, for the browser tests and the timings."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, sync_playwright

from tsf_core.paths import APP_ROOT

_QUIET = ["background-networking", "component-update", "sync", "quic"]


@dataclass(frozen=True)
class Server:
    url: str
    pid: int


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def listening(
    command: Sequence[str], port: int, host: str = "127.0.0.1", **options: Any
) -> Iterator[int]:
    """Run a server until the block ends. Yields its process id once it accepts connections."""

    def accepts() -> bool:
        with socket.socket() as probe:
            return probe.connect_ex((host, port)) == 0

    with subprocess.Popen(command, stdout=subprocess.DEVNULL, **options) as process:
        try:
            while process.poll() is None and not accepts():
                time.sleep(0.02)
            yield process.pid
        finally:
            process.terminate()


@contextmanager
def serving(home: Path, **variables: str) -> Iterator[Server]:
    """`streamlit run app.py` on a free loopback port, with nothing else configured."""
    port = free_port()
    options = ["--server.headless", "true", "--server.port", str(port)]
    command = [sys.executable, "-m", "streamlit", "run", "app.py", *options]
    variables = {**os.environ, "TSF_HOME": str(home), **variables}
    with listening(command, port, cwd=APP_ROOT, env=variables) as pid:
        yield Server(f"http://127.0.0.1:{port}", pid)


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        flags = [f"--disable-{feature}" for feature in _QUIET]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
