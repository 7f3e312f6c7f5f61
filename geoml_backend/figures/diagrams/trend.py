"""Mobility against depth, grade, distance or any other column: how mass transfer is assigned to a process."""

from collections.abc import Iterable, Sequence
from math import ceil

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from geoml_backend.chemistry.elements import ANALYTES, unit_of
from geoml_backend.errors import GeoMLError, name_some, warn
from geoml_backend.figures.common import symbols
from geoml_backend.figures.common.labels import analyte_label, element_label, plain, shortened
from geoml_backend.figures.common.selection import Names, Rows, Selection, names_typed, select_samples
from geoml_backend.figures.common.sheet import Legend, Sheet, Size, log_axis, log_limits, say_in_panel, text_width
from geoml_backend.figures.common.style import INK, LABEL_SIZE, TICK_SIZE
from geoml_backend.figures.common.symbols import GREY, MOBILITY_LABEL, Spread, key, marks
from geoml_backend.figures.diagrams.mobility import SMALLEST_RANGE
from geoml_backend.results import GAIN, LOSS, UNCHANGED
from geoml_backend.tables.columns import find_column
from geoml_backend.tables.standard import as_names

MAX_PANELS, MAX_CATEGORIES = 24, 25
_DEFAULT_PANELS = 6
_MAX_INTERVALS = 150  # more bars hide the points
_FEWEST_IN_SUMMARY = 5  # samples behind a box or a step of the running median


def plot_trend(
    results: pd.DataFrame,
    against: str,
    elements: str | Iterable[str] | None = None,
    *,
    samples: Names = None,
    rows: Rows = None,
    order: Sequence[str] | None = None,
    size: Size = None,
    ax: Axes | None = None,
) -> Figure:
    """Draw mobility against a column, with a panel for each element.

    Numbers and dates get a running median, and categories a box each.

    Parameters
    ----------
    results : pandas.DataFrame
        The results of `mass_transfer`, or their regions from `summarize_regions`.
    against : str
        The column for the x axis, such as depth or metamorphic grade.
    elements : str or list of str, optional
        The panels; by default the six elements most often gained or lost.
    samples : str or list of str, optional
        The names of the samples to draw. By default every row is drawn.
    rows : int or list of int, optional
        Their positions in the table, counted from 0, in place of their names.
    order : list of str, optional
        The categories to show, from left to right. Otherwise they keep the order of an ordered Categorical, or that of
        the table.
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
    >>> [panel.get_title("left") for panel in gm.plot_trend(results, "depth_m", ["Rb", "Sr"]).axes]
    ['Rb', 'Sr']
    """
    chosen = select_samples(results, samples, rows)
    name = find_column(chosen.frame, against, "against")
    column = chosen.frame[name]
    x, categories = _positions(column, order)
    if np.isnan(x).all():
        raise GeoMLError(f"The column '{name}' is empty for these samples.", "against")
    placed = np.isfinite(x)
    default = _most_changed(chosen, placed, 1 if ax else _DEFAULT_PANELS) if elements is None else elements
    shown = chosen.pick_elements(default, chosen.elements)
    if len(shown) > MAX_PANELS:
        raise GeoMLError(f"One figure holds at most {MAX_PANELS} elements, not {len(shown)}.", "elements")

    columns = min(len(shown), 1 if len(categories) > 8 else 2 if len(categories) > 3 or len(shown) == 4 else 3)
    height = 4 if len(shown) == 1 else 1.4 + 1.8 * ceil(len(shown) / columns)
    sheet = Sheet(len(shown), columns, height=height, size=size, ax=ax)
    values, sides = (array[placed] for array in chosen.mobility(shown))
    calls, (low, high) = chosen.calls(shown), chosen.intervals(shown)
    x, calls, low, high = x[placed], calls[placed], low[placed], high[placed]
    known = np.isfinite(values)
    legend = symbols.call_legend(calls[known], sides[known])
    counted = known | (sides != 0)
    # Samples without a value, such as those that were not judged, must not stretch the axis.
    occupied = x[drawn] if (drawn := counted.any(axis=1)).any() else x
    below = 0.0
    for place, (panel, element) in enumerate(zip(sheet.panels, shown, strict=True)):
        points = values[:, place], sides[:, place], calls[:, place], low[:, place], high[:, place]
        legend |= _draw_panel(panel, x, points, len(categories))
        panel.set_title(element_label(element), loc="left", size=LABEL_SIZE, weight="bold", color=INK, pad=3)
        count = f"n = {counted[:, place].sum():,}"
        panel.set_title(count, loc="right", size=TICK_SIZE, color=INK, pad=3)
        panel.set_ylabel(MOBILITY_LABEL if len(shown) == 1 else "Mobility" if place % columns == 0 else "")
        if is_lowest := place + columns >= len(shown):
            panel.set_xlabel(_column_label(name))
        if categories:
            below = _category_axis(panel, categories, sheet.width / columns - 30, labelled=is_lowest)
        else:
            below = _number_axis(panel, occupied, is_date=column.dtype.kind == "M")
    left_out = int((chosen.judged & ~placed).sum())
    omitted = f"Left out by {shortened(name)}: {left_out:,}" if left_out else ""
    footnote = chosen.footnote(omitted, chosen.kink_note(shown))
    return sheet.finish(chosen.count(placed), legend, footnote, below=below, above=13, between=4 if categories else 16)


