"""A progress bar on standard error."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID


class Bar:
    """It shows once there are two items or more, if anyone could be watching."""

    def __init__(self, title: str, stack: ExitStack) -> None:
        self._title, self._stack, self._total = title, stack, 0
        self._progress: Progress | None = None

    def __call__(self, count: int = 1) -> None:
        """Count so many items as done."""
        if self._progress:
            self._progress.advance(self._task, count)

    def extend(self, count: int) -> None:
        """Expect so many more items."""
        self._total += count
        if self._progress:
            self._progress.update(self._task, total=self._total)
        elif self._total > 1 and sys.stderr.isatty():
            self._progress = self._stack.enter_context(_new_progress())
            self._task: TaskID = self._progress.add_task(self._title, total=self._total)


def _new_progress() -> "Progress":
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = [*Progress.get_default_columns(), MofNCompleteColumn()]
    # Rich would send the results to the bar's stream. That suits only a terminal that shows both.
    console = Console(stderr=True, soft_wrap=True)
    return Progress(*columns, console=console, redirect_stdout=sys.stdout.isatty())


@contextmanager
def progress_bar(title: str, total: int) -> Iterator[Bar]:
    """A bar to call after each item."""
    with ExitStack() as stack:
        bar = Bar(title, stack)
        bar.extend(total)
        yield bar
