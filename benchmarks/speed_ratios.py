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
import pandas as pd
import pyarrow

import geoml_backend as gm
from benchmarks.speed_inputs import DATA, metabasalts
from geoml_backend.protolith.inputs import DEFAULT_INPUTS, PAPER_ELEMENTS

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


def timed(action, repeats=3):
    """The shortest time, and the result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = action()
        times.append(time.perf_counter() - start)
    return min(times), result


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
    def run(*arguments):
        return subprocess.run([sys.executable, *arguments], cwd=folder, check=True, capture_output=True).stdout

    metabasalts(ROWS).to_csv(folder / "rocks.csv", index=False)
    ours, _ = timed(lambda: run("-m", "geoml_backend", "protolith", "rocks.csv", "-o", "out.gpkg"), repeats=1)
    gpd.read_file(folder / "out.gpkg", use_arrow=True).to_parquet(folder / "results.parquet")
    for writer in ("default", "arrow"):
        (folder / "bare.gpkg").unlink(missing_ok=True)
        theirs = float(run("-c", _BARE_READ_AND_WRITE, writer))
        report(f"geoml protolith, against pandas and geopandas ({writer}) with nothing computed", ours, theirs)


def growth(folder):
    rocks = metabasalts(10 * ROWS)
    small, _ = timed(lambda: gm.mass_transfer(rocks.head(ROWS)))
    report("mass_transfer on a million rows, against a tenth", timed(lambda: len(gm.mass_transfer(rocks)), 1)[0], small)
    tracemalloc.start()
    results = gm.mass_transfer(rocks)
    peak = tracemalloc.get_traced_memory()[1] + pyarrow.total_allocated_bytes() + rocks.memory_usage(deep=True).sum()
    tracemalloc.stop()
    report("Its peak memory, against its result", peak / 1e9, results.memory_usage(deep=True).sum() / 1e9, "GB")
    del results
    rocks.to_csv(path := folder / "million.csv", index=False)
    report("read_samples, against read_csv", *(timed(lambda r=r: r(path))[0] for r in (gm.read_samples, pd.read_csv)))


def print_ratios(paper_model=None):
    warnings.simplefilter("ignore")
    against_the_paper(paper_model)
    with tempfile.TemporaryDirectory() as folder:
        against_reading_and_writing(Path(folder))
        growth(Path(folder))
