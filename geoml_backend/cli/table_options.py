"""The arguments of every command that reads a table of analyses."""

from argparse import Action, ArgumentError, ArgumentParser, Namespace
from typing import Any


class _ReadingOption(Action):
    """Collects the options of `read_samples` in one dictionary, `reading`."""

    def __call__(self, parser: ArgumentParser, namespace: Namespace, value: Any, flag: str | None = None) -> None:
        reading = namespace.reading = namespace.reading or {}
        name = self.option_strings[0].removeprefix("--").replace("-", "_")
        if name == "column":
            header, equals, meaning = value.rpartition("=")
            if not equals:
                raise ArgumentError(self, 'write it as HEADER=MEANING, such as "Ti=Ti ppm"')
            reading.setdefault("columns", {})[header] = meaning
        else:
            reading[name] = True if self.nargs == 0 else value


def add_layer_argument(parser: ArgumentParser) -> None:
    purpose = "the layer of a GeoPackage (default: the latest results)"
    parser.add_argument("--layer", action=_ReadingOption, dest="reading", metavar="NAME", help=purpose)


def add_table_arguments(parser: ArgumentParser, required: bool = True) -> None:
    parser.add_argument(
        "table",
        nargs=None if required else "?",
        metavar="TABLE",
        help="CSV or text, Excel, ODS, GeoPackage, shapefile or GeoJSON",
    )
    group = parser.add_argument_group("reading the table")
    for flag, metavar, purpose in (
        ("--sheet", "NAME", "the sheet of a workbook (default: the first with analyses)"),
        ("--layer", "NAME", "the layer of a GeoPackage (default: the first with analyses)"),
        ("--crs", "CRS", "the coordinate system of eastings and northings, such as EPSG:32750"),
        ("--column", "HEADER=MEANING", 'what a column holds, such as "Ti=Ti ppm", "Lab no=sample" or "Y=ignore"'),
        ("--positions", "TABLE", "a second table, with the positions of the samples or localities"),
        ("--join-on", "COLUMN", "the column that the table of positions shares (default: sample, else locality)"),
        ("--encoding", "NAME", "of text files that are not Unicode, such as cp1250 or gbk (default: Western)"),
    ):
        group.add_argument(flag, action=_ReadingOption, dest="reading", metavar=metavar, help=purpose)
    group.add_argument(
        "--merge", action=_ReadingOption, dest="reading", nargs=0, help="merge the rows that share a sample name"
    )
