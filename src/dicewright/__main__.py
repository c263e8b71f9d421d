"""The `dicewright` process. Most commands are over in a moment, so it starts and ends quickly.

Nothing here is done to a program that imports the library, or that calls `cli.main`.
"""

import atexit
import gc
import os
import sys
from importlib import import_module
from types import ModuleType

_PLUGIN_LOADER = "pydantic.plugin._loader"
# Libraries import these, and few commands call them. `secrets` brings OpenSSL with it.
_SELDOM_USED = ("secrets", "tokenize")
_FIRST_COLLECTION, _LATER_COLLECTIONS = 400_000, 50_000


class _PutOff(ModuleType):
    """Stands in for a module, not a package, until something is wanted of it."""

    def __getattr__(self, name: str) -> object:
        if name.startswith("__"):
            raise AttributeError(name)
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]
        return getattr(import_module(self.__name__), name)


class _NoPlugins(_PutOff):
    """For pydantic's loader, whose own imports take a tenth of a table command's time."""

    get_plugins = tuple


def run() -> int:
    """Run the command line's command, and give its exit status."""
    # Imports make many objects and little garbage, so the first collection waits for them.
    gc.set_threshold(_FIRST_COLLECTION)
    gc.callbacks.append(_collect_as_usual)
    # Pydantic would read every installed package's metadata, to look for plug-ins.
    if os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1") == "1":
        sys.modules.setdefault(_PLUGIN_LOADER, _NoPlugins(_PLUGIN_LOADER))
    for name in _SELDOM_USED:
        sys.modules.setdefault(name, _PutOff(name))
    statuses: list[int] = []
    atexit.register(_leave, statuses)  # It is registered first, so that it runs last.

    from dicewright.cli import main

    statuses.append(main())
    return statuses[0]


def _collect_as_usual(*_: object) -> None:
    gc.callbacks.remove(_collect_as_usual)
    if gc.get_threshold()[0] == _FIRST_COLLECTION:  # A server sets its own.
        gc.set_threshold(_LATER_COLLECTIONS)


def _leave(statuses: list[int]) -> None:
    """Spares Python freeing each object in turn. A command closes what it opens."""
    # A program that runs this module within itself, as `runpy` lets it, ends in its own way.
    if statuses and getattr(sys.modules["__main__"], "run", None) is run:
        from dicewright.cli.streams import finish

        finish()
        os._exit(statuses[0])


if __name__ == "__main__":
    sys.exit(run())
