"""What led to each play: the user's own search, a recommendation, or something else."""

import re

import numpy as np

from recaudit.config.tables import InteractionsFile
from recaudit.data.log import RECOMMENDED, SEARCHED
from recaudit.data.reader.keep import comparable, values_of
from recaudit.data.reader.names import plain
from recaudit.data.reader.table import Table

MOST_ORIGINS = 100
_USUAL = {
    SEARCHED: re.compile(r"(own|user)?search(ed|es|results?|page)?|organic|own"),
    RECOMMENDED: re.compile(
        r"recs?|reco|recsys|recommend.*|autoplay|radio|algo(rithm|rithmic)?|suggest(ed|ions?)|foryou|upnext|related"
    ),
    "other": re.compile(r"library|(own|user)playlists?|album(page)?|artist(page)?|link|shared?|direct|other|unknown"),
}


def origins(table: Table, file: InteractionsFile) -> dict[str, np.ndarray]:
    """Marks the rows that came from a search, and those that came from a recommendation."""
    cells, request = table.cells[table.at("origin")], table.request
    values = cells.values.categories
    if len(values) > MOST_ORIGINS:
        raise request.fail(
            f"'{table.label('origin')}' has {len(values):,} values, and an origin at most {MOST_ORIGINS}."
        )
    given = dict(zip(comparable(list(file.origins)), file.origins.values(), strict=True))
    meanings = {value: given.get(word) or _usual(value) for value, word in zip(values, comparable(values), strict=True)}
    if unknown := [value for value in values_of(cells) if value and not meanings[value]]:
        raise request.fail(
            f"what does '{table.label('origin')}' mean by {unknown}? Give each as search, recommendation or other.",
            *(
                request.answer(f"if all are {meaning}", origins=file.origins | dict.fromkeys(unknown, meaning))
                for meaning in ("other", RECOMMENDED, SEARCHED)
            ),
        )
    marked = {kind: np.array([meanings[value] == kind for value in values], bool) for kind in (SEARCHED, RECOMMENDED)}
    table.notes += [f"counted as {kind}: {', '.join(values[marks]) or 'none'}" for kind, marks in marked.items()]
    return {kind: cells.rows_with(marks) for kind, marks in marked.items()}


def _usual(value: str) -> str | None:
    return next((meaning for meaning, pattern in _USUAL.items() if pattern.fullmatch(plain(value))), None)
