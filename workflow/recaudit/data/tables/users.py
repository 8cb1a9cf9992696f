"""The table of what is known about users."""

from dataclasses import replace

import pandas as pd

from recaudit.config.tables import UsersFile
from recaudit.data.attributes import Attributes
from recaudit.data.reader import names
from recaudit.data.reader.read import read_table
from recaudit.data.reader.request import Known, Schema
from recaudit.data.tables.describing import as_attributes, attribute_columns, first_rows
from recaudit.data.tables.keys import may_be_a_key, refuse_rival_keys

USERS = Schema("dataset.users", {"user": f"{names.USER} | id"}, ("user",), order=("user",), watch=may_be_a_key)


def read_users(file: UsersFile, known: Known | None = None) -> tuple[Attributes, str]:
    """The attributes by user id, and how the table was read."""
    table = read_table(file, USERS, known=known)
    refuse_rival_keys(table, "user")
    columns = attribute_columns(table, file, "user")
    rows = first_rows(table, "user", columns, {})
    attributes = as_attributes(table, file, columns, rows)
    by_id = attributes.columns.set_axis(pd.Index(table.text("user")[rows]).astype("str"))
    return replace(attributes, columns=by_id), table.how_it_was_read(columns)
