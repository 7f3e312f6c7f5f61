"""What the jobs that draw a diagram of results share."""

from collections.abc import Callable
from typing import Any

from matplotlib.figure import Figure

from geoml_backend.figures.common.style import PRINT_DPI, check_figure_output, save_figure
from geoml_backend.jobs import Report
from geoml_backend.jobs._input import read_input


def diagram_job(plot: Callable[..., Figure], name: str) -> Callable[..., Report]:
    """A job's `run`. Beyond its own, it takes the options of `plot`: `samples`, `rows`, `elements`, `size`..."""

    def run(
        results: str, output: str, reading: dict[str, Any] | None = None, dpi: float = PRINT_DPI, **options: Any
    ) -> Report:
        check_figure_output(output)
        save_figure(plot(read_input(results, reading, output), **options), output, dpi=dpi)
        return Report(f"Drew the {name}.", {"figure": str(output)})

    return run
