"""The terms of each scale."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from whyrank.render.lexicon import Lexicon
from whyrank.render.plots.canvas import (
    CLASSES,
    INK,
    canvas,
    criterion_axis,
    literal,
)
from whyrank.spec import Criterion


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
        criterion_axis(lexicon, axes.xaxis, scale)
    return figure
