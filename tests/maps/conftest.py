import shutil
from io import BytesIO

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
from PIL import Image

from geoml_backend.chemistry.reference import PRIMITIVE_MANTLE
from geoml_backend.serpentine.classification import classify_serpentine
from geoml_backend.serpentine.clusters.clustering import cluster_serpentine
from geoml_backend.serpentine.example import example_spots

WIDTH = 1.5  # every interval runs from a value divided by this to the value times this


def made_up_results(longitude, latitude, rb=1.0, *, sr=1.0, others=("Ba", "K2O"), **columns):
    """Results with the given mobilities. Every protolith is ten times the primitive mantle; Th and Nb are inputs."""
    longitude, latitude = np.broadcast_arrays(np.atleast_1d(longitude), latitude)
    count = len(longitude)
    table = {"sample": [f"S{row}" for row in range(count)], "protolith_status": "ok", "immobile_used": "Th,Nb"}
    table["reference_used"] = "young"
    for element, given in ({"Rb": rb, "Sr": sr, "Th": 1.0, "Nb": 1.0} | dict.fromkeys(others, 1.0)).items():
        mobility, protolith = np.broadcast_to(np.array(given, float), count), 10 * PRIMITIVE_MANTLE[element]
        call = np.select([mobility > WIDTH, mobility < 1 / WIDTH, mobility > 0], ["gain", "loss", "none"], None)
        table[element] = mobility * protolith
        table[f"{element}_change"] = "assumed" if element in ("Th", "Nb") else pd.Categorical(call)
        for end, factor in (("", 1), ("_lo", 1 / WIDTH), ("_hi", WIDTH)):
            table[f"{element}_protolith{end}"] = protolith * factor
            table[f"{element}_mobility{end}"] = mobility * factor
    results = gpd.GeoDataFrame(table | columns, geometry=gpd.points_from_xy(longitude, latitude), crs=4326)
    results.attrs["geoml"] = {
        "version": "0.2.0",
        "protolith": {"model": "built-in", "immobile": ["Th", "Nb"], "setting": None, "fresh": 0, "mass_change": False},
    }
    return results


def made_up_survey(count=300, **options):
    """Rb is gained and Sr lost around 120°E, 21°S."""
    random = np.random.default_rng(0)
    east, north = random.uniform(-1, 1, (2, count))
    zone = np.exp(-(east**2 + north**2) / 0.25)
    rb, sr = 10 ** (np.outer([1.1, -0.7], zone) + random.normal(0, 0.08, (2, count)))
    return made_up_results(120 + 0.15 * east, -21 + 0.1 * north, rb, sr=sr, **options)


@pytest.fixture(scope="session")
def results_at():
    return made_up_results


@pytest.fixture(scope="session")
def survey():
    return made_up_survey()


@pytest.fixture(scope="session")
def spots():
    return cluster_serpentine(classify_serpentine(example_spots()))


class Viewer:
    """A saved map in Chromium with no network."""

    def __init__(self, page, path):
        self.page, self.errors, self.requests = page, [], []
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("dialog", lambda dialog: (self.errors.append("a dialog opened"), dialog.dismiss()))
        page.route(lambda url: not url.startswith("file:"), self._refuse)
        page.set_default_timeout(20_000)
        page.goto(path.as_uri())
        page.wait_for_selector(".geoml-panel[data-shown]")
        self.map = page.get_attribute(".folium-map", "id")

    def _refuse(self, route):
        self.requests.append(route.request.resource_type)
        route.abort()

    def choose(self, label, key=None):
        self.page.select_option(".geoml-panel select", label=label)
        self.page.wait_for_selector(f".geoml-panel[data-shown='{key or label}']")

    def pixel_of(self, longitude, latitude):
        at = self.page.evaluate(f"{self.map}.latLngToContainerPoint([{latitude}, {longitude}])")
        return at["x"], at["y"]

    def colour_at(self, longitude, latitude):
        x, y = self.pixel_of(longitude, latitude)
        shot = self.page.screenshot(clip={"x": x, "y": y, "width": 1, "height": 1})
        return "#" + bytes(Image.open(BytesIO(shot)).getpixel((0, 0))[:3]).hex()

    def click(self, longitude, latitude):
        self.page.mouse.click(*self.pixel_of(longitude, latitude))
        return self.page.wait_for_selector(".geoml-popup")

    def text(self, selector):
        return self.page.inner_text(selector)

    def cells(self, element):
        return self.page.locator(f".geoml-popup tr[data-element={element}] td").all_inner_texts()


@pytest.fixture(scope="session")
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        # Without a Chromium on the PATH, Playwright uses the one from `playwright install chromium`.
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser
        browser.close()


@pytest.fixture
def view(chromium, tmp_path):
    """Opens a folium map or a file, and fails the test on any script error."""
    context = chromium.new_context(viewport={"width": 1100, "height": 750}, offline=True, reduced_motion="reduce")
    viewers = []

    def open_map(drawn):
        path = drawn
        if hasattr(drawn, "save"):
            drawn.save(path := tmp_path / f"map{len(viewers)}.html")
        viewers.append(Viewer(context.new_page(), path))
        return viewers[-1]

    yield open_map
    context.close()
    assert [error for viewer in viewers for error in viewer.errors] == []
