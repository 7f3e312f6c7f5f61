"""Reconstruct the protoliths of a table of metabasalts."""

from pathlib import Path
from typing import Any

import pandas as pd

from geoml_backend.errors import GeoMLError
from geoml_backend.jobs import Report
from geoml_backend.protolith.request import OK, OUTSIDE_REFERENCE, TOO_FEW_INPUTS
from geoml_backend.protolith.summary import summarize_calls
from geoml_backend.protolith.transfer import mass_transfer
from geoml_backend.results.columns import MASS_RATIO, PROTOLITH_STATUS
from geoml_backend.results.record import ProtolithRun, provenance, record_of
from geoml_backend.tables.formats.opening import LAYER_SUFFIXES
from geoml_backend.tables.reading import ReadingOptions, read_tables
from geoml_backend.tables.writing.outputs import check_output, write_results

_TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".gz", ".xls", ".xlsx", ".ods", *LAYER_SUFFIXES)
_HEADINGS = {"each_by_chance": "each by chance", "median_mobility": "median mobility"}


def run(
    table: str, output: str, reading: dict[str, Any] | None = None, fresh: str | None = None, **options: Any
) -> Report:
    """`fresh` is a file or a column of the table; `options` are the others of `mass_transfer`."""
    check_output(output, "protolith")
    is_file = fresh is not None and (Path(fresh).is_file() or Path(fresh).suffix.lower() in _TABLE_SUFFIXES)
    samples, *anchors = read_tables([table, fresh] if fresh and is_file else [table], ReadingOptions(**reading or {}))
    results = mass_transfer(samples, fresh=anchors[0] if anchors else fresh, **options)
    step, counts = record_of(results).protolith, results[PROTOLITH_STATUS].value_counts().to_dict()
    if set(counts) <= {TOO_FEW_INPUTS}:
        raise GeoMLError(
            f"No row of {table} has enough of the immobile elements {', '.join(step.immobile or ())}; "
            "choose others, or inspect how the table was read.",
            "immobile",
        )
    written = write_results(results, output)
    details = {"counts": counts, "protolith": provenance(results)["protolith"]}
    return Report(_describe(results, step, counts), written, details, written.layers)


def _describe(results: pd.DataFrame, step: ProtolithRun, counts: dict[Any, int]) -> str:
    against = f"anchored by {step.fresh:,} fresh samples" if step.fresh else "with no fresh samples to anchor it"
    ratios = results[MASS_RATIO].dropna()
    lines = [
        f"Reconstructed {counts.get(OK, 0):,} of {len(results):,} protoliths from {', '.join(step.immobile or ())}.",
        *(
            f"  {counts[status]:,} {reason} ({status})"
            for status, reason in (
                (TOO_FEW_INPUTS, "with too few of these elements"),
                (OUTSIDE_REFERENCE, "unlike any reference rock in them: another rock type, or wrong units"),
            )
            if status in counts
        ),
        f"Mobility is against {step.model}, {against}.",
        f"Mass change was estimated for {len(ratios):,} samples; the median mass ratio is {ratios.median():.2f}."
        if len(ratios)
        else "Mass is taken as constant.",
    ]
    if len(calls := summarize_calls(results)):
        formats = {"median mobility": "×{:.2f}".format}
        lines += ["", calls.rename(columns=_HEADINGS).to_string(index=False, formatters=formats)]
    return "\n".join(lines)
