"""Time every feature through Python, the command line and qgis_process, with peak memory.

    python -m benchmarks.speed [--rows N ...] [--features NAME ...] [--ways python cli qgis] [--paper-model M]

Each measurement is a process of its own. Python times are of the call alone, after a warm-up on a few rows; the others
include start-up, reading and writing. Then come the comparisons of benchmarks/speed_ratios.py.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import geoml_backend as gm

WAYS = ("python", "cli", "qgis")


@dataclass(frozen=True)
class Feature:
    source: str
    python: Callable  # called with the table
    command: str | None = None  # geoml's arguments before the input's name
    algorithm: str | None = None
    output: str | None = "out.gpkg"
    parameters: dict = field(default_factory=dict)  # of the algorithm
    rows: range = range(10**7)


FEATURES = {
    "read": Feature("rocks.csv", lambda _: gm.read_samples("rocks.csv"), "inspect", output=None),
    "protolith": Feature("rocks.csv", lambda rocks: gm.mass_transfer(rocks), "protolith", "protolith"),
    "anchored": Feature(
        "rocks.csv",
        lambda rocks: gm.mass_transfer(rocks, fresh=gm.read_samples("fresh.csv")),
        "protolith --fresh fresh.csv",
        rows=range(100_001),
    ),
    "serpentine": Feature(
        "spots.csv", lambda spots: gm.cluster_serpentine(gm.classify_serpentine(spots)), "serpentine", "serpentine"
    ),
    "regions": Feature("results.gpkg", lambda results: gm.summarize_regions(results), "regions", "hexagons"),
    "hot-spots": Feature("results.gpkg", lambda results: gm.hot_spots(results), "hot-spots", "hot_spots"),
    "surface": Feature(
        "results.gpkg",
        lambda results: gm.interpolate_surface(results, "Rb"),
        "surface --element Rb",
        "surface",
        "out.tif",
        {"ELEMENT": "Rb"},
    ),
    "figure": Feature(
        "results.gpkg",
        lambda results: gm.save_figure(gm.plot_mobility(results), "out.png"),
        "plot mobility",
        "mobility",
        "out.png",
    ),
    "web-map": Feature(
        "results.gpkg",
        lambda results: gm.web_map(results).save("out.html"),
        "map",
        "web_map",
        "out.html",
        rows=range(300_001),
    ),
    "write": Feature("results.gpkg", lambda results: gm.write_results(results, "out.gpkg")),
    "train-protolith": Feature(
        "basalts.csv",
        lambda basalts: gm.train_protolith(basalts),
        "train protolith",
        "train_protolith",
        "out.geoml",
        rows=range(1000, 30_001),
    ),
    "train-serpentine": Feature(
        "labelled.csv",
        lambda spots: gm.train_serpentine(spots),
        "train serpentine",
        "train_serpentine",
        "out.geoml",
        rows=range(10_001),
    ),
}


def measure(name, way):
    """Seconds, in the current folder."""
    feature = FEATURES[name]
    if way == "qgis":
        from benchmarks.qgis_process import algorithm_timer

        source = {"FILE" if feature.source.endswith(".csv") else "INPUT": Path(feature.source).resolve()}
        with algorithm_timer() as seconds:
            return seconds(feature.algorithm, **source, **feature.parameters, OUTPUT=Path(feature.output).resolve())
    if way == "python":
        warnings.simplefilter("ignore")
        gm.read_samples("fresh.csv")
        table = None if name == "read" else gm.read_samples(feature.source)
        if table is not None and not name.startswith("train"):
            feature.python(table.head(100))
        start = time.perf_counter()
        feature.python(table)
    else:
        arguments = [*feature.command.split(), feature.source, *(["-o", feature.output] if feature.output else [])]
        start = time.perf_counter()
        subprocess.run([sys.executable, "-m", "geoml_backend", *arguments], check=True, capture_output=True)
    return time.perf_counter() - start


def in_new_process(folder, *arguments):
    """What a module prints, and the peak memory (GB) of the largest process that it takes."""
    variables = {**os.environ, "PYTHONPATH": str(Path(__file__).resolve().parents[1])}
    command = [sys.executable, "-m", *map(str, arguments)]
    with subprocess.Popen(command, cwd=folder, env=variables, stdout=subprocess.PIPE, text=True) as child:
        printed = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed.")
    return printed, usage.ru_maxrss / 1e6


def cell(folder, name, way):
    feature = FEATURES[name]
    if not {"python": True, "cli": feature.command, "qgis": feature.algorithm}[way]:
        return "–"
    for earlier in Path(folder).glob("out.*"):
        earlier.unlink()
    seconds, gigabytes = in_new_process(folder, "benchmarks.speed", "--measure", name, way)
    # QGIS does not wait for the backend to end, so the system does not report that process's memory.
    return f"{float(seconds):.3g} s" + (f", {gigabytes:.1f} GB" if way != "qgis" else "")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", nargs="+", type=int, default=[100, 10_000, 1_000_000])
    parser.add_argument("--features", nargs="+", choices=[*FEATURES, "ratios"], default=[*FEATURES, "ratios"])
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=WAYS)
    parser.add_argument(
        "--paper-model", help="spares training the paper's recipe, and the comparison of training times"
    )
    parser.add_argument("--measure", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.measure:
        print(measure(*arguments.measure))
        return
    print("| Feature | Rows |", " | ".join(arguments.ways), "|")
    for rows in arguments.rows:
        names = [name for name in arguments.features if name in FEATURES and rows in FEATURES[name].rows]
        with tempfile.TemporaryDirectory() as folder:
            in_new_process(folder, "benchmarks.speed_inputs", rows, *{FEATURES[name].source for name in names})
            for name in names:
                print(
                    f"| {name} | {rows:,} |",
                    " | ".join(cell(folder, name, way) for way in arguments.ways),
                    "|",
                    flush=True,
                )
    if "ratios" in arguments.features:
        from benchmarks.speed_ratios import print_ratios

        print_ratios(arguments.paper_model)


if __name__ == "__main__":
    main()
