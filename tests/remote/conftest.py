import shutil
import subprocess
from contextlib import ExitStack

import pytest

from appliance.storage.atomic import write_durably
from appliance.storage.paths import app_paths
from tests.support.processes import THEREMIN, until
from tools.bench.phone.clients import PlainPhone, chromium, free_port, new_secret, phone_page


class Site:
    """`theremin remote` as a real process, on a port of its own."""

    def __init__(self, stack, folder):
        self._stack, self._errors = stack, folder / "errors"
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}/"
        self.settings = f"[remote]\nport = {self.port}\n"

    def start(self, *words):
        if not app_paths().config.exists():
            write_durably(app_paths().config, self.settings.encode())
        errors = self._stack.enter_context(self._errors.open("ab"))
        command = [THEREMIN, *(words or ["remote"])]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True)
        self._stack.enter_context(self.process)
        self._stack.callback(self.process.terminate)
        until(lambda: self.process.poll() is not None or self.stranger().reachable)
        return self

    def printed_secret(self):
        return next(line for line in self.process.stdout if "#pair=" in line).split("=")[1].strip()

    def stranger(self):
        return PlainPhone(self.port)

    def paired(self, name="plain"):
        phone = self.stranger()
        assert phone.pair(new_secret(), name).status == 200
        return phone

    @property
    def errors(self):
        return self._errors.read_text() if self._errors.exists() else ""


@pytest.fixture
def site(tmp_path_factory):
    with ExitStack() as stack:
        yield (made := Site(stack, tmp_path_factory.mktemp("site")))
    assert "Traceback" not in made.errors


@pytest.fixture(scope="module")
def browser():
    pytest.importorskip("playwright", reason="needs Playwright, of the dev group")
    if not shutil.which("chromium"):
        pytest.skip("needs Debian's chromium")
    with chromium() as started:
        yield started


@pytest.fixture
def page(browser, site):
    """At a phone's size. It may throw nothing, break no policy and ask no other site."""
    page, faults = phone_page(browser), []
    page.on("pageerror", faults.append)
    page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
    page.on("request", lambda it: it.url.startswith((site.url, "data:")) or faults.append(it.url))
    yield page
    page.context.close()
    assert not faults
