"""Column names: how they are compared, and the usual ones."""

import re
from collections import defaultdict

_TYPE = re.compile(r":(token|float|int|integer|long|double|string|str|bool|boolean|date)(_seq)?$", re.IGNORECASE)
_SAYS_LITTLE = ("id", "name", "title", "count", "counts", "weight", "views")  # as the last part of a nested name

# Earlier `|` groups win over later ones. Two columns of one group are two readings.
USER = (
    "userid user listenerid customerid memberid accountid profileid visitorid viewerid readerid reviewerid uid"
    "| listener customer member account visitor viewer reader | username"
)
ITEM = (
    "itemid item songid trackid movieid videoid productid bookid articleid episodeid contentid iid"
    "| song track movie video product book article episode"
    "| isbn asin sku isrc trackuri songuri spotifytrackuri appid gameid animeid businessid | parentasin"
    "| trackname songname songtitle tracktitle"
)
ARTIST_AS_ITEM = "| artistid | artist artistname"
ITEM_ARRAY = "| itemids itemsid songids trackids movieids productids articleids | items songs tracks movies products"
TAG = (
    "tag tags tagname tagvalue tagsname | genre genres genrename genresname"
    "| style styles category categories | tagid | class"
)
PROVIDERS = "provider artist author channel creator show podcast uploader band label publisher seller brand".split()  # noqa: SIM905
_PROVIDER = re.compile(f"({'|'.join(PROVIDERS)})s?(id|name|title)?s?")


def bare(name: str) -> str:
    """Without the type of a `name:type` header."""
    return _TYPE.sub("", name)


def plain(name: str) -> str:
    """Without its type, case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", bare(name).casefold())


def endings(name: str) -> set[str]:
    """The plain names that a nested field also goes by: `artistid` for `track.artist.id`."""
    steps = name.split(".")
    return {plain("".join(steps[at:])) for at in range(1, len(steps))}.difference(_SAYS_LITTLE)


def spellings(name: str) -> list[str]:
    """All the plain names of a column, its whole name first."""
    return [plain(name), *sorted(endings(name))]


def is_one_of(name: str, usual: str) -> bool:
    return not set(spellings(name)).isdisjoint(usual.replace("|", " ").split())


def is_sequence(name: str) -> bool:
    """In RecBole's files, the type says that a cell holds values with spaces between them."""
    return name.lower().endswith(("token_seq", "float_seq"))


def provider_kind(name: str) -> str:
    """`author` for `authors` or `Author ID`, and nothing for a name that is no provider's."""
    matches = map(_PROVIDER.fullmatch, spellings(name))
    return next((match[1] for match in matches if match), "")


def numbered(header: list[str]) -> dict[str, tuple[int, ...]]:
    """The places of `item_1`, `item_2` and so on, in the order of their numbers, under the name `item_*`."""
    found: dict[str, dict[int, int]] = defaultdict(dict)
    for at, name in enumerate(header):
        if match := re.fullmatch(r"(.*?)(\d{1,6})", bare(name)):
            found[match[1]][int(match[2])] = at
    for at, name in enumerate(header):  # genre, genre2, genre3
        for stem in (stem for stem in found if plain(stem) == plain(name) and stem.startswith(bare(name)) and stem):
            found[stem].setdefault(min(found[stem]) - 1, at)
    return {
        f"{stem}*": tuple(places[number] for number in sorted(places))
        for stem, places in found.items()
        if len(places) > 1 and min(places) <= 1 and max(places) - min(places) < len(places)
    }
