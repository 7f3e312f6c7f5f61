"""Draws the maps in docs/images. Needs the third-party data in ../shared, and Chromium."""

import shutil
import tempfile
from io import BytesIO
from pathlib import Path

from matplotlib.figure import Figure
from PIL import Image
from playwright.sync_api import sync_playwright

from geoml_backend.figures.static_map import plot_map
from geoml_backend.figures.web.map import web_map
from geoml_backend.protolith.example import example_survey
from geoml_backend.protolith.transfer import mass_transfer
from geoml_backend.serpentine.clustering import cluster_serpentine
from geoml_backend.serpentine.summaries import summarize_clusters
from geoml_backend.spatial.regions import summarize_regions
from geoml_backend.tables.reading import read_samples

ROOT = Path(__file__).resolve().parents[1]
DATA, IMAGES = ROOT.parent / "shared" / "data", ROOT / "docs" / "images"


def keep(png: bytes, name: str) -> None:
    """With a palette, which keeps the repository small."""
    Image.open(BytesIO(png)).convert("RGB").quantize(dither=Image.Dither.NONE).save(IMAGES / name, optimize=True)


def png_of(figure: Figure) -> bytes:
    figure.savefig(picture := BytesIO(), format="png", dpi=220)
    return picture.getvalue()


def pilbara() -> bytes:
    results = mass_transfer(read_samples(DATA / "pilbara.csv"))
    note = (
        "Archean rocks, compared with young basalts. Analyses compiled by GEOROC (DIGIS, Göttingen), most from "
        "Smithies et al. (2004, 2005). Many positions are rounded to 0.1° or 1°"
    )
    title = "Greenstones of the Pilbara Craton, Western Australia"
    return png_of(plot_map(results, regions=summarize_regions(results, cell_km=50), title=title, note=note))


def serpentinites() -> bytes:
    rocks = read_samples(
        DATA / "serpentinite_wholerock.csv", positions=DATA / "serpentinite_localities.csv", join_on="locality"
    )
    clustered = cluster_serpentine(rocks, class_column="polymorph")
    medians = ", ".join(f"{row.cluster} = {row.Al2O3:.1f}" for row in summarize_clusters(clustered).itertuples())
    note = (
        "Whole rocks and their main polymorph from the compilation of Deschamps et al. (2013). Positions are "
        f"model-labelled from place names, good to about a degree. Median Al₂O₃ (wt%): {medians}"
    )
    return png_of(plot_map(clustered, title="Compositional clusters of serpentinites, by locality", note=note))


def web_page() -> bytes:
    results = mass_transfer(example_survey())
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        web_map(results, regions=summarize_regions(results)).save(path := Path(folder, "map.html"))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1150, "height": 900}, offline=True)
        page.route(lambda url: not url.startswith("file:"), lambda route: route.abort())
        page.goto(path.as_uri())
        page.wait_for_selector(".geoml-panel[data-shown]")
        # The zone's northernmost strong gain, so that the popup leaves the zone in sight.
        sample = results[results["Rb_mobility"] > 5].sort_values("latitude").iloc[-1]
        view = page.get_attribute(".folium-map", "id")
        at = page.evaluate(f"{view}.latLngToContainerPoint([{sample.latitude}, {sample.longitude}])")
        page.mouse.click(at["x"], at["y"])
        page.wait_for_selector(".geoml-popup")
        page.wait_for_timeout(1000)
        picture = page.screenshot()
        browser.close()
    return picture


if __name__ == "__main__":
    keep(serpentinites(), "serpentinites.png")
    keep(pilbara(), "pilbara.png")
    (IMAGES / "web_map.png").write_bytes(web_page())
