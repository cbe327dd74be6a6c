"""HTML: whole pages that load nothing from outside, and fragments for notebooks."""

from base64 import b64encode
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from whyrank.escaping import escape_controls
from whyrank.render import layout
from whyrank.render.jinja import capital
from whyrank.render.language import Language
from whyrank.render.lexicon import Lexicon

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@lru_cache(maxsize=16)
def _macros(language: Language) -> Any:
    jinja = Environment(
        loader=PackageLoader("whyrank.templates", "pages"),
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


def show(lexicon: Lexicon, macro: str, *data: Any) -> Markup:
    return getattr(_macros(lexicon.language), macro)(*data)


def page(lexicon: Lexicon, title: str, body: Markup) -> str:
    return str(show(lexicon, "page", title or lexicon.language.label("untitled"), body))


def fragment(lexicon: Lexicon, body: Markup) -> str:
    return str(show(lexicon, "fragment", body))


def embedded(figure: "Figure") -> list[str]:
    """For a desktop and for a phone, as images, whose styles and names cannot meet the page's."""
    from whyrank.render.plots.canvas import NARROW, WIDTH, image

    addresses = []
    for width in (WIDTH, NARROW):
        figure.set_figwidth(width)
        addresses.append(f"data:image/svg+xml;base64,{b64encode(image(figure, 'svg')).decode()}")
    return addresses
