"""Work off the interface's thread."""

from __future__ import annotations

import traceback
from collections.abc import Callable
from typing import Any

from qgis.core import Qgis, QgsMessageLog
from qgis.PyQt.QtCore import QObject, QThread, pyqtSignal

from ..link.watching import Cancelled, Failure, Watcher

Work = Callable[[Watcher], Any]


class _Thread(QThread):
    progressed = pyqtSignal(str, float)
    noted = pyqtSignal(str)

    def __init__(self, work: Work, parent: QObject) -> None:
        super().__init__(parent)
        self._work = work
        self.cancelled = False
        self.result: Any = None
        self.failure: Failure | None = None

    def run(self) -> None:
        try:
            self.result = self._work(Watcher(self.progressed.emit, self.noted.emit, lambda: self.cancelled))
        except Cancelled:
            self.cancelled = True
        except Failure as failure:
            self.failure = failure
        except Exception as error:  # left alone, it would end the thread and leave the panel waiting
            self.failure = Failure(f"{type(error).__name__}: {error}", traceback.format_exc())
        del self._work  # and with it any layer that it holds open


class Lane(QObject):
    """Does one piece of work at a time. Newer work replaces older: only the latest result is delivered."""

    started = pyqtSignal(bool)  # whether this continues the work before it
    progressed = pyqtSignal(str, float)
    noted = pyqtSignal(str)
    failed = pyqtSignal(str, str)  # message, details
    blamed = pyqtSignal(str)  # the option that would fix a failure
    cancelled = pyqtSignal()
    ended = pyqtSignal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread: Any = None
        self._deliver: Callable[[Any], None] | None = None
        self._next: tuple[Work, Callable[[Any], None]] | None = None

    def is_busy(self) -> bool:
        return self._thread is not None

    def start(self, work: Work, deliver: Callable[[Any], None], follows: bool = False) -> None:
        if self._thread:  # let it finish: cancelling would cost the backend its warmth
            self._next = work, deliver
            return
        self._deliver, self._thread = deliver, _Thread(work, self)
        self._thread.progressed.connect(self.progressed)
        self._thread.noted.connect(self.noted)
        self._thread.finished.connect(self._finish)
        self.started.emit(follows)
        self._thread.start()

    def forget(self) -> None:
        """Let the work under way finish unheard."""
        self._next = self._deliver = None

    def cancel(self) -> None:
        self._next = None
        if self._thread:
            self._thread.cancelled = True

    def close(self) -> None:
        self.blockSignals(True)
        self.forget()
        self.cancel()
        if self._thread:
            self._thread.wait()

    def _finish(self) -> None:
        thread, self._thread = self._thread, None
        thread.deleteLater()
        if self._next:
            following, self._next = self._next, None
            self.start(*following)
            return
        self.ended.emit()
        if thread.cancelled:
            self.cancelled.emit()
        elif self._deliver and thread.failure:
            QgsMessageLog.logMessage(
                f"{thread.failure}\n{thread.failure.details}", "GeoML", Qgis.MessageLevel.Warning, notifyUser=False
            )
            self.failed.emit(str(thread.failure), thread.failure.details)
            self.blamed.emit(thread.failure.option or "")
        elif self._deliver:
            try:
                self._deliver(thread.result)
            except Failure as failure:
                self.failed.emit(str(failure), failure.details)
