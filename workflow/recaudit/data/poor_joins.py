"""What the funnels say is missing, where that is enough to change how the figures must be read."""

from collections.abc import Iterator, Mapping

import pandas as pd

from recaudit.data.reader.stages import BAD_ROWS
from recaudit.data.tables.list_funnel import WITH_HISTORY, WITH_PLAYS

USUALLY_KNOWN = 0.8  # of the served slots have a user with plays, and so many an item
GRAVE = 0.95  # if less than this share of a table's rows is left, the user is warned
_JOINS = (  # the step, what it gives, the figures that need it, and the least share that passes unremarked
    ("found in the item table", "are in the item table", "{described}", 0.9),
    ("with an artist", "have a known {artist}", "{artist}s", 0.9),
    ("with a tag", "have a tag", "tags and styles", 0.5),  # many items have no tag in any catalogue
    ("found in the user table", "are in the user table", "users' attributes", 0.9),
)


def poor_joins(tables: Mapping[str, pd.DataFrame], artist: str = "provider") -> list[str]:
    """Sentences for the top of the report, the end of a run and Python's warnings, from the tables that are there."""
    found = [*_of_the_log(tables["data_funnel"], artist)] if "data_funnel" in tables else []
    for name, steps in tables.get("list_funnel", pd.DataFrame({"recommender": []})).groupby("recommender", sort=False):
        found += _bad_rows(steps, f"the lists “{name}”")
        slots = steps.set_index("step")["rows"]
        for step, what in {WITH_HISTORY: "go to a user", WITH_PLAYS: "hold an item"}.items():
            if (known := slots.get(step, slots["audited"])) < USUALLY_KNOWN * slots["audited"]:
                found.append(
                    f"{slots['audited'] - known:,} of the {slots['audited']:,} slots of “{name}” {what} with no play "
                    "in the audited log. They count in its figures, as new. If you expected fewer, compare the ids in "
                    "the two files."
                )
    for test, rows in tables["accuracy"].groupby("test") if "accuracy" in tables else ():
        if (unmatched := rows["unmatched"].max()) > 0.5:
            found.append(f"{unmatched:.1%} of the {test} have a user or item that is in neither the log nor a list.")
    return found


def _of_the_log(funnel: pd.DataFrame, artist: str) -> Iterator[str]:
    yield from _bad_rows(funnel, "the plays")
    steps = funnel.set_index("step")
    # Without a column of providers each item is its own, and so all are in the figures on providers.
    described, said = f"{artist}s and attributes" if "with an artist" in steps.index else "attributes", None
    for step, what, figures, least in (join for join in _JOINS if join[0] in steps.index):
        unit = "users" if step == "found in the user table" else "items"
        of_ids, rows = steps.loc[step, unit] / steps.loc["audited", unit], steps.loc["audited", "rows"]
        of_rows = steps.loc[step, "rows"] / rows if rows else of_ids
        with_rows = f", with {of_rows:.1%} of the rows," if rows else ""
        # A long tail of rare items with no tag is usual, so for tags only the rows count.
        is_poor = of_rows < least or (of_ids < least and step != "with a tag")
        if is_poor and (step, of_rows) != ("with an artist", said):  # items that are missing have no artist either
            said = of_rows
            yield (
                f"Only {of_ids:.1%} of the audited {unit}{with_rows} {what}, and the figures on "
                f"{figures} describe only those. If you expected more, compare the ids in the two files."
            ).format(artist=artist, described=described)


def _bad_rows(funnel: pd.DataFrame, name: str) -> list[str]:
    rows = funnel["rows"].to_numpy()
    bad = (rows[:-1] - rows[1:])[(funnel["step"] == BAD_ROWS).to_numpy()[1:]].sum()
    return [f"{bad:,} of the {rows[0]:,} rows of {name} were left out as bad."] if bad > (1 - GRAVE) * rows[0] else []
