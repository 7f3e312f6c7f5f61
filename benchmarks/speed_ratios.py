"""GeoML's speed against what a user would do instead, and how it grows. Run by benchmarks/speed.py."""

import subprocess
import sys
import tempfile
import time
import tracemalloc
import warnings
from pathlib import Path

import geopandas as gpd
import numpy as np
import pyarrow

import geoml_backend as gm
from benchmarks.speed_inputs import DATA, metabasalts
from geoml_backend.chemistry.elements import DEFAULT_INPUTS
from geoml_backend.protolith.inputs import PAPER_ELEMENTS

ROWS = 100_000
# Read the input and write the finished results, with nothing computed.
_BARE_READ_AND_WRITE = """
import sys, time
start = time.perf_counter()
import geopandas, pandas
pandas.read_csv("rocks.csv")
spent = time.perf_counter() - start
results = geopandas.read_parquet("results.parquet")
start = time.perf_counter()
results.to_file("bare.gpkg", use_arrow=sys.argv[1] == "arrow")
print(spent + time.perf_counter() - start)
"""
# One read in a new process, as users do it; imports are not counted.
_FIRST_READ = """
import pkgutil, sys, time
read = pkgutil.resolve_name(sys.argv[1])
start = time.perf_counter()
read("million.csv")
print(time.perf_counter() - start)
"""


def timed(action, repeats=3):
    """The shortest time, and the result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = action()
        times.append(time.perf_counter() - start)
    return min(times), result


def run_python(folder, *arguments):
    return subprocess.run([sys.executable, *arguments], cwd=folder, check=True, capture_output=True).stdout


def report(what, ours, theirs, unit="s"):
    print(f"{what}: {ours:.3g} {unit} against {theirs:.3g} {unit}, ×{ours / theirs:.2f}", flush=True)


def against_the_paper(paper_model):
    if paper_model:
        paper = gm.load_protolith_model(paper_model)
    else:
        basalts = gm.read_samples(DATA / "basalts.csv.gz")
        theirs, paper = timed(lambda: gm.train_protolith(basalts, method="paper"), repeats=1)
        report(
            "Training, against the paper's for one input set", timed(lambda: gm.train_protolith(basalts), 1)[0], theirs
        )
    rocks = metabasalts(ROWS, complete=DEFAULT_INPUTS)[list(PAPER_ELEMENTS)]
    logs = np.log10(rocks[list(DEFAULT_INPUTS)].to_numpy())
    theirs, _ = timed(lambda: [regressor.predict(logs) for regressor in paper.contents.regressors.values()])
    report("mass_transfer, against the paper's bare predictions", timed(lambda: gm.mass_transfer(rocks))[0], theirs)


def against_reading_and_writing(folder):
    metabasalts(ROWS).to_csv(folder / "rocks.csv", index=False)
    ours, _ = timed(
        lambda: run_python(folder, "-m", "geoml_backend", "protolith", "rocks.csv", "-o", "out.gpkg"), repeats=1
    )
    gpd.read_file(folder / "out.gpkg", use_arrow=True).to_parquet(folder / "results.parquet")
    for writer in ("default", "arrow"):
        (folder / "bare.gpkg").unlink(missing_ok=True)
        theirs = float(run_python(folder, "-c", _BARE_READ_AND_WRITE, writer))
        report(f"geoml protolith, against pandas and geopandas ({writer}) with nothing computed", ours, theirs)


def growth():
    rocks = metabasalts(10 * ROWS)
    small, large = (timed(lambda n=n: len(gm.mass_transfer(rocks.head(n))), repeats=2)[0] for n in (ROWS, 10 * ROWS))
    report("mass_transfer on a million rows, against a tenth", large, small)
    tracemalloc.start()
    results = gm.mass_transfer(rocks)
    peak = tracemalloc.get_traced_memory()[1] + pyarrow.total_allocated_bytes() + rocks.memory_usage(deep=True).sum()
    tracemalloc.stop()
    report("Its peak memory, against its result", peak / 1e9, results.memory_usage(deep=True).sum() / 1e9, "GB")


def against_read_csv(folder):
    rocks = metabasalts(10 * ROWS)
    for table in (rocks, rocks[["sample", "latitude", "longitude", *PAPER_ELEMENTS[:5], *DEFAULT_INPUTS]]):
        table.to_csv(folder / "million.csv", index=False)
        ours, theirs = (
            np.median([float(run_python(folder, "-c", _FIRST_READ, reader)) for _ in range(5)])
            for reader in ("geoml_backend.read_samples", "pandas.read_csv")
        )
        report(f"read_samples on a million rows of {table.shape[1]} columns, against read_csv", ours, theirs)


def print_ratios(paper_model=None):
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        against_read_csv(Path(folder))
        against_reading_and_writing(Path(folder))
    growth()
    against_the_paper(paper_model)
