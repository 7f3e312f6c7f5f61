import pandas as pd
import pytest

from geoml_backend import GeoMLError, GeoMLWarning
from geoml_backend.serpentine.labels import class_codes, find_label_column, read_labels


@pytest.mark.parametrize(
    ("code", "labels"),
    [
        (
            0,
            [
                "lizardite",
                "Lz",
                "LIZ ",
                "Ctl",
                "clinochrysotile",
                "mainly lizardite",
                "L_Srp",
                "lz/ctl",
                "Lizardite-1T",
            ],
        ),
        (1, ["Antigorite", "Atg", "atg2", "mainly antigorite", "H_Srp", "H-Srp", "antigorite after lizardite"]),
        (-1, ["Atg/Lz", "lz?", "not antigorite", "serpentine", "mantle", "Chr", "", None, 1]),
    ],
)
def test_usual_labels(code, labels):
    assert class_codes(pd.Series(labels)).tolist() == [code] * len(labels)


def test_labels_that_are_not_understood_are_named():
    with pytest.warns(GeoMLWarning, match="1 labels.*talc"):
        labels = read_labels(pd.DataFrame({"Raman": ["Atg", "talc", None]}), "raman")
    assert labels.codes.tolist() == [1, -1, -1]


def test_the_label_column_is_neither_the_name_nor_our_own_prediction():
    table = pd.DataFrame({"sample": ["atg-1", "lz-2"], "serpentine_class": ["H_Srp", "L_Srp"], "XRD": ["Lz", "Atg"]})
    assert find_label_column(table) == "XRD"


def test_label_columns_that_disagree_need_a_choice():
    with pytest.raises(GeoMLError, match="class_column="):
        find_label_column(pd.DataFrame({"Raman": ["Atg", "Lz"], "XRD": ["Lz", "Atg"]}))
