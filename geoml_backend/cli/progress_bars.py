"""Progress bars in the terminal."""

from contextlib import AbstractContextManager

from tqdm import tqdm


class ProgressBars(AbstractContextManager["ProgressBars"]):
    """One bar for each task under way. Short tasks, and output that is not a terminal, get none."""

    def __init__(self) -> None:
        self._bars: dict[str, tqdm] = {}

    def show(self, description: str, done: int, total: int) -> None:
        if description not in self._bars:
            self._bars[description] = tqdm(desc=description, total=total, delay=0.5, leave=False, disable=None)
        bar = self._bars[description]
        bar.update(done - bar.n)
        if done == total:
            self._bars.pop(description).close()

    def __exit__(self, *_: object) -> None:
        for bar in self._bars.values():
            bar.close()