def _column_label(name: str) -> str:
    if name in ANALYTES:
        return f"{analyte_label(name)} ({unit_of(name)})"
    return "LOI (wt%)" if name == "LOI" else plain(shortened(name))


def _most_changed(chosen: Selection, placed: np.ndarray, count: int) -> list[str]:
    """Elements by their calls of gain or loss, then by how many samples have them."""

    def evidence(element: str) -> tuple[int, int]:
        calls = chosen.calls([element])[placed]
        return int(((calls == GAIN) | (calls == LOSS)).sum()), int((calls == UNCHANGED).sum())

    best = sorted(chosen.elements, key=evidence, reverse=True)[:count]
    return [element for element in chosen.elements if element in best]


def _positions(column: pd.Series, order: Sequence[str] | None) -> tuple[np.ndarray, list[str]]:
    """Each sample's place on the x axis (NaN for none), and the names of the places if they are categories."""
    if column.dtype.name == "geometry":
        raise GeoMLError("Geometry is no quantity to plot against; use coordinates or distances.", "against")
    if order is None and column.dtype.kind == "M":
        return date2num(column.dt.tz_localize(None).to_numpy()), []
    if order is None and column.dtype.kind in "iuf":
        numbers = column.to_numpy(float, na_value=np.nan)
        return np.where(np.isfinite(numbers), numbers, np.nan), []
    names = as_names(column).fillna("")
    if order is None and column.dtype.name != "category":
        # A column of depths stays one although a few cells say "n.d." or "core top".
        numbers, filled = pd.to_numeric(names, errors="coerce"), (names != "").sum()
        if numbers.notna().sum() >= 0.8 * filled and numbers.nunique() > min(MAX_CATEGORIES, filled / 2):
            return _positions(numbers, None)
    categories = _categories(column, names, order)
    places = pd.Index(categories).get_indexer(names)
    return np.where(places < 0, np.nan, places), categories


def _categories(column: pd.Series, names: pd.Series, order: Sequence[str] | None) -> list[str]:
    named = names[names != ""]
    counts = named.value_counts().reindex(named.unique())  # in the table's order
    if order is not None:
        listed = names_typed(order, names)
        if unknown := [name for name in listed if name not in counts]:
            raise GeoMLError(
                f"'{column.name}' has no {name_some(unknown)}; it has {name_some(counts.index, 12)}.", "order"
            )
    elif column.dtype.name == "category" and column.cat.ordered:
        listed = [name for name in as_names(column.cat.categories.to_series()) if name in counts]
    else:
        listed = list(counts.index)
    if len(listed) > MAX_CATEGORIES:
        warn(f"'{column.name}' has {len(listed):,} categories; the {MAX_CATEGORIES} largest are drawn.")
        largest = counts[listed].nlargest(MAX_CATEGORIES)
        listed = [name for name in listed if name in largest]
    return listed


