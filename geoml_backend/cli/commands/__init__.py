"""The arguments of each command. An argument's name is that of the job's parameter."""

from argparse import ArgumentParser, _SubParsersAction
from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class Commands:
    """Where commands are added: `geoml NAME`, `geoml train NAME` and `geoml plot NAME`."""

    top: _SubParsersAction

    @cached_property
    def train(self) -> _SubParsersAction:
        return self._group("train", "MODEL", "Train a model on your own reference analyses.")

    @cached_property
    def plot(self) -> _SubParsersAction:
        return self._group("plot", "FIGURE", "Draw a figure as SVG, PDF or PNG.")

    def _group(self, name: str, member: str, purpose: str) -> _SubParsersAction:
        return self.top.add_parser(name, help=purpose).add_subparsers(required=True, metavar=member)


def add_command(group: _SubParsersAction, name: str, job: str, purpose: str) -> ArgumentParser:
    parser = group.add_parser(name, help=purpose, description=purpose)
    parser.set_defaults(job=job)
    return parser


def comma_list(text: str) -> list[str]:
    return text.replace(",", " ").split()
