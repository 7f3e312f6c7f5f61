"""How well protoliths are reconstructed: Figures 3 and 2d–f of Matsuno et al."""

from collections.abc import Sequence
from math import ceil

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from geoml_backend.chemistry.elements import analyte_named, unit_of
from geoml_backend.errors import GeoMLError, name_some
from geoml_backend.figures.common import symbols
from geoml_backend.figures.common.labels import analyte_label, element_label, shortened
from geoml_backend.figures.common.sheet import Legend, Sheet, Size, log_axis, log_limits
from geoml_backend.figures.common.style import INK, LABEL_SIZE, NOTE_SIZE, PAGE_WIDTH, TICK_SIZE, new_figure, styled
from geoml_backend.figures.common.symbols import (
    GAIN_COLOUR,
    GREY,
    MAX_VECTOR_POINTS,
    SERIES_COLOURS,
    Spread,
    key,
    marks,
)
from geoml_backend.results.captions import note_of

_PAPER_INPUTS = frozenset(("Th", "Nb", "Zr", "TiO2"))
_ERROR_LABEL = "Mean error (log₁₀ units)"


def plot_predicted(frame: pd.DataFrame, *, size: Size = None, ax: Axes | None = None) -> Figure:
    """Draw predicted against measured contents, with a panel for each element and a colour for each setting.

    Parameters
    ----------
    frame : pandas.DataFrame
        A row for each sample and element, as from `held_out_predictions`: `element`, `setting`, `measured`,
        `predicted`, `lo` and `hi`.
    size : (float, float), optional
        The width and height in inches. The default suits a journal page.
    ax : matplotlib.axes.Axes, optional
        Axes of your own to draw on, if the figure has a single panel.

    Returns
    -------
    matplotlib.figure.Figure
        The panels, each with its mean absolute error and its intervals' coverage.

    Examples
    --------
    >>> import geoml_backend as gm
    >>> results = gm.mass_transfer(gm.example_survey(60))
    >>> names = {"Y": "measured", "Y_protolith": "predicted", "Y_protolith_lo": "lo", "Y_protolith_hi": "hi"}
    >>> frame = results[list(names)].rename(columns=names).assign(element="Y", setting="MORB")
    >>> gm.plot_predicted(frame).axes[0].get_title("left")
    'Y (ppm)'
    """
    _require(frame, ("element", "setting", "measured", "predicted", "lo", "hi"))
    footnote = "MAE is the mean absolute error in log₁₀ units; cover, the share of values within their 90% interval."
    footnote = f"{note_of(frame)}\n{footnote}"
    frame = frame[(frame["measured"] > 0) & (frame["predicted"] > 0)]
    if frame.empty:
        raise GeoMLError("There are no predictions to draw.")
    colours, legend = _setting_colours(frame["setting"])
    by_element = frame.assign(colour=colours).groupby("element", sort=False, observed=True)
    count = by_element.ngroups
    columns = min(count, 4 if count <= 24 else 5)
    height = 0.8 + (PAGE_WIDTH - 0.3) / columns * ceil(count / columns)
    sheet = Sheet(count, columns, height=height, size=size or ((4, 4.4) if count == 1 else None), ax=ax)
    for place, (panel, (element, rows)) in enumerate(zip(sheet.panels, by_element, strict=True)):
        _draw_predictions(panel, analyte_named(str(element)), rows)
        panel.set_xlabel("Measured" if place + columns >= count else "")
        panel.set_ylabel("Predicted" if place % columns == 0 else "")
    return sheet.finish("", legend, footnote, above=13, beside=28, between=14)


def _require(frame: pd.DataFrame, columns: Sequence[str]) -> None:
    if lacking := [name for name in columns if name not in frame]:
        raise GeoMLError(f"The table lacks the columns {name_some(lacking, len(columns))}.")


def _setting_colours(settings: pd.Series) -> tuple[np.ndarray, Legend]:
    """A colour for each of the commonest settings, and grey for the others."""
    names = settings.astype("string")
    palette = dict(zip(names.value_counts().index, SERIES_COLOURS, strict=False))
    colours = names.map(palette).fillna(GREY).to_numpy(object)
    palette |= {"Other": GREY} if (colours == GREY).any() else {}
    return colours, {shortened(name): key(**marks("o", colour)) for name, colour in palette.items()}


def _draw_predictions(ax: Axes, analyte: str, rows: pd.DataFrame) -> None:
    # Shuffled, so that no setting hides the others.
    rows = rows.sample(frac=1, random_state=0)
    measured, predicted = rows["measured"].to_numpy(float), rows["predicted"].to_numpy(float)
    # A few slips of unit in a compilation would squeeze all the rest into a corner. They still count in the scores.
    low, high = np.quantile([measured, predicted], (0.005, 0.995))
    limits = log_limits(np.clip([measured, predicted], low / 2, high * 2))
    beyond = np.sum((np.minimum(measured, predicted) < limits[0]) | (np.maximum(measured, predicted) > limits[1]))
    ax.scatter(
        measured, predicted, s=np.interp(len(rows), (100, 2000), (9, 2)), c=list(rows["colour"]), alpha=0.65,
        linewidths=0, rasterized=len(rows) > MAX_VECTOR_POINTS / 10,
    )  # fmt: skip
    ax.plot(limits, limits, color=INK, linewidth=0.6)
    log_axis(ax, "x", limits, most_ticks=4)
    log_axis(ax, "y", limits, most_ticks=4)
    ax.tick_params(labelsize=NOTE_SIZE)
    ax.set_title(f"{analyte_label(analyte)} ({unit_of(analyte)})", loc="left", size=LABEL_SIZE, color=INK, pad=3)
    error = np.abs(np.log10(predicted / measured)).mean()
    cover = rows["measured"].between(rows["lo"], rows["hi"]).mean()
    corner = {"transform": ax.transAxes, "size": NOTE_SIZE, "color": INK}
    ax.text(0.06, 0.96, f"MAE {error:.3f}\ncover {cover:.0%}", va="top", fontdict=corner)
    count = f"n = {len(rows):,}" + (f"\n{beyond:,} off scale" if beyond else "")
    ax.text(0.96, 0.06, count, ha="right", fontdict=corner)


