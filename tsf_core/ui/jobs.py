"""Long work in the background. A job outlives its browser tab, and all viewers see it."""

import logging
import multiprocessing
import threading
from collections.abc import AsyncIterator, Callable, Hashable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import partial

import streamlit as st

from tsf_core.errors import Cancelled, UserError
from tsf_core.progress import Progress
from tsf_core.store.tasks import Task, run_tasks
from tsf_core.ui.access import view_only
from tsf_core.ui.text import plain

Work = Callable[[Progress], object]
_SECONDS_TO_STOP = 2


@dataclass
class Job:
    done: float = 0
    message: str = ""
    problem: str = ""
    cancelled: threading.Event = field(default_factory=threading.Event)
    finished: threading.Event = field(default_factory=threading.Event)

    def run(self, work: Work) -> None:
        try:
            work(Progress(self._report))
        except Cancelled:
            self.problem = "Cancelled. Finished steps are saved."
        except (UserError, OSError) as error:
            self.problem = str(error)
        except Exception:
            if not _shutting_down.is_set():  # else its workers were stopped under it
                logging.getLogger(__name__).exception("A background job failed")
            self.problem = "This stopped on an unexpected error, which the server's log describes."
        finally:
            self.finished.set()

    def _report(self, done: float, message: str) -> None:
        self.done, self.message = min(max(done, 0), 1), message
        if self.cancelled.is_set():
            raise Cancelled


_jobs: dict[Hashable, Job] = {}
_starting, _shutting_down = threading.Lock(), threading.Event()


def start(key: Hashable, work: Work) -> Job:
    """Start `work`, unless the job of that key is still running."""
    with _starting:
        if not running(key):
            _jobs[key] = Job()
            # A daemon, so that Ctrl-C need not wait: every file is written whole or not at all.
            threading.Thread(target=_jobs[key].run, args=(work,), daemon=True).start()
        return _jobs[key]


def running(key: Hashable) -> bool:
    return key in _jobs and not _jobs[key].finished.is_set()


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    """When the server stops, so do its jobs and their worker processes."""
    yield
    _shutting_down.set()
    for job in list(_jobs.values()):
        job.cancelled.set()
    for worker in multiprocessing.active_children():
        worker.terminate()
    for job in list(_jobs.values()):
        job.finished.wait(_SECONDS_TO_STOP)


def ready(
    key: Hashable,
    done: bool,
    work: Work,
    label: str,
    *,
    automatic: bool = False,
    watch: Callable[[], object] = lambda: None,
) -> bool:
    """Return `done`. While it is false, show the job's progress or a button (`label`) to start it.

    `key` names the job for all viewers, so include the dataset's fingerprint. `work` must save its
    result and must not call Streamlit. An `automatic` job starts unasked, even for viewers who
    may not start others. The page reruns when the job ends, or when `watch()` changes.
    """
    if done:
        return True
    problem = _jobs[key].problem if key in _jobs else ""
    if automatic and not problem and start(key, work).finished.wait(0.5):
        st.rerun()
    if running(key):
        _show_progress(key, label, watch, watch())
        return False
    if problem:
        st.warning(plain(problem))
    if view_only() and not automatic:
        st.info("This is not computed yet, and this server is view-only. Ask its owner to run it.")
    elif st.button(label, key=f"start-{key}", type="primary"):
        start(key, work)
        st.rerun()
    return False


def tasks_ready(tasks: Sequence[Task], label: str) -> bool:
    """`ready` for saved tasks. The page reruns as they finish, to show results so far."""
    key = hash(tuple(task.saved.path for task in tasks))

    def finished() -> int:
        return sum(task.saved.exists() for task in tasks)

    if 0 < (count := finished()) < len(tasks) and not running(key):
        st.caption(f"{count} of {len(tasks)} fits are done, so what is shown is partial.")
    return ready(key, count == len(tasks), partial(run_tasks, tasks), label, watch=finished)


@st.fragment(run_every=0.5)
def _show_progress(key: Hashable, label: str, watch: Callable[[], object], seen: object) -> None:
    job = _jobs[key]
    if job.finished.is_set() or watch() != seen:
        st.rerun()
    stopping = job.cancelled.is_set()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        detail = "stopping after this step" if stopping else plain(job.message or "starting")
        st.progress(job.done, f"{label}: {detail}")
        if not view_only():
            st.button("Cancel", key=f"cancel-{key}", on_click=job.cancelled.set, disabled=stopping)
