"""The plots, under their former home."""

from whyrank.render.plots.density import density
from whyrank.render.plots.parts import bars, overview
from whyrank.render.plots.profiles import curve, surface
from whyrank.render.plots.terms import terms
from whyrank.render.plots.waterfall import waterfall

__all__ = ["bars", "curve", "density", "overview", "surface", "terms", "waterfall"]
