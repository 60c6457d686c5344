"""Progress on standard error."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache

from rich.console import Console
from rich.live import Live
from rich.progress import Progress
from rich.spinner import Spinner


@contextmanager
def progress_bar(also_in_logs: bool = False) -> Iterator[Callable[[str, float], None]]:
    """Gives a function of a stage and the fraction done. The bar shows only on a terminal.

    Elsewhere, ``also_in_logs`` writes a line for every tenth.
    """
    console = Console(stderr=True)
    if also_in_logs and not console.is_terminal:
        tell = cache(lambda stage, tenths: console.out(f"{stage}: {10 * tenths}%"))
        yield lambda stage, fraction: tell(stage, int(10 * fraction))
        return
    with Progress(
        console=console, transient=True, disable=not console.is_terminal, redirect_stdout=False
    ) as bar:
        task = bar.add_task("", total=1)
        yield lambda stage, fraction: bar.update(task, description=stage, completed=fraction)


def spinner(stage: str, output: object = None) -> AbstractContextManager[object]:
    """For work of unknown length, on a terminal. It would spoil an ``output`` that goes to the screen."""
    if str(output) == "-":
        return nullcontext()
    # Unlike a Status, this draws at once. A warning that met the first drawing would stand in its line.
    return Live(Spinner("dots", stage, style="status.spinner"), console=Console(stderr=True), transient=True)
