"""What the joins of items and of users share."""

import numpy as np
import pandas as pd

from recaudit.errors import AuditError


def merge_case(column: pd.Categorical) -> pd.Categorical:
    """`Rock` and `rock` become one label, in its most frequent spelling."""
    spellings = pd.DataFrame({"text": column.categories, "key": folded(column.categories)})
    spellings["uses"] = np.bincount(column.codes[column.codes >= 0], minlength=len(spellings))
    usual = spellings.sort_values(["uses", "text"], ascending=False).drop_duplicates("key")
    labels = pd.Index(usual["text"][usual["uses"] > 0]).sort_values()
    recode = folded(labels).get_indexer(spellings["key"])
    return pd.Categorical.from_codes(np.append(recode, -1)[column.codes], labels)


def folded(labels: pd.Index) -> pd.Index:
    return labels.str.normalize("NFKC").str.casefold()


def require_match(matched: np.ndarray, ours: pd.Index, theirs: pd.Series | pd.Index, name: str | None) -> None:
    if not matched.any():
        raise AuditError(
            f"{name}: none of its ids is in the audited plays or lists. It has ids such as {list(theirs[:3])}, and "
            f"those have {list(ours[:3])}. Ids are compared as text; check which column is used."
        )
