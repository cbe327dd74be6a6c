"""A model file or a saved model to a Model: read, check, train."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from whyrank.analysis.learning import training_set
from whyrank.errors import WhyrankError
from whyrank.model import Model
from whyrank.predictors.declared import declared_predictors
from whyrank.saved.archive import Contents, is_saved, open_saved
from whyrank.spec import External, Source, Spec
from whyrank.tables.alternatives import given_table
from whyrank.tables.table import Table


def load(
    path: str | PathLike[str],
    predictor: Any = None,
    *,
    alternatives: Any = None,
    templates: str | PathLike[str] | None = None,
) -> Model:
    """Read a .yaml, .why or .whyrank file, check it, and train its network if it has one.

    `predictor` is a fitted estimator or a function of {column: array}, and takes the place of the
    file's own preference; only its vetoes stay. `alternatives` is a table, and `templates` a
    folder, to use in place of those that the file names.
    """
    model = untrained(
        Path(path), predictor, alternatives=alternatives, templates=Path(templates) if templates else None
    )
    return trained(model) if model.examples is not None and not model.predictors else model


def trained(model: Model, examples: Table | None = None) -> Model:
    """The same model, with its networks trained on these examples, or on its own."""
    from whyrank.networks.training import train_networks

    examples = examples or model.examples
    learned = training_set(model.spec, examples)
    networks = train_networks(model.spec, learned.rows, learned.targets) if len(learned.rows) else {}
    return Model(model.spec, networks, model.alternatives, examples, model.declaration)


def untrained(
    path: Path, predictor: Any = None, *, alternatives: Any = None, templates: Path | None = None
) -> Model:
    if is_saved(path):
        saved = open_saved(path)
        declaration, spec = saved.declaration, saved.declaration.spec
        if templates:
            from whyrank.language.reading import read_templates

            spec = replace(spec, templates=read_templates(templates))
    else:
        from whyrank.language.reading import read_model  # a saved model need not wait for pydantic

        saved, declaration = None, read_model(path, templates)
        spec = declaration.spec
    if predictor is not None:
        spec = spec.with_preference(External())
    given = (Path(alternatives),) if isinstance(alternatives, str | PathLike) else ()
    declaration = replace(declaration, spec=spec, files=declaration.files + given)

    listed, examples = _tables(spec, saved, alternatives)
    if predictor is not None:
        from whyrank.predictors.external.predictor import external_predictors

        return Model(spec, external_predictors(predictor, spec), listed, None, declaration)
    predictors = declared_predictors(spec) or (saved.networks if saved else {})
    return Model(spec, predictors, listed, examples, declaration, saved.assessments if saved else None)


def _tables(spec: Spec, saved: Contents | None, alternatives: Any) -> tuple[Table | None, Table | None]:
    """The alternatives and the examples, with the faults of both at once."""
    faults = []

    def read(source: Any, examples: bool = False) -> Table | None:
        try:
            return None if source is None else given_table(source, spec, examples)
        except WhyrankError as error:
            faults.append(str(error))
            return None

    if saved:  # it holds its tables, and never reads the files that they came from
        tables = saved.alternatives if alternatives is None else read(alternatives), saved.examples
    else:
        taught = spec.learning.examples if spec.learning else Source()
        # An examples file that is not there yet is one that `teach` will start.
        there = taught.rows or (taught.file and taught.file.exists())
        tables = (
            read(spec.alternatives if alternatives is None else alternatives),
            read(taught, True) if there else None,
        )
    if faults:
        raise WhyrankError("\n\n".join(dict.fromkeys(faults)))
    return tables
