"""A run's calls of gain and loss, beside those that chance alone would make."""

import pandas as pd

from geoml_backend.protolith.committee import TAIL
from geoml_backend.results import GAIN, LOSS, UNCHANGED, mobility_elements


def summarize_calls(results: pd.DataFrame) -> pd.DataFrame:
    """For each element with a judged sample: the calls made, those of each kind expected by chance, and the median."""
    rows = []
    for element in mobility_elements(results):
        counts = results[f"{element}_change"].value_counts().reindex([GAIN, LOSS, UNCHANGED], fill_value=0)
        if judged := int(counts.sum()):
            median = results[f"{element}_mobility"].dropna().median()
            rows.append((element, judged, counts[GAIN], counts[LOSS], round(TAIL * judged, 1), median))
    return pd.DataFrame(rows, columns=["element", "judged", "gains", "losses", "each_by_chance", "median_mobility"])
