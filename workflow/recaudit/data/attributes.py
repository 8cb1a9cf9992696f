"""The columns that items or users are grouped by. Their values are printed, so none may be user ids."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from recaudit.data.joins import merge_case
from recaudit.data.reader.names import USER, plain
from recaudit.errors import AuditError

_ID_NAMES = [*(name for name in USER.split("|")[0].split() if name != "user"), "username"]
_SURE = "which holds user ids"
_QUANTITY = re.compile(r"(user|item)?age(group|band)?|.*(year|decade|month|rating|gender|sex)")


@dataclass(frozen=True)
class Attributes:
    """As a table gave them."""

    columns: pd.DataFrame = field(default_factory=pd.DataFrame)
    named_in: str = ""  # the file and setting, if the user chose the columns

    def at(self, rows: np.ndarray, user_ids: pd.Index) -> tuple[pd.DataFrame, str]:
        """The values in these rows, of which −1 has none, and a note for the funnel. Bins keep their order."""
        if self.columns.columns.empty:
            return pd.DataFrame(), ""
        ids = user_ids.str.lower()
        doubts = {name: _doubt(str(name), column.cat.categories, ids) for name, column in self.columns.items()}
        if self.named_in:
            if sure := [name for name, doubt in doubts.items() if doubt == _SURE]:
                raise AuditError(f"{self.named_in}: '{sure[0]}' holds user ids, which no report may show. Remove it.")
            doubts = dict.fromkeys(doubts, "")
        kept = [name for name in self.columns if not doubts[name]]
        notes = [f"grouped by: {', '.join(kept)}"] if kept else []
        notes += [f"not grouped by {name}, {doubt}" for name, doubt in doubts.items() if doubt]
        values = {name: self.columns[name].array.take(rows, allow_fill=True) for name in kept}
        values = {name: column if column.ordered else merge_case(column) for name, column in values.items()}
        return pd.DataFrame(values), "".join(f"; {note}" for note in notes)


def holds_user_ids(name: str, values: pd.Index, user_ids: pd.Index) -> bool:
    return _doubt(name, values, user_ids.str.lower()) == _SURE


def _doubt(name: str, values: pd.Index, user_ids: pd.Index) -> str:
    """Why the column may not be used, if so.

    A word can be a user's name by chance, and so can a number where users are numbered. Such a match leaves the
    column out unless the user vouches for it; numbers also pass as an age, a year or the like.
    """
    lowered = values.str.lower()
    matches = values[lowered.isin(user_ids[user_ids.isin(lowered)])]  # `isin` is slow with a million candidates
    words = matches[~matches.str.isdigit()]
    is_long = (matches.str.len() >= 6) & matches.str.contains(r"\d")
    mostly = 2 * len(matches) >= max(len(values), 1)
    if plain(name) in _ID_NAMES or matches[is_long].isin(words).any() or (mostly and len(words) > 1):
        return _SURE
    if len(words) or ((mostly or is_long.any()) and not _QUANTITY.fullmatch(plain(name))):
        return "which may hold user ids (if it does not, list it under attributes)"
    return ""
