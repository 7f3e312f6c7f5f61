"""The declared analyses against the backend that serves them."""

import pytest

from geoml_backend.cli.main import build_parser
from plugin.analyses import ANALYSES, READING, in_panel_words


def arguments_of_jobs(parser, found):
    for action in parser._actions:
        for command in action.choices.values() if isinstance(action.choices, dict) else ():
            arguments_of_jobs(command, found)
        found.setdefault(parser.get_default("job"), {})[action.dest] = action
    return found


@pytest.mark.parametrize("analysis", ANALYSES.values(), ids=list(ANALYSES))
def test_options_and_choices_are_those_of_the_command_line(analysis):
    arguments = arguments_of_jobs(build_parser(), {})[analysis.job]
    assert analysis.source in arguments
    for option in analysis.options:
        if option.name != "figure":  # there, each figure is a command of its own
            choices = arguments[option.name.replace("fresh_column", "fresh")].choices
            assert not choices or set(option.choices.values()) <= {None, *choices}


def test_messages_use_the_panels_words():
    crs = next(option.label for option in READING if option.name == "crs")
    assert in_panel_words("Give it with --crs, or --unknown; A--crs.") == f"Give it with '{crs}', or --unknown; A--crs."
    assert in_panel_words("Name it (--class).", "serpentine") == "Name it ('Own labels')."
    assert in_panel_words("Run `geoml protolith` or mass_transfer first.") == "Run Protolith first."
