"""What the page for a phone must do on an installed box. Each request stays inside the guest."""

import json
import re
import shlex

from appliance.settings.schema import Settings
from tools.vm.box import NO_HANDS, Box, expect
from tools.vm.installing import install

PORTS = "ss --no-header --listening --tcp --udp"
PAGE = "theremin-remote.service"
# http.client, since the guest has no curl. It prints the status, the cookie and the body.
ASK = """
import http.client, sys
port, path, cookie, body = sys.argv[1:]
connection = http.client.HTTPConnection("127.0.0.1", int(port))
headers = {"Origin": f"http://127.0.0.1:{port}", "Cookie": cookie}
connection.request("POST" if body else "GET", path, body or None, headers)
reply = connection.getresponse()
print(reply.status, (reply.getheader("Set-Cookie") or "-").split(";")[0], ascii(reply.read(9000)))
"""


def ask(box: Box, path: str, cookie: str = "", body: object = None) -> list[str]:
    arguments = str(Settings().remote.port), path, cookie, json.dumps(body) if body else ""
    program = f"exec({ASK!r})"
    return box.run(shlex.join(("python3", "-c", program, *arguments))).split(maxsplit=2)


def serves_a_phone(box: Box) -> None:
    box.show(NO_HANDS)
    status, output = install(box, "--remote")
    link = re.search(r"#pair=(\S+)", output)
    expect(status == 0 and link, "--remote prints a link" + f":\n{output}" * (not link))
    assert link
    expect(ask(box, "/api/picture")[0] == "401", "a stranger gets no picture")
    _, cookie, _ = ask(box, "/pair", body={"name": "test", "secret": link[1]})
    expect(ask(box, "/page/main.js", cookie)[0] == "200", "the link pairs a phone")
    box.until("the camera", lambda now: now["camera"])
    pictures = (ask(box, "/api/picture", cookie)[2] for _ in range(10))
    expect(any("JFIF" in picture for picture in pictures), "that phone gets the picture")
    for action in {"type": "Adjust", "values": {"voice.brightness": 0.3}}, {"type": "Save"}:
        ask(box, "/api/do", cookie, action)
    expect(box.theremin("config get voice.brightness") == "0.3", "it saves a setting")
    findings = ask(box, "/api/doctor", cookie)[2]
    for subject in "runtime", "permissions", "disk":
        expect(f'"ok","subject":"{subject}"' in findings, f"its doctor passes the {subject}")
    box.run(f"systemd-analyze verify --recursive-errors=yes {PAGE} theremin-remote.path")
    rating = box.run(f"systemd-analyze security --threshold=40 {PAGE} | tail -n 1")
    expect(rating, f"systemd-analyze verifies its unit. {rating}")

    _turn_off(box)
    expect("#pair=" in box.theremin("remote on"), "the owner turns it on again without sudo")
    expect(ask(box, "/api/phones", cookie)[0] == "200", "the phone is still paired")
    box.theremin("remote revoke test")
    expect(ask(box, "/api/phones", cookie)[0] == "401", "a revoked phone is refused")
    _turn_off(box)


def _turn_off(box: Box) -> None:
    box.theremin("remote off")
    box.run(f"while systemctl --quiet is-active {PAGE}; do sleep 1; done")
    expect(not box.run(PORTS), "with the page off, its process ends and nothing listens")
