"""Templates to blocks of prose, in Jinja's sandbox."""

import os
import re
import traceback
from collections.abc import Iterable, Mapping
from functools import lru_cache, partial
from typing import Any

from jinja2 import (
    FunctionLoader,
    PackageLoader,
    StrictUndefined,
    TemplateNotFound,
    TemplateSyntaxError,
)
from jinja2.sandbox import ImmutableSandboxedEnvironment

from whyrank.errors import WhyrankError
from whyrank.render.language import Language
from whyrank.render.layout import Prose

BUILT_IN = "whyrank/"  # `whyrank/report.j2` is ours, even where the user has a report.j2
FENCE = f"\0{os.urandom(8).hex()}\0"  # marks blocks in a template's output; no user's text can hold it


class _Sandbox(ImmutableSandboxedEnvironment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        # A key wins over a method of the same name, and is found several times faster.
        return obj[attribute] if type(obj) is dict and attribute in obj else super().getattr(obj, attribute)


class Renderer:
    def __init__(self, code: str, own: Mapping[str, str]) -> None:
        self.language = language = Language(code, own)
        folder = f"{language.code}/"
        names = {name: name for name in own} | {
            n.removeprefix(folder): n for n in own if n.startswith(folder)
        }
        self.own = set(names.values())
        package = PackageLoader("whyrank.templates", "")

        def load(name: str) -> tuple[str, str, None]:
            if name in names:
                return own[names[name]], names[name], None
            source, *_ = package.get_source(self.jinja, folder + name.removeprefix(BUILT_IN))
            return source, BUILT_IN + name.removeprefix(BUILT_IN), None

        self.jinja = _Sandbox(
            loader=FunctionLoader(load),
            undefined=StrictUndefined,
            optimized=False,
        )
        self.jinja.filters |= {kind: partial(_fenced, kind) for kind in ("heading", "paragraph", "item")}
        self.jinja.filters |= {"capital": capital, "number": language.number, "percent": language.percent}
        self.jinja.filters |= {"ordinal": language.ordinal, "listed": language.listed}
        self.jinja.tests["plural"] = language.plural

    def check(self, names: Iterable[str]) -> None:
        """Raises the faults of those of the user's templates that cannot be read."""
        faults = []
        for name in (name for name in names if name.endswith(".j2")):
            try:
                self._run(name, None)
            except WhyrankError as fault:
                faults.append(str(fault))
        if faults:
            raise WhyrankError("\n".join(faults))

    def render(self, name: str, data: Mapping[str, Any]) -> list[Prose]:
        pieces = iter(self._run(name, data).split(FENCE))
        blocks = []
        for loose in pieces:
            blocks += [Prose("paragraph", p.strip("\n")) for p in re.split(r"\n\s*\n", loose) if p.strip()]
            kind, about, text = next(pieces, ""), next(pieces, ""), next(pieces, "")
            blocks += [Prose(kind, text, about)] if text else []
        return blocks

    def _run(self, name: str, data: Mapping[str, Any] | None) -> str:
        try:
            template = self.jinja.get_template(name)
            return "" if data is None else template.render(data)
        except TemplateSyntaxError as error:
            raise WhyrankError(
                f"{error.filename}:{error.lineno}: the template is faulty: {error.message}"
            ) from None
        except Exception as error:
            frames = [
                frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in self.own
            ]
            place = f"{frames[-1].filename}:{frames[-1].lineno}" if frames else name
            if isinstance(error, TemplateNotFound):
                raise WhyrankError(f"{place}: there is no template {error.name}.") from None
            if not self.own:
                raise
            problem = re.sub("'dict object' has no attribute", "there is no variable", str(error))
            raise WhyrankError(f"{place}: the template is faulty: {problem}") from None


@lru_cache(maxsize=16)
def renderer(code: str, own: tuple[tuple[str, str], ...]) -> Renderer:
    """Compiled templates are shared between models."""
    return Renderer(code, dict(own))


def _fenced(kind: str, text: str, about: str = "") -> str:
    """One block. A template's line breaks become spaces, or nothing beside punctuation."""
    text = "\n".join(filter(None, [line.strip(" \t\r") for line in text.split("\n")]))
    text = re.sub(r"\n(?:(?=[,.;:)](?:[\s,.;)]|$)|\xa0)|(?<=[(’]\n))", "", text).replace(" \xa0", "\xa0")
    return FENCE.join(["", kind, about, " ".join(filter(None, text.replace("\n", " ").split(" "))), ""])


def capital(text: str) -> str:
    """For the start of a sentence. A word such as pH or eBay is left as it is."""
    text = text.lstrip(" \n")
    return text if text[1:2].isupper() else text[:1].upper() + text[1:]
