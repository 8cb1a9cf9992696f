"""Finds a user's class, object or function, runs it, and words its faults."""

import inspect
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from copy import deepcopy
from pathlib import Path
from threading import RLock
from typing import Any, NamedTuple

from recaudit.config.code import Code
from recaudit.config.given import Given
from recaudit.errors import Answer, AuditError
from recaudit.plugins.imports import importing_from, is_local, module_at

_one_at_a_time = RLock()  # users' code need not be safe for threads


class Joint(NamedTuple):
    usual: str  # the name of the class
    methods: dict[str, str]  # each one's arguments. Where there is only one, a function of its name will do.

    def __str__(self) -> str:
        calls = " and ".join(f"{name}({arguments})" for name, arguments in self.methods.items())
        return f"the methods {calls}" if len(self.methods) > 1 else f"the method {calls}, or such a function"

    def is_met_by(self, thing: Any) -> bool:
        is_function = len(self.methods) == 1 and callable(thing) and not inspect.isclass(thing)
        return is_function or all(callable(getattr(thing, method, None)) for method in self.methods)


class Plugin:
    """`offer` gives the settings that choose another class of the file."""

    def __init__(self, code: Code, joint: Joint, offer: Callable[[str], Answer] | None = None) -> None:
        self.code, self.joint, self.file = code, joint, code.file and code.file.resolve()
        self.thing: Any = code.path.value if isinstance(code.path, Given) else self._find(offer)
        if not joint.is_met_by(self.thing):
            raise AuditError(f"{code.path} needs {joint}.")
        if code.options and self._is_instance:
            raise AuditError(f"{code.path} is an object, so it takes no options. Pass its class, or leave them out.")
        for method, arguments in joint.methods.items():
            given, ours = self.parameters(method), arguments.split(", ")
            if any(name in ours and ours.index(name) != at for at, name in enumerate(given)):
                raise self.fail(
                    f"the arguments come in the order {method}({arguments}), and it has {', '.join(given)}."
                )

    def parameters(self, method: str) -> list[str]:
        """Their names, without `self`."""
        try:
            found = inspect.signature(getattr(self.thing, method, self.thing)).parameters.values()
        except ValueError:  # a compiled method may have no signature
            return []
        names = [its.name for its in found if its.kind not in (its.VAR_POSITIONAL, its.VAR_KEYWORD)]
        is_unbound = inspect.isclass(self.thing) and inspect.isfunction(
            inspect.getattr_static(self.thing, method, None)
        )
        return names[1:] if is_unbound else names

    def new(self) -> Any:
        """An instance that nothing has used. Call it while `running`."""
        if self._is_instance:
            try:
                return deepcopy(self.thing)
            except TypeError as error:
                raise self.fail(
                    f"each use needs a copy of it, and none can be made ({error}). Pass its class."
                ) from None
        return self.thing(**self.code.arguments())

    def call(self, *arguments: Any) -> Any:
        """The joint's one method. It gets copies and a new instance, so no call can change a later one."""
        (method,), arguments = self.joint.methods, deepcopy(arguments)
        with self.running():
            if hasattr(self.thing, method):
                return getattr(self.new(), method)(*arguments)
            return self.thing(*arguments, **self.code.arguments())

    def text(self, attribute: str, otherwise: str) -> str:
        """Wording that the plug-in has for the report: on its class or function, or at the top of its file."""
        holders = [self.thing]
        if self.file:
            with self.running():
                holders.append(module_at(self.file))
        return next((text for its in holders if isinstance(text := getattr(its, attribute, None), str)), otherwise)

    def in_order(self, given: Any) -> Any:
        """Results go by position, so a pandas index that puts them in another order could mean either."""
        labels: Any = getattr(given, "axes", [None])[-1]
        is_shuffled = labels is not None and labels.dtype.kind in "iu" and not labels.is_monotonic_increasing
        if is_shuffled and labels.is_unique and (labels.min(), labels.max()) == (0, len(labels) - 1):
            raise self.fail(
                "its result is read by position, but its pandas labels are in another order. Return it after "
                "sort_index or, if the positions are right, to_numpy."
            )
        return given

    def fail(self, problem: str) -> AuditError:
        return AuditError(f"{self.code.path}: {problem}")

    @contextmanager
    def running(self) -> Iterator[None]:
        try:
            with _one_at_a_time, importing_from(self.file.parent) if self.file else nullcontext():
                yield
        except AuditError:
            raise
        except SystemExit as error:
            problem = f"the plug-in called exit({error.code!r}). Return from it instead."
            raise AuditError(f"{self._place(error)}: {problem}") from error
        except Exception as error:
            place = self._place(error)
            is_miscalled = isinstance(error, TypeError) and place == self.code.path
            hint = f". Check its options, and that it has {self.joint}." if is_miscalled else ""
            raise AuditError(f"{place}: {type(error).__name__}: {error}{hint}") from error

    @property
    def _is_instance(self) -> bool:
        return not inspect.isclass(self.thing) and all(hasattr(self.thing, method) for method in self.joint.methods)

    def _find(self, offer: Callable[[str], Answer] | None) -> Any:
        if not self.file or self.file.suffix != ".py" or not self.file.is_file():
            raise AuditError(f"{self.code.path} is not a Python file. Check the plug-in's path.")
        with self.running():
            found = vars(module_at(self.file))
        names = [self.code.name] if self.code.name else [self.joint.usual, *self.joint.methods]
        for name in names:
            if self.joint.is_met_by(found.get(name)):
                return found[name]
        others = [name for name, value in found.items() if inspect.isclass(value) and self.joint.is_met_by(value)]
        problem = f"{self.code.path} needs a class {names[0]} with {self.joint}."
        if offer:
            raise AuditError(problem, *map(offer, others))
        raise AuditError(f"{problem} For one of another name, set `name` beside its path.")

    def _place(self, error: BaseException) -> str:
        """The last line of the user's own that was run."""
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.line]
        own = [frame for frame in frames if is_local(Path(frame.filename).resolve())]
        if not own:
            return self.code.path
        file = Path(own[-1].filename)  # a notebook's cell has none that exists
        return f"{file if file.is_file() and file != self.file else self.code.path}, line {own[-1].lineno}"
