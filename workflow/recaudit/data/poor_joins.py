"""What the funnels say is missing, where that is enough to change how the figures must be read."""

from collections.abc import Iterator, Mapping

import pandas as pd

from recaudit.data.reader.stages import BAD_ROWS

GRAVE = 0.95  # if less than this share of a table's rows is left, the user is warned
_JOINS = (  # the step, what it gives, the figures that need it, and the least share that passes unremarked
    ("found in the item table", "are in the item table", "{described}", 0.9),
    ("with an artist", "have a known {artist}", "{artist}s", 0.9),
    ("with a tag", "have a tag", "tags and styles", 0.5),  # many items have no tag in any catalogue
    ("found in the user table", "are in the user table", "users' attributes", 0.9),
)


def poor_joins(tables: Mapping[str, pd.DataFrame], artist: str = "provider") -> list[str]:
    """Sentences for the top of the report, the end of a run and Python's warnings, from the tables that are there."""
    none = pd.DataFrame()
    found = [*_of_the_log(tables["data_funnel"], artist)] if "data_funnel" in tables else []
    if len(lists := tables.get("list_funnel", none)):
        for name, steps in lists.groupby("recommender", sort=False):
            found += _bad_rows(steps, f"the lists “{name}”")
            shown, _, kept = steps["rows"].iloc[-3:]
            if kept < GRAVE * shown:
                found.append(f"{outside_the_log(str(name), steps)}. Its exposure figures describe only the rest.")
    for test, rows in tables["accuracy"].groupby("test") if "accuracy" in tables else ():
        if (unmatched := rows["unmatched"].max()) > 0.5:
            found.append(f"{unmatched:.1%} of the {test} have a user or item that is in neither the log nor a list.")
    return found


def outside_the_log(name: str, steps: pd.DataFrame) -> str:
    shown, _, kept = steps["rows"].iloc[-3:]
    return f"{shown - kept:,} of the {shown:,} entries of “{name}” have a user or item outside the log"


def _of_the_log(funnel: pd.DataFrame, artist: str) -> Iterator[str]:
    yield from _bad_rows(funnel, "the plays")
    steps = funnel.set_index("step")
    # Without a column of providers each item is its own, and so all are in the figures on providers.
    described, said = f"{artist}s and attributes" if "with an artist" in steps.index else "attributes", None
    for step, what, figures, least in (join for join in _JOINS if join[0] in steps.index):
        unit = "users" if step == "found in the user table" else "items"
        of_ids, of_rows = steps.loc[step, [unit, "rows"]] / steps.loc["audited", [unit, "rows"]]
        # A long tail of rare items with no tag is usual, so for tags only the rows count.
        is_poor = of_rows < least or (of_ids < least and step != "with a tag")
        if is_poor and (step, of_rows) != ("with an artist", said):  # items that are missing have no artist either
            said = of_rows
            yield (
                f"Only {of_ids:.1%} of the audited {unit}, with {of_rows:.1%} of the rows, {what}, and the figures on "
                f"{figures} describe only those. If you expected more, compare the ids in the two files."
            ).format(artist=artist, described=described)


def _bad_rows(funnel: pd.DataFrame, name: str) -> list[str]:
    rows = funnel["rows"].to_numpy()
    bad = (rows[:-1] - rows[1:])[(funnel["step"] == BAD_ROWS).to_numpy()[1:]].sum()
    return [f"{bad:,} of the {rows[0]:,} rows of {name} were left out as bad."] if bad > (1 - GRAVE) * rows[0] else []
