"""HTML: whole pages that load nothing from outside, and fragments for notebooks."""

from base64 import b64encode
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from whyrank.escaping import escape_controls
from whyrank.telling import layout
from whyrank.telling.bytecode import Bytecode
from whyrank.telling.language import Language
from whyrank.telling.rendering import capital
from whyrank.telling.voice import Voice

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@lru_cache(maxsize=16)
def _macros(language: Language) -> Any:
    jinja = Environment(
        loader=PackageLoader("whyrank.templates", "pages"),
        bytecode_cache=Bytecode("pages"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: escape_controls(value) if type(value) is str else value,
    )
    jinja.filters |= {
        "percent": language.percent,
        "number": language.number,
        "capital": capital,
        "runs": layout.runs,
    }
    jinja.globals |= {"label": language.label, "code": language.code, "zip": zip}
    return jinja.get_template("pages.j2").module


def show(voice: Voice, macro: str, *data: Any) -> Markup:
    return getattr(_macros(voice.language), macro)(*data)


def page(voice: Voice, title: str, body: Markup) -> str:
    return str(show(voice, "page", title or voice.language.label("untitled"), body))


def fragment(voice: Voice, body: Markup) -> str:
    return str(show(voice, "fragment", body))


def embedded(figure: "Figure") -> list[str]:
    """For a desktop and for a phone, as images, whose styles and names cannot meet the page's."""
    from whyrank.telling.canvas import NARROW, WIDTH, image

    addresses = []
    for width in (WIDTH, NARROW):
        figure.set_figwidth(width)
        addresses.append(f"data:image/svg+xml;base64,{b64encode(image(figure, 'svg')).decode()}")
    return addresses
