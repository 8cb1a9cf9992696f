"""Which columns play which role. One is taken unasked only where there is no second reading."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass

from recaudit.config.tables import Column, Key
from recaudit.data.reader.names import endings, numbered, plain
from recaudit.data.reader.request import MOST_ANSWERS, NONE, Request
from recaudit.errors import Answer, nearest

Sample = Callable[[int], list[str]]  # a column's first cells
_DATE = re.compile(r"\d{4}[-/]\d\d[-/]\d\d(\W.*|T.*)?|\d\d?[./]\d\d?[./]\d{4}.*")
_TIME = re.compile(rf"{_DATE.pattern}|[89]\d{{8}}|1\d{{9}}(\d{{3}}){{0,3}}")


@dataclass(frozen=True)
class Pick:
    """The places of a role's columns: one, the parts of a key, or one per rank."""

    columns: tuple[int, ...]
    per_rank: bool = False


def is_header(request: Request, cells: list[str]) -> bool:
    """Whether the row names every required column that is not given by number."""
    given = {role: columns_of(request.given[role]) for role in request.schema.required if role in request.given}
    names = [column for columns in given.values() for column in columns if not isinstance(column, int)]
    usual = [role for role in request.schema.required if role not in given]
    return (
        bool(names or usual)
        and all(_named(name, cells) or name in numbered(cells) for name in names)
        and all(_candidates(request, role, cells, {}) for role in usual)
    )


def by_name(request: Request, header: list[str]) -> dict[str, Pick]:
    found = _given(request, header)
    for role in request.schema.usual:
        if role not in request.given and (picks := _candidates(request, role, header, found)):
            if len(picks) > 1:
                options = " or ".join(repr(label(pick, header)) for pick in picks)
                answers = [request.answer(**{role: spelling(pick, header)}) for pick in picks]
                raise request.fail(f"the {role} column could be {options}.", *answers)
            found[role] = picks[0]
    return _complete(request, found, header)


def by_position(request: Request, header: list[str], sample: Sample) -> dict[str, Pick]:
    order, found, width = request.schema.order, _given(request, header), len(header)
    unnamed = [at for at, role in enumerate(request.schema.required) if role not in found and at < width]
    is_wide = width > len(order) > 1
    if is_wide and not found and _holds_lists(request, width, sample):
        found["item"] = Pick(tuple(range(1, width)), per_rank=True)
    elif (
        unnamed
        and request.items_from is None
        and (is_wide or any(_is_no_id(request, at, width, sample) for at in unnamed))
    ):
        first = ", ".join(f"{at + 1}: {cell[:24]!r}" for at in range(min(width, 12)) for cell in sample(at)[:1])
        problem = f"it has {width} columns and no header ({first}). Say which is which, by number."
        raise request.fail(problem, *_guesses(request, width, sample))
    taken = {at for pick in found.values() for at in pick.columns}
    for at, role in enumerate(order[: len(header)]):
        is_open = role not in found and role not in request.given and at not in taken
        if is_open and (len(header) <= len(order) or role in request.schema.required):
            found[role] = Pick((at,))
    return _complete(request, found, header)


def position(request: Request, setting: str, column: Column, header: list[str]) -> int:
    matches = _named(column, header)
    if len(matches) > 1:
        numbers = " or ".join(str(at + 1) for at in matches)
        raise request.fail(f"two columns are called '{column}'. In {request.key(setting)}, write {numbers} for it.")
    if matches:
        return matches[0]
    if str(column).isdecimal() and 1 <= int(column) <= len(header):
        return int(column) - 1
    raise request.fail(f"there is no column '{column}' for {request.key(setting)}. {nearest(str(column), header)}")


def label(pick: Pick, header: list[str]) -> str:
    names = [header[at] for at in pick.columns]
    return f"{names[0]} to {names[-1]}" if pick.per_rank and len(names) > 1 else " + ".join(names)


def spelling(pick: Pick | int, header: list[str]) -> Key:
    """How a setting names these columns, so that it can mean no others."""
    if isinstance(pick, int):
        name = header[pick]
        is_clear = _named(name, header) == [pick] and name not in (NONE, "", f"column {pick + 1}")
        return name if is_clear else pick + 1
    if pick.per_rank:
        return next(name for name, columns in numbered(header).items() if columns == pick.columns)
    names: list = [spelling(at, header) for at in pick.columns]
    return names if len(names) > 1 else names[0]


def is_date(cell: str) -> bool:
    return bool(_DATE.fullmatch(cell) or re.fullmatch(r"\d\d?[ -][A-Za-z]{3,9}[ -]\d{4}", cell))


def is_time(cells: Collection[str]) -> bool:
    return all(map(_TIME.fullmatch, cells))


def has_only_times(cells: Collection[str]) -> bool:
    """As `is_time`, of the cells that are filled, of which there must be one."""
    return any(cells) and is_time([cell for cell in cells if cell])


def is_text(cells: Collection[str]) -> bool:
    """Whether these read as names or titles, and not as ids or times."""
    return 3 * sum(" " in cell and not _TIME.fullmatch(cell) for cell in cells) > len(cells)


def columns_of(key: Key) -> list[Column]:
    return key if isinstance(key, list) else [key]


def _given(request: Request, header: list[str]) -> dict[str, Pick]:
    found, ranked = {}, numbered(header)
    for role, key in request.given.items():
        if role == "item" and request.items_from is not None:
            first = position(request, "items_from", request.items_from, header)
            found[role] = Pick(tuple(range(first, len(header))), per_rank=True)
        elif isinstance(key, str) and key in ranked:
            found[role] = Pick(ranked[key], per_rank=True)
        elif key != NONE:
            found[role] = Pick(tuple(position(request, role, column, header) for column in columns_of(key)))
    return found


