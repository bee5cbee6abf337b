"""`theremin remote`: the page for a phone."""

import socket
import sys
import time
from contextlib import suppress

import click

from appliance.cli.terminal import say, say_columns
from appliance.errors import ThereminError
from appliance.remote import reach
from appliance.remote.phones import OFFER_S, PhoneBook
from appliance.settings.file.entries import assignment_entries
from appliance.settings.file.source import Source
from appliance.storage.paths import BOX, app_paths

PATIENCE_S = 60  # for systemd to start the server, which a slow board takes long to load


@click.group(invoke_without_command=True)
@click.pass_context
def remote(context: click.Context) -> None:
    """The page for a phone. Alone, this serves it to a PC's own browser until Ctrl-C.

    On the box it prints a QR code, as `pair` does.
    """
    if context.invoked_subcommand:
        return
    if app_paths() == BOX:
        context.invoke(pair)
        return
    from appliance.remote import server

    port = Source().settings().remote.port
    with server.listening(port) as listener:
        invite(_book(), port)
        server.serve(listener, app_paths())


@remote.command()
@click.pass_context
def on(context: click.Context) -> None:
    """Set remote.enabled, and print the page's address and a QR code that pairs a phone."""
    from appliance.settings.editing.save import writing

    _set_enabled("true")
    if app_paths() != BOX:
        say("remote.enabled = true. Only the box acts on that: here, run `theremin remote`.")
        return
    port, deadline_s = Source().settings().remote.port, time.monotonic() + PATIENCE_S
    while not _answers(port):
        if time.monotonic() > deadline_s:
            raise ThereminError(
                "It is on, but the page has not started. `journalctl -u theremin-remote` says why."
            )
        # systemd misses a change that comes while the server is just ending. This is one more.
        with writing(BOX.config):
            BOX.config.open("ab").close()
        time.sleep(0.5)
    context.invoke(pair)


@remote.command()
def off() -> None:
    """Stop serving the page. Phones stay paired."""
    _set_enabled("false")
    say("remote.enabled = false. The box closes its port within a few seconds.")


@remote.command()
def pair() -> None:
    """Print the page's address, and a QR code that pairs one more phone."""
    wanted = Source().settings().remote
    if app_paths() == BOX and not wanted.enabled:
        raise ThereminError("The page is off. Run `theremin remote on`.")
    invite(_book(), wanted.port)


@remote.command()
def phones() -> None:
    """List the paired phones."""
    paired = _book().phones
    for phone in paired:
        say_columns(
            phone.name, time.strftime("%Y-%m-%d %H:%M", time.localtime(phone.paired_unix_s))
        )
    if not paired:
        say("No phone is paired. `theremin remote pair` pairs one.", err=True)


@remote.command()
@click.argument("name", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Every phone, and every unused code.")
def revoke(name: tuple[str, ...], everything: bool) -> None:
    """Shut a phone out at once, until it pairs again."""
    if bool(name) == everything:
        raise click.UsageError("Give a phone's NAME, or --all.")
    if everything:
        _book().revoke_all()
        say("No phone is paired now.")
    else:
        _book().revoke(" ".join(name))
        say(f"{' '.join(name)} is no longer paired.")


@remote.command()
def serve() -> None:
    """Serve the page for as long as remote.enabled is true. systemd starts this."""
    # systemd starts this at every change of the file, so with the page off it loads nothing more.
    if reach.wanted(Source()).enabled:
        from appliance.remote.server import serve_while_enabled

        serve_while_enabled(Source())


def invite(book: PhoneBook, port: int) -> None:
    """Prints where the page is, and a link that pairs one phone."""
    hosts = reach.box_addresses() if app_paths() == BOX else ["localhost"]
    pages = [f"http://{host}:{port}/" for host in hosts]
    link = f"{pages[0]}#pair={book.offer()}"
    say(f"The page is at {' and '.join(pages)}")
    if app_paths() == BOX:  # a phone cannot reach a PC's loopback
        import segno

        segno.make(link, error="L").terminal(sys.stdout, compact=True)
    say(f"To pair, open this within {OFFER_S // 60} minutes. It works once:", link)


def _book() -> PhoneBook:
    return PhoneBook(app_paths().phones)


def _set_enabled(value: str) -> None:
    from appliance.settings.editing.assignment import with_entries
    from appliance.settings.editing.save import change

    entries = list(assignment_entries(f"remote.enabled={value}"))
    say(*change(Source(), lambda text: with_entries(text, entries)), err=True)


def _answers(port: int) -> bool:
    with suppress(OSError), socket.create_connection((reach.LOOPBACK, port), timeout=1):
        return True
    return False
