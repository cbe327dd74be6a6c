"""A Spec as plain JSON values, and back.

A saved model opens through this, with no parsing or checking to wait for. The names of the
classes and fields below are therefore part of its format.
"""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

from whyrank import spec
from whyrank.spec import rules

KINDS = {
    name: kind
    for module in (spec, rules)
    for name, kind in vars(module).items()
    if isinstance(kind, type) and is_dataclass(kind)
}


def to_plain(value: Any) -> Any:
    """Whatever is not a tuple or a scalar becomes a mapping from its kind to its content."""
    if is_dataclass(value):
        return {type(value).__name__: {f.name: to_plain(getattr(value, f.name)) for f in fields(value)}}
    if isinstance(value, Mapping):
        return {"Mapping": {key: to_plain(inner) for key, inner in value.items()}}
    if isinstance(value, Path):
        return {"Path": value.name}  # only for messages: where it lay is nobody else's business
    return [to_plain(inner) for inner in value] if isinstance(value, tuple) else value


def from_plain(data: Any) -> Any:
    if not isinstance(data, dict):
        return tuple(map(from_plain, data)) if isinstance(data, list) else data
    ((kind, content),) = data.items()
    if kind == "Path":
        return Path(content)
    entries = {key: from_plain(inner) for key, inner in content.items()}
    return entries if kind == "Mapping" else KINDS[kind](**entries)
