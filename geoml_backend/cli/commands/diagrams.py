"""`geoml plot spider`, `mobility`, `isocon` and `trend`."""

from argparse import ArgumentParser

from geoml_backend.cli.commands import Commands, add_command, comma_list
from geoml_backend.cli.table_options import add_layer_argument


def add_commands(groups: Commands) -> None:
    for name, purpose in (
        ("spider", "Samples and their protoliths, normalised to the primitive mantle."),
        ("mobility", "Each element's gain or loss, with its interval."),
        ("isocon", "Each element's content against that of the protolith."),
    ):
        _add_shared(add_command(groups.plot, name, f"plot_{name}", purpose), "all that the diagram can show")

    trend = add_command(groups.plot, "trend", "plot_trend", "Mobility against depth, grade or any other column.")
    _add_shared(trend, "the six most often gained or lost")
    trend.add_argument("--against", required=True, metavar="COLUMN", help="a column of numbers, dates or categories")
    trend.add_argument("--order", nargs="+", metavar="CATEGORY", help="the categories to show, from left to right")


def _add_shared(parser: ArgumentParser, default_elements: str) -> None:
    parser.add_argument("results", metavar="RESULTS", help="a file written by `geoml protolith`")
    add_layer_argument(parser)
    parser.add_argument("-o", "--output", required=True, metavar="FIGURE", help="a .svg, .pdf or .png file")
    parser.add_argument(
        "--sample", "--samples", dest="samples", nargs="+", action="extend", metavar="NAME",
        help="the samples to draw (default: all)",
    )  # fmt: skip
    parser.add_argument(
        "--row", "--rows", dest="rows", nargs="+", action="extend", type=row_number, metavar="N",
        help="or their rows, counted from 1",
    )  # fmt: skip
    parser.add_argument(
        "--elements", "--element", type=comma_list, action="extend", metavar="Rb,K,U",
        help=f"the elements, in order (default: {default_elements})",
    )  # fmt: skip
    parser.add_argument("--size", nargs=2, type=float, metavar=("WIDTH", "HEIGHT"), help="in inches")
    parser.add_argument("--dpi", type=float, help="dots per inch of a PNG (default: 300)")


def row_number(text: str) -> int:
    """People count rows from 1, and jobs from 0."""
    return int(text) - 1
