"""A table as columns of text. Every fault in a row names the file, the line and the remedy."""

from collections import deque
from collections.abc import Collection
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from itertools import cycle

import numpy as np
import pandas as pd
import pyarrow as pa

from recaudit.compute.threads import thread_count
from recaudit.data.reader import columns
from recaudit.data.reader.cells import Cells, CellsReader, as_key
from recaudit.data.reader.formats.values import OBJECT
from recaudit.data.reader.parts import Parts
from recaudit.data.reader.stages import BAD_ROWS, Stage
from recaudit.data.reader.stamps import RequestReader, Stamps, TimeReader
from recaudit.errors import Answer

BATCHES_AHEAD = 4
Reader = CellsReader | RequestReader | TimeReader


class Table:
    """Holds the columns that have a role, are named in a setting, or are watched. Rows can be dropped."""

    def __init__(self, parts: Parts) -> None:
        self.parts, self.request, self.file = parts, parts.request, parts.request.file
        self.cells: dict[int, Cells] = {}  # by the column's place
        self.stamps: dict[str, np.ndarray] = {}  # by role: a time or a request that is not among the cells
        self.places: np.ndarray | None = None  # where the rows came from arrays: each one's place in its array
        self.repeated: set[int] = set()  # and the columns that had one value for the whole array
        self.stages: list[Stage] = []
        self.as_read: dict[str, pd.Categorical] = {}  # the roles other than ids, before any row was left out
        self.notes: list[str] = []
        self.sources: np.ndarray | None = None  # each row's number in the files, once that differs
        self._keys: dict[str, pd.Categorical] = {}
        self._read()
        while parts.list_columns():  # JSON keys that first appeared far down
            self._read()
        self.skipped = sum(part.skipped for part in parts.parts)  # bad rows that went before the first stage

    def __contains__(self, role: str) -> bool:
        return role in self.picks

    def __len__(self) -> int:
        return len(next(iter(self.cells.values())))

    def at(self, role: str) -> int:
        """The place in `cells` of a role that is no key of several columns."""
        return self.picks[role].columns[0]

    def key_parts(self, role: str) -> tuple[int, ...]:
        pick = self.picks[role]
        return pick.columns[:1] if pick.per_rank else pick.columns

    def text(self, role: str) -> pd.Categorical:
        if role not in self._keys:
            self._keys[role] = as_key([self.cells[at].first() for at in self.key_parts(role)])
        return self._keys[role]

    def codes(self, role: str) -> np.ndarray:
        """Numbers that are equal where the role's cells are."""
        return self.stamps[role] if role in self.stamps else self.text(role).codes

    def label(self, role: str) -> str:
        return columns.label(self.picks[role], self.header)

    def spelling(self, pick: columns.Pick | int) -> object:
        return columns.spelling(pick, self.header)

    @property
    def unused(self) -> dict[int, str]:
        """The columns with no role, read or not."""
        used = {at for pick in self.picks.values() for at in pick.columns}
        return {at: name for at, name in enumerate(self.header) if at not in used}

    @property
    def watched(self) -> dict[int, str]:
        """Those of them that were read, and that `keep` does not answer for."""
        return {at: name for at, name in self.unused.items() if at in self.cells and at not in self.kept}

    def put(self, at: int, cells: Cells) -> None:
        self.cells[at], self._keys = cells, {}

    def take(self, rows: np.ndarray) -> None:
        """Keeps these rows, in this order."""
        self.sources = rows.astype(np.int32, copy=False) if self.sources is None else self.sources[rows]
        self.places = None if self.places is None else self.places[rows]
        for at in self.cells:
            self.put(at, self.cells[at].take(rows))
        for role in self.stamps:
            self.stamps[role] = self.stamps[role][rows]

    def without(self, role: str) -> None:
        """Frees the memory of a role that has been used."""
        self.stamps.pop(role, None)
        self.as_read.pop(role, None)

    def record(self, step: str, more_rows: int = 0) -> None:
        users, items = (self.text(role).categories if role in self else pd.Index([]) for role in ("user", "item"))
        if self.stages and self.stages[-1].step == step:
            self.stages.pop()
        self.stages.append(Stage(step, len(self) + more_rows, users, items))

    def drop(self, marked: np.ndarray, step: str) -> None:
        """Leaves out these rows, and counts them. Columns that were fetched before no longer line up."""
        if marked.all():
            raise self.request.fail(f"no row is left after the step '{step}'. Check the settings of this table.")
        if marked.any():
            self.take(np.flatnonzero(~marked))
            self.record(step)

    def reject(self, marked: np.ndarray, problem: str, *answers: Answer) -> None:
        """Rows that cannot be read in any way: they are dropped if the user said so."""
        if self.file.bad_rows == "skip" and not marked.all():
            self.drop(marked, BAD_ROWS)
        else:
            self.refuse(marked, problem, *answers, *([] if marked.all() else [self.request.skipping()]))

    def refuse(self, marked: np.ndarray, problem: str, *answers: Answer) -> None:
        """Stops at the first marked row."""
        if marked.any():
            row = int(marked.argmax() if self.sources is None else self.sources[marked.argmax()])
            others = f" ({marked.sum():,} rows are like this.)" if marked.sum() > 1 else ""
            raise self.parts.fail(row, problem + others, *answers)

    def describe(self, role: str, cells: Cells, marked: np.ndarray, problem: str) -> tuple[np.ndarray, str]:
        """For `refuse` and `reject`: the rows that hold a marked category, and a sentence on the first."""
        if not marked.any():
            return np.zeros(len(cells), bool), ""
        value = cells.values[np.append(marked, False)[cells.values.codes].argmax()]
        shown = "" if OBJECT in value else f" value {value[:40]!r}"
        return cells.rows_with(marked), f"the {role}{shown} {problem}"

    def public_name(self, at: int) -> str:
        """A column's name for the report. Keys within an object, and the headings of a matrix, may be user ids."""
        name, users = self.header[at], [self.request.known.ids.get("user", ()), self.stages[0].users]
        outer, dot, inner = name.partition(".")
        if dot and any(key in ids or any(map(str.isdigit, key)) for key in inner.split(".") for ids in users):
            return f"fields of {outer}"
        return f"column {at + 1}" if not name or any(name in ids for ids in users) else name

    def how_it_was_read(self, also_used: Collection[int] = (), ignored: Collection[str] = ()) -> str:
        """A note for the funnel, so that no column is used or left out unseen. It holds no cell and no folder."""
        roles = [role for role in self.request.schema.usual if role in self and role not in ignored]
        used = {at for role in roles for at in self.picks[role].columns} | {*also_used} | self.named
        unused = list(dict.fromkeys(self.public_name(at) for at in range(len(self.header)) if at not in used))
        notes = [", ".join(f"{role} from {self.label(role)}" for role in roles)]
        if self.kept:
            notes.append(f"rows kept by: {', '.join(self.header[at] for at in self.kept)}")
        if unused:
            notes.append(f"not used: {', '.join(unused)}")
        if title_rows := sum(part.title_rows for part in self.parts.parts):
            notes.append(f"title rows skipped: {title_rows}")
        if len(self.parts.parts) > 1:
            notes.append(f"{len(self.parts.parts):,} files")
        losses = zip(self.stages, self.stages[1:], strict=False)
        return "; ".join([*notes, *self.notes, *(f"{now.step}: {then.rows - now.rows:,}" for then, now in losses)])

    def _read(self) -> None:
        request, parts = self.request, self.parts
        self.header = header = parts.header
        if parts.has_header:
            self.picks = columns.by_name(request, header)
        else:
            self.picks = columns.by_position(request, header, parts.sample)
        self.picks |= {role: columns.Pick((at,)) for role, at in request.schema.find(self).items()}
        self.kept = {columns.position(request, "keep", name, header): rule for name, rule in self.file.keep.items()}
        attributes, once_per = getattr(self.file, "attributes", []), getattr(self.file, "once_per", None)
        chosen = [columns.position(request, "attributes", column, header) for column in attributes or []]
        bins = getattr(self.file, "bins", {})
        self.bins = {columns.position(request, "bins", name, header): rule for name, rule in bins.items()}
        self.attributes = [at for at, name in self.unused.items() if name] if attributes is None else chosen
        self.attributes += [at for at in self.bins if at not in self.attributes]
        deciding = {*self.kept}  # the columns that decide which rows count
        if isinstance(once_per, list):
            deciding |= {columns.position(request, "once_per", column, header) for column in once_per}
        self.named = deciding | {*chosen}  # by a setting, but not for a role
        needed = deciding | {at for role in self.picks for at in self.key_parts(role)}
        with_a_role = {at for pick in self.picks.values() for at in pick.columns}
        watched = {at for at, name in self.unused.items() if request.schema.watch(name, parts.sample(at))}
        wanted = sorted(needed | with_a_role | watched | {*self.attributes})
        uses = [*self.named, *(at for pick in self.picks.values() for at in pick.columns)]
        stamped = {self.at(role): role for role in ("time", "request") if role in self}
        stamped = {at: role for at, role in stamped.items() if uses.count(at) == 1}
        kinds: dict[str, type[Reader]] = {"time": TimeReader, "request": RequestReader, "": CellsReader}
        readers = [kinds[stamped.get(at, "")]() for at in wanted]
        read = dict(zip(wanted, _encode(parts, wanted, needed, readers), strict=True))
        self.cells = {at: column for at, column in read.items() if isinstance(column, Cells)}
        self.stamps = {stamped[at]: column.values for at, column in read.items() if isinstance(column, Stamps)}


def _encode(parts: Parts, wanted: list[int], needed: set[int], readers: list[Reader]) -> list[Cells | Stamps]:
    """Each column has a thread that encodes its batches in order, while this one parses a few ahead."""
    waiting: deque[Future[None]] = deque()
    with ExitStack() as stack:
        encoders = [stack.enter_context(ThreadPoolExecutor(1)) for _ in range(thread_count())]
        for batch in parts.read(wanted, needed):
            for encoder, reader, cells in zip(cycle(encoders), readers, batch, strict=False):
                waiting.append(encoder.submit(reader.add, cells))
            while len(waiting) > BATCHES_AHEAD * len(readers):
                waiting.popleft().result()
        for work in waiting:
            work.result()
    with ThreadPoolExecutor(thread_count()) as pool:
        finished = list(pool.map(lambda reader: reader.finish(), readers))
    readers.clear()
    pa.default_memory_pool().release_unused()
    return finished
