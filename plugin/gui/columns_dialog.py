"""How each column was understood, and a way to say otherwise."""

from __future__ import annotations

from typing import Any

from qgis.PyQt.QtWidgets import (
    QAbstractItemView,
    QDialog,
    QDialogButtonBox,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from .widgets import Choice, plain_label

NOT_USED = "not used"
HEADINGS = ("Column", "Read as", "Unit", "Filled", "Remarks")
MEANING, UNIT = 1, 2


class ColumnsDialog(QDialog):
    def __init__(self, reading: dict[str, Any], corrections: dict[str, str], parent: QWidget) -> None:
        """`reading` holds the details of the job `inspect`, which was given `corrections`."""
        super().__init__(parent, windowTitle="How GeoML reads the columns")
        self._columns, self._choices, self._corrections = reading["columns"], reading["choices"], corrections
        self.table = QTableWidget(len(self._columns), len(HEADINGS))
        self.table.setHorizontalHeaderLabels(HEADINGS)
        self.table.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.table.verticalHeader().hide()
        self.table.horizontalHeader().setStretchLastSection(True)
        self._as_shown = [self._fill_row(row, column) for row, column in enumerate(self._columns)]
        self.table.resizeColumnsToContents()
        for place in (MEANING, UNIT):
            self.table.setColumnWidth(place, self.fontMetrics().averageCharWidth() * (20 if place == MEANING else 12))

        standard = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(standard.Ok | standard.Cancel | standard.RestoreDefaults)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        buttons.button(standard.RestoreDefaults).clicked.connect(self._drop_corrections)
        advice = "Correct whatever is wrong; your table is not changed. Columns that are not used are carried along."
        layout = QVBoxLayout(self)
        for widget in (plain_label("\n".join([advice, *reading["notes"]])), self.table, buttons):
            layout.addWidget(widget)
        self.resize(720, 560)

    def corrections(self) -> dict[str, str]:
        changed = {
            self._columns[row]["name"]: self._meaning(row)
            for row, shown in enumerate(self._as_shown)
            if self._meaning(row) != shown
        }
        return {**self._corrections, **changed}

    def _fill_row(self, row: int, column: dict[str, Any]) -> str:
        for place, text in ((0, column["name"]), (3, f"{column['filled']:,}"), (4, column["note"])):
            self.table.setItem(row, place, QTableWidgetItem(text))
        shown = column["species"] or (NOT_USED if column["role"] in ("other", "ignore") else column["role"])
        roles = [role for role in self._choices["roles"] if role != "ignore"]
        meaning, unit = Choice(), Choice()
        meaning.addItems(dict.fromkeys([NOT_USED, *roles, *sorted(self._choices["analytes"]), shown]))
        meaning.setCurrentText(shown)
        unit.addItems(dict.fromkeys(["", *self._choices["units"], column["unit"] or ""]))
        unit.setCurrentText(column["unit"] or "")
        unit.setEnabled(bool(column["species"]))
        meaning.currentTextChanged.connect(lambda text: unit.setEnabled(text in self._choices["analytes"]))
        self.table.setCellWidget(row, MEANING, meaning)
        self.table.setCellWidget(row, UNIT, unit)
        return self._meaning(row)

    def _meaning(self, row: int) -> str:
        meaning, unit = self.table.cellWidget(row, MEANING).currentText(), self.table.cellWidget(row, UNIT)
        if meaning == NOT_USED:
            return "ignore"
        return f"{meaning} {unit.currentText()}".strip() if unit.isEnabled() else meaning

    def _drop_corrections(self) -> None:
        self._corrections, self._as_shown = {}, []
        self.accept()
