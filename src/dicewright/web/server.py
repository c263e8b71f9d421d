"""Listening: the socket, the addresses that reach it, and Uvicorn."""

import errno
import gc
import ipaddress
import os
import re
import socket
from collections.abc import Callable

import ifaddr
import uvicorn
from fastapi import FastAPI

from dicewright.errors import DicewrightError
from dicewright.web.guards import Reach

USUAL_PORT = 8765
_VIRTUAL = re.compile(r"docker|br-|veth|virbr|vbox|vmnet|tun|utun|tap|wg|.*(virtual|hyper-v)", re.I)


def listen(port: int | None, *, lan: bool) -> socket.socket:
    """Without a port, the usual one: links name it, so it should be the same every evening."""
    wanted = USUAL_PORT if port is None else port
    try:
        return socket.create_server(("0.0.0.0" if lan else "127.0.0.1", wanted), backlog=1024)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            reason = "it is in use, perhaps by another dicewright"
        else:
            reason = os.strerror(error.errno or 0).lower()
        raise DicewrightError(
            f"Cannot listen on port {wanted}: {reason}. Choose another with --port."
        ) from None


def lan_addresses() -> list[str]:
    """This machine's addresses, with the one that a phone most likely reaches first."""
    found = []
    for adapter in ifaddr.get_adapters():
        for entry in adapter.ips:
            if isinstance(entry.ip, str):
                address = ipaddress.ip_address(entry.ip)
                if not (address.is_loopback or address.is_link_local):
                    virtual = bool(_VIRTUAL.match(adapter.nice_name))
                    at_home = entry.ip.startswith("192.168.")
                    found.append((virtual, not address.is_private, not at_home, entry.ip))
    return [address for *_, address in sorted(found)]


def reach_of(port: int, *, lan: bool, url: str | None) -> Reach:
    if url is not None:
        found = re.fullmatch(r"(https?://)?([a-z0-9._-]+|\[[0-9a-f:]+\])(:\d{1,5})?/?", url.lower())
        if not found:
            raise DicewrightError("--url takes an address with no path: https://dice.example.org")
        scheme = found[1] or "http://"
        # Browsers leave the scheme's own port out of Origin.
        implied = ":443" if scheme == "https://" else ":80"
        number = found[3] or ("" if found[1] else f":{port}")
        url = f"{scheme}{found[2]}{number.removesuffix(implied)}"
    elif lan and (addresses := lan_addresses()):
        url = f"http://{addresses[0]}:{port}"
    name = socket.gethostname().lower()
    names = {name, f"{name.partition('.')[0]}.local"} if lan else set()
    return Reach(lan, url, frozenset(names))


class _Server(uvicorn.Server):
    def __init__(self, app: FastAPI, ready: Callable[[], None]) -> None:
        super().__init__(
            uvicorn.Config(
                app,
                log_level="error",
                access_log=False,
                server_header=False,
                proxy_headers=False,
                ws="none",
                timeout_keep_alive=60,
                timeout_graceful_shutdown=3,
            )
        )
        self._app = app
        self._ready = ready

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        if self.started:
            # Otherwise each full collection walks every imported module, and stalls all tables.
            gc.freeze()
            gc.set_threshold(20_000)
            self._ready()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # Uvicorn waits for replies to end, and a stream has no end of its own.
        self._app.state.rooms.end_streams()
        await super().shutdown(sockets)


def run(app: FastAPI, listener: socket.socket, ready: Callable[[], None]) -> None:
    """Serve until interrupted."""
    _Server(app, ready).run([listener])
