import subprocess
import sys
from xml.etree import ElementTree

import matplotlib
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.cbook import is_math_text
from matplotlib.image import imread

from geoml_backend.errors import GeoMLError
from geoml_backend.figures.common.labels import analyte_label, element_label, plain, shortened
from geoml_backend.figures.common.style import new_figure, save_figure


@pytest.fixture
def figure():
    figure = new_figure(3, 2)
    figure.text(0.1, 0.5, plain(r"a $\frac{ <b> & $2"))
    return figure


@pytest.mark.parametrize("save", [save_figure, lambda figure, path: figure.savefig(path)])
def test_text_stays_editable_and_the_global_style_unchanged(figure, tmp_path, save):
    before = matplotlib.rcParams.copy()
    save(figure, tmp_path / "a.svg")
    save(figure, tmp_path / "a.pdf")
    texts = ElementTree.parse(tmp_path / "a.svg").findall(".//{*}text")
    assert [text.text for text in texts] == [r"a $\frac{ <b> & $2"]
    assert b"/FontFile2" in (tmp_path / "a.pdf").read_bytes()
    assert all(matplotlib.rcParams[name] == before[name] for name in ("svg.fonttype", "pdf.fonttype"))


def test_png_has_the_asked_resolution(figure, tmp_path):
    save_figure(figure, tmp_path / "a.PNG", dpi=50)
    assert imread(tmp_path / "a.PNG").shape[:2] == (100, 150)
    assert figure._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("name", "dpi", "cause"),
    [("a.jpg", 300, "must end in"), ("a", 300, "must end in"), ("a.png", 0, "dpi"), ("a.png", 1e5, "dpi")],
)
def test_bad_output_is_refused(figure, tmp_path, name, dpi, cause):
    with pytest.raises(GeoMLError, match=cause):
        save_figure(figure, tmp_path / name, dpi=dpi)
    assert not list(tmp_path.iterdir())


@given(st.text(alphabet="$\\a{_^ \n"))
def test_no_text_becomes_a_formula(text):
    assert not is_math_text(plain(text))


def test_labels():
    assert (analyte_label("Al2O3"), element_label("K2O"), element_label("Rb")) == ("Al₂O₃", "K", "Rb")
    assert shortened("0123456789-A", 8) == "012…89-A"


def test_pyplot_is_never_loaded():
    modules = ", ".join(f"geoml_backend.figures.diagrams.{name}" for name in ("spider", "isocon", "trend", "accuracy"))
    subprocess.run(
        [sys.executable, "-c", f"import sys, {modules}; assert 'matplotlib.pyplot' not in sys.modules"], check=True
    )
