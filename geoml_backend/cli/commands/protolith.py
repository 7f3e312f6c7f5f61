"""The commands for protoliths: reconstructing them, and training and scoring their models."""

from argparse import ArgumentParser, BooleanOptionalAction

from geoml_backend.cli.commands import Commands, add_command, comma_list
from geoml_backend.cli.table_options import add_table_arguments


def add_commands(groups: Commands) -> None:
    parser = add_command(
        groups.top, "protolith", "protolith", "Find each metabasalt's protolith, and what it gained or lost."
    )
    add_table_arguments(parser)
    parser.add_argument("-o", "--output", required=True, metavar="OUT", help="a .gpkg, .geojson, .csv or .xlsx file")
    _add_model_arguments(parser, setting=True)
    parser.add_argument(
        "--fresh", metavar="TABLE", help="fresh rocks of the same suite: a file, or a column that marks rows"
    )
    parser.add_argument("--suite", metavar="COLUMN", help="the column that matches fresh samples to rows")
    parser.add_argument(
        "--mass-change",
        action=BooleanOptionalAction,
        help="estimate it, taking Al2O3 as immobile too (default: only where fresh samples anchor it)",
    )


def add_model_commands(groups: Commands) -> None:
    parser = add_command(
        groups.top, "inputs", "input_sets", "Say what error to expect of a choice of immobile elements."
    )
    _add_model_arguments(parser)
    parser.add_argument("--ranking", action="store_true", help="list all sets of the paper's nine elements instead")

    parser = add_command(
        groups.top, "evaluate", "evaluate", "Score a protolith model on fresh basalts that it never saw."
    )
    parser.epilog = (
        "With no TABLE, shows the cross-validation stored in the model. If TABLE has a split column, its validation "
        "rows are scored, by a model trained on its train rows unless --model is given."
    )
    add_table_arguments(parser, required=False)
    _add_model_arguments(parser, setting=True)

    parser = add_command(groups.train, "protolith", "train_protolith", "Train a protolith model on reference basalts.")
    add_table_arguments(parser)
    parser.add_argument("-o", "--output", required=True, metavar="M", help="the model file, such as mine.geoml")
    parser.add_argument(
        "--method", choices=["geoml", "paper"], help="paper: the recipe of Matsuno et al., for one input set"
    )
    parser.add_argument(
        "--immobile", type=comma_list, metavar="Th,Nb,Zr,Ti", help="the input set to score or, for paper, to train"
    )
    parser.add_argument("--trials", type=int, metavar="N", help="tuning steps of the paper's recipe (default: 50)")
    parser.add_argument("--split", metavar="VALUE", help="use only the rows with this value in a column named split")
    parser.add_argument("--name", help="the model's name in results (default: that of the table)")
    parser.add_argument("--credit", metavar="TEXT", help="credit and licence of the data, kept in the model")

    parser = add_command(
        groups.plot, "predicted", "evaluate", "Predicted against measured contents of fresh basalts, by setting."
    )
    add_table_arguments(parser)
    parser.add_argument("-o", "--output", dest="figure", required=True, metavar="OUT", help="a .svg, .pdf or .png file")
    _add_model_arguments(parser, setting=True)

    parser = add_command(groups.plot, "inputs", "plot_input_sets", "The ranking of all input sets by their error.")
    parser.add_argument("-o", "--output", required=True, metavar="OUT", help="a .svg, .pdf or .png file")
    parser.add_argument("--model", metavar="M", help="a model of your own")


def _add_model_arguments(parser: ArgumentParser, setting: bool = False) -> None:
    parser.add_argument(
        "--immobile",
        type=comma_list,
        metavar="Th,Nb,Zr,Ti",
        help="two or more of Th, Nb, Zr, Ti, La, Ce, Nd, Yb, Lu, Y, Hf, Ta, Al2O3, Sc and V",
    )
    if setting:
        parser.add_argument(
            "--setting", help="MORB, OIB, ARC, BAB, INTRAPLATE, CFB, RIFT, PLATEAU..., or a column of them"
        )
    parser.add_argument("--model", metavar="M", help="a model of your own, from `geoml train protolith`")
