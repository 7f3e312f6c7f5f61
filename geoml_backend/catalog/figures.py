"""Maps and diagrams."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

from .declarations import COMMAND_LINE, FIGURE_FORMATS, QGIS, Analysis, Kind, Option, Source, advanced
from .serpentine import LOCALITY
from .tables import RESULTS

_DPI = advanced("dpi", "Resolution", Kind.NUMBER, "Dots per inch of a PNG; by default 300.")
_SIZE = advanced("size", "Size", Kind.INCHES, "The width and height, in inches.")
_ELEMENTS = Option(
    "elements", "Elements", Kind.ELEMENTS, "In order; by default the most telling.", spellings="--elements --element"
)
_CHOSEN_SAMPLES = (
    _ELEMENTS,
    advanced("samples", "Samples", Kind.NAMES, "Their names; by default all.", spellings="--sample --samples"),
    advanced("rows", "Rows", Kind.ROWS, "Or their rows, counted from 1.", spellings="--row --rows"),
    _SIZE,
)
_MAP_LAYERS = (
    Option("regions", "Regions", Kind.TABLE, "Hexagons, polygons or groups made from the same results."),
    Option("surface", "Surface", Kind.FILES, "A GeoTIFF made from the same results."),
    Option("title", "Title", Kind.TEXT, "Shown above the map."),
    Option("note", "Note", Kind.TEXT, "Such as the credit for the data."),
    _ELEMENTS,
)
_CLASSIFIER = Source(Option("model", "Model", Kind.FILE, "A serpentine classifier that you trained.", required=True))


def _diagram(name: str, title: str, function: str, shows: str, *options: Option, **more: Any) -> Analysis:
    """`function` is `module:name` within figures/diagrams. It gets the source, the options and any `fixed` values."""
    diagram = Analysis(name, title, f"Draws {shows}.", RESULTS, (*options, _DPI), FIGURE_FORMATS, job="diagram")
    return replace(diagram, command=f"plot {name}", function=function, **more)


_of_spots = partial(_diagram, only_in=COMMAND_LINE)  # in QGIS they share one algorithm
_of_classifier = partial(_diagram, source=_CLASSIFIER)

_SERPENTINE_DIAGRAMS = (
    _of_spots(
        "localities", "Clusters at each locality", "serpentine:plot_localities", "bars of serpentine clusters", LOCALITY
    ),
    _of_spots("oxides", "Oxides by class", "serpentine:plot_oxides", "the eight oxides in each serpentine class"),
    _of_spots(
        "clusters",
        "Oxides by cluster",
        "serpentine:plot_oxides",
        "the eight oxides in each cluster",
        fixed={"by": "cluster"},
    ),
    _of_spots("components", "Principal components", "serpentine:plot_components", "the clusters in their components"),
    _of_spots("silhouette", "Silhouette", "serpentine:plot_silhouette", "the silhouette of each number of clusters"),
)
_FIGURE = Option("figure", "Figure", Kind.CHOICE, "What to draw.", {d.title: d.name for d in _SERPENTINE_DIAGRAMS})

ANALYSES = (
    Analysis(
        "web_map",
        "Web map",
        "Writes a map as one HTML file that opens in any browser, with no network.",
        RESULTS,
        _MAP_LAYERS,
        ("html",),
        job="map",
        command="map",
    ),
    Analysis(
        "static_map",
        "Map for a paper",
        "Draws a map for a paper, with one panel for each element.",
        RESULTS,
        (*_MAP_LAYERS, _SIZE, _DPI),
        FIGURE_FORMATS,
        job="map",
        command="map",
        function="plot_map",
    ),
    _diagram(
        "spider",
        "Spider diagram",
        "spider:plot_spider",
        "samples and their protoliths, normalised to the primitive mantle",
        *_CHOSEN_SAMPLES,
    ),
    _diagram(
        "mobility",
        "Mobility diagram",
        "mobility:plot_mobility",
        "each element's gain or loss, with its interval",
        *_CHOSEN_SAMPLES,
    ),
    _diagram("isocon", "Isocon diagram", "isocon:plot_isocon", "contents against the protolith's", *_CHOSEN_SAMPLES),
    _diagram(
        "trend",
        "Mobility against a column",
        "trend:plot_trend",
        "mobility against depth, grade or any other column",
        Option("against", "Against", Kind.COLUMN, "Numbers, dates or categories.", required=True),
        advanced("order", "Order", Kind.NAMES, "The categories to show, from left to right."),
        *_CHOSEN_SAMPLES,
    ),
    *_SERPENTINE_DIAGRAMS,
    Analysis(
        "serpentine_figure",
        "Serpentine figure",
        "Draws serpentine classes and clusters.",
        RESULTS,
        (_FIGURE, _DPI),
        FIGURE_FORMATS,
        job="diagram",
        only_in=QGIS,
    ),
    _of_classifier("confusion", "Confusion matrices", "serpentine_training:plot_confusion", "a classifier's errors"),
    _of_classifier("importance", "Oxide importance", "serpentine_training:plot_importance", "what a classifier uses"),
    _of_classifier("learning", "Learning curve", "serpentine_training:plot_learning_curve", "a learning curve"),
)
