"""The `geoml` command."""

import pkgutil
import sys
import warnings
from argparse import ArgumentParser
from collections.abc import Sequence
from importlib import import_module

from geoml_backend import __version__
from geoml_backend.cli import commands
from geoml_backend.cli.progress_bars import ProgressBars
from geoml_backend.errors import GeoMLError, GeoMLWarning
from geoml_backend.jobs import run_job
from geoml_backend.progress import reporting_to


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="geoml", description="Protoliths and mass transfer of metabasalts, serpentine classes, and maps of both."
    )
    parser.add_argument("--version", action="version", version=f"GeoML {__version__}")
    top = parser.add_subparsers(required=True, metavar="COMMAND")
    train = top.add_parser("train", help="Train a model on your own reference analyses.")
    plot = top.add_parser("plot", help="Draw a figure as SVG, PDF or PNG.")
    groups = commands.Commands(
        top, train.add_subparsers(required=True, metavar="MODEL"), plot.add_subparsers(required=True, metavar="FIGURE")
    )
    for module in pkgutil.iter_modules(commands.__path__):
        import_module(f"{commands.__name__}.{module.name}").add_commands(groups)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    options = vars(build_parser().parse_args(arguments))
    job = options.pop("job")
    try:
        with warnings.catch_warnings(), ProgressBars() as bars, reporting_to(bars.show):
            warnings.simplefilter("always", GeoMLWarning)
            warnings.showwarning = lambda message, *_, **__: print(f"Note: {message}", file=sys.stderr)
            report = run_job(job, {name: value for name, value in options.items() if value is not None})
    except GeoMLError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        return 130
    print(report.summary)
    for path in dict.fromkeys(report.outputs.values()):
        print(f"Wrote {path}")
    return 0
