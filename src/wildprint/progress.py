"""Progress bars on standard error, where that is a terminal or a notebook."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

POLL_S = 0.25


@contextmanager
def progress_bar(activity: str) -> Iterator[Callable[[str, int, int | None], None]]:
    """Gives a function that takes the activity, how much is done and how much there is."""
    console = Console(stderr=True)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    hidden = not (console.is_terminal or console.is_jupyter)
    with Progress(*columns, console=console, transient=True, disable=hidden, redirect_stdout=False) as progress:
        bar = progress.add_task(activity, total=None)
        yield lambda activity, done, total: progress.update(bar, description=activity, completed=done, total=total)


@contextmanager
def polling(update: Callable[[], None]) -> Iterator[None]:
    """Calls `update` now and then while the block runs."""
    finished = threading.Event()

    def poll() -> None:
        while not finished.wait(POLL_S):
            update()

    thread = threading.Thread(target=poll, daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
