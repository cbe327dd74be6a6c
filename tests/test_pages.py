"""Reports in a real browser, plots, notebooks, and users' text in all of them."""

import csv
import io
import json
import os
import re
import shutil
from base64 import b64decode
from xml.etree import ElementTree

import numpy as np
import pytest

import whyrank
from builders import by_name, walk
from whyrank.render.plots.canvas import image

NAMES = [
    "<b>R&D</b>",
    "a|b",
    "[red]",
    "{{ 7*7 }}",
    "=1+1",
    r"$\x^$ and $5",
    "# 1. *x*",
    '"><script>alert(1)</script>',
]


@pytest.fixture(scope="module")
def browser():
    found = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    if not found:
        pytest.skip("Chromium is not on the PATH, nor named by CHROMIUM")
    quiet = [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-quic",
    ]
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found, args=quiet)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a result's page, which must ask for nothing else and log nothing."""
    events, page = [], browser.new_page()
    for event in ("console", "pageerror", "dialog"):
        page.on(event, events.append)
    page.on(
        "request",
        lambda request: request.url.startswith(("data:", tmp_path.as_uri())) or events.append(request),
    )

    def show(told):
        (path := tmp_path / "page.html").write_text(told.render("html"), "utf-8")
        page.goto(path.as_uri())
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        return page

    yield show
    page.close()
    assert not events


@pytest.fixture
def odd(put):
    """A model in which every text is one that some format would take for its own."""
    rows = [
        {"name": name, "a": str(i), "b": NAMES[i % 2]} for i, name in enumerate([*NAMES, "\x1b[2Jred\x9b"])
    ]
    criteria = {
        "a": {"range": [0, 9], "better": "higher", "label": NAMES[5], "unit": "<i>"},
        "b": {"levels": NAMES[:2], "better": "higher", "label": NAMES[3]},
    }
    model = {
        "title": NAMES[7],
        "criteria": criteria,
        "alternatives": rows,
        "preference": {"weights": {"a": 5, "b": 1}},
    }
    return whyrank.load(put("odd.yaml", json.dumps(model | {"concepts": {NAMES[7]: ["b"]}})))


