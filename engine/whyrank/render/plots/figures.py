"""Each plot, drawn once, for files, pages and Python alike."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from matplotlib.axis import Axis
from matplotlib.figure import Figure

from whyrank.render.jinja import capital
from whyrank.render.lexicon import Data, Lexicon
from whyrank.render.plots.canvas import (
    BLUE,
    CLASSES,
    INK,
    LINE,
    MARKERS,
    MUTED,
    ORANGE,
    PALE,
    SHADES,
    canvas,
    literal,
    numbers,
)
from whyrank.results.analysis import Analysis
from whyrank.results.explanation import Profile
from whyrank.results.inspection import Inspection
from whyrank.spec import Criterion, Outcome

ROW = 0.28  # inches
MOST_ROWS, MOST_STEPS = 80, 14
TURNS = 6


def bars(lexicon: Lexicon, title: str, lines: Sequence[Data]) -> Figure:
    """Importance bars, filled by utility."""
    while len(lines) > MOST_ROWS and (deepest := max(line["depth"] for line in lines)):
        lines = [line for line in lines if line["depth"] < deepest]
    lines, language = lines[:MOST_ROWS], lexicon.language
    figure, (axes,) = canvas(1.3 + ROW * len(lines), title)
    places, shares = np.arange(len(lines)), np.array([line["share"] for line in lines])
    heights = [0.5 if line["depth"] else 0.72 for line in lines]
    whole = axes.barh(places, shares, heights, color=PALE, edgecolor=BLUE, linewidth=0.6)
    filled = axes.barh(places, shares * [line["utility"] or 0 for line in lines], heights, color=BLUE)
    axes.bar_label(whole, [language.percent(share) for share in shares], padding=4, color=MUTED, fontsize=9)
    axes.set_yticks(
        places, [literal(line["label"] + (f" ({line['text']})" if line["text"] else "")) for line in lines]
    )
    for tick, line in zip(axes.get_yticklabels(), lines, strict=True):
        tick.set(fontweight="normal" if line["depth"] else "bold")
    axes.set(ylim=(len(lines) - 0.4, -0.6), xlim=(0, max(shares.max(), 0.01) * 1.1))
    axes.xaxis.set_major_formatter(numbers(lexicon, percent=True))
    keys = [language.label("importance"), language.label("utility")]
    figure.legend([whole[0], filled[0]], keys, loc="outside lower right", ncols=2, frameon=False)
    return figure


def curve(lexicon: Lexicon, title: str, profile: Profile, ends: Sequence[float]) -> Figure:
    """The score along one criterion, with its lowest, highest and current values marked."""
    (column,), (values,), row, score = profile.columns, profile.values, profile.row, profile.score
    criterion, language = lexicon.spec.criteria[column], lexicon.language
    figure, (axes,) = canvas(4, title)
    style: Data = (
        {"marker": "o", "linestyle": ":" if criterion.ordered else ""} if criterion.count <= 40 else {}
    )
    axes.plot(values, profile.scores, color=BLUE, linewidth=2, **style)
    for end, key, dashes in zip(ends[::-1], ("highest", "lowest"), ("--", "-."), strict=True):
        told = literal(f"{language.label(key)}  {lexicon.score(profile.outcome, end)}")
        axes.axhline(end, color=MUTED, linestyle=dashes, linewidth=0.9, label=told)
    if not np.isnan(row[column]):
        point = f"{lexicon.value(criterion, row[column])} → {lexicon.score(profile.outcome, score)}"
        told = f"{language.label('current')}  {point}"
        axes.plot(row[column], score, "D", color=ORANGE, markersize=8, label=literal(told, 60))
    _along(lexicon, axes.xaxis, criterion)
    _scores(lexicon, axes.yaxis, profile.outcome, profile.output)
    figure.legend(loc="outside lower center", ncols=3, frameon=False, fontsize=9)
    return figure


def surface(lexicon: Lexicon, title: str, profile: Profile) -> Figure:
    """The score over two criteria."""
    figure, (axes,) = canvas(5, title)
    row, columns = profile.row, profile.columns
    shades = SHADES if profile.outcome.better > 0 else SHADES.reversed()
    mesh = axes.pcolormesh(*profile.values, profile.scores.T, cmap=shades, rasterized=True)
    current = lexicon.language.label("current")
    axes.plot(
        *row[list(columns)],
        "D",
        color=ORANGE,
        markeredgecolor="white",
        markersize=9,
        clip_on=False,
        label=current,
    )
    for axis, column in zip((axes.xaxis, axes.yaxis), columns, strict=True):
        _along(lexicon, axis, lexicon.spec.criteria[column])
    _scores(lexicon, figure.colorbar(mesh).ax.yaxis, profile.outcome, profile.output)
    figure.legend(loc="outside lower center", frameon=False, fontsize=9)
    return figure


def waterfall(
    lexicon: Lexicon,
    outcome: Outcome,
    output: int,
    names: Sequence[str],
    start: float | None,
    steps: Sequence[tuple[str, float]],
    rest: float,
) -> Figure:
    """From B's score to A's. Where either is unknown there is no `start`, and only the steps are drawn."""
    steps = sorted(steps, key=lambda step: -abs(step[1]))
    rest += sum(share for _, share in steps[MOST_STEPS:])
    steps = sorted(steps[:MOST_STEPS], key=lambda step: -step[1] * outcome.better)
    steps += [(lexicon.language.label("others"), rest)] if abs(rest) > outcome.tolerance else []
    shares = np.array([share for _, share in steps])
    levels, places = (start or 0) + np.cumsum([0, *shares]), np.arange(1, len(steps) + 1)
    figure, (axes,) = canvas(1.5 + 1.15 * ROW * len(steps))
    colours = [BLUE if share * outcome.better > 0 else ORANGE for share in shares]
    drawn = axes.barh(places, shares, 0.62, left=levels[:-1], color=colours)
    axes.bar_label(
        drawn,
        [literal(lexicon.signed(outcome, share)) for share in shares],
        padding=4,
        color=INK,
        fontsize=9.5,
    )
    axes.vlines(levels, np.arange(len(levels)), np.arange(len(levels)) + 1, color=MUTED, linewidth=0.7)
    for place, level in ((0, levels[0]), (len(levels), levels[-1])) if start is not None else ():
        axes.plot(level, place, "o", color=INK)
        told = literal(lexicon.score(outcome, level) or "")
        axes.annotate(
            told, (level, place), (7, 0), textcoords="offset points", va="center", fontweight="bold"
        )
    axes.set_yticks(
        range(len(levels) + 1), map(literal, [names[1], *(label for label, _ in steps), names[0]])
    )
    for tick in (axes.get_yticklabels()[end] for end in (0, -1)):
        tick.set(fontweight="bold")
    room = 0.16 * (np.ptp(levels) or outcome.span)
    axes.set(ylim=(len(levels) + 0.6, -0.6), xlim=(levels.min() - room, levels.max() + room))
    _scores(lexicon, axes.xaxis, outcome, output)
    if start is None:
        axes.set_xlabel(lexicon.language.label("advantage"))
    return figure


def overview(lexicon: Lexicon, analysis: Analysis) -> Figure:
    """Importance and utility over all alternatives."""
    names, importance, utility = analysis.nodes, analysis.importance, analysis.utility
    order = np.argsort(-importance.mean(axis=0).round(9), kind="stable")[: MOST_ROWS // 2]
    figure, panels = canvas(0.8 + ROW * len(order), columns=2, sharey=True)
    heights = np.arange(len(order)) + np.random.default_rng(0).uniform(-0.26, 0.26, (len(importance), 1))
    many = heights.size > 500
    for axes, key, figures in zip(panels, ("importance", "utility"), (importance, utility), strict=True):
        axes.scatter(
            figures[:, order], heights, 13, BLUE, alpha=0.35 if many else 0.6, linewidths=0, rasterized=many
        )
        for stripe in range(0, len(order), 2):
            axes.axhspan(stripe - 0.5, stripe + 0.5, color=LINE, alpha=0.35, linewidth=0, zorder=0)
        end = 1 if key == "utility" else max(figures.max(), 0.01)
        axes.set(xlim=(-0.04 * end, 1.04 * end), xlabel=lexicon.language.label(key))
        axes.xaxis.set_major_formatter(numbers(lexicon, percent=True))
        axes.tick_params(axis="y", length=0)
    panels[0].set_yticks(range(len(order)), [literal(lexicon.noun(names[part])["label"]) for part in order])
    panels[0].set_ylim(len(order) - 0.5, -0.5)
    return figure


def terms(lexicon: Lexicon, scales: Sequence[Criterion]) -> Figure:
    """The fuzzy terms of each scale."""
    figure, panels = canvas(0.3 + 1.5 * len(scales), rows=len(scales))
    for axes, scale in zip(panels, scales, strict=True):
        values = np.linspace(scale.low, scale.high, 1001)
        for position, term in enumerate(scale.terms):
            colour, degrees = CLASSES[position % len(CLASSES)], term.membership(values)
            axes.fill_between(values, degrees, facecolor=(colour, 0.15), edgecolor=colour)
            word, middle = scale.words.get(term.name, term.name), np.average(values, weights=degrees + 1e-9)
            axes.text(middle, 1.06, literal(word), ha="center", color=INK, fontsize=9)
        axes.set(
            xlim=(scale.low, scale.high),
            ylim=(0, 1.3),
            yticks=[0, 1],
            ylabel=lexicon.language.label("membership"),
        )
        _along(lexicon, axes.xaxis, scale)
    return figure


def density(lexicon: Lexicon, found: Inspection) -> Figure:
    """Dawson and Medler's jittered density plots."""
    outcome, classes = found.outcome, found.classes
    figure, panels = canvas(0.9 + 1.35 * len(found.units), rows=len(found.units), sharex=True)
    jitter, language = np.random.default_rng(0).random(len(classes)), lexicon.language
    size = float(np.clip(4000 / len(classes), 3, 16))
    for number, (axes, unit, activity) in enumerate(zip(panels, found.units, found.activity.T, strict=True)):
        drawn = {}
        # The classes take turns, so that none lies wholly under another.
        for turn, position in product(range(TURNS), range(outcome.outputs)):
            some = np.flatnonzero(classes == position)[turn::TURNS]
            style: Data = {"marker": MARKERS[position % len(MARKERS)], "linewidths": 0, "rasterized": True}
            dots = axes.scatter(activity[some], jitter[some], size, CLASSES[position % len(CLASSES)], **style)
            drawn[literal(lexicon.class_(outcome, position) or "")] = dots
        for band in unit.bands:
            axes.axvspan(
                band.low - 0.01, band.high + 0.01, 0, 0.8, color=LINE, alpha=0.45, linewidth=0, zorder=0
            )
            letter = language.label("smear", label=band.label) if band.smear else band.label
            axes.text(
                (band.low + band.high) / 2,
                1.1,
                letter,
                ha="center",
                color=INK,
                fontweight="bold",
                fontsize=9.5,
            )
        axes.set(
            xlim=(-0.03, 1.03), ylim=(-0.04, 1.3), yticks=[], ylabel=language.label("unit", number=number)
        )
    panels[-1].set_xlabel(language.label("activity"))
    panels[-1].xaxis.set_major_formatter(numbers(lexicon))
    scale = (40 / size) ** 0.5
    figure.legend(
        drawn.values(), drawn, loc="outside upper center", ncols=4, frameon=False, markerscale=scale
    )
    return figure


def _along(lexicon: Lexicon, axis: Axis, criterion: Criterion) -> None:
    axis.set_label_text(
        literal(capital(criterion.noun.label) + (f" ({criterion.unit})" if criterion.unit else ""), 70)
    )
    if criterion.labels or criterion.count <= 10:
        values = criterion.grid(40)
        slanted: Data = {"rotation": 45, "ha": "right"} if len(values) > 7 and axis is axis.axes.xaxis else {}
        axis.set_ticks(
            values, [literal(lexicon.value(criterion, v, unit=False) or "") for v in values], **slanted
        )
    else:
        axis.set_major_formatter(numbers(lexicon, grouped=criterion.high >= 10_000))


def _scores(lexicon: Lexicon, axis: Axis, outcome: Outcome, output: int) -> None:
    name = capital(lexicon.class_(outcome, output) or lexicon.outcome(outcome)["label"])
    name += f" ({outcome.unit})" if outcome.unit else ""
    axis.set_label_text(
        literal(lexicon.language.label("before_vetoes", score=name) if outcome.vetoes else name, 70)
    )
    axis.set_major_formatter(numbers(lexicon, percent=bool(outcome.classes)))