def _named(column: Column, header: list[str]) -> list[int]:
    if isinstance(column, int):
        return []
    exact = [at for at, name in enumerate(header) if name == column]
    return exact or [at for at, name in enumerate(header) if plain(name) and plain(name) == plain(column)]


def _candidates(request: Request, role: str, header: list[str], found: dict[str, Pick]) -> list[Pick]:
    usual = request.schema.usual[role]
    taken = {at for pick in found.values() if pick.per_rank or len(pick.columns) == 1 for at in pick.columns}
    if callable(usual):
        free = [name if at not in taken else "" for at, name in enumerate(header)]
        return [Pick((at,)) for at in usual(free, {role: label(pick, header) for role, pick in found.items()})]
    names = {Pick((at,)): name for at, name in enumerate(header) if at not in taken}
    can_be_several = role == request.schema.required[-1] and hasattr(request.file, "joined_by")
    if can_be_several or any(p.per_rank for p in found.values()):
        names |= {Pick(places, True): name for name, places in numbered(header).items() if taken.isdisjoint(places)}
    picks = _usual(usual, names)
    as_in_plays = [_named(name, header) for name in request.known.columns.get(role, [])]
    if as_in_plays and all(len(places) == 1 and taken.isdisjoint(places) for places in as_in_plays):
        same = Pick(tuple(places[0] for places in as_in_plays))
        # A `track` may hold ids in the plays and titles here, so a usual id column goes before such a name.
        if not picks or same in picks or len(same.columns) > 1 or plain(label(same, header)).endswith("id"):
            return [same]
    return picks


def _usual(usual: str, names: dict[Pick, str]) -> list[Pick]:
    """The columns of the first group that has any, and those of earlier groups that only end in such a name."""
    nested: list[Pick] = []
    for group in (set(names.split()) for names in usual.split("|")):
        whole = {pick: plain(name) for pick, name in names.items() if plain(name) in group}
        if whole:
            return nested + [pick for pick, name in whole.items() if f"{name}id" not in whole.values()]
        nested = nested or [pick for pick, name in names.items() if endings(name) & group]
    return nested


def _complete(request: Request, found: dict[str, Pick], header: list[str]) -> dict[str, Pick]:
    required = request.schema.required
    for role in required:
        if role not in found:
            taken = {at for other in required if other in found for at in found[other].columns}
            groups = [
                places for places in numbered(header).values() if taken.isdisjoint(places) and role != required[0]
            ]
            ranked = [Pick(places, True) for places in groups]
            taken |= {at for places in groups for at in places[4:]}
            free: list[Pick | int] = [*ranked, *(at for at in range(len(header)) if at not in taken)]
            answers = [request.answer(**{role: spelling(pick, header)}) for pick in free[:MOST_ANSWERS]]
            if role in request.schema.optional:
                answers.append(request.answer("if there is none", **{role: NONE}))
            raise request.fail(f"none of the columns {header[:40]} is clearly the {role}. Name it.", *answers)
    if len({found[role] for role in required}) < len(required):
        raise request.fail(f"{' and '.join(map(request.key, required))} must be different columns.")
    for role, pick in found.items():
        if pick.per_rank and any(set(pick.columns) & set(found[other].columns) for other in found if other != role):
            raise request.fail(f"the {role} is in {label(pick, header)}, so none of those can have another role.")
    return found


def _holds_lists(request: Request, width: int, sample: Sample) -> bool:
    """Whether each row is another user, and then items of the plays. Ranks would be the same in every row."""
    items = request.known.ids.get("item")
    if items is None or "rank" not in request.schema.usual or len(set(sample(0))) < len(sample(0)):
        return False
    columns = [sample(at) for at in range(1, width)]
    return all(len(set(cells)) > 1 and (items.get_indexer(cells) >= 0).mean() >= 0.9 for cells in columns)


def _is_no_id(request: Request, at: int, width: int, sample: Sample) -> bool:
    """Dates are none. Nor, in a log, are row numbers."""
    cells = sample(at)
    is_first_of_a_log = at == 0 and width > 2 and request.schema.required == ("user", "item")
    return (is_first_of_a_log and is_serial(cells)) or (bool(cells) and all(map(_DATE.fullmatch, cells)))


def is_serial(cells: list[str]) -> bool:
    first = int(cells[0]) if cells and cells[0].isdecimal() else -1
    return len(cells) > 2 and first >= 0 and cells == [str(first + row) for row in range(len(cells))]


def _guesses(request: Request, width: int, sample: Sample) -> list[Answer]:
    """Settings for a file with no header, if its first column that can be an id has the first role."""
    first, last = request.schema.required[0], request.schema.required[-1]
    ids = [at + 1 for at in range(width) if not _is_no_id(request, at, width, sample)]
    names = [number for number in ids[first != last :] if is_text(sample(number - 1))][:2]
    if first == last or not ids:
        keys = [*ids[:MOST_ANSWERS], *([names] if len(names) > 1 else [])]
        return [request.answer(**{first: key}) for key in keys]
    distinct = {number: len(set(sample(number - 1))) for number in ids[1:] if not is_time(sample(number - 1))}
    numbers = [number for number, count in distinct.items() if last != "item" or 3 * count > max(distinct.values())]
    answers = [request.answer(**{first: ids[0], last: number}) for number in numbers[:4]]
    if len(ids) > 2:
        answers.append(request.answer(**{first: ids[1], last: ids[0] if last == "item" else ids[2]}))
    if last == "item":
        if len(names) > 1:
            answers.append(request.answer("if only these together name an item", user=ids[0], item=names))
        if len(set(sample(0))) == len(sample(0)):
            answers.append(request.answer("if each row is a user, and then their items", items_from=2))
    return answers
