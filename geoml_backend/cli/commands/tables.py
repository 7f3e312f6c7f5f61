"""`geoml inspect`."""

from geoml_backend.cli.commands import Commands, add_command
from geoml_backend.cli.table_options import add_table_arguments


def add_commands(groups: Commands) -> None:
    add_table_arguments(add_command(groups.top, "inspect", "inspect", "Show how a table's columns are read."))
