"""Where the log comes from, and how it is filtered."""

from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from recaudit.config.base import Settings
from recaudit.config.tables import InteractionsFile, ItemsFile, TagsFile, UsersFile


class Files(Settings):
    """`source: files`: your own log."""

    source: Literal["files"]
    interactions: InteractionsFile | None = None
    """Who played what. Without it, only served lists can be audited, and they have no baseline."""
    items: ItemsFile | None = None
    """Providers, titles and attributes."""
    tags: TagsFile | None = None
    """Without tags, the sections on tags and styles are left out."""
    users: UsersFile | None = None
    """User attributes."""


class Synthetic(Settings):
    """`source: synthetic`: a generated log with the Taste Profile's statistics and file formats."""

    source: Literal["synthetic"]
    users: int = Field(default=10_000, ge=200, le=20_000_000)
    """Users before filtering. Songs, artists and tags scale with it; 1019318 is the real size."""


class Published(Settings):
    """`source: taste-profile`, `lastfm-2k` or `movielens-small`."""

    source: Literal["taste-profile", "lastfm-2k", "movielens-small"]
    folder: str | None = None
    """Read the files from this folder, packed or not. Nothing is downloaded and no checksum is fixed."""
    mirror: str | None = None
    """Download each file from `<mirror>/<file name>` instead of its home."""
    checksums: dict[str, Annotated[str, Field(pattern=r"^(md5|sha256):[0-9a-fA-F]+$")]] = {}
    """Replaces the expected sum of a download, by file name, as `md5:...` or `sha256:...`."""
    keep_mismatches: bool = False
    """Taste Profile only: keep the song-to-track links that the dataset's makers list as wrong."""


Source = Annotated[Files | Synthetic | Published, Field(discriminator="source")]


class Filter(Settings):
    """Both thresholds default to 31 for the Taste Profile and the synthetic log, 5 for Last.fm 2K and
    MovieLens, and 1 for `files`."""

    min_item_users: PositiveInt = 1
    """Keep items with at least this many distinct listeners."""
    min_user_items: PositiveInt = 1
    """Then keep users with at least this many distinct remaining items."""
    iterate: bool = False
    """Repeat until both hold (a k-core)."""


THRESHOLDS = {"taste-profile": 31, "synthetic": 31, "lastfm-2k": 5, "movielens-small": 5, "files": 1}


class Styles(Settings):
    """Which tags count as styles. Everything else is the style `other`."""

    count: int = Field(default=20, ge=1, le=100)
    """Take this many of the most used tags, by the sum of their weights."""
    names: list[str] = Field(default=[], max_length=100)
    """Your own list of tags, instead."""
    ignore: list[str] = ["seen live", "favorites", "favourites", "favorite", "favourite", "love", "awesome"]
    """Tags that are no style."""
