import pandas as pd
import pytest

from geoml_backend import GeoMLError
from geoml_backend.results.serpentine import cluster_order
from geoml_backend.serpentine.shares import cluster_shares

SPOTS = pd.DataFrame(
    {
        "site": ["a", "a", "a", "a", "a", "b", None],
        "serpentine_class": ["L_Srp", "L_Srp", "L_Srp", "H_Srp", None, None, "H_Srp"],
        "serpentine_cluster": ["L_2", "L_2", "L_1", None, None, None, None],
    },
    index=[0] * 7,
)


def test_shares_are_of_the_classified_spots():
    shares = cluster_shares(SPOTS, "site")
    expected = {"L_Srp_share": 0.75, "H_Srp_share": 0.25, "L_1_share": 0.25, "L_2_share": 0.5}
    assert shares.loc["a"].to_dict() == {"n_samples": 4, **expected, "dominant_cluster": "L_2"}
    assert shares.n_samples["b"] == 0
    assert shares.loc["b"].drop("n_samples").isna().all()


def test_own_labels_count_before_predictions():
    labelled = SPOTS.assign(serpentine_label=["H_Srp", *[None] * 6])
    assert cluster_shares(labelled, "site").H_Srp_share["a"] == 0.5


def test_unclassified_tables_are_refused():
    with pytest.raises(GeoMLError, match="no serpentine classes"):
        cluster_shares(SPOTS[["site"]], "site")


def test_order():
    assert cluster_order(["H_1", "L_10", "L_2"]) == ["L_2", "L_10", "H_1"]


def test_stray_spaces_and_capitals_do_not_split_a_locality():
    typed = SPOTS.assign(site=["a", "a ", " A", "a", "a", "b", " "])
    pd.testing.assert_frame_equal(cluster_shares(typed, "site"), cluster_shares(SPOTS, "site"))
