"""The user models, by name. Each is the file of that name here, with a `MODEL`."""

from importlib import import_module

from recaudit.users.model import UserModel

NAMES = ("accept-all", "random", "position", "top", "utility", "organic", "replay")
USERS: dict[str, UserModel] = {name: import_module(f"{__name__}.{name.replace('-', '_')}").MODEL for name in NAMES}
