"""What commands show: lines that a file's name cannot garble, and a progress bar."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import click

Item = TypeVar("Item")


def say(*lines: str, err: bool = False) -> None:
    """Escape codes, line breaks and undecodable bytes within a line are spelt out."""
    for line in lines:
        click.echo("".join(c if c.isprintable() else ascii(c)[1:-1] for c in line), err=err)


@contextmanager
def progress(items: Iterable[Item], total: int, doing: str) -> Iterator[Iterable[Item]]:
    """Counts the items as they are taken. Shown on a terminal only, and wiped at the end."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(
        console=console, transient=True, refresh_per_second=4, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(doing, total=total)

        def counted() -> Iterator[Item]:
            for item in items:
                yield item
                bar.advance(task)

        yield counted()
