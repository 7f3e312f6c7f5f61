"""How the diagrams draw calls, bounds and the spread of many samples."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from geoml_backend.figures.common.colours import MOBILITY_COLOURS, SYMBOLS
from geoml_backend.figures.common.sheet import Legend
from geoml_backend.figures.common.style import INK, MUTED
from geoml_backend.results import ASSUMED, AT_LEAST, AT_MOST, GAIN, LOSS, SIDES, UNCHANGED

# Okabe and Ito's colours, which colour-blind readers can tell apart, with Paul Tol's indigo and wine.
SERIES_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#332288", "#56b4e9", "#882255")
GAIN_COLOUR, LOSS_COLOUR, GREY = MOBILITY_COLOURS[-1], MOBILITY_COLOURS[0], SYMBOLS["none"]["fill"]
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
# side: label, and a triangle that points to the true value
_BOUNDS = {AT_MOST: ("Below detection (at most)", "v"), AT_LEAST: ("Above range (at least)", "^")}


def marks(marker: str, colour: str, *, filled: bool = True, size: float = 4.5, **more: Any) -> dict[str, Any]:
    """The style of points without a line."""
    return {
        "linestyle": "", "marker": marker, "markersize": size, "color": colour, "zorder": 3,
        "markerfacecolor": colour if filled else "white", "markeredgewidth": min(0.8, size / 5), **more,
    }  # fmt: skip


def key(**style: Any) -> Line2D:
    """A legend's example of a style."""
    return Line2D([], [], **style)


def _call_marks(call: str, colour: str | None, size: float = 4.5, *, side: int = 0) -> dict[str, Any]:
    _, marker, own_colour = _CALLS[call]
    size *= 1.3 if side else 0.85 if marker != "o" else 1
    changed = call in (GAIN, LOSS)
    layer = 3.2 if changed else 3.1 if call == ASSUMED else 3
    return marks(_BOUNDS[side][1] if side else marker, colour or own_colour, filled=changed, size=size, zorder=layer)


def draw_calls(
    ax: Axes,
    x: np.ndarray,
    y: np.ndarray,
    calls: np.ndarray,
    sides: np.ndarray,
    *,
    colour: str | None = None,
    size: float = 4.5,
) -> None:
    """Filled for a gain or loss, open within the uncertainty, a diamond for an input and a triangle for a bound."""
    shown = np.isfinite(x) & np.isfinite(y)
    for call in _CALLS:
        for side in (0, *SIDES):
            if (these := shown & (calls == call) & (sides == side)).any():
                style = _call_marks(call, colour, size, side=side)
                ax.plot(x[these], y[these], rasterized=len(x) > MAX_VECTOR_POINTS, **style)


def call_legend(calls: np.ndarray, sides: np.ndarray, *, coloured: bool = True) -> Legend:
    """Explains the symbols of just these points; `coloured` is False where colour tells samples apart."""
    present = set(pd.unique(calls[(sides == 0) | (calls != "")]))
    legend: Legend = {}
    for call in (call for call in _LEGEND_ORDER if call in present):
        label = "Gain or loss" if call in (GAIN, LOSS) and not coloured else _CALLS[call][0]
        legend[label] = key(**_call_marks(call, None if coloured else INK))
    return legend | bound_legend(sides)


def _bound_marks(side: int, colour: str) -> dict[str, Any]:
    return marks(_BOUNDS[side][1], colour, filled=False, size=5.5, zorder=6)


def bound_legend(sides: np.ndarray, colour: str = INK) -> Legend:
    return {_BOUNDS[side][0]: key(**_bound_marks(side, colour)) for side in SIDES if (sides == side).any()}


def mark_bounds(ax: Axes, x: np.ndarray, y: np.ndarray, sides: np.ndarray, colour: str = INK) -> Legend:
    """Open triangles on those of the points that are bounds."""
    for side in SIDES:
        if (these := sides == side).any():
            ax.plot(x[these], y[these], **_bound_marks(side, colour))
    return bound_legend(sides, colour)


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
    median_side: np.ndarray

    @classmethod
    def of(cls, groups: list[tuple[np.ndarray, np.ndarray]]) -> "Spread":
        """From each group's values and their sides.

        Leaving bounds out would hide losses and gains, so they count at their limit. The median is itself a bound if
        it would move by more than a tenth were those of one side all far beyond their limits.
        """
        percentiles, median_side = np.full((5, len(groups)), np.nan), np.zeros(len(groups), np.int8)
        for place, (values, sides) in enumerate(groups):
            if (known := values > 0).any():
                percentiles[:, place] = np.exp(np.percentile(np.log(values[known]), (5, 25, 50, 75, 95)))
                for side, extreme in ((AT_LEAST, np.inf), (AT_MOST, 0)):
                    if (beyond := sides == side).any():
                        moved = np.median(np.where(beyond, extreme, values)[known | beyond]) / percentiles[2, place]
                        if not 0.9 <= moved <= 1 / 0.9:
                            median_side[place] = side
        low, lower_quartile, median, upper_quartile, high = percentiles
        return cls(low, lower_quartile, median, upper_quartile, high, median_side)

    @classmethod
    def of_columns(cls, values: np.ndarray, sides: np.ndarray | None = None) -> "Spread":
        return cls.of(list(zip(values.T, (np.zeros(values.shape, np.int8) if sides is None else sides).T, strict=True)))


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
    return legend | mark_bounds(ax, x, spread.median, spread.median_side)
