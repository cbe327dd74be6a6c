"""Commands for writing model files: check, convert and schema."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from whyrank.cli import options
from whyrank.cli.output import draw, notice, write
from whyrank.escaping import escape_controls

if TYPE_CHECKING:
    from whyrank.model import Model


@click.command()
@options.with_model(train=False)
@options.plot("the terms")
def check(model: "Model", plot: Path | None) -> None:
    """Report every fault in a model, its tables and its templates."""
    spec = model.spec
    model.lexicon.renderer.check(spec.templates)
    draw(model.plot_terms, plot, model.files)
    tables = {"alternative": model.alternatives, "example": model.examples}
    counts = {"criterion": len(spec.criteria), "concept": len(spec.concepts)}
    counts |= {kind: len(table.rows) for kind, table in tables.items() if table}
    told = (
        f"{n:,} {kind if n == 1 else 'criteria' if kind == 'criterion' else kind + 's'}"
        for kind, n in counts.items()
        if n
    )
    write([escape_controls(f"{model.files[0]} has no faults: {', '.join(told)}.\n")], None)
    for doubt in doubts(model):
        notice(doubt)
    if spec.learning and not (model.examples and len(model.examples.complete.rows)):
        notice(f"It has no examples yet in {spec.learning.examples.file}. `whyrank teach` asks for some.")
    elif not (spec.learning or model.predictors):
        notice("It has neither `preference` nor `learn`, so it needs a predictor to give scores.")


def doubts(model: "Model") -> Iterator[str]:
    """What is legal, but seldom meant."""
    from whyrank.predictors.declared.breakpoints import truth_range
    from whyrank.spec.rules import tests

    spec = model.spec
    for rule in spec.rules:
        for test in tests(rule.condition):
            criterion = spec.criteria[test.column]
            least, most = truth_range(test, criterion)
            if least == most:
                how = "always" if most else "never"
                yield f"In `{rule.text}`, the test of {criterion.name} is {how} true within its range."
    if spec.language.startswith("fr") and all(
        node.noun.gender == "masculine" for node in spec.nodes.values()
    ):
        yield "Every label is told as masculine. Mark any that is not with `gender: feminine`."


@click.command()
@click.argument("model", type=options.FILE)
@click.option(
    "-o", "--output", type=options.FILE, required=True, metavar="FILE", help="A .yaml or .why file."
)
def convert(model: Path, output: Path) -> None:
    """Turn YAML into the DSL, or back.

    The new file stands alone: it holds all that MODEL extends. Comments are not carried over.
    """
    from whyrank.language.reading import read_model
    from whyrank.language.writing import model_text
    from whyrank.saved.archive import is_saved, open_saved

    declaration = open_saved(model).declaration if is_saved(model) else read_model(model)
    write([model_text(declaration.document, output)], output, declaration.files)


@click.command()
@options.output
def schema(output: Path | None) -> None:
    """Print the JSON Schema of model files, for editors."""
    from whyrank.language.schema import ModelFile

    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    write([json.dumps(dialect | ModelFile.model_json_schema(), indent=2), "\n"], output)
