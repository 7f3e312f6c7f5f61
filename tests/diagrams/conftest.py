import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

from geoml_backend.chemistry.reference import PRIMITIVE_MANTLE

INPUTS = ("Th", "Nb", "Zr", "TiO2")
PROTOLITH = {name: 10 * content for name, content in PRIMITIVE_MANTLE.items()} | {"SiO2": 50, "CaO": 11, "Ni": 90}


def made_results(count=1, *, mass_ratio=np.nan, unjudged=(), limits=None, **mobility):
    """Results with known answers: protoliths at ten times the mantle, and intervals of a factor of 1.5.

    Mobility is 1 unless given. `limits` gives an element's detection limit in each row, NaN where it was detected.
    """
    judged = ~np.isin(np.arange(count), unjudged)
    kept = np.where(judged, 1.0, np.nan)
    dilution = np.nan_to_num(mass_ratio, nan=1)
    columns = {
        "sample": [f"S{row + 1}" for row in range(count)],
        "protolith_status": np.where(judged, "ok", "outside_reference"),
        "immobile_used": ",".join(INPUTS),
        "reference_used": "young",
        "fresh_used": 0,
        **{f"mass_ratio{end}": mass_ratio * factor * kept for end, factor in (("", 1), ("_lo", 0.9), ("_hi", 1.1))},
    }
    for name, content in PROTOLITH.items():
        value, spread = np.ones(count) * mobility.get(name, 1), 1 if name in INPUTS else 1.5
        bound = np.full(count, np.nan)
        if name in (limits or {}):
            limit = columns[f"{name}_detection_limit"] = np.ones(count) * limits[name]
            value, bound = np.where(limit >= 0, np.nan, value), np.where(limit > 0, limit * dilution / content, np.nan)
        low, high = value / spread * kept, np.fmin(value, bound) * spread * kept
        calls = np.select([low > 1, high < 1, low > 0], ["gain", "loss", "assumed" if spread == 1 else "none"], None)
        columns |= {
            name: content * value / dilution,
            f"{name}_protolith": content * kept,
            f"{name}_protolith_lo": content / spread * kept,
            f"{name}_protolith_hi": content * spread * kept,
            f"{name}_mobility": value * kept,
            f"{name}_mobility_lo": low,
            f"{name}_mobility_hi": high,
            f"{name}_mobility_bound": bound * kept,
            f"{name}_change": pd.Categorical([None] * count if name == "SiO2" else calls),
        }
    return pd.DataFrame(columns)


@pytest.fixture(scope="session")
def results_of():
    return made_results


@pytest.fixture(scope="session")
def words():
    """All the text on a figure."""
    return lambda figure: " ".join(" ".join(text.get_text().split()) for text in figure.findobj(Text))


@pytest.fixture(scope="session")
def points():
    """The (x, y) of every point that a panel draws with a marker, optionally of one fill colour."""

    def find(ax, marker, fill=None):
        lines = [line for line in ax.lines if line.get_marker() == marker and fill in (None, line.get_mfc())]
        return [(x, y) for line in lines for x, y in line.get_xydata().tolist() if np.isfinite(y)]

    return find


@pytest.fixture(scope="session")
def by_element(points):
    """The heights of those points, by the label under them."""

    def find(ax, marker, fill=None):
        labels = [label.get_text().strip() for label in ax.get_xticklabels()]
        return {labels[round(x)]: y for x, y in points(ax, marker, fill)}

    return find
