"""The arguments of each command. An argument's name is that of the job's parameter."""

from argparse import ArgumentParser, _SubParsersAction
from dataclasses import dataclass


@dataclass(frozen=True)
class Commands:
    """Where commands are added: `geoml NAME`, `geoml train NAME` and `geoml plot NAME`."""

    top: _SubParsersAction
    train: _SubParsersAction
    plot: _SubParsersAction


def add_command(group: _SubParsersAction, name: str, job: str, purpose: str) -> ArgumentParser:
    parser = group.add_parser(name, help=purpose, description=purpose)
    parser.set_defaults(job=job)
    return parser


def comma_list(text: str) -> list[str]:
    return text.replace(",", " ").split()
