"""Lizardite or chrysotile (`L_Srp`), or antigorite (`H_Srp`), from an oxide analysis."""

import numpy as np
import pandas as pd

from geoml_backend.errors import GeoMLError, warn
from geoml_backend.files import FilePath
from geoml_backend.results import provenance, record_step
from geoml_backend.serpentine import columns, crystal_chemistry
from geoml_backend.serpentine.formula import analyses_of, is_mostly, is_whole_rock, structural_formula
from geoml_backend.serpentine.learning.trained import TrainedClassifier
from geoml_backend.tables.standard import standardize

UNCERTAIN_BETWEEN = (0.35, 0.65)


def classify_serpentine(
    spots: pd.DataFrame, *, model: FilePath | TrainedClassifier | None = None, mineral_analyses: bool = False
) -> pd.DataFrame:
    """Add each spot's structural formula, class, probability of antigorite and status.

    Every row is judged on its own. Earlier serpentine results, clusters included, are replaced.

    model: a classifier from `train_serpentine`, or its file, in place of the built-in crystal chemistry.
    mineral_analyses: the rows are minerals although they have LOI or trace elements, as separates and laser spots do.
    """
    results = standardize(spots.drop(columns=list(columns.SERPENTINE_COLUMNS), errors="ignore"))
    if absent := [name for name in ("SiO2", "MgO") if name not in results]:
        raise GeoMLError(f"Serpentine cannot be classified without {' and '.join(absent)}, which the table lacks.")
    analyses = analyses_of(results)
    formula = structural_formula(analyses.oxides)
    rocks = is_whole_rock(results) & (not mineral_analyses)
    mostly_rocks = is_mostly(rocks, analyses)

    if model is None:
        if mostly_rocks:
            raise GeoMLError(
                "This table holds whole-rock analyses (it has LOI or trace elements), on which the built-in classifier "
                "fails: give a model trained on whole rocks (--model), or --mineral-analyses if these are minerals."
            )
        if rocks.any():
            warn(
                f"Whole rocks (with LOI or trace elements) are turned away in {rocks.sum():,} of {len(rocks):,} rows; "
                "the classes of the others hold only if those are mineral analyses."
            )
        name = crystal_chemistry.NAME
        reasons = {"a whole-rock analysis": rocks, **crystal_chemistry.objections(analyses, formula)}
        log_odds = crystal_chemistry.antigorite_log_odds(formula, analyses.total)
    else:
        trained = TrainedClassifier.of(model)
        if mostly_rocks != trained.whole_rock and len(results):
            warn(
                f"The model was trained on {trained.material}, which these do not seem to be; its scores may not hold."
            )
        name = trained.name
        reasons = {
            columns.NO_MAJORS: ~analyses.has_silica_and_magnesia,
            "unlike the model's training analyses": trained.out_of_range(analyses),
        }
        log_odds = trained.log_odds(analyses)

    reason = np.select(list(reasons.values()), list(range(len(reasons))), -1)
    judged = reason < 0
    probability = np.where(judged, 1 / (1 + np.exp(-log_odds)), np.nan)
    near_tie = (probability >= UNCERTAIN_BETWEEN[0]) & (probability <= UNCERTAIN_BETWEEN[1])
    incomplete = [code for code, text in enumerate(reasons) if text in (columns.NO_MAJORS, columns.NO_IRON)]
    status = np.select([near_tie, judged, np.isin(reason, incomplete)], [1, 0, 3], 2)  # positions in STATUSES

    # M/T and Mg# are kept for spots that were turned away, since they show why.
    ratios = {
        ratio: np.where(analyses.has_silica_and_magnesia & np.isfinite(formula[ratio]), formula[ratio], np.nan)
        for ratio in ("M_T", "Mg_number")
    }
    cations = {
        column: np.where(judged & ~rocks & ~np.isnan(analyses[oxide]), formula[cation], np.nan)
        for cation, oxide, column in zip(columns.CATIONS, columns.OXIDES, columns.APFU_COLUMNS, strict=True)
    }
    verdicts = {
        "serpentine_class": pd.Categorical.from_codes(np.where(judged, probability > 0.5, -1), columns.CLASSES),
        "p_antigorite": probability,
        "serpentine_status": pd.Categorical.from_codes(status, columns.STATUSES),
        "serpentine_reason": pd.Categorical.from_codes(reason, list(reasons)),
        "serpentine_model": pd.Categorical.from_codes(np.zeros(len(results), np.int8), [name]),
    }
    results = columns.with_columns(results, {**verdicts, **ratios, **cations})
    results.attrs["geoml"] = {step: kept for step, kept in provenance(results).items() if step != "clusters"}
    record_step(results, "serpentine", model=name)
    return results
