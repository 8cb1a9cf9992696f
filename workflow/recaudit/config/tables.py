"""How to read one of the user's tables."""

import codecs
from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from recaudit.config.base import Settings
from recaudit.config.given import Given, PathOrGiven

Column = Annotated[int | str, Field(union_mode="smart")]
Key = Column | Annotated[list[Column], Field(min_length=1)]
SPACES = "spaces"  # as a delimiter: any run of spaces and tabs
ALL = "all"  # in `keep`: the column leaves out no row
EACH_ROW = "row"  # as `once_per`: no row is a copy
AUTO = "auto"  # as `time`: the column that holds times, if there is one
Day = Annotated[str, BeforeValidator(lambda day: str(day) if isinstance(day, date) else day)]  # as YAML reads it
Bins = (
    Literal["none"]
    | Annotated[int, Field(ge=2, le=100)]
    | Annotated[list[Annotated[float | Day, Field(union_mode="left_to_right")]], Field(min_length=1)]
)


class Between(Settings):
    """In place of a list of values: the rows whose number lies within these limits."""

    at_least: float | None = None
    """The lowest number to keep."""
    at_most: float | None = None
    """The highest number to keep."""


class TableFile(Settings):
    """One of your tables. A bare path stands for `{path: ...}`. A column is a name or a number from 1, a nested field
    is named as in `track.id`, and a column per rank as in `item_*`. A user or an item may be a list of columns.
    """

    path: PathOrGiven | Annotated[list[str], Field(min_length=1)]
    """CSV, TSV, Parquet, JSON or JSON Lines, plain or as .gz, .bz2, .xz, .zst or .zip. A folder, a glob or a list
    names the parts of one table."""
    encoding: str = "utf-8"
    """Such as `cp1252` or `utf-16`, as some spreadsheets save."""
    delimiter: Annotated[str, Field(pattern=rf"^([\t -~]|[:|;~^]{{2,3}}|<SEP>|{SPACES})$")] | None = None
    """Found unasked among comma, semicolon, tab, `::`, `<SEP>`, `|`, a space, and `spaces` for any run of them.
    Others, such as `||`, can be set."""
    header: bool | None = None
    """Whether a row names the columns. Found unasked where that is certain."""
    quotes: bool | None = None
    """`false`: a `"` is an ordinary character. Unasked, that holds for a TSV that is not validly quoted."""
    escapes: bool | None = None
    """`true`: a backslash makes the quote or delimiter after it text. Found unasked if quotes pair up only so."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark. Needed only where a number such as 1,234 could be read in two ways."""
    day_first: bool | None = None
    """Whether 01/02/2024 is in February. The run asks if no date shows it."""
    keep: dict[str, Literal["all"] | list[str] | Between] = {}
    """Only these rows, as in `{event: [play], rating: {at_least: 4}}`. `all` says that a column leaves none out."""
    bad_rows: Literal["stop", "skip"] = "stop"
    """What to do with a row that has too many or few cells, no id or no number. Skipped rows are counted."""
    nulls: bool | None = None
    """Whether `NULL`, `\\N`, `NA` and the like stand for no id, provider or tag. The run asks if they seem to."""
    whole_ids: bool | None = None
    """Whether the id `100.0` is `100`. The run asks if both occur. `false` also accepts ids that look rounded."""

    @property
    def paths(self) -> list[str]:
        return [self.path] if isinstance(self.path, str) else self.path

    @property
    def frame(self) -> Any:
        """The table itself, if it was given in Python."""
        return self.path.value if isinstance(self.path, Given) else None

    @property
    def label(self) -> str:
        """What messages call it."""
        return " + ".join(self.paths)

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, value: Any) -> Any:
        return {"path": value} if isinstance(value, str | list) else value

    @field_validator("keep", mode="before")
    @classmethod
    def _values_as_text(cls, keep: Any) -> Any:
        """One value needs no brackets, and YAML has made `yes` a boolean."""
        if not isinstance(keep, dict):
            return keep
        lists = {column: [v] if v != ALL and not isinstance(v, list | dict) else v for column, v in keep.items()}
        return {
            column: ["" if cell is None else str(cell) for cell in v] if isinstance(v, list) else v
            for column, v in lists.items()
        }

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str) -> str:
        try:
            return codecs.lookup(encoding).name
        except LookupError:
            raise ValueError(f"'{encoding}' is not an encoding; try utf-8, cp1252 or utf-16") from None


