"""Progress, a way to cancel, and what the last run had to say."""

from __future__ import annotations

from qgis.PyQt.QtGui import QColor, QFont, QFontDatabase, QTextBlockFormat, QTextCharFormat, QTextCursor
from qgis.PyQt.QtWidgets import QProgressBar, QPushButton, QTextEdit, QWidget

from .background import Lane
from .widgets import row, stack

ERROR_COLOUR = "#d62728"


class Status(QWidget):
    """Shows only while the lane works. Its `log` is placed by whoever owns it."""

    def __init__(self, lane: Lane) -> None:
        super().__init__()
        self.bar = QProgressBar()
        self.cancel_button = QPushButton("Cancel")
        self.log = QTextEdit(readOnly=True)
        font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)  # reports hold tables
        font.setPointSizeF(0.85 * self.font().pointSizeF())
        self.log.setFont(font)
        stack(self, row(self.bar, self.cancel_button), margin=0)
        self.hide()

        self.cancel_button.clicked.connect(lane.cancel)
        lane.started.connect(self._begin)
        lane.progressed.connect(self._show_progress)
        lane.noted.connect(lambda message: self.say(f"Note: {message}"))
        lane.failed.connect(self.show_failure)
        lane.cancelled.connect(lambda: self.say("Cancelled."))
        lane.ended.connect(self.hide)

    def say(self, text: str, style: QTextCharFormat | None = None) -> None:
        cursor = self.log.textCursor()
        cursor.movePosition(QTextCursor.MoveOperation.End)
        for line in text.split("\n"):
            block = QTextBlockFormat()
            block.setNonBreakableLines("  " in line)  # a row of a table
            cursor.setBlockFormat(block)
            cursor.insertText(line + "\n", style or QTextCharFormat())
        self.log.moveCursor(QTextCursor.MoveOperation.Start)

    def show_failure(self, message: str, details: str = "") -> None:
        """The failure comes first, above any notes."""
        notes = self.log.toPlainText()
        self.log.clear()
        style = QTextCharFormat()
        style.setForeground(QColor(ERROR_COLOUR))
        style.setFontWeight(QFont.Weight.Bold)
        self.say(message, style)
        self.say(notes + details)

    def _begin(self, follows: bool) -> None:
        if not follows:
            self.log.clear()
        self._show_progress("Working", 0)
        self.show()

    def _show_progress(self, description: str, fraction: float) -> None:
        self.bar.setValue(round(100 * fraction))
        self.bar.setFormat(description)
