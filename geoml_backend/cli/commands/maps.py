"""`geoml map`."""

from geoml_backend.cli.commands import Commands, add_command, comma_list
from geoml_backend.cli.table_options import add_layer_argument


def add_commands(groups: Commands) -> None:
    parser = add_command(groups.top, "map", "map", "Draw results on an interactive map, or on one for a paper.")
    parser.add_argument("results", metavar="RESULTS", help="from geoml protolith, serpentine, regions or hot-spots")
    add_layer_argument(parser)
    parser.add_argument("-o", "--output", required=True, help="an .html file, or for a static map .svg, .pdf or .png")
    parser.add_argument("--regions", metavar="FILE", help="regions from geoml regions, to draw under the samples")
    parser.add_argument(
        "--surface", metavar="TIF", action="append", help="a surface from geoml surface; repeat it for more elements"
    )
    parser.add_argument(
        "--elements",
        "--element",
        type=comma_list,
        action="extend",
        metavar="Rb,K",
        help="a static map's panels, or what a web map opens on; for serpentine: L_Srp, H_Srp, classes",
    )
    parser.add_argument("--title", help="a title")
    parser.add_argument("--note", help="credit for the data, or a caveat")
    parser.add_argument("--size", type=float, nargs=2, metavar=("WIDTH", "HEIGHT"), help="of a static map, in inches")
    parser.add_argument("--dpi", type=float, help="of a PNG (default: 300)")
