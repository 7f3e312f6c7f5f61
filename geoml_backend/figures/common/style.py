"""What all static figures share: size, type and saving. Neither pyplot nor the global style is touched."""

from io import BytesIO
from pathlib import Path
from typing import Any, Literal, cast

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from geoml_backend.catalog.declarations import FIGURE_FORMATS
from geoml_backend.errors import GeoMLError
from geoml_backend.files import FilePath, atomic_output, check_replaceable

PAGE_WIDTH = 7.0  # inches: two journal columns
PRINT_DPI = 300
MAX_PIXELS = 100_000_000
TITLE_SIZE, LABEL_SIZE, TICK_SIZE, NOTE_SIZE = 9, 8.5, 7.5, 6.5
INK, MUTED = "#222222", "#666666"

_EDITABLE_TEXT: dict[Any, Any] = {"svg.fonttype": "none", "pdf.fonttype": 42, "svg.hashsalt": "geoml"}


class _EditableFigure(Figure):
    """Keeps its text as text in SVG and PDF however it is saved, and shows itself in a notebook without pyplot."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with matplotlib.rc_context(_EDITABLE_TEXT):
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        picture = BytesIO()
        self.savefig(picture, format="png", dpi=120)
        return picture.getvalue()


def new_figure(
    width: float = PAGE_WIDTH, height: float = 4.0, *, layout: Literal["constrained", "none"] = "constrained"
) -> Figure:
    """An empty figure, sized in inches. `layout="none"` draws twice as fast, but leaves the margins to the caller."""
    return _EditableFigure(figsize=(width, height), layout=cast(Any, layout), facecolor="white")


def style_axes(ax: Axes) -> None:
    ax.tick_params(which="both", labelsize=TICK_SIZE, width=0.6, color=INK, labelcolor=INK)
    ax.spines[:].set(linewidth=0.6, color=INK)
    for label in (ax.xaxis.label, ax.yaxis.label):
        label.set(fontsize=LABEL_SIZE, color=INK)


def styled(figure: Figure) -> Figure:
    for ax in figure.axes:
        style_axes(ax)
    return figure


def check_figure_output(path: FilePath) -> None:
    if Path(path).suffix.lower()[1:] not in FIGURE_FORMATS:
        raise GeoMLError(f"Cannot draw to {path}: the name must end in .svg, .pdf or .png.")
    check_replaceable(path)


def save_figure(figure: Figure, path: FilePath, *, dpi: float = PRINT_DPI) -> None:
    """Write a figure to a file, keeping its text editable in SVG and PDF.

    Parameters
    ----------
    figure : matplotlib.figure.Figure
        Any figure, such as one from `plot_map`.
    path : path
        The file. Its ending chooses the format: `.svg`, `.pdf` or `.png`.
    dpi : float, default 300
        The resolution of a PNG, and of the parts of an SVG or PDF that have too many points to draw as shapes.

    Examples
    --------
    >>> import geoml_backend as gm
    >>> from pathlib import Path
    >>> results = gm.mass_transfer(gm.example_survey(60))
    >>> gm.save_figure(gm.plot_mobility(results), "mobility.svg")
    >>> "Synthetic example" in Path("mobility.svg").read_text("utf-8")
    True
    """
    check_figure_output(path)
    if not (dpi >= 20 and figure.get_figwidth() * figure.get_figheight() * dpi**2 <= MAX_PIXELS):
        raise GeoMLError(f"The dpi must be at least 20 and give at most {MAX_PIXELS:,} pixels, which {dpi:g} does not.")
    drawn = BytesIO()  # the PDF writer fails in its own clean-up when the disk is full
    with matplotlib.rc_context(_EDITABLE_TEXT):
        figure.savefig(drawn, format=Path(path).suffix[1:].lower(), dpi=dpi)
    with atomic_output(path) as scratch:
        scratch.write_bytes(drawn.getvalue())
