"""The `geoml` command."""

import os
import sys
import warnings
from argparse import ArgumentParser
from collections.abc import Sequence
from io import TextIOWrapper

from tqdm import tqdm

from geoml_backend import __version__
from geoml_backend.cli.commands import Commands, demo, diagrams, maps, protolith, regions, serpentine, tables
from geoml_backend.cli.progress_bars import ProgressBars
from geoml_backend.errors import GeoMLError, GeoMLWarning
from geoml_backend.jobs import run_job
from geoml_backend.progress import reporting_to


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="geoml", description="Protoliths and mass transfer of metabasalts, serpentine classes, and maps of both."
    )
    parser.add_argument("--version", action="version", version=f"GeoML {__version__}")
    groups = Commands(parser.add_subparsers(required=True, metavar="COMMAND"))
    for module in (demo, tables, protolith, serpentine, regions, maps, diagrams):
        module.add_commands(groups)
    protolith.add_model_commands(groups)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # output redirected on Windows lacks some of our signs
    options = vars(build_parser().parse_args(arguments))
    job = options.pop("job")
    try:
        with warnings.catch_warnings(), ProgressBars() as bars, reporting_to(bars.show):
            warnings.simplefilter("ignore")  # a library's warnings are for programmers
            warnings.simplefilter("always", GeoMLWarning)
            warnings.showwarning = lambda message, *_, **__: tqdm.write(f"Note: {message}", file=sys.stderr)
            report = run_job(job, {name: value for name, value in options.items() if value is not None})
        written = [f"Wrote {path}" for path in dict.fromkeys(report.outputs.values())]
        if report.layers:  # all are in the first output
            written.insert(1, f"  as the layer{'s' * (len(report.layers) > 1)} {', '.join(report.layers.values())}")
        print(report.summary, *written, sep="\n", flush=True)
    except GeoMLError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        return 130
    except BrokenPipeError:  # as under `| head`; the flush at exit would fail again
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0
