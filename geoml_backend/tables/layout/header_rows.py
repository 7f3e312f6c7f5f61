"""Finding the header of a table among titles, and joining its rows into one name a column."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise

from geoml_backend.chemistry.units import MAJOR_ELEMENTS, is_element, split_units, unit_named
from geoml_backend.tables.affixes import parse_headers
from geoml_backend.tables.cells import BELOW, MISSING, NUMBER
from geoml_backend.tables.headers import CONTENT, OTHER, is_limit, is_not_content, method_in, parse_header, plain_text

Rows = Sequence[Sequence[str]]

_VALUE = re.compile(rf"[<>≤≥−]? ?{NUMBER}")
_HEADER_LABEL = re.compile(r"(?:analy\w+ )?(?:units?(?: symbol)?|methods?(?: code)?|technique)(?: ?[\[(].*)?:?")


@dataclass(frozen=True)
class Header:
    names: list[str]
    row: int  # the one that names the analytes
    end: int  # the first row below it
    limits: list[str]  # its row of detection limits, if it has one


def is_value(cell: str) -> bool:
    return bool(_VALUE.fullmatch(cell))


def _words(cells: Sequence[str]) -> list[str]:
    """The cells that are neither gaps nor remarks on detection."""
    texts = (plain_text(cell) for cell in cells)
    return [text for text in texts if not (MISSING.fullmatch(text) or BELOW.fullmatch(text) or is_value(text))]


def is_all_words(cells: Sequence[str]) -> bool:
    return not any(map(is_value, cells)) and sum(word[0].isalpha() for word in _words(cells)) > len(cells) / 2


def count_analytes(cells: Sequence[str], known: Collection[str] = ()) -> float:
    """How many different analytes some cells name. Single letters count for little, as samples have such names."""
    labels = {cell for cell in cells if cell and not is_value(cell)}
    species = {meaning.species for meaning in parse_headers(list(labels)) if meaning.role == CONTENT}
    return sum(1 if len(name) > 1 else 0.25 for name in species) + len(labels & set(known))


def find_header_row(rows: Rows, known: Collection[str]) -> int:
    """The row that names the most analytes, or else the most other things that a table of samples has."""
    counts: list[float] = []
    for row in rows:
        counts.append(count_analytes(row, known))
        if counts[-1] >= 3 and _roles(row) & {"sample", "latitude"}:
            return len(counts) - 1
    if max(counts) == 0:
        counts = [len(_roles(row)) for row in rows]
    if max(counts) == 0:
        counts = [sum(map(bool, row)) for row in rows]
    return counts.index(max(counts))


def _roles(row: Sequence[str]) -> set[str]:
    return {parse_header(cell).role for cell in row if cell and not is_value(cell)} - {OTHER}


def read_header(rows: Rows, start: int) -> Header:
    names = [" ".join(cell.split()) for cell in rows[start]]
    analytes = [place for place, name in enumerate(names) if parse_header(name).role == CONTENT]
    limits: list[str] = []
    end = start + 1
    for place, row in enumerate(rows[end : end + 6], end):
        label = next((cell for cell in row if cell), "")
        if not label:
            continue
        if is_limit(label) and not re.search(r"\d", label):
            limits = limits if "upper" in label.lower() else list(row)
        elif _continues_header(row, analytes):
            names = _joined(names, row)
        elif not any(_HEADER_LABEL.fullmatch(plain_text(cell)) for cell in row):
            break
        end = place + 1
    for row in reversed(rows[max(start - 3, 0) : start]):
        if not any(row):
            break
        names = _under(names, row, analytes)
    names = in_groups(names, [name if unit_named(plain_text(name)) else "" for name in names])
    return Header(names, start, end, limits)


def _continues_header(row: Sequence[str], analytes: list[int]) -> bool:
    if any(map(is_value, row)) or count_analytes(row) > max(2, len(analytes) / 2):
        return False
    texts = [plain_text(cell) for cell in row]
    words = [word for word in _words([row[place] for place in analytes]) if not word[0].isdigit() or "σ" in word]
    units = [text for text in texts if re.fullmatch(r"\W*(?:dec\w*\W*)?(?:deg\w*|°)\W*(?:min\w*|[nsew])?\W*", text)]
    stated = [word for word in words if split_units(word)[1]]
    roles = _roles(row)
    names_rest = "sample" in roles and ("latitude" in roles or not any(row[place] for place in analytes))
    return bool(stated or units or names_rest) or len(words) > len(analytes) / 2 > 0


def _joined(names: list[str], row: Sequence[str]) -> list[str]:
    joined = []
    for name, cell in zip(names, row, strict=True):
        both = " ".join(f"{name} {cell}".split()) if cell != name and not MISSING.fullmatch(cell.lower()) else name
        # A word that we do not know, such as a laboratory's code, must not hide what the header says.
        hides = parse_header(name).role not in (OTHER, "position", parse_header(both).role) and not is_not_content(cell)
        joined.append(name if hides else both)
    return joined


def _under(names: list[str], row: Sequence[str], analytes: list[int]) -> list[str]:
    """Add what a row above the header says: a unit for each column, or labels over groups of them."""
    filled = [place for place in analytes if row[place]]
    if any(map(is_value, row)):
        return names
    if len(filled) > max(1, len(analytes) / 2):
        known = {place for place in filled if split_units(row[place].lower())[1] or method_in(row[place])}
        names = _joined(names, [cell if place in known else "" for place, cell in enumerate(row)])
    elif not any(place + 1 in filled for place in filled):
        names = in_groups(names, row)
    return [name or cell for name, cell in zip(names, row, strict=True)] if sum(map(bool, row)) > 1 else names


def in_groups(names: Sequence[str], labels: Sequence[str]) -> list[str]:
    """Carry a label such as `Trace elements (ppb)` or `Cations` on to the columns that it spans."""
    meanings = [parse_header(name) for name in names]
    first = next(place for place, name in enumerate([*names, "end"]) if name)
    starts = [place for place, label in enumerate(labels) if label]
    grouped = list(names)
    for start, end in pairwise([*starts, len(names)]):
        label = labels[start]
        members = [place for place in range(start, end) if meanings[place].role == CONTENT]
        elements = [place for place in members if is_element(meanings[place].species) and not meanings[place].unit]
        majors = [place for place in elements if meanings[place].species in MAJOR_ELEMENTS]
        is_title = start <= first and len(starts) == 1
        elsewhere = {meaning.analyte for place, meaning in enumerate(meanings) if not start <= place < end}
        repeats = [place for place in members if meanings[place].analyte in elsewhere]
        for place in repeats if method_in(label) else ():
            grouped[place] += f" {method_in(label)}"
        if not is_title and len(label) < 80 and is_not_content(label):
            marked, mark = members if len(repeats) > len(members) / 3 else repeats, label
        else:
            units = split_units(plain_text(label))[1]
            mark = units.pop() if len(units) == 1 else ""
            # The last group has no marked end, so it lends its unit only to columns that could well be in it.
            if mark == "wt%" and any(meanings[place].species == "Si" for place in majors):
                marked = [place for place in elements if end < len(names) or place <= majors[-1]]
            else:
                marked = elements if mark in ("ppb", "ppt") else majors if mark == "ppm" and not is_title else []
        for place in marked:
            grouped[place] += f" ({mark})"
    return grouped
