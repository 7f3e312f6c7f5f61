"""Lizardite or chrysotile (`L_Srp`), or antigorite (`H_Srp`), from an oxide analysis."""

import numpy as np
import pandas as pd

from geoml_backend.catalog.naming import option_name
from geoml_backend.errors import GeoMLError, warn
from geoml_backend.files import FilePath
from geoml_backend.results import columns as col
from geoml_backend.results.captions import repeated, with_results
from geoml_backend.results.record import SerpentineRun
from geoml_backend.serpentine import crystal_chemistry
from geoml_backend.serpentine.crystal_chemistry import NO_IRON, NO_MAJORS
from geoml_backend.serpentine.formula import analyses_of, is_mostly, is_whole_rock, structural_formula
from geoml_backend.serpentine.learning.trained import TrainedClassifier
from geoml_backend.tables.standard import standardize

STATUSES = (col.OK, col.UNCERTAIN, col.NOT_SERPENTINE, col.TOO_FEW_INPUTS)
UNCERTAIN_BETWEEN = (0.35, 0.65)


def classify_serpentine(
    spots: pd.DataFrame, *, model: FilePath | TrainedClassifier | None = None, mineral_analyses: bool = False
) -> pd.DataFrame:
    """Classify each spot as lizardite or chrysotile (`L_Srp`), or as antigorite (`H_Srp`).

    Every row is judged on its own. Earlier serpentine results, clusters included, are replaced.

    Parameters
    ----------
    spots : pandas.DataFrame
        Oxide analyses with at least SiO2 and MgO, a row for each spot.
    model : TrainedClassifier or path, optional
        A classifier from `train_serpentine`, or its file, in place of the built-in crystal chemistry.
    mineral_analyses : bool, default False
        Whether the rows are minerals although they have LOI or trace elements, as separates and laser spots do.

    Returns
    -------
    pandas.DataFrame
        A new frame with the same index, order and CRS. It adds `serpentine_class`, `p_antigorite`, `serpentine_status`,
        `serpentine_reason`, `serpentine_model` and the structural formula on 7 oxygens.

    Examples
    --------
    >>> import geoml_backend as gm
    >>> spots = gm.classify_serpentine(gm.example_spots(96))
    >>> spots["serpentine_class"].value_counts().to_dict()
    {'L_Srp': 47, 'H_Srp': 45}
    """
    results = standardize(spots.drop(columns=col.SERPENTINE_COLUMNS, errors="ignore"))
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
                f"fails: give a model trained on whole rocks ({option_name('model')}), "
                f"or {option_name('mineral_analyses')} if these are minerals.",
                "model",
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
            NO_MAJORS: ~analyses.has_silica_and_magnesia,
            "unlike the model's training analyses": trained.out_of_range(analyses),
        }
        log_odds = trained.log_odds(analyses)

    reason = np.select(list(reasons.values()), list(range(len(reasons))), -1)
    judged = reason < 0
    probability = np.where(judged, 1 / (1 + np.exp(-log_odds)), np.nan)
    near_tie = (probability >= UNCERTAIN_BETWEEN[0]) & (probability <= UNCERTAIN_BETWEEN[1])
    incomplete = [code for code, text in enumerate(reasons) if text in (NO_MAJORS, NO_IRON)]
    status = np.select([near_tie, judged, np.isin(reason, incomplete)], [1, 0, 3], 2)  # positions in STATUSES

    # M/T and Mg# are kept for spots that were turned away, since they show why.
    ratios = {
        ratio: np.where(analyses.has_silica_and_magnesia & np.isfinite(formula[ratio]), formula[ratio], np.nan)
        for ratio in (col.M_T, col.MG_NUMBER)
    }
    cations = {
        col.APFU.of(cation): np.where(judged & ~rocks & ~np.isnan(analyses[oxide]), formula[cation], np.nan)
        for cation, oxide in zip(col.CATIONS, col.OXIDES, strict=True)
    }
    verdicts = {
        col.CLASS: pd.Categorical.from_codes(np.where(judged, probability > 0.5, -1), col.CLASSES),
        col.P_ANTIGORITE: probability,
        col.SERPENTINE_STATUS: pd.Categorical.from_codes(status, STATUSES),
        col.SERPENTINE_REASON: pd.Categorical.from_codes(reason, list(reasons)),
        col.SERPENTINE_MODEL: repeated(name, len(results)),
    }
    return with_results(results, {**verdicts, **ratios, **cations}, serpentine=SerpentineRun(name), clusters=None)
