"""How the diagrams draw calls, bounds and the spread of many samples."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from geoml_backend.figures.colours import MOBILITY_COLOURS, SYMBOLS
from geoml_backend.figures.sheet import Legend
from geoml_backend.figures.style import INK, MUTED
from geoml_backend.results import ASSUMED, GAIN, LOSS, UNCHANGED

# Okabe and Ito's colours, which colour-blind readers can tell apart, with Paul Tol's indigo and wine.
SERIES_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#332288", "#56b4e9", "#882255")
GAIN_COLOUR, LOSS_COLOUR, GREY = MOBILITY_COLOURS[-1], MOBILITY_COLOURS[0], SYMBOLS["none"]["fill"]
BOUND_LABEL = "Below detection (at most)"
MOBILITY_LABEL = "Mobility (now ÷ protolith)"
MAX_VECTOR_POINTS = 3000  # more make an SVG or PDF too slow to edit

# call: label, marker, colour
_CALLS = {
    UNCHANGED: ("Within uncertainty", "o", MUTED),
    "": ("No call", "x", MUTED),
    ASSUMED: ("Input", "D", INK),
    LOSS: ("Loss", "o", LOSS_COLOUR),
    GAIN: ("Gain", "o", GAIN_COLOUR),
}
_LEGEND_ORDER = (GAIN, LOSS, UNCHANGED, ASSUMED, "")


def marks(marker: str, colour: str, *, filled: bool = True, size: float = 4.5, **more: Any) -> dict[str, Any]:
    """The style of points without a line."""
    return {
        "linestyle": "", "marker": marker, "markersize": size, "color": colour, "zorder": 3,
        "markerfacecolor": colour if filled else "white", "markeredgewidth": min(0.8, size / 5), **more,
    }  # fmt: skip


def key(**style: Any) -> Line2D:
    """A legend's example of a style."""
    return Line2D([], [], **style)


def _call_marks(call: str, colour: str | None, size: float = 4.5, *, bound: bool = False) -> dict[str, Any]:
    _, marker, own_colour = _CALLS[call]
    size *= 1.3 if bound else 0.85 if marker != "o" else 1
    changed = call in (GAIN, LOSS)
    layer = 3.2 if changed else 3.1 if call == ASSUMED else 3
    return marks("v" if bound else marker, colour or own_colour, filled=changed, size=size, zorder=layer)


def draw_calls(
    ax: Axes,
    x: np.ndarray,
    y: np.ndarray,
    calls: np.ndarray,
    is_bound: np.ndarray,
    *,
    colour: str | None = None,
    size: float = 4.5,
) -> None:
    """Filled for a gain or loss, open within the uncertainty, a diamond for an input and a triangle for a bound."""
    shown = np.isfinite(x) & np.isfinite(y)
    for call in _CALLS:
        for bound in (False, True):
            if (these := shown & (calls == call) & (is_bound == bound)).any():
                style = _call_marks(call, colour, size, bound=bound)
                ax.plot(x[these], y[these], rasterized=len(x) > MAX_VECTOR_POINTS, **style)


def call_legend(calls: np.ndarray, is_bound: np.ndarray, *, coloured: bool = True) -> Legend:
    """Explains the symbols of just these points; `coloured` is False where colour tells samples apart."""
    present = set(pd.unique(calls[~is_bound | (calls != "")]))
    legend: Legend = {}
    for call in (call for call in _LEGEND_ORDER if call in present):
        label = "Gain or loss" if call in (GAIN, LOSS) and not coloured else _CALLS[call][0]
        legend[label] = key(**_call_marks(call, None if coloured else INK))
    if is_bound.any():
        legend[BOUND_LABEL] = key(**marks("v", INK, filled=False, size=5.5))
    return legend


def call_colours(calls: np.ndarray) -> list[str]:
    return [_CALLS[call][2] for call in calls]


def mark_unstated_limits(ax: Axes, x: np.ndarray, colour: str = MUTED) -> Legend:
    """Values below a limit that the table does not give have no height: point at the foot of the panel."""
    if not len(x):
        return {}
    style = marks("1", colour, size=7)
    ax.plot(x, np.full(len(x), 0.025), transform=ax.get_xaxis_transform(), **style)
    return {"Below an unstated limit": key(**style | {"color": INK})}


@dataclass(frozen=True)
class Spread:
    """Percentiles 5, 25, 50, 75 and 95 of each group."""

    low: np.ndarray
    lower_quartile: np.ndarray
    median: np.ndarray
    upper_quartile: np.ndarray
    high: np.ndarray
    median_is_bound: np.ndarray

    @classmethod
    def of(cls, groups: list[tuple[np.ndarray, np.ndarray]]) -> "Spread":
        """From each group's values, and which of them are below detection.

        Leaving those out would hide losses, so they count at their limit. The median is a bound if it
        would be more than a tenth lower were they all nothing.
        """
        percentiles, is_bound = np.full((5, len(groups)), np.nan), np.zeros(len(groups), bool)
        for place, (values, below) in enumerate(groups):
            if (known := values > 0).any():
                percentiles[:, place] = np.exp(np.percentile(np.log(values[known]), (5, 25, 50, 75, 95)))
                is_bound[place] = np.median(np.where(below, 0, values)[known | below]) < 0.9 * percentiles[2, place]
        low, lower_quartile, median, upper_quartile, high = percentiles
        return cls(low, lower_quartile, median, upper_quartile, high, is_bound)

    @classmethod
    def of_columns(cls, values: np.ndarray, below: np.ndarray | None = None) -> "Spread":
        return cls.of(list(zip(values.T, (np.zeros(values.shape, bool) if below is None else below).T, strict=True)))


def draw_boxes(ax: Axes, x: np.ndarray, spread: Spread, *, width: float = 0.6, fill: str = "#d9d9d9") -> Legend:
    """Boxes over the middle half, whiskers over the middle 90%, and medians."""
    corners = [
        (at + width / 2 * side, end)
        for at, bottom, top in zip(x, spread.lower_quartile, spread.upper_quartile, strict=True)
        for side, end in ((-1, bottom), (1, bottom), (1, top), (-1, top))
    ]
    style: dict[str, Any] = {"facecolor": fill, "edgecolor": INK, "linewidth": 0.6}
    ax.add_collection(PolyCollection(list(np.reshape(corners, (-1, 4, 2))), zorder=4, **style), autolim=False)
    for start, end in ((spread.low, spread.lower_quartile), (spread.upper_quartile, spread.high)):
        ax.vlines(x, start, end, color=INK, linewidth=0.6, zorder=4)
    ax.hlines(spread.median, x - width / 2, x + width / 2, color=INK, linewidth=1.4, zorder=5)
    legend: Legend = {
        "Median": key(color=INK, linewidth=1.4),
        "Middle half": Patch(**style),
        "5–95%": key(color=INK, linestyle="", marker="|", markersize=8, markeredgewidth=0.6),
    }
    return legend | mark_bounded_medians(ax, x, spread)


def mark_bounded_medians(ax: Axes, x: np.ndarray, spread: Spread, colour: str = INK) -> Legend:
    if not spread.median_is_bound.any():
        return {}
    style = marks("v", colour, filled=False, size=5.5, zorder=6)
    return {BOUND_LABEL: ax.plot(x[spread.median_is_bound], spread.median[spread.median_is_bound], **style)[0]}
