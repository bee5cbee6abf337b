"""The server's process: on loopback for a PC, and on the box for as long as its settings say."""

import asyncio
import os
import signal
import socket
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager, suppress

from aiohttp import web

from appliance.errors import ThereminError
from appliance.remote import reach
from appliance.remote.guard import Doorway
from appliance.remote.routes import application
from appliance.settings.file.source import Source
from appliance.storage.atomic import stamp
from appliance.storage.paths import BOX, AppPaths, app_paths

IDLE_S = 15  # after which a connection that asks for nothing is closed
SETTINGS_EVERY_S = 2.0


def listening(port: int) -> socket.socket:
    """Only the box listens beyond loopback."""
    both = app_paths() == BOX and socket.has_dualstack_ipv6()
    try:
        return socket.create_server(
            ("" if app_paths() == BOX else reach.LOOPBACK, port),
            family=socket.AF_INET6 if both else socket.AF_INET,
            dualstack_ipv6=both,
        )
    except OSError as error:
        raise ThereminError(
            f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. "
            "Stop what is using it, or change remote.port."
        ) from None


def serve(listener: socket.socket, where: AppPaths) -> None:
    """Serves until a signal comes."""

    async def forever() -> None:
        async with _runner(where) as accept_on:
            await accept_on(listener)
            await asyncio.Future()

    _run(forever())


def serve_while_enabled(source: Source) -> None:
    """Follows `remote.port`, and returns once `remote.enabled` is false."""

    async def follow() -> None:
        seen, wanted = stamp(source.path), reach.wanted(source)
        async with _runner(app_paths()) as accept_on:
            while (serving := wanted).enabled:
                server = await accept_on(listening(serving.port))
                while wanted == serving:
                    await asyncio.sleep(SETTINGS_EVERY_S)
                    if (now := stamp(source.path)) != seen:
                        seen, wanted = now, await asyncio.to_thread(reach.wanted, source)
                server.close()

    _run(follow())


@asynccontextmanager
async def _runner(
    where: AppPaths,
) -> AsyncIterator[Callable[[socket.socket], Coroutine[None, None, asyncio.Server]]]:
    runner = web.AppRunner(
        application(where),
        access_log=None,
        auto_decompress=False,
        handler_cancellation=True,
        keepalive_timeout=IDLE_S,
        shutdown_timeout=0.2,  # a stream never ends by itself
    )
    await runner.setup()
    loop, server = asyncio.get_running_loop(), runner.server
    assert server
    try:
        yield lambda listener: loop.create_server(lambda: Doorway(server), sock=listener)
    finally:
        await runner.cleanup()


def _run(work: Coroutine[None, None, None]) -> None:
    async def until_signalled() -> None:
        task = asyncio.ensure_future(work)
        for number in signal.SIGINT, signal.SIGTERM:
            asyncio.get_running_loop().add_signal_handler(number, task.cancel)
        with suppress(asyncio.CancelledError):
            await task

    asyncio.run(until_signalled())