def plot_input_sets(ranking: pd.DataFrame) -> Figure:
    """Draw every input set's error in rank order, then the errors by number of inputs and by element.

    Parameters
    ----------
    ranking : pandas.DataFrame
        A row for each set, as from `rank_input_sets`: `inputs` (such as "Th,Nb"), `n_inputs` and `error`.

    Returns
    -------
    matplotlib.figure.Figure
        The ranks, the inputs of each set, and two panels of boxes.

    Examples
    --------
    >>> import geoml_backend as gm
    >>> import pandas as pd
    >>> ranking = pd.DataFrame({"inputs": ["Th,Nb", "Th,Nb,Zr"], "n_inputs": [2, 3], "error": [0.15, 0.12]})
    >>> gm.plot_input_sets(ranking).axes[1].get_xlabel()
    'Rank among 2 input sets'
    """
    _require(ranking, ("inputs", "n_inputs", "error"))
    ranking = ranking[ranking["error"] > 0].sort_values("error", kind="stable")
    if ranking.empty:
        raise GeoMLError("There are no input sets to draw.")
    errors, sizes = ranking["error"].to_numpy(float), ranking["n_inputs"].to_numpy(int)
    sets = [frozenset(map(analyte_named, inputs.split(","))) for inputs in ranking["inputs"]]
    uses = {name: np.array([name in inputs for inputs in sets]) for name in sorted(frozenset.union(*sets))}
    uses = dict(sorted(uses.items(), key=lambda item: errors[item[1]].mean()))

    figure = new_figure(height=6)
    panels = figure.subplot_mosaic([["rank", "rank"], ["uses", "uses"], ["size", "element"]], height_ratios=(3, 2, 3))
    _draw_ranks(panels["rank"], panels["uses"], errors, sets, uses)
    by_size = {str(size): errors[sizes == size] for size in np.unique(sizes)}
    legend = _draw_groups(panels["size"], by_size, "Number of inputs")
    _draw_groups(panels["element"], {element_label(name): errors[used] for name, used in uses.items()}, "Sets with")
    panels["size"].legend(legend.values(), legend, fontsize=TICK_SIZE, frameon=False, loc="upper right")
    for name, letter in (("rank", "a"), ("size", "b"), ("element", "c")):
        panels[name].set_title(letter, loc="left", size=LABEL_SIZE, weight="bold", pad=3)
        panels[name].set_ylabel(_ERROR_LABEL)
    footnote = "Mean absolute error of Rb, Ba, U, K, Pb, Sr and Y, cross-validated by publication."
    figure.supxlabel(footnote, size=TICK_SIZE)
    return styled(figure)


def _draw_ranks(
    curve: Axes, grid: Axes, errors: np.ndarray, sets: list[frozenset[str]], uses: dict[str, np.ndarray]
) -> None:
    ranks = np.arange(1, len(sets) + 1)
    curve.plot(ranks, errors, color=INK, linewidth=1.2, marker="o" if len(sets) < 60 else "", markersize=3)
    grid.imshow(
        np.array(list(uses.values())), cmap=ListedColormap(["#f4f4f4", SERIES_COLOURS[0]]), vmin=0, vmax=1,
        aspect="auto", interpolation="none", extent=(0.5, len(sets) + 0.5, len(uses) - 0.5, -0.5),
    )  # fmt: skip
    grid.hlines(np.arange(len(uses) - 1) + 0.5, 0.5, len(sets) + 0.5, color="white", linewidth=1)
    grid.set_yticks(range(len(uses)), [element_label(name) for name in uses])
    grid.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    grid.set(xlabel=f"Rank among {len(sets):,} input sets", ylabel="Inputs (blue)")
    curve.sharex(grid)
    curve.tick_params(labelbottom=False)
    if _PAPER_INPUTS in sets:
        rank = sets.index(_PAPER_INPUTS) + 1
        grid.axvline(rank, color=GAIN_COLOUR, linewidth=0.9)
        label = f"Th, Nb, Zr, Ti: rank {rank}, error {errors[rank - 1]:.3f}"
        curve.axvline(rank, color=GAIN_COLOUR, linewidth=0.9, label=label)
        curve.legend(fontsize=TICK_SIZE, loc="upper left", edgecolor="none", framealpha=1)


def _draw_groups(ax: Axes, groups: dict[str, np.ndarray], label: str) -> Legend:
    x = np.arange(len(groups))
    legend = symbols.draw_boxes(ax, x, Spread.of([(errors, np.zeros(len(errors), bool)) for errors in groups.values()]))
    style = marks("o", GAIN_COLOUR, size=3.5, zorder=6)
    (means,) = ax.plot(x, [errors.mean() for errors in groups.values()], **style)
    ax.set_xticks(x, list(groups))
    ax.set_xlabel(label)
    return {"Mean": means} | legend
