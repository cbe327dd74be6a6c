"""A model document for a fitted estimator, drafted from a table in a file."""

from collections.abc import Mapping
from io import StringIO
from typing import Any

from whyrank.drafting.estimator import PLACE, draft
from whyrank.errors import WhyrankError, unknown
from whyrank.language.document import Declaration, Node
from whyrank.predictors.external.columns.inputs import sources
from whyrank.spec import Source
from whyrank.tables.formats.opening import open_file
from whyrank.tables.structure.headers import likely_header


def draft_from_file(
    model: Any, source: Source, target: str | None, better: Mapping[str, str]
) -> tuple[Declaration, Any, Node]:
    """The declaration, the table as a frame, and a document that lists the table as the alternatives."""
    try:
        import pandas as pd
    except ImportError:
        raise WhyrankError("drafting for a predictor needs pandas. Install it.") from None

    # The estimator was most likely fitted on pandas' reading of this table, so pandas types the columns.
    raw = open_file(source, likely_header)
    titled = [place for place, title in enumerate(raw.header) if title]
    text = pd.DataFrame({raw.header[place]: raw.columns[place].texts() for place in titled}).to_csv(
        index=False
    )
    frame = pd.read_csv(StringIO(text), decimal=source.decimal or raw.usual_mark or ".", low_memory=False)
    if target is not None and target not in frame:
        raise WhyrankError(f"{raw.source}: {unknown('column', target, frame.columns)}")
    frame = frame.drop(columns=target or [])
    declaration, frame = draft(model, frame, outcome=target, better=better)
    unused = frame.drop(columns=list(sources(declaration.spec.criteria)))
    names = [title for title, column in unused.items() if column.is_unique and column.dtype.kind != "f"]
    names.sort(key=lambda title: unused[title].dtype.kind in "iu")  # words name rows better than numbers
    listed = {"file": source.file, "name": names and names[0], "sheet": raw.sheet, "decimal": source.decimal}
    document = {"alternatives": {key: str(value) for key, value in listed.items() if value}}
    return declaration, frame, Node.of(document, PLACE)
