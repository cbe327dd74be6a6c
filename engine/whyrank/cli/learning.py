"""Commands about a network: train, suggest, similar and inspect."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from whyrank.cli import options
from whyrank.cli.output import chosen_format, draw, notice, show, write

if TYPE_CHECKING:
    from whyrank.model import Model


@click.command()
@options.with_model()
@options.formats()
@click.option("-o", "--output", type=options.FILE, metavar="FILE", help="Save the model, as FILE.whyrank.")
@click.option(
    "--weights-out",
    type=options.FILE,
    metavar="FILE",
    help="Write the nearest declared model, as .yaml or .why.",
)
@options.outcome
def train(
    model: "Model", format: str | None, output: Path | None, weights_out: Path | None, outcome: str | None
) -> None:
    """Train the network, report how well it learned, and save it."""
    if output:
        model.save(output)
    if model.spec.learning or not output:
        show(model.training(), format)
    if output:
        notice(f"Saved as {output}.")
    if weights_out:
        nearest = model.save_weights(weights_out, outcome=outcome)
        if format in (None, "text", "markdown"):
            write(["\n"], None)
            show(nearest, format)
        else:  # standard output stays one document
            notice(str(nearest))
        notice(f"Wrote {weights_out}.")


@click.command()
@options.with_model()
@click.option(
    "--count", type=click.IntRange(1, 1000), default=5, show_default=True, metavar="N", help="How many."
)
@click.option("--pairs", is_flag=True, help="List pairs to choose between.")
@options.outcome
@options.formats()
@options.output
def suggest(
    model: "Model", count: int, pairs: bool, outcome: str | None, format: str | None, output: Path | None
) -> None:
    """List the examples most worth scoring next, as CSV."""
    found = model.suggestions(count, outcome=outcome, pairs=pairs)
    show(found, chosen_format(format, output, "csv"), output, model.files)


@click.command()
@options.with_model()
@click.argument("name")
@click.option("--count", type=click.IntRange(1), default=3, show_default=True, metavar="N", help="How many.")
@options.outcome
@options.formats()
@options.output
def similar(
    model: "Model", name: str, count: int, outcome: str | None, format: str | None, output: Path | None
) -> None:
    """Show the examples closest to NAME, with their notes."""
    show(model.similar(name, count, outcome=outcome), format, output, model.files)


@click.command()
@options.with_model()
@click.option("--faithful", is_flag=True, help="Longer rules, which also hold near the examples.")
@click.option(
    "--rules-out", type=options.FILE, metavar="FILE", help="Write the rules as a .yaml or .why model."
)
@options.outcome
@options.formats()
@options.output
@options.plot("the jittered density plots")
def inspect(
    model: "Model",
    plot: Path | None,
    faithful: bool,
    rules_out: Path | None,
    outcome: str | None,
    format: str | None,
    output: Path | None,
) -> None:
    """Open up a value-unit network into bands and rules."""
    inspection = model.inspect(faithful=faithful, outcome=outcome)
    draw(inspection.plot, plot, model.files)
    if rules_out:
        model.save_rules(rules_out, inspection)
    show(inspection, format, output, model.files)
