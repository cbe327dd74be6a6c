"""A model file, with those that it extends and its templates, to a Spec."""

from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from whyrank.errors import WhyrankError, quoted
from whyrank.files import read_text
from whyrank.language import limits
from whyrank.language.check.model import check_model
from whyrank.language.document import Declaration, Faults, Node


def read_model(path: Path, templates: Path | None = None) -> Declaration:
    """`templates` is a folder to use in place of the one that the file names."""
    faults = Faults()
    document, files = _extended(path, faults)
    if templates is None and (named := document.entries.get("templates")) and isinstance(named.value, str):
        templates = named.place.file.parent / named.value if named.value else None
    own = read_templates(templates) if templates else {}
    files += tuple(templates / name for name in own) if templates else ()
    spec = check_model(document, own, faults)
    sources = (spec.alternatives, spec.learning and spec.learning.examples)
    return Declaration(
        spec, document, (*files, *(source.file for source in sources if source and source.file))
    )


def read_templates(folder: Path) -> dict[str, str]:
    if not folder.is_dir():
        raise WhyrankError(f"{folder}: there is no such folder of templates.")
    found = chain.from_iterable(map(folder.glob, ("*.j2", "*/*.j2", "words.json", "*/words.json")))
    paths = sorted(islice(found, limits.TEMPLATES + 1))
    if len(paths) > limits.TEMPLATES:
        raise WhyrankError(
            f"{folder}: this folder holds more than the limit of {limits.TEMPLATES} templates."
        )
    return {path.relative_to(folder).as_posix(): read_text(path, limits.BYTES) for path in paths}


def _extended(path: Path, faults: Faults) -> tuple[Node, tuple[Path, ...]]:
    document, files = _read(path, faults), [path]
    while (base := document.entries.get("extends")) and isinstance(base.value, str) and base.value:
        path = base.place.file.parent / base.value
        if not path.is_file():
            faults.stop(base.place, f"there is no file {quoted(path)}. Paths are relative to this file.")
        if any(path.samefile(file) for file in files):
            circle = " → ".join(file.name for file in (*files, path))
            faults.stop(base.place, f"these files extend each other in a cycle: {circle}.")
        files.append(path)
        if len(files) > limits.EXTENDS or sum(file.stat().st_size for file in files) > limits.BYTES:
            most = f"{limits.EXTENDS} files and {limits.BYTES:,} bytes"
            faults.stop(base.place, f"this chain of extended files is past the limit of {most}.")
        own = {key: node for key, node in document.entries.items() if key != "extends"}
        document = replace(document, value=own).over(_read(path, faults))
    return document, tuple(files)


def is_dsl(path: Path) -> bool:
    if path.suffix.lower() not in (".yaml", ".yml", ".json", ".why"):
        raise WhyrankError(f"{path}: expected a model file ending in .yaml or .why, or a saved .whyrank.")
    return path.suffix.lower() == ".why"


def _read(path: Path, faults: Faults) -> Node:
    # Each parser is slow to import, and most files need only one.
    if is_dsl(path):
        from whyrank.language.dsl_reader import read_dsl as read
    else:
        from whyrank.language.yaml_reader import read_yaml as read
    document = read(read_text(path, limits.BYTES), path, faults)
    if not isinstance(document.value, dict):
        faults.stop(document.place, "a model file holds keys with values, such as criteria: and preference:.")
    return document