def texts(svg):
    return [element.text for element in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def number(text):
    return float(re.sub(r"[^\d.-]", "", text.replace("−", "-")))


@pytest.mark.parametrize("name", ["siting/declared", "siting/learned", "cars/declared"])
def test_the_numbers_on_the_page_are_those_of_the_json(name, show, request):
    folder = (
        request.getfixturevalue("examples") if "cars" in name else request.getfixturevalue("siting").parent
    )
    report = whyrank.load(folder / f"{name}.yaml").report()
    page, figures = show(report), report.to_dict()
    assert len(report.render("html").encode()) < 3_000_000

    rows = page.eval_on_selector_all(
        ".ranking tbody tr", "rows => rows.map(r => [...r.cells].map(c => c.textContent))"
    )
    expected = [
        (line["rank"], line["name"], pytest.approx(line["score"], abs=0.0501)) for line in figures["ranking"]
    ]
    assert [(int(rank), name, number(score)) for rank, name, score, *_ in rows] == expected

    read = """parts => parts.map(part =>
        [part.dataset.part, ...[...part.querySelectorAll('data')].slice(0, 2).map(d => d.textContent)])"""
    for place, explanation in enumerate(figures["explanations"], 1):
        shown = {
            key: cells for key, *cells in page.eval_on_selector_all(f"#alternative-{place} [data-part]", read)
        }
        assert len(shown) == len(list(walk(explanation["parts"])))
        for part in walk(explanation["parts"]):
            expected = [100 * part[key] for key in ("utility", "importance") if part[key] is not None]
            assert list(map(number, shown[part["name"]])) == pytest.approx(expected, abs=0.501)
        standing = page.text_content(f"#alternative-{place} > p")
        if not explanation["vetoes"]:
            assert number(re.search(r"scores ([\d.]+)", standing)[1]) == pytest.approx(
                explanation["score"], abs=0.0501
            )

    shares = {
        key: sum(map(number, cells)) for key, *cells in page.eval_on_selector_all(".shares [data-part]", read)
    }
    assert shares == {
        part["name"]: pytest.approx(part["share"], abs=0.0501) for part in walk(figures["margin"]["parts"])
    }


def test_on_a_phone_by_keyboard_and_on_paper(siting, show):
    page = show(whyrank.load(siting / "french.yaml").report())
    assert page.get_attribute("html", "lang") == "fr"
    second = page.locator("#alternative-2 > p").first
    assert not second.is_visible()
    page.locator(".alternative > summary").nth(1).focus()
    for key in ("Enter", "Tab", "Enter"):
        page.keyboard.press(key)
    assert page.locator("#alternative-2 .inside > p").first.is_visible()

    page.set_viewport_size({"width": 340, "height": 700})
    page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    page.evaluate("document.querySelectorAll('details').forEach(part => part.open = false)")
    page.emulate_media(media="print")
    assert page.evaluate("[...document.querySelectorAll('.inside p')].every(p => p.checkVisibility())")
    assert page.pdf().count(b"/Type /Page\n") > 10


def test_a_value_unit_report_has_its_plots_and_rules(show, request):
    model = whyrank.load(request.config.rootpath / "examples" / "loans" / "model.yaml")
    page = show(model.report(2))
    assert "Hidden unit 3" in texts(b64decode(page.get_attribute("#network img", "src").partition(",")[2]))
    assert page.locator("#network ul").last.locator("li").count() == len(model.inspect().to_dict()["rules"])


def test_text_stays_text_on_a_page(odd, show):
    page = show(odd.report())
    assert page.title() == page.text_content("h1") == NAMES[7]
    assert set(NAMES) < set(page.locator(".ranking a").all_text_contents())
    assert not page.locator("b, i, script").count()
    assert NAMES[0] in show(odd.compare(NAMES[0], NAMES[5])).text_content("main > p")


def test_text_stays_text_in_markdown_terminals_and_spreadsheets(odd):
    markdown = pytest.importorskip("markdown_it").MarkdownIt("commonmark").enable("table")

    def read_back(told):
        return ElementTree.fromstring(f"<p>{markdown.render(told.render('markdown'))}</p>")

    assert set(NAMES) < {cell.text for cell in read_back(odd.rank()).iter("td")}
    for name in NAMES:
        assert [p.text for p in read_back(odd.explain(name))] == str(odd.explain(name)).split("\n\n")
    for format in ("text", "markdown", "json", "html"):
        assert not re.search("[\x1b\x9b]", odd.report().render(format))
    assert not [row for row in csv.reader(io.StringIO(odd.rank().render("csv"))) if row[0].startswith("=")]


def test_text_stays_text_in_plots(odd):
    explanation = odd.explain(NAMES[5])
    for figure in (
        explanation.plot(),
        explanation.plot("a"),
        explanation.plot("b", "a"),
        odd.plot_overview(),
    ):
        assert NAMES[5] in texts(image(figure, "svg"))
    assert set(NAMES[4:6]) < set(texts(image(odd.compare(*NAMES[4:6]).plot(), "svg")))


def test_plots_draw_the_figures(siting):
    model = whyrank.load(siting / "declared.yaml")
    explanation, comparison = model.explain("Kiln Farm"), model.compare("Kiln Farm", "Crow Moor")
    parts = by_name(explanation)
    whole, filled = (
        sorted(bar.get_width() for bar in bars) for bars in explanation.plot().axes[0].containers
    )
    assert whole == pytest.approx(sorted(part["importance"] for part in parts.values()))
    assert filled == pytest.approx(sorted(part["importance"] * part["utility"] for part in parts.values()))
    curve, high, low, here = (np.ravel(line.get_ydata()) for line in explanation.plot("cost").axes[0].lines)
    assert (curve.min(), curve.max(), here[0]) == pytest.approx(
        (low[0], high[0], explanation.to_dict()["score"])
    )
    steps = comparison.plot().axes[0].containers[0]
    assert [steps[-1].get_x() + steps[-1].get_width(), steps[0].get_x()] == pytest.approx(
        comparison.to_dict()["scores"]
    )


@pytest.mark.parametrize(
    "arguments",
    [
        ["check"],
        ["rank"],
        ["explain", "Kiln Farm", "--along", "soil", "--along", "cost"],
        ["compare", "Kiln Farm", "Brickworks"],
    ],
)
def test_plots_from_the_command_line_repeat(arguments, siting, run):
    for name in ("a.svg", "b.svg", "c.png"):
        run(arguments[0], siting / "french.yaml", *arguments[1:], "--plot", siting / name)
    assert (siting / "a.svg").read_bytes() == (siting / "b.svg").read_bytes()
    assert (siting / "c.png").read_bytes().startswith(b"\x89PNG")


def test_a_notebook_gets_html_and_frames(siting):
    model = whyrank.load(siting / "declared.yaml")
    for told in (model.rank(), model.explain("Kiln Farm"), model.compare("Kiln Farm", "Crow Moor")):
        assert told._repr_html_().startswith('<div class="whyrank')
        assert "Kiln Farm" in told._repr_html_()
    assert model.explain("Kiln Farm").to_frame().set_index("name").importance["housing"] == pytest.approx(
        0.12
    )
    assert model.analyse().to_frame().shape == (25 * 17, 7)
