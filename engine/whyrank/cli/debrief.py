"""`whyrank debrief`: a letter to one who lost, or one to each."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from whyrank.cli import options
from whyrank.cli.output import ENDINGS, chosen_format, notice, show, write
from whyrank.errors import WhyrankError

if TYPE_CHECKING:
    from whyrank.model import Model
    from whyrank.render.views.debrief import DebriefView

LETTER_ENDINGS = ENDINGS | {".docx": "docx"}


@click.command()
@options.with_model()
@click.argument("name", required=False)
@click.option("--all", "everyone", is_flag=True, help="A letter for each loser, in the folder named by -o.")
@click.option("--disclose", is_flag=True, help="Also give the winner's values, and the comments on them.")
@options.outcome
@options.formats("docx")
@options.output
def debrief(
    model: "Model",
    name: str | None,
    everyone: bool,
    disclose: bool,
    outcome: str | None,
    format: str | None,
    output: Path | None,
) -> None:
    """Write to NAME why it lost, giving away nothing of any third party."""
    if everyone == (name is not None):
        raise click.UsageError("name one alternative, or give --all.")
    if name is not None:
        _write(model.debrief(name, disclose=disclose, outcome=outcome), format, output, model.files)
        return
    if output is None or output.suffix.lower() in LETTER_ENDINGS:
        raise click.UsageError(
            "each letter is a file of its own. Name a folder, as in -o letters --format docx."
        )
    from whyrank.render.views.debrief import by_file_name, file_stem

    letters, format = model.debrief_all(disclose=disclose, outcome=outcome), format or "text"
    try:
        output.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise WhyrankError(f"{output}: cannot be made a folder: {error.strerror}.") from None
    ending = next(ending for ending, own in LETTER_ENDINGS.items() if own == format)
    named = by_file_name(letters)
    winners = {file_stem(letter.result.winner) for letter in letters} - named.keys()
    earlier = (output / f"{stem}{each}" for stem in winners for each in LETTER_ENDINGS)
    if stale := next(filter(Path.exists, earlier), None):
        advice = "Delete it, or name another folder."
        raise WhyrankError(f"{stale}: this may be an earlier letter to the one that now wins. {advice}")
    for stem, letter in named.items():
        _write(letter, format, output / f"{stem}{ending}", model.files)
    notice(f"Wrote {len(letters):,} {'letter' if len(letters) == 1 else 'letters'} in {output}.")


def _write(letter: "DebriefView", format: str | None, output: Path | None, inputs: Iterable[Path]) -> None:
    if (format := chosen_format(format, output, endings=LETTER_ENDINGS)) == "docx":
        write([letter.docx()], output, inputs)
    else:
        show(letter, format, output, inputs)
