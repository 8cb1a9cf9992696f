"""The table of each item's tags, or of each provider's."""

import numpy as np
import pandas as pd

from recaudit.config.tables import TagsFile
from recaudit.data.catalogue import Metadata
from recaudit.data.reader import names
from recaudit.data.reader.cells import Cells, renamed
from recaudit.data.reader.formats.layout import is_numeric
from recaudit.data.reader.formats.stream import Stored
from recaudit.data.reader.ids import without_nulls
from recaudit.data.reader.keep import is_yes_or_no, keeping, keeping_all, keeping_each, values_of
from recaudit.data.reader.numbers import numbers, of_categories
from recaudit.data.reader.read import read_table
from recaudit.data.reader.request import NONE, Known, Schema
from recaudit.data.reader.table import Table
from recaudit.data.tables.keys import is_keyed_by_provider, may_be_a_key, refuse_providers_as_items, refuse_rival_keys

NO_TAG = "(no genres listed)"
_BY_PROVIDER = " ".join(f"{kind}id" for kind in names.PROVIDERS) + " | " + " ".join(names.PROVIDERS)
TAGS = Schema(
    "dataset.tags",
    {
        "item": f"{names.ITEM} | id {names.ARTIST_AS_ITEM} | {_BY_PROVIDER}",
        "tag": names.TAG,
        "weight": "weight tagweight count relevance",
    },
    required=("item", "tag"),
    order=("item", "tag", "weight"),
    watch=lambda name, sample: may_be_a_key(name) or is_yes_or_no(set(sample)),
)


def read_tags(
    file: TagsFile, source: Stored | None = None, known: Known | None = None, described: Metadata | None = None
) -> tuple[pd.DataFrame, str]:
    """item, tag and weight, and how the table was read. `described` is the item table, which links providers."""
    providers = _providers(described)
    if file.artist is not None:
        table = read_table(file.model_copy(update={"item": file.artist}), TAGS, source, check_columns=_ask_for_the_tag)
        if providers is None:
            answer = table.request.answer("if the items are these providers", artist=None, item=file.artist)
            raise table.request.fail("tags by provider need dataset.items, with a column of providers.", answer)
    else:
        table = read_table(file, TAGS, source, known, _ask_for_the_tag)
    by_provider = file.artist is not None or _has_their_key(table, described)
    if not by_provider:
        key = table.spelling(table.picks["item"])
        linked = [] if providers is None else [table.request.answer("to give them to their items", artist=key)]
        refuse_providers_as_items(table, *linked)
        refuse_rival_keys(table, "item")
    _ask_which_tags_apply(table)
    unweighted = table.request.answer("to do without weights", weight=NONE)
    weights = numbers(table, "weight", if_negative=[unweighted]) if "weight" in table else 1.0
    tags = without_nulls(table, "tag", Cells(table.text("tag")))
    tags = tags.remove_categories(tags.categories[tags.categories.str.casefold() == NO_TAG])
    if tags.categories.empty:
        raise table.request.fail(f"'{table.label('tag')}' holds no tag in any row.")
    keys = table.text("item")
    rows = pd.DataFrame({"item": keys, "tag": tags, "weight": weights})
    if not by_provider:
        return rows[tags.codes >= 0], table.how_it_was_read()
    assert providers is not None
    rows["item"] = np.asarray(renamed(keys, keys.categories.str.normalize("NFC")))
    linked_rows = providers.merge(rows[tags.codes >= 0].rename(columns={"item": "provider"}), on="provider")
    if linked_rows.empty:
        raise table.request.fail(
            f"none of its providers is in the item table. It has {list(keys.categories[:3])}, and that has "
            f"{list(providers['provider'].unique()[:3])}."
        )
    return linked_rows.drop(columns="provider"), table.how_it_was_read().replace("item from", "provider from", 1)


def _providers(described: Metadata | None) -> pd.DataFrame | None:
    if described is None or described.items is None or "artist_id" not in described.items:
        return None
    credits = described.credits
    return pd.DataFrame({"item": credits["item"], "provider": credits["artist_id"].astype("str")}).dropna()


def _has_their_key(table: Table, described: Metadata | None) -> bool:
    """Whether the tags are keyed by the very column that the item table has its providers from."""
    column = described.provider_column if described else ""
    return is_keyed_by_provider(table) and names.plain(table.label("item")) == names.plain(column)


def _ask_which_tags_apply(table: Table) -> None:
    """A matrix of items and tags has a column for each tag, or a row for each pair, also where the tag is absent."""
    tags, items = table.text("tag").categories, table.text("item").categories
    if table.parts.has_header and len(tags) == 2 and is_yes_or_no(tags):
        raise table.request.fail(f"'{table.label('tag')}' holds a yes or no. Save a row for each tag that an item has.")
    weight = table.at("weight") if "weight" in table and table.at("weight") not in table.kept else None
    has_every_pair = min(len(tags), len(items)) > 2 and len(table) == len(tags) * len(items)
    for at in [*table.watched, *([] if weight is None else [weight])]:
        values, answers = values_of(table.cells[at]), []
        if is_yes_or_no(values):
            answers = keeping_each(table, at, values[:2])
        elif at == weight and has_every_pair:
            middle = float(np.nanmedian(of_categories(table, "weight", table.cells[at])))
            answers = [keeping(table, {at: {"at_least": middle}}, "or another limit")]
        if answers and len(values) > 1:
            problem = f"'{table.header[at]}' may say that some rows' tags do not apply. Say which rows to keep."
            raise table.request.fail(problem, *answers, keeping_all(table, [at], "if all do"))


def _ask_for_the_tag(table: Table) -> None:
    is_by_place = not table.parts.has_header and "weight" in table and "weight" not in table.request.given
    if is_by_place and not is_numeric(table.parts.sample(table.at("weight"))):
        raise table.request.fail(
            "with no header, column 2 would be the tag and column 3 its weight, but that holds no numbers.",
            table.request.answer("if column 3 is the tag", tag=3),
            table.request.answer("if column 2 is", weight=NONE),
        )
