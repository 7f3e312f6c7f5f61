"""The demo command."""

from geoml_backend.cli.commands import Commands, add_command


def add_commands(groups: Commands) -> None:
    parser = add_command(groups.top, "demo", "demo", "Run everything on synthetic examples, and write the maps.")
    parser.add_argument("-o", "--output", metavar="DIR", help="the folder to write to (default: geoml-demo)")
