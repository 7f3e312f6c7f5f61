"""What samples gained and lost, element by element."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure

from geoml_backend.figures.common import symbols
from geoml_backend.figures.common.selection import MAX_DRAWN_SINGLY, Names, Rows, Selection, select_samples
from geoml_backend.figures.common.sheet import Legend, Sheet, Size, element_axis, log_axis, log_limits, say_in_panel
from geoml_backend.figures.common.style import INK, MUTED
from geoml_backend.figures.common.symbols import MOBILITY_LABEL, SERIES_COLOURS, Spread, key, marks
from geoml_backend.results import ASSUMED, GAIN, LOSS

# Always in view, so that scatter within the uncertainty is not magnified into a pattern.
SMALLEST_RANGE = (0.5, 2.0)


def plot_mobility(
    results: pd.DataFrame,
    samples: Names = None,
    *,
    rows: Rows = None,
    elements: str | Iterable[str] | None = None,
    size: Size = None,
    ax: Axes | None = None,
) -> Figure:
    """Draw each element's mobility with its 90% interval and its call; 1 is unchanged.

    More than six samples are drawn as a box for each element.

    Parameters
    ----------
    results : pandas.DataFrame
        The results of `mass_transfer`, or their regions from `summarize_regions`.
    samples : str or list of str, optional
        The names of the samples to draw. By default every row is drawn.
    rows : int or list of int, optional
        Their positions in the table, counted from 0, in place of their names.
    elements : str or list of str, optional
        The elements to show, in order; by default all that have a mobility.
    size : (float, float), optional
        The width and height in inches. The default suits a journal page.
    ax : matplotlib.axes.Axes, optional
        Axes of your own to draw on, if the figure has a single panel.

    Returns
    -------
    matplotlib.figure.Figure
        The diagram, with its legend and a footnote on the method.

    Examples
    --------
    >>> import geoml_backend as gm
    >>> results = gm.mass_transfer(gm.example_survey(60))
    >>> gm.plot_mobility(results, rows=[0, 1]).axes[0].get_ylabel()
    'Mobility (now ÷ protolith)'
    """
    chosen = select_samples(results, samples, rows)
    shown = chosen.pick_elements(elements, chosen.elements)
    footnote = chosen.footnote(chosen.kink_note(shown))
    values, sides = chosen.mobility(shown)
    held = (np.isfinite(values) | (sides != 0)).any(axis=0)
    if elements is None and held.any():
        shown, values, sides = list(np.compress(held, shown)), values[:, held], sides[:, held]
    sheet = Sheet(height=3.4, size=size, ax=ax)
    panel = sheet.panels[0]
    panel.axhline(1, color=INK, linewidth=0.6, zorder=1)
    draw = _draw_singly if len(chosen) <= MAX_DRAWN_SINGLY else _draw_summary
    legend, extremes = draw(sheet, chosen, shown, values, sides) if held.any() else ({}, [])
    if not held.any():
        say_in_panel(panel, "Not measured" if chosen.judged.any() else "Not judged")
    log_axis(panel, "y", log_limits(*extremes, include=SMALLEST_RANGE))
    panel.set_ylabel(MOBILITY_LABEL)
    return sheet.finish(chosen.title(), legend, footnote, below=element_axis(sheet, shown))


def _draw_singly(
    sheet: Sheet, chosen: Selection, elements: list[str], values: np.ndarray, sides: np.ndarray
) -> tuple[Legend, list[np.ndarray]]:
    ax, calls, alone = sheet.panels[0], chosen.calls(elements), len(chosen) == 1
    low, high = chosen.intervals(elements)
    drawn = np.flatnonzero(chosen.judged)
    changed = (calls == GAIN) | (calls == LOSS)
    symbol_size = float(np.clip(0.8 * sheet.width / len(elements) / np.sqrt(len(drawn)), 2.4, 4.5))
    legend: Legend = {}
    unstated: Legend = {}
    for place, row in enumerate(drawn):
        x = np.arange(len(elements)) + (place - (len(drawn) - 1) / 2) * min(0.25, 0.75 / len(drawn))
        # By row and not by place, so that a sample has the same colour in the spider diagram.
        colour = None if alone else SERIES_COLOURS[row]
        # Among several samples, the intervals without a call recede, so that gains and losses stand out.
        faded = to_rgba_array(colour or symbols.call_colours(calls[row]), np.where(changed[row] | alone, 1.0, 0.4))
        ax.vlines(x, low[row], high[row], colors=faded.tolist(), linewidth=0.9 if alone else 0.7)
        symbols.draw_calls(ax, x, values[row], calls[row], sides[row], colour=colour, size=symbol_size)
        unstated |= symbols.mark_unstated_limits(ax, x[(sides[row] != 0) & np.isnan(values[row])], colour or MUTED)
        if not alone:
            legend[chosen.labels[row]] = key(color=colour, linewidth=3)
    known = np.isfinite(values)
    legend |= symbols.call_legend(calls[known], sides[known], coloured=alone)
    legend["90% interval"] = key(**marks("|", MUTED, size=8))
    return legend | unstated, [values, low, high]


def _draw_summary(
    sheet: Sheet, chosen: Selection, elements: list[str], values: np.ndarray, sides: np.ndarray
) -> tuple[Legend, list[np.ndarray]]:
    ax, x, spread = sheet.panels[0], np.arange(len(elements)), Spread.of_columns(values, sides)
    legend = symbols.draw_boxes(ax, x, spread)
    if (is_input := (chosen.calls(elements) == ASSUMED).any(axis=0)).any():
        style = marks("D", INK, filled=False, size=4, zorder=6)
        legend["Input"] = ax.plot(x[is_input], spread.median[is_input], **style)[0]
    legend |= symbols.mark_unstated_limits(ax, x[sides.any(axis=0) & np.isnan(spread.median)])
    return legend, [spread.low, spread.high]
