"""Grant's (1986) isocon diagram, on log axes so that no element needs an arbitrary scale factor."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from geoml_backend.figures.common.labels import analyte_label, plain, shortened
from geoml_backend.figures.common.selection import MAX_DRAWN_SINGLY, Names, Rows, Selection, select_samples
from geoml_backend.figures.common.sheet import Legend, Sheet, Size, log_axis, log_limits, say_in_panel, text_width
from geoml_backend.figures.common.style import INK, LABEL_SIZE, MUTED, NOTE_SIZE
from geoml_backend.figures.common.symbols import GREY, Spread, call_colours, call_legend, draw_calls, key
from geoml_backend.results import ASSUMED, GAIN, LOSS
from geoml_backend.results import columns as col


@dataclass(frozen=True)
class _Points:
    """One panel's elements, and the mass ratio with its interval (NaN where mass is taken as constant)."""

    protolith: np.ndarray
    low: np.ndarray
    high: np.ndarray
    rock: np.ndarray
    calls: np.ndarray
    sides: np.ndarray
    mass_ratio: np.ndarray


def plot_isocon(
    results: pd.DataFrame,
    samples: Names = None,
    *,
    rows: Rows = None,
    elements: str | Iterable[str] | None = None,
    size: Size = None,
    ax: Axes | None = None,
) -> Figure:
    """Draw each element's content against that of the protolith. Gains lie above the isocon and losses below.

    Up to six samples get a panel each; more are drawn as their median.

    Parameters
    ----------
    results : pandas.DataFrame
        The results of `mass_transfer`.
    samples : str or list of str, optional
        The names of the samples to draw. By default every row is drawn.
    rows : int or list of int, optional
        Their positions in the table, counted from 0, in place of their names.
    elements : str or list of str, optional
        The elements to show; by default all that have a mobility.
    size : (float, float), optional
        The width and height in inches. The default suits a journal page.
    ax : matplotlib.axes.Axes, optional
        Axes of your own to draw on, if the figure has a single panel.

    Returns
    -------
    matplotlib.figure.Figure
        The panels, with their legend and a footnote on the method.

    Examples
    --------
    >>> import geoml_backend as gm
    >>> results = gm.mass_transfer(gm.example_survey(60))
    >>> [panel.get_title("left") for panel in gm.plot_isocon(results, rows=[0, 1]).axes]
    ['synthetic-001', 'synthetic-002']
    """
    chosen = select_samples(results, samples, rows)
    chosen.require_protoliths()
    shown = chosen.pick_elements(elements, chosen.elements)
    singly = len(chosen) <= MAX_DRAWN_SINGLY
    points = _each_sample(chosen, shown) if singly else [_median(chosen, shown)]
    if size is None and len(points) == 1:
        size = (5.6, 6.1)
    sheet = Sheet(len(points), 2, height=0.6 + 3.4 * ((len(points) + 1) // 2), size=size, ax=ax)
    drawn = [values[np.isfinite(one.rock)] for one in points for values in (one.protolith, one.rock, one.low)]
    limits = log_limits(*drawn)
    lines: Legend = {}
    for panel, one in zip(sheet.panels, points, strict=True):
        lines |= _draw_panel(panel, one, limits)
    if len(points) > 1:
        for panel, label in zip(sheet.panels, chosen.labels, strict=True):
            name = shortened(label, int((sheet.width - 46) / 2 / (0.62 * LABEL_SIZE)))
            panel.set_title(plain(name), loc="left", size=LABEL_SIZE, color=INK, pad=3)
    calls = np.concatenate([one.calls[np.isfinite(one.rock)] for one in points])
    sides = np.concatenate([one.sides[np.isfinite(one.rock)] for one in points])
    title = chosen.title() if singly else f"Median of {chosen.count()}"
    above = 14 if len(points) > 1 else 0
    unstated = np.compress(np.any([(one.sides != 0) & np.isnan(one.rock) for one in points], axis=0), shown)
    undrawn = f"Below an unstated limit, so not drawn: {', '.join(unstated)}" if len(unstated) else ""
    footnote = chosen.footnote(undrawn, chosen.kink_note(shown))
    figure = sheet.finish(title, call_legend(calls, sides) | lines, footnote, above=above, beside=46)
    # Only now do the panels have the size that decides where labels fit.
    for panel, one in zip(sheet.panels, points, strict=True):
        _label_points(panel, one, shown)
    return figure


def _each_sample(chosen: Selection, elements: list[str]) -> list[_Points]:
    protolith, low, high = (chosen.result(elements, suffix) for suffix in col.PROTOLITH_RANGE)
    rock, sides = chosen.measured(elements)
    mass_ratio = np.column_stack([chosen.numbers(suffix.of(col.MASS)) for suffix in col.MOBILITY_RANGE])
    known = protolith > 0
    fields = (protolith, low, high, np.where(known, rock, np.nan), chosen.calls(elements), sides * known, mass_ratio)
    return [_Points(*row) for row in zip(*fields, strict=True)]


def _median(chosen: Selection, elements: list[str]) -> _Points:
    """The median protolith, and the rock that the median mobility and mass ratio would make of it."""
    protolith = Spread.of_columns(chosen.result(elements, col.PROTOLITH))
    mobility = Spread.of_columns(*chosen.mobility(elements))
    mass_ratio = Spread.of_columns(chosen.numbers(col.MASS_RATIO)[:, None]).median[0]
    rock = protolith.median * mobility.median / np.nan_to_num(mass_ratio, nan=1)
    calls = np.where((chosen.calls(elements) == ASSUMED).any(axis=0), ASSUMED, "")
    no_interval, mass = np.full(len(elements), np.nan), np.array([mass_ratio, np.nan, np.nan])
    return _Points(protolith.median, no_interval, no_interval, rock, calls, mobility.median_side, mass)


def _draw_panel(ax: Axes, points: _Points, limits: tuple[float, float]) -> Legend:
    log_axis(ax, "x", limits, most_ticks=7)
    log_axis(ax, "y", limits, most_ticks=7)
    ax.set(xlabel="Protolith (ppm; oxides wt%)", ylabel="Rock (ppm; oxides wt%)")
    if np.isnan(points.rock).all():
        say_in_panel(ax, "Not judged" if np.isnan(points.protolith).all() else "Not measured")
        return {}
    ends, (ratio, low, high) = np.array(limits), points.mass_ratio
    draw_calls(ax, points.protolith, points.rock, points.calls, points.sides, size=4)
    legend: Legend = {}
    if (changed := (points.calls == GAIN) | (points.calls == LOSS)).any():
        colours = call_colours(points.calls[changed])
        ax.hlines(points.rock[changed], points.low[changed], points.high[changed], colors=colours, linewidth=0.5)
        legend["90% interval of protolith"] = key(color=MUTED, linewidth=0.5)
    if np.isnan(ratio):
        return legend | {"Isocon at constant mass": ax.plot(ends, ends, color=INK, linewidth=0.7)[0]}
    # Added mass dilutes the immobile elements, so the isocon lies below the line of constant mass.
    ax.fill_between(ends, ends / high, ends / low, color=GREY, alpha=0.5, linewidth=0)
    ax.text(0.04, 0.96, f"Mass ratio {ratio:.2f}", transform=ax.transAxes, va="top", size=LABEL_SIZE, color=INK)
    return legend | {
        "Isocon": ax.plot(ends, ends / ratio, color=INK, linewidth=0.7)[0],
        "Constant mass": ax.plot(ends, ends, color=MUTED, linewidth=0.7, linestyle="--")[0],
    }


def _label_points(ax: Axes, points: _Points, elements: list[str]) -> None:
    """Give each label the nearest free place off the diagonal, where the points crowd, and a leader if that is far."""
    known = np.flatnonzero(np.isfinite(points.rock))
    data = np.column_stack([points.protolith, points.rock])[known]
    points_per_pixel = 72 / ax.figure.dpi
    spots, frame = ax.transData.transform(data) * points_per_pixel, ax.bbox.get_points() * points_per_pixel
    angles = np.radians([135, 110, 160, 90, 180])
    outwards = np.column_stack([np.cos(angles), np.sin(angles)])
    taken_centres, taken_halves = spots, np.full(spots.shape, 2.5)
    excess = np.log10(data[:, 1] * np.nan_to_num(points.mass_ratio[0], nan=1) / data[:, 0])
    colours = call_colours(points.calls[known])
    for place in np.argsort(-np.abs(excess)):
        label = analyte_label(elements[known[place]])
        half = np.array([text_width(label, NOTE_SIZE) / 2 + 1, NOTE_SIZE / 2 + 0.5])
        # A point that is clearly off the isocon is labelled on its own side.
        side = 1 if excess[place] >= 0 else -1
        directions = side * (outwards if abs(excess[place]) > 0.15 else np.concatenate([outwards, -outwards]))
        gaps = np.repeat(np.arange(3.5, 60, 4), len(directions))
        ways = np.tile(directions, (len(gaps) // len(directions), 1))
        offsets = ways * gaps[:, None] + np.sign(ways.round(6)) * half * np.minimum(1, np.abs(ways) * 1.5)
        centres = spots[place] + offsets
        clashes = (np.abs(centres[:, None] - taken_centres) < half + taken_halves).all(axis=2).sum(axis=1)
        best = np.argmin(clashes + 9 * ((centres - half < frame[0]) | (centres + half > frame[1])).any(axis=1))
        taken_centres, taken_halves = np.vstack([taken_centres, centres[best]]), np.vstack([taken_halves, half])
        leader = {"arrowstyle": "-", "color": GREY, "linewidth": 0.4, "shrinkA": 0, "shrinkB": 2}
        ax.annotate(
            label, data[place], offsets[best], textcoords="offset points", ha="center", va="center", size=NOTE_SIZE,
            color=colours[place], arrowprops=leader, bbox={"pad": 0, "alpha": 0}, zorder=2,
        )  # fmt: skip
