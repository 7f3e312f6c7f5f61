"""`geoml regions`, `geoml hot-spots` and `geoml surface`."""

from argparse import ArgumentParser

from geoml_backend.cli.commands import Commands, add_command, comma_list
from geoml_backend.cli.table_options import add_layer_argument

_TABLE_FORMATS = "a .gpkg, .geojson, .csv or .xlsx file"
_SUITE = "a column that tells suites apart, so that their model errors average out (default: all are one suite)"


def add_commands(groups: Commands) -> None:
    regions = add_command(groups.top, "regions", "regions", "Summarise results by hexagon, polygon or column.")
    _add_files(regions, "`geoml protolith` or `geoml serpentine`", _TABLE_FORMATS)
    kind = regions.add_mutually_exclusive_group()
    kind.add_argument("--cell-km", type=float, metavar="N", help="width of the hexagons (default: from the spacing)")
    kind.add_argument("--polygons", metavar="FILE", help="your own regions, such as map units")
    kind.add_argument("--by", metavar="COLUMN", help="a column that names each sample's region or locality")
    regions.add_argument("--polygons-layer", metavar="NAME", help="the layer of that file, if it has several")
    regions.add_argument("--suite", metavar="COLUMN", help=_SUITE)

    spots = add_command(groups.top, "hot-spots", "hot_spots", "Find where gain or loss is concentrated.")
    _add_files(spots, "`geoml protolith`", _TABLE_FORMATS)
    spots.add_argument("--elements", type=comma_list, metavar="Rb,Sr", help="the elements to test (default: all)")
    spots.add_argument("--distance-km", type=float, metavar="N", help="farthest neighbour (default: from the spacing)")
    spots.add_argument("--suite", metavar="COLUMN", help=_SUITE)

    surface = add_command(groups.top, "surface", "surface", "Interpolate an element's mobility, with its uncertainty.")
    _add_files(surface, "`geoml protolith`", "a GeoTIFF (.tif)")
    surface.add_argument("--element", required=True, help="the element to map, such as Rb")
    surface.add_argument(
        "--reach-km", type=float, metavar="N", help="blank beyond this from a sample (default: from the spacing)"
    )


def _add_files(parser: ArgumentParser, source: str, formats: str) -> None:
    parser.add_argument("results", metavar="RESULTS", help=f"the output of {source}")
    add_layer_argument(parser)
    parser.add_argument("-o", "--output", required=True, metavar="OUT", help=formats)
