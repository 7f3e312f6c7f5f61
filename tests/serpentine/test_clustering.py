import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from geoml_backend import GeoMLError, GeoMLWarning, cluster_serpentine
from geoml_backend.results.record import provenance
from geoml_backend.serpentine.example import example_spots


@pytest.fixture(scope="module")
def planted(cloud):
    kinds = {"L_1": cloud(90, 1), "L_2": cloud(60, 2, Al2O3=3, NiO=0.08), "L_3": cloud(30, 3, FeOT=2.5, Cr2O3=0.04)}
    table = pd.concat([spots.assign(planted=name) for name, spots in kinds.items()], ignore_index=True)
    return table.assign(serpentine_class="L_Srp")


def clusters_of(table, **options):
    return cluster_serpentine(table.assign(serpentine_class="L_Srp"), **options).serpentine_cluster


def spoiled(table, oxide, value):
    return table.assign(**{oxide: table[oxide].mask(np.random.default_rng(5).random(len(table)) < 0.35, value)})


@pytest.mark.parametrize("method", ["kmeans", "mixture"])
def test_planted_clusters_are_recovered_and_numbered_by_size(planted, method):
    results = cluster_serpentine(planted, method=method)
    assert results.serpentine_cluster.tolist() == planted.planted.tolist()
    assert min(provenance(results)["clusters"]["classes"]["L_Srp"]["stability"]) > 0.9


def test_a_small_distinct_group_is_found(cloud):
    table = pd.concat([cloud(60), cloud(6, 1, Al2O3=4, NiO=0.05)])
    assert clusters_of(table).tolist() == ["L_1"] * 60 + ["L_2"] * 6


@pytest.mark.parametrize(("n", "scatter"), [(15, 0.2), (100, 0), (1500, 0.05), (300, 0.8)])
def test_uniform_serpentine_stays_one_cluster(cloud, n, scatter):
    assert set(clusters_of(cloud(n, scatter=scatter))) == {"L_1"}


def test_identical_spots_are_one_cluster_even_if_more_are_asked_for(cloud):
    assert set(clusters_of(pd.concat([cloud(1)] * 20), k=3)) == {"L_1"}


def test_rounding_makes_no_clusters(cloud):
    table = cloud(1500, scatter=0.02).assign(TiO2=np.random.default_rng(0).choice([0.01, 0.02, 0.03], 1500))
    assert set(clusters_of(table)) == {"L_1"}


def test_a_wide_trend_is_divided_but_not_called_separated(cloud):
    table, fertility = cloud(300), np.random.default_rng(1).lognormal(0, 0.9, 300)
    table = table.assign(Al2O3=table.Al2O3 * fertility, Cr2O3=table.Cr2O3 * fertility, serpentine_class="L_Srp")
    report = provenance(cluster_serpentine(table))["clusters"]["classes"]["L_Srp"]
    assert report["k"] > 1
    assert not report["separated"]


@pytest.mark.parametrize("value", [0, np.nan])
@pytest.mark.parametrize(("oxide", "method"), [("NiO", "kmeans"), ("Cr2O3", "kmeans"), ("TiO2", "mixture")])
def test_zeros_and_blanks_in_random_rows_create_no_cluster(cloud, planted, oxide, method, value):
    assert set(clusters_of(spoiled(cloud(200), oxide, value), method=method)) == {"L_1"}
    clusters = clusters_of(spoiled(planted, oxide, value), method=method)
    assert clusters.nunique() == 3
    assert adjusted_rand_score(planted.planted, clusters) > 0.85


def test_the_papers_zeros_do_create_one(cloud):
    table = spoiled(cloud(200), "NiO", 0)
    assert adjusted_rand_score(table.NiO == 0, clusters_of(table, zeros="paper")) == 1


def test_row_order_does_not_matter(cloud):
    table = spoiled(cloud(120), "NiO", 0)
    pd.testing.assert_series_equal(clusters_of(table[::-1], k=4).sort_index(), clusters_of(table, k=4))


def test_small_localities_are_assigned_but_do_not_shape(cloud):
    table = pd.concat([cloud(60).assign(site="large"), cloud(9, 1, Al2O3=4, NiO=0.05).assign(site="small")])
    assert clusters_of(table).nunique() == 2
    assert clusters_of(table, locality="site").tolist() == ["L_1"] * 69


def test_when_all_localities_are_small_all_shape(planted):
    with pytest.warns(GeoMLWarning, match="all shape"):
        assert clusters_of(planted.assign(locality=planted.index // 5)).nunique() == 3


def test_own_labels_take_the_place_of_predictions(planted):
    raman = np.where(planted.planted == "L_2", "Atg", "Lz").astype(object)
    raman[0] = None
    results = cluster_serpentine(planted.assign(Raman=raman), class_column="Raman")
    assert results.serpentine_cluster.tolist() == ["L_1"] * 90 + ["H_1"] * 60 + ["L_2"] * 30
    assert results.serpentine_label.isna().tolist() == [True] + [False] * 179
    assert set(results.serpentine_class) == {"L_Srp"}
    assert "serpentine_label" not in cluster_serpentine(results, k=1)


def test_too_few_spots_keep_their_classes(cloud):
    with pytest.warns(GeoMLWarning, match="Too few L_Srp spots"):
        results = cluster_serpentine(cloud(5))
    assert results.serpentine_cluster.isna().all()
    assert set(results.serpentine_class) == {"L_Srp"}


def test_only_classified_spots_are_clustered(clustered):
    assert (clustered.serpentine_cluster.str[0].fillna("") == clustered.serpentine_class.str[0].fillna("")).all()


@pytest.mark.parametrize("options", [{}, {"method": "mixture", "zeros": "paper"}])
def test_saved_clusters_apply_to_new_spots(planted, tmp_path, options):
    table = spoiled(planted, "MnO", np.nan).assign(sample="a")
    fitted = cluster_serpentine(table, save_clusters=tmp_path / "c", **options)
    applied = cluster_serpentine(table.tail(3), clusters=tmp_path / "c")
    pd.testing.assert_frame_equal(applied, fitted.tail(3))
    assert set(clusters_of(table.tail(3).drop(columns="TiO2"), clusters=tmp_path / "c")) == {"L_3"}


@pytest.mark.parametrize(
    "options",
    [{"k": 0}, {"k": 2.5}, {"method": "ward"}, {"zeros": "drop"}, {"locality": "nowhere"}, {"class_column": "SiO2"}],
)
def test_bad_options(planted, options):
    with pytest.raises(GeoMLError):
        cluster_serpentine(planted, **options)


def test_many_spots_need_no_all_pairs_matrix():
    spots = spoiled(example_spots(100_000), "NiO", np.nan)
    tracemalloc.start()
    results = cluster_serpentine(spots)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200e6
    assert results.serpentine_cluster.nunique() == 5