class UserItemFile(TableFile):
    """Plays, outcomes and served lists. A row holds one item of a user, or an array of them."""

    user: Key | None = None
    """The column of user ids."""
    item: Key | None = None
    """The column of item ids, or several that make one key, as in `[artist, title]`."""
    joined_by: str | None = None
    """What joins several items in a cell; `""` for nothing. Arrays are split unasked."""
    items_from: Column | None = None
    """In place of `item`: this column and all after it hold an item each. Rows of text may then differ in length."""

    @model_validator(mode="after")
    def _one_way_to_the_items(self) -> Self:
        if self.item is not None and self.items_from is not None:
            raise ValueError("give item or items_from, and not both")
        return self


class InteractionsFile(UserItemFile):
    """Who played what. It also takes the keys of any file, and those of plays and lists."""

    plays: Column | None = None
    """The column of counts. `none`: each row is one play."""
    once_per: Literal["row"] | list[Column] | None = None
    """Rows that agree in the user, the item and these columns are copies, and only the greatest counts. `row`: all
    rows add up. The run asks if they look like copies."""
    time: Column | None = None
    """The column of times. `none`: the rows are in order. `auto` looks for it, and is the default where a `period`,
    a split by time or a log of impressions needs it."""
    origin: Column | None = None
    """The column that says what led to each play, such as a search or a recommendation."""
    origins: dict[str, Literal["search", "recommendation", "other"]] = {}
    """What its values mean, as in `{home: recommendation}`. The run asks about those that it does not know."""


class DescribingFile(TableFile):
    """The tables of items and of users."""

    attributes: list[Column] | None = None
    """Columns to group by. Unasked: each other column with 2 to 300 values that repeat, and one value for each id."""
    several: Literal["share", "first", "whole"] | None = None
    """Where an item seems to have several providers or values: they share its credit, the first takes it, or the whole
    cell is one name. An array of providers is shared unasked. A user can have only one value."""
    bins: dict[str, Bins] = {}
    """Groups of numbers or dates, by column: where each but the first starts, as in `{age: [18, 30, 50]}`; a number of
    quantiles; or `none`. Unasked, dates and columns such as age, year and price get quartiles, if they have over 12
    values."""


class ItemsFile(DescribingFile):
    """Who provides each item. It also takes the keys of any file, and those of items and users."""

    item: Key | None = None
    """The column of item ids, or several that make one key."""
    artist: Column | None = None
    """The provider: an artist, label, author or channel. `none`: items are their own providers."""
    artist_name: Column | None = None
    """The provider's name, where `artist` is an id."""
    title: Column | None = None
    """The item's name."""


class TagsFile(TableFile):
    """The tags of each item. It also takes the keys of any file."""

    item: Key | None = None
    """The column of item ids, or several that make one key."""
    artist: Column | None = None
    """In place of `item`: the column of providers, whose tags then go to all their items in `dataset.items`."""
    tag: Column | None = None
    """One tag, or several joined in a cell."""
    weight: Column | None = None
    """The tag's strength, which decides an item's style. Without it, a tag's rows are counted."""
    joined_by: str | None = None
    """What joins tags in a cell; `""` for nothing. Unasked: an array, `|`, or `;` or `,` if each item has one cell."""

    @model_validator(mode="after")
    def _one_key(self) -> Self:
        if self.item is not None and self.artist is not None:
            raise ValueError("give item or artist, and not both")
        return self


class UsersFile(DescribingFile):
    """What is known about users. It also takes the keys of any file, and those of items and users."""

    user: Key | None = None
    """The column of user ids."""
