"""Saved models: one zip file of JSON and numpy arrays, with no pickle.

model.json holds the format's version, the checked Spec, the document that it came from (for `convert`),
the tables' names and notes, and how well each network learned. A network is its arrays, by field name.
"""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from whyrank.errors import WhyrankError
from whyrank.files import replacing
from whyrank.language.check.model import check_model
from whyrank.language.document import Declaration, Faults, Node, Place
from whyrank.networks.inka.network import Inka
from whyrank.networks.value_units.network import ValueUnits
from whyrank.predictors.protocols import Predictor
from whyrank.results.learning import Assessment
from whyrank.tables.table import Table

FORMAT = 1
UNPACKED = 1_000_000_000  # bytes in all
DESCRIPTION = 100_000_000  # of which model.json
DIGEST = "sha256"  # of each other member
NETWORKS: Mapping[str, Any] = {"inka": Inka, "value-units": ValueUnits}
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    ValueError,
    TypeError,
    AttributeError,
    RuntimeError,
    MemoryError,
)


@dataclass(frozen=True, eq=False)
class Contents:
    declaration: Declaration
    alternatives: Table | None
    examples: Table | None
    networks: Mapping[str, Predictor]  # by outcome, like the assessments
    assessments: Mapping[str, Assessment]


def is_saved(path: Path) -> bool:
    return path.suffix.lower() == ".whyrank"


def save(contents: Contents, path: Path, inputs: Iterable[Path]) -> None:
    if not is_saved(path):
        raise WhyrankError(f"{path}: a saved model's name must end in .whyrank.")
    spec = contents.declaration.spec
    arrays: dict[str, Any] = {}
    description: dict[str, Any] = {
        "format": FORMAT,
        "document": contents.declaration.document.moved(path.parent).plain(),
        "spec": {"Spec": {"templates": {"Mapping": spec.templates}}},
        "assessments": {name: asdict(found) for name, found in contents.assessments.items()},
    }
    for kind, table in (("alternatives", contents.alternatives), ("examples", contents.examples)):
        if table is not None:
            description[kind] = {
                "source": Path(table.source).name,
                "names": list(table.names),
                "notes": list(table.notes),
            }
            arrays |= {f"{kind}/rows": table.rows, f"{kind}/lines": table.lines}
            arrays |= {
                f"{kind}/targets/{i}": table.targets[o.name]
                for i, o in enumerate(spec.outcomes)
                if table.targets
            }
    for i, outcome in enumerate(spec.outcomes):
        if is_dataclass(network := contents.networks.get(outcome.name)):
            arrays |= {
                f"networks/{i}/{field.name}": getattr(network, field.name) for field in fields(network)[2:]
            }

    text = json.dumps(description, allow_nan=False).encode()
    _check_size(path, len(text), sum([np.asarray(array).nbytes + 1000 for array in arrays.values()]))
    members = {"model.json": text}
    for name, array in arrays.items():
        np.save(packed := io.BytesIO(), array, allow_pickle=False)
        members[f"{name}.npy"] = packed.getvalue()
    members[DIGEST] = _digest(io.BytesIO(member) for member in members.values())
    with replacing(path, inputs) as file, zipfile.ZipFile(file, "w") as archive:
        for name, member in members.items():
            # A bare ZipInfo has a fixed date, so that the same model gives the same bytes.
            archive.writestr(zipfile.ZipInfo(name), member, zipfile.ZIP_DEFLATED, 1)


def _digest(members: Iterable[Any]) -> bytes:
    return b"\n".join(hashlib.file_digest(member, "sha256").hexdigest().encode() for member in members)


def _check_size(path: Path, description: int, arrays: int) -> None:
    if description > DESCRIPTION or description + arrays > UNPACKED:
        limit = f"{UNPACKED:,} bytes, {DESCRIPTION:,} of them text"
        raise WhyrankError(f"{path}: unpacked, this model is larger than the limit of {limit}.")


def open_saved(path: Path) -> Contents:
    try:
        with zipfile.ZipFile(path) as archive:
            if any(member.compress_type > zipfile.ZIP_DEFLATED for member in archive.infolist()):
                raise ValueError("other methods unpack with no bound")
            size = archive.getinfo("model.json").file_size
            _check_size(path, size, sum(member.file_size for member in archive.infolist()) - size)
            return _contents(archive, path)
    except DAMAGE:
        raise WhyrankError(
            f"{path}: this file is damaged, or is not a saved whyrank model. Save it again."
        ) from None
    except OSError as error:
        raise WhyrankError(f"{path}: cannot be read: {error.strerror or 'it is damaged'}.") from None


def _contents(archive: zipfile.ZipFile, path: Path) -> Contents:
    with archive.open("model.json") as file:
        description = json.loads(file.read(DESCRIPTION))
    if description["format"] > FORMAT:
        versions = f"format {description['format']}, and this one reads up to format {FORMAT}"
        raise WhyrankError(f"{path}: a newer whyrank saved this file, in {versions}. Upgrade whyrank.")
    # What was saved had been checked, so whatever is unchanged can be trusted.
    members = [member for member in archive.infolist() if member.filename != DIGEST]
    with archive.open(DIGEST) as file:
        if file.read(DESCRIPTION) != _digest(map(archive.open, members)):
            raise ValueError("changed since it was saved")
    document = Node.of(description["document"], Place(path))
    spec = check_model(document, description["spec"]["Spec"]["templates"]["Mapping"], Faults())
    declaration = Declaration(spec, document, (path,))

    def array(name: str) -> Any:
        with archive.open(f"{name}.npy") as file:
            return np.lib.format.read_array(file, allow_pickle=False)

    def table(kind: str) -> Table | None:
        if not (about := description.get(kind)):
            return None
        outcomes = enumerate(spec.outcomes if kind == "examples" else ())
        targets = {outcome.name: array(f"{kind}/targets/{i}") for i, outcome in outcomes}
        rows, lines = array(f"{kind}/rows"), array(f"{kind}/lines")
        return Table(about["source"], about["names"], lines, rows, targets, about["notes"])

    networks = {}
    for i, outcome in enumerate(spec.outcomes):
        if spec.learning and outcome.name in description["assessments"]:
            kind = NETWORKS[spec.learning.network]
            arrays = (array(f"networks/{i}/{field.name}") for field in fields(kind)[2:])
            networks[outcome.name] = kind(spec.criteria, outcome, *arrays)
    return Contents(
        declaration,
        table("alternatives"),
        table("examples"),
        networks,
        {name: Assessment(**found) for name, found in description["assessments"].items()},
    )
