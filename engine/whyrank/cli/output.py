"""Results to standard output or a file; notices and progress to standard error."""

import os
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from whyrank.errors import WhyrankError, either
from whyrank.escaping import escape_controls
from whyrank.files import replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from whyrank.render.view import View

T = TypeVar("T")
ENDINGS = {
    ".json": "json",
    ".jsonl": "jsonl",
    ".csv": "csv",
    ".md": "markdown",
    ".html": "html",
    ".txt": "text",
}
WIDEST = 100  # characters of prose on a line
PATIENCE = 1.0  # seconds before a progress bar appears


def notice(text: str) -> None:
    print(escape_controls(text), file=sys.stderr, flush=True)


def chosen_format(format: str | None, output: Path | None, default: str = "text") -> str:
    if output and output.suffix.lower() in (".xlsx", ".xls", ".docx", ".pdf", ".png", ".svg"):
        raise WhyrankError(
            f"{output}: results are text, so expected a name ending in {either(list(ENDINGS))}."
        )
    return format or ENDINGS.get(output.suffix.lower() if output else "", default)


def write(pieces: Iterable[str], output: Path | None, inputs: Iterable[Path] = ()) -> None:
    if output:
        with replacing(output, inputs) as file:
            file.writelines(piece.encode(errors="replace") for piece in pieces)
        return
    for piece in pieces:
        if sys.stdout.isatty():
            sys.stdout.write(piece.encode(sys.stdout.encoding, "replace").decode(sys.stdout.encoding))
        else:  # the same bytes whatever the locale
            sys.stdout.buffer.write(piece.encode(errors="replace"))
        sys.stdout.flush()


def show(
    told: "View[Any]", format: str | None = None, output: Path | None = None, inputs: Iterable[Path] = ()
) -> None:
    from whyrank.render import layout

    format = chosen_format(format, output)
    if output or not sys.stdout.isatty():
        text = told.render(format)
    elif format != "text":
        text = escape_controls(told.render(format))
    else:
        colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        text = layout.text([*told.blocks(), *(told.at_a_glance() if colour else ())], prose_width(), colour)
    write([text if text.endswith("\n") else f"{text}\n"], output, inputs)


def draw(plot: Callable[[], "Figure"], path: Path | None, inputs: Iterable[Path]) -> None:
    if path is None:
        return
    if (format := path.suffix.lower()[1:]) not in ("svg", "png"):
        raise WhyrankError(f"{path}: a plot's name must end in .svg or .png.")
    from whyrank.render.plots.canvas import image

    with replacing(path, inputs) as file:
        file.write(image(plot(), format))


def prose_width() -> int | None:
    return min(shutil.get_terminal_size().columns, WIDEST) if sys.stdout.isatty() else None


def with_progress(items: Iterable[T], total: int) -> Iterator[T]:
    """The same items, with a bar once they turn out to take long and someone is watching."""
    started, items = time.monotonic(), iter(items)
    for done, item in enumerate(items, 1):
        yield item
        if done < total and time.monotonic() - started > PATIENCE and sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import Progress

            with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
                yield from progress.track(items, total, completed=done, description="Explaining")