def _draw_panel(ax: Axes, x: np.ndarray, points: tuple[np.ndarray, ...], category_count: int) -> Legend:
    values, sides, calls, low, high = points
    counted = np.isfinite(values) | (sides != 0)
    ax.axhline(1, color=INK, linewidth=0.6, zorder=3.5)
    if not counted.any():
        say_in_panel(ax, "No values")
    if category_count:
        legend = _draw_categories(ax, x[counted], values[counted], sides[counted], category_count)
        # Steps of the golden ratio spread the points evenly across their box.
        x = x + (np.arange(len(x)) * 0.618034 % 1 - 0.5) / 2
    else:
        legend = _draw_running_median(ax, x[counted], values[counted], sides[counted])
        if 0 < counted.sum() <= _MAX_INTERVALS:
            ax.vlines(x, low, high, color=GREY, linewidth=0.6)
            legend["90% interval"] = key(**marks("|", GREY, size=8))
    symbols.draw_calls(ax, x, values, calls, sides, size=np.interp(np.log10(counted.sum() + 1), (1.5, 4), (3.8, 1)))
    log_axis(ax, "y", log_limits(values, include=SMALLEST_RANGE), most_ticks=7)
    return legend | symbols.mark_unstated_limits(ax, x[counted & np.isnan(values)])


def _draw_categories(ax: Axes, x: np.ndarray, values: np.ndarray, sides: np.ndarray, count: int) -> Legend:
    boxed = np.flatnonzero(np.bincount(x.astype(int), minlength=count) >= _FEWEST_IN_SUMMARY)
    spread = Spread.of([(values[x == place], sides[x == place]) for place in boxed])
    return symbols.draw_boxes(ax, boxed, spread, width=0.7, fill="#ffffff55") if len(boxed) else {}


def _draw_running_median(ax: Axes, x: np.ndarray, values: np.ndarray, sides: np.ndarray) -> Legend:
    """Medians of runs of about equally many samples; samples with the same x stay together."""
    steps = min(12, len(x) // (2 * _FEWEST_IN_SUMMARY))
    if steps < 2:
        return {}
    step = np.searchsorted(np.unique(np.quantile(x, np.arange(1, steps) / steps)), x)
    runs = [step == number for number in np.flatnonzero(np.bincount(step) >= _FEWEST_IN_SUMMARY)]
    centres = np.array([np.median(x[run]) for run in runs])
    spread = Spread.of([(values[run], sides[run]) for run in runs])
    (line,) = ax.plot(centres, spread.median, color=INK, linewidth=1.3, zorder=4)
    return {"Running median": line} | symbols.mark_bounds(ax, centres, spread.median, spread.median_side)


def _number_axis(ax: Axes, x: np.ndarray, *, is_date: bool) -> float:
    """Returns the points that the labels need below the panel."""
    margin = np.ptp(x) * 0.05 or 1
    ax.set_xlim(x.min() - margin, x.max() + margin)
    if is_date:
        ax.xaxis.set_major_locator(locator := AutoDateLocator(minticks=2, maxticks=5))
        ax.xaxis.set_major_formatter(ConciseDateFormatter(locator))
    else:
        # Eastings and the like are read in full, so fewer of them fit.
        ax.xaxis.set_major_locator(MaxNLocator(3 if np.abs(x).max() >= 1e4 else 5, steps=[1, 2, 5, 10]))
        ax.ticklabel_format(axis="x", useOffset=False, scilimits=(-4, 8))
    return 32


def _category_axis(ax: Axes, categories: list[str], width: float, *, labelled: bool) -> float:
    """Returns the points that the labels need below the panel."""
    labels = [shortened(name, 24) for name in categories]
    longest = max(text_width(label, TICK_SIZE) for label in labels)
    room = width / len(labels)
    angle = 0 if longest < room - 3 else 40 if longest < 70 + room / 2 and room > 16 else 90
    ax.set_xlim(-0.6, len(labels) - 0.4)
    ax.set_xticks(range(len(labels)), [plain(label) for label in labels])
    for label in ax.get_xticklabels() if angle else ():
        label.set(rotation=angle, rotation_mode="anchor", ha="right", va="center" if angle == 90 else "top")
    ax.tick_params(axis="x", labelbottom=labelled)
    return 32 + longest * np.sin(np.radians(angle))
