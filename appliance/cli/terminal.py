"""Prints lines that an odd file name cannot garble, and shows progress bars."""

import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import click

Item = TypeVar("Item")


def say(*lines: str, err: bool = False) -> None:
    """Prints each line, with control characters and undecodable bytes escaped."""
    for line in lines:
        click.echo(_printable(line), err=err)


def say_columns(*columns: str) -> None:
    """Prints one tab-separated row. Tabs within a column are escaped."""
    click.echo("\t".join(map(_printable, columns)))


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def say_row(label: str, message: str) -> None:
    """On a terminal the text wraps beside the label. Elsewhere a row is one line, for grep."""
    width = shutil.get_terminal_size().columns - len(label) if sys.stdout.isatty() else sys.maxsize
    lines = textwrap.wrap(message, max(width, 20), break_long_words=False, break_on_hyphens=False)
    for number, line in enumerate(lines or [""]):
        say((" " * len(label) if number else label) + line)


@contextmanager
def progress(items: Iterable[Item], total: int, doing: str) -> Iterator[Iterable[Item]]:
    """Counts the items as they are taken. Shown on a terminal only, and wiped at the end."""
    if not sys.stderr.isatty():
        yield items
        return

    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
        task = bar.add_task(doing, total=total)

        def advancing() -> Iterator[Item]:
            for item in items:
                yield item
                bar.advance(task)

        yield advancing()
