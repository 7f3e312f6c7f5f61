"""A table gives the same reading however it is spelled."""

import csv
import io
import re

import numpy as np
import openpyxl
from hypothesis import given, settings
from hypothesis import strategies as st

from geoml_backend.tables.reading import read_samples

# analyte: a typical content, and its spellings as (name, unit, factor from the standard)
ANALYTES = {
    "SiO2": (45, [("SiO2", "", 1), ("SiO₂", "wt.%", 1), ("Si", "wt%", 0.46744)]),
    "TiO2": (1.5, [("TiO2", "%", 1), ("Ti", "ppm", 5993.5), ("Ti", "", 5993.5), ("47Ti", "µg/g", 5993.5)]),
    "FeOT": (9, [("FeO*", "", 1), ("FeO", "wt%", 1), ("Fe2O3T", "", 1.11134), ("Fe2O3", "mass%", 1.11134)]),
    "K2O": (0.4, [("K2O", "", 1), ("K", "mg/kg", 8301.5)]),
    "Zr": (90, [("Zr", "", 1), ("Zr90", "ppm", 1), ("Zirconium", "g/t", 1)]),
    "Rb": (4, [("Rb", "", 1), ("Rb", "ng/g", 1000)]),
    "Th": (0.3, [("Th", "ppm", 1), ("Th", "ppb", 1000), ("Th232", "", 1)]),
}


def angle(degrees, sides, style):
    side, whole, minutes = sides[degrees < 0], int(abs(degrees)), abs(degrees) % 1 * 60
    turned = degrees % 360 if sides == "EW" else degrees
    return [degrees, turned, f"{abs(degrees)} {side}", f"{whole}°{minutes:.5f}'{side}"][style]


@st.composite
def spelled_tables(draw):
    count = draw(st.integers(1, 5))
    random = np.random.default_rng(draw(st.integers(0, 1000)))
    truth = {name: typical * random.uniform(0.7, 1.3, count) for name, (typical, _) in ANALYTES.items()}
    truth |= {"y": random.uniform(-80, 80, count).round(4), "x": random.uniform(-179, 179, count).round(4)}
    names = [draw(st.sampled_from(["00{}", "1-{}", "Å {}", "x,{}", "{}"])).format(row + 1) for row in range(count)]
    truth["Th"][draw(st.integers(0, count - 1))] = np.nan
    gap, case = draw(st.sampled_from(["", "n.d.", "-", "NA"])), draw(st.sampled_from([str, str.upper, str.lower]))
    style = draw(st.integers(0, 3))
    columns = [("Latitude", "", [angle(float(y), "NS", style) for y in truth["y"]])]
    columns += [("Long", "", [angle(float(x), "EW", style) for x in truth["x"]])]
    for analyte, (_, spellings) in ANALYTES.items():
        name, unit, factor = draw(st.sampled_from(spellings))
        cells = [gap if np.isnan(value) else float(f"{value * factor:.7g}") for value in truth[analyte]]
        columns.append((case(name), unit, [f"<{cells[0]}", *cells[1:]] if analyte == "Rb" else cells))
    columns += draw(
        st.lists(st.sampled_from([("Zr/Y", "", [3.5] * count), ("Th 2σ", "", [0.01] * count)]), unique_by=str)
    )
    columns += draw(st.lists(st.just(("Zr", "", [""] * count)), max_size=1))
    columns = [("Sample", "", names), *draw(st.permutations(columns))]
    if draw(st.booleans()):
        rows = [[name, unit, *cells] for name, unit, cells in columns]
    else:
        form = draw(st.sampled_from(["{} ({})", "{}_{}", " {} [{}] "]))
        rows = [[form.format(name, unit) if unit else name, *cells] for name, unit, cells in columns]
    if draw(st.booleans()):
        rows = [list(row) for row in zip(*rows, strict=True)]
    if draw(st.booleans()):
        rows.insert(draw(st.integers(2, len(rows))), [])
    title = draw(st.sampled_from([[], [["Table 3. Zr, Nb and Th of the lavas"], []], [["Exported", "today"]]]))
    footnote = draw(st.sampled_from([[], [[], ["* Total iron; n.d. = not determined"]]]))
    return names, truth, [*title, *rows, *footnote]


@st.composite
def text_formats(draw):
    separator = draw(st.sampled_from(",;\t|"))
    line_end, encoding = (
        draw(st.sampled_from(["\n", "\r\n", "\r"])),
        draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])),
    )
    return separator, draw(st.sampled_from(".,")), line_end, encoding


@settings(max_examples=150)
@given(spelled_tables(), st.none() | text_formats())
def test_every_spelling_reads_the_same(tmp_path_factory, noting, table, text_format):
    names, truth, rows = table
    path = tmp_path_factory.getbasetemp() / ("spelled.csv" if text_format else "spelled.xlsx")
    if text_format:
        separator, mark, line_end, encoding = text_format
        text = io.StringIO()
        marked = [[re.sub(r"(?<=\d)\.(?=\d)", mark, str(cell)) for cell in row] for row in rows]
        csv.writer(text, delimiter=separator, lineterminator=line_end).writerows(marked)
        path.write_bytes(text.getvalue().encode(encoding))
    else:
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
    samples, notes = noting(read_samples, path)
    assert (samples["sample"].tolist(), notes) == (names, "")
    assert np.isnan(samples["Rb"].iloc[0])
    samples["Rb"] = samples["Rb"].fillna(samples["Rb_detection_limit"])
    for analyte in ANALYTES:
        np.testing.assert_allclose(samples[analyte], truth[analyte], rtol=1e-4, err_msg=analyte)
    np.testing.assert_allclose(samples.get_coordinates(), np.c_[truth["x"], truth["y"]], atol=1e-6)
