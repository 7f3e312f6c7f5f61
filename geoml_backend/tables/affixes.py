"""Headers whose analytes share a prefix or suffix, as in `SiO2_Liq`, or `assays_SiO2` after a join in QGIS."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from geoml_backend.tables.headers import CONTENT, OTHER, UNCLEAR, UNKNOWN_WORDS, Meaning, parse_header

Affix = tuple[str, str]  # a prefix and a suffix, one of them empty

_GAP = re.compile(r"[_ .:(\[-]+")
_LEAST_ANALYTES = 3
_LONGEST_HEADER = 60


def parse_headers(headers: Sequence[str], chosen: Collection[str] = ()) -> list[Meaning]:
    """What each header says, beside the others.

    A group of analytes under one affix is read if it has a header among `chosen`. Otherwise it must have no rival
    for its analytes, as a glass has in its crystals. Beside plain analytes it must also have a prefix as long as a
    table's name, since a suffix or a letter there more often marks something derived, as in `La_CI` and `D_La`.
    """
    meanings = [parse_header(header) for header in headers]
    rests: dict[Affix, dict[int, str]] = defaultdict(dict)
    for place, (header, meaning) in enumerate(zip(headers, meanings, strict=True)):
        if meaning.role in (OTHER, UNCLEAR) and len(header) <= _LONGEST_HEADER:
            for gap in _GAP.finditer(header):
                head, tail = header[: gap.start()], header[gap.end() :]
                rests[head, ""][place], rests["", tail][place] = tail, head
    shared = [affix for affix in rests if len(rests[affix]) >= _LEAST_ANALYTES and _is_neutral("".join(affix))]
    groups = {affix: _known(rests[affix]) for affix in shared}
    plain = _analytes(meanings)
    held = {affix: _analytes(group.values()) for affix, group in groups.items()}
    held = {affix: found for affix, found in held.items() if len(found) >= _LEAST_ANALYTES}
    for affix, found in held.items():
        rivals = [held[other] for other in held if not groups[other].keys() & groups[affix]]
        is_clear = all(len(found & other) < 2 for other in (plain, *rivals)) and (len(plain) < 2 or len(affix[0]) > 2)
        if is_clear or any(headers[place] in chosen for place in groups[affix]):
            for place, bare in groups[affix].items():
                meanings[place] = replace(bare, affix="".join(affix))
    return meanings


def _analytes(meanings: Collection[Meaning]) -> set[str]:
    return {meaning.analyte for meaning in meanings if meaning.role == CONTENT}


def _known(rests: dict[int, str]) -> dict[int, Meaning]:
    meanings = {place: parse_header(rest) for place, rest in rests.items()}
    known = {place: meaning for place, meaning in meanings.items() if meaning.role not in (OTHER, UNCLEAR)}
    return {place: replace(meaning, rank=max(meaning.rank, UNKNOWN_WORDS)) for place, meaning in known.items()}


def _is_neutral(affix: str) -> bool:
    """Whether an affix does not make errors, ratios or the like of its analytes."""
    return not parse_header(affix).species and parse_header(f"Zr_{affix}").role in (CONTENT, UNCLEAR)
