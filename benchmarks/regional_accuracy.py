"""How often regions and hot spots call real fresh basalts altered, and how often they find tripled Rb.

The model must not have seen the `validation` publications: train it on the `train` rows alone.
"""

import warnings
from argparse import ArgumentParser
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

from geoml_backend.chemistry.elements import DEFAULT_INPUTS
from geoml_backend.errors import GeoMLWarning
from geoml_backend.protolith.transfer import mass_transfer
from geoml_backend.results import GAIN, LOSS, UNCHANGED, mobility_elements
from geoml_backend.results.record import provenance
from geoml_backend.spatial.hot_spots import hot_spots
from geoml_backend.spatial.regions import summarize_regions
from geoml_backend.spatial.surface import interpolate_surface
from geoml_backend.tables.reading import read_samples

ELEMENTS = ["Rb", "Ba", "U", "K2O", "La", "Ce", "Pb", "Sr", "Nd", "Y", "Yb", "Lu"]
MIN_SUITE, ANCHORS = 8, 5
BASALTS = Path(__file__).resolve().parents[2] / "shared/data/basalts.csv.gz"


def calls_of(table: pd.DataFrame, elements: list[str], result: str = "change", least: int = 0) -> pd.Series:
    """The calls made on these elements, in regions that have at least so many values of each."""
    columns = [
        table[f"{element}_{result}"][table[f"{element}_n"] >= least if least else slice(None)].astype(object)
        for element in elements
        if f"{element}_{result}" in table
    ]
    calls = pd.concat(columns, ignore_index=True)
    return calls[calls.isin([GAIN, LOSS, UNCHANGED])]


def t_test_calls(results: pd.DataFrame) -> pd.Series:
    logs = np.log10(results[[f"{element}_mobility" for element in ELEMENTS]]).groupby(results["suite"])
    chance = 2 * stats.t.sf(np.abs(logs.mean() / logs.sem()), logs.count() - 1)
    return pd.Series(chance[logs.count() >= MIN_SUITE] < 0.1)


def report(name: str, hits: pd.Series) -> None:
    print(f"  {name:<58}{hits.mean():>7.1%} of {len(hits):>7,}")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--model", required=True, help="a protolith model trained on the `train` rows")
    parser.add_argument("--basalts", default=BASALTS, help="fresh basalts, with the columns `split` and `suite`")
    options = parser.parse_args()
    warnings.simplefilter("ignore", GeoMLWarning)
    basalts = read_samples(options.basalts)
    fresh = basalts[basalts["split"] == "validation"].dropna(subset=list(DEFAULT_INPUTS))
    results = mass_transfer(fresh, model=options.model)
    tripled = mass_transfer(fresh.assign(Rb=3 * fresh["Rb"]), model=options.model)
    suites, cells, spots = summarize_regions(results, by="suite"), summarize_regions(results), hot_spots(results)
    cell_km = provenance(cells)["regions"]["cell_km"]

    print("Fresh rocks called gain or loss, for the paper's 12 elements")
    report("Suites of 8 or more, by a plain t-test", t_test_calls(results))
    for elements in (ELEMENTS, mobility_elements(results)):
        if elements is not ELEMENTS:
            print("The same, for every element")
        report("Suites of 8 or more", calls_of(suites, elements, least=MIN_SUITE) != UNCHANGED)
        report(f"Hexagons of the default size ({cell_km:g} km)", calls_of(cells, elements) != UNCHANGED)
        report("  those of 8 or more samples", calls_of(cells, elements, least=MIN_SUITE) != UNCHANGED)
        for km in (5, 50):
            report(f"Hexagons of {km} km", calls_of(summarize_regions(results, cell_km=km), elements) != UNCHANGED)
        report("Samples in hot spots", calls_of(spots, elements, "hot_spot") != UNCHANGED)
    print("The paper's 12 elements, in other uses")
    large = (results.groupby("suite")["suite"].transform("size") >= MIN_SUITE) & ~results.is_empty
    alone = [hot_spots(rocks, elements=ELEMENTS, distance_km=500) for _, rocks in results[large].groupby("suite")]
    report(
        "Samples in hot spots, each suite a survey of its own",
        calls_of(pd.concat(alone), ELEMENTS, "hot_spot") != UNCHANGED,
    )
    pixels = pd.Series(np.concatenate([interpolate_surface(results, name).significant.ravel() for name in ELEMENTS]))
    report("Pixels of surfaces", pixels.dropna() != 0)
    anchors = fresh.sample(frac=1, random_state=0).groupby("suite").head(ANCHORS)
    anchored = mass_transfer(fresh.drop(anchors.index), fresh=anchors, suite="suite", model=options.model)
    calls = calls_of(summarize_regions(anchored, by="suite"), ELEMENTS, least=MIN_SUITE)
    report(f"Suites of 8 or more, anchored on {ANCHORS} further fresh samples", calls != UNCHANGED)
    print("Tripled Rb called a gain")
    report("Suites of 8 or more", calls_of(summarize_regions(tripled, by="suite"), ["Rb"], least=MIN_SUITE) == GAIN)
    report("Hexagons of the default size", calls_of(summarize_regions(tripled), ["Rb"]) == GAIN)


if __name__ == "__main__":
    main()
