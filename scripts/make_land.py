"""Write the land that maps show: python scripts/make_land.py ne_110m_land.shp

The shapefile is Natural Earth's land at 1:110 million. The copy used is that of conda-forge's cartopy_offlinedata
0.25.0, which has it in share/cartopy/shapefiles/natural_earth/physical.
"""

import sys
from pathlib import Path

import pyogrio
import shapely

OUTPUT = Path(__file__).resolve().parents[1] / "geoml_backend" / "figures" / "maps" / "land.wkt"
CREDIT = "# Made with Natural Earth (ne_110m_land, public domain) by scripts/make_land.py. Longitude and latitude."
# Both are far below the source's own error, and keep web maps small.
TOLERANCE_DEGREES, DECIMALS = 0.05, 2


def land_lines(source: Path) -> list[str]:
    shapes = pyogrio.read_dataframe(source, columns=[]).geometry.to_numpy()
    simple = shapely.make_valid(shapely.simplify(shapes, TOLERANCE_DEGREES), method="structure")
    polygons = shapely.get_parts(shapely.set_precision(simple, 10**-DECIMALS))
    return [CREDIT, *shapely.to_wkt(polygons, rounding_precision=DECIMALS)]


if __name__ == "__main__":
    OUTPUT.write_text("\n".join(land_lines(Path(sys.argv[1]))) + "\n", encoding="utf-8", newline="\n")
