"""The columns that items or users are grouped by. Their values are printed, so none may be user ids."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from recaudit.data.joins import merge_case
from recaudit.data.reader.columns import INTERACTIONS, plain
from recaudit.errors import AuditError

_ID_NAMES = [*INTERACTIONS.usual["user"].split("|")[0].split(), "username"]
_QUANTITY = re.compile(r"(user|item)?age(group|band)?|.*(year|decade|month|rating|gender|sex)")


@dataclass(frozen=True)
class Attributes:
    """As a table gave them."""

    columns: pd.DataFrame = field(default_factory=pd.DataFrame)
    named_in: str = ""  # the file and setting, if the user chose the columns

    def at(self, rows: np.ndarray, user_ids: pd.Index) -> tuple[pd.DataFrame, str]:
        """The values in these rows, of which −1 has none, and a note for the funnel."""
        doubts = {name: self._doubt(str(name), column.array, user_ids) for name, column in self.columns.items()}
        kept = [name for name in self.columns if not doubts[name]]
        notes = [f"grouped by: {', '.join(kept)}"] if kept else []
        notes += [f"not grouped by {name}, {doubt}" for name, doubt in doubts.items() if doubt]
        values = {name: merge_case(self.columns[name].array.take(rows, allow_fill=True)) for name in kept}
        return pd.DataFrame(values), "".join(f"; {note}" for note in notes)

    def _doubt(self, name: str, column: pd.Categorical, user_ids: pd.Index) -> str:
        """Why the column may not be used, if so.

        A word can be a user's name by chance, and so can a small number where users are numbered. So a few matches
        count only if they look like ids, and small numbers pass if the user vouches for them or they are an age,
        a year or the like.
        """
        values = column.categories
        matches = values[values.isin(user_ids)]
        is_telling = ((matches.str.len() >= 6) & matches.str.contains(r"\d")).any()
        mostly = len(matches) > 0 and 2 * len(matches) >= len(values)
        if is_telling or (mostly and not matches.str.isdigit().all()) or plain(name) in _ID_NAMES:
            if self.named_in:
                raise AuditError(
                    f"{self.named_in}: '{name}' holds user ids, which no report may show. Remove it there."
                )
            return "which holds user ids"
        if mostly and not self.named_in and not _QUANTITY.fullmatch(plain(name)):
            return "whose numbers may be user ids (if they are not, list it under attributes)"
        return ""
