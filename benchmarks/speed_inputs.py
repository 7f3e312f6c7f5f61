"""Tables of any size for the speed benchmarks. As a program, writes ROWS rows to each FILE named."""

import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import geoml_backend as gm
from geoml_backend.chemistry.elements import ANALYTES

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def metabasalts(count, complete=()):
    """Real analyses resampled with a little noise, so their gaps differ from row to row as in any compilation."""
    rocks = pd.read_csv(DATA / "metabasalts.csv.gz", low_memory=False).dropna(subset=list(complete))
    analytes = [name for name in ANALYTES if name in rocks]
    rocks = rocks[["latitude", "longitude", *analytes]].sample(count, replace=True, random_state=0, ignore_index=True)
    rng = np.random.default_rng(0)
    for name in analytes:
        rocks[name] = (rocks[name].where(rocks[name] > 0) * rng.lognormal(0, 0.01, count)).round(4)
    for name, limit in (("latitude", 90), ("longitude", 180)):
        rocks[name] = (rocks[name] + rng.normal(0, 0.1, count)).clip(-limit, limit).round(5)
    return rocks.assign(sample=[f"S{row}" for row in range(count)])


def labelled_spots(count):
    """Synthetic, and labelled by the built-in classifier: good for timing only."""
    spots = gm.example_spots(count)
    return spots.assign(polymorph=gm.classify_serpentine(spots)["serpentine_class"])


def basalts(count):
    return pd.read_csv(DATA / "basalts.csv.gz", low_memory=False).sample(count, random_state=0)


def write_inputs(count, names):
    warnings.simplefilter("ignore")
    gm.example_survey(5).to_csv("fresh.csv", index=False)
    tables = {
        "rocks.csv": metabasalts,
        "spots.csv": gm.example_spots,
        "labelled.csv": labelled_spots,
        "basalts.csv": basalts,
    }
    for name in names:
        if name in tables:
            tables[name](count).to_csv(name, index=False)
        else:
            gm.write_results(gm.mass_transfer(metabasalts(count)), name)


if __name__ == "__main__":
    write_inputs(int(sys.argv[1]), sys.argv[2:])
