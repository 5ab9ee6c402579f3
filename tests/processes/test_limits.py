"""Limits, on a real server whose memory is capped."""

import json
import random
import re
import resource
import socket
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPConnection, HTTPResponse
from pathlib import Path

import pytest

from tests.support.agent import Agent
from tests.support.files import huge_canvas, image
from tests.support.waiting import eventually

MEGABYTE = 2**20
ROOM = 150 * MEGABYTE


@pytest.fixture(scope="module")
def server(install):
    installation = install(
        REQUESTS_PER_MINUTE="100", ANONYMOUS_KEYS_PER_HOUR="1", TRUSTED_PROXIES="127.0.0.1"
    )
    with installation.serve("--workers", 1) as server:
        workers = server.workers
        yield server
        assert server.workers == workers, "A worker died and was replaced."


@pytest.fixture(autouse=True)
def capped_memory(server):
    """From what a worker holds now, since the stacks of an earlier test's threads count too."""
    for worker in server.workers:
        held = re.search(r"VmData:\s+(\d+) kB", Path(f"/proc/{worker}/status").read_text())
        cap = int(held[1]) * 1024 + ROOM
        resource.prlimit(worker, resource.RLIMIT_DATA, (cap, resource.RLIM_INFINITY))


@pytest.fixture(scope="module")
def api(server):
    return Agent(server.installation.key(), url=server.url)


def pour(server, path, headers, is_chunked):
    """Sends far more than there is room for, for as long as the server listens."""
    size, piece = 4 * ROOM, bytes(MEGABYTE)
    framing = {"Transfer-Encoding": "chunked"} if is_chunked else {"Content-Length": size}
    lines = [f"{name}: {value}" for name, value in {**headers, **framing}.items()]
    frame = b"%x\r\n%b\r\n" % (MEGABYTE, piece) if is_chunked else piece

    def send(link):
        with suppress(OSError):
            for _ in range(size // MEGABYTE):
                link.sendall(frame)

    with (
        socket.create_connection(("127.0.0.1", server.port), timeout=60) as link,
        ThreadPoolExecutor(1) as pool,
    ):
        link.sendall(
            "\r\n".join([f"POST {path} HTTP/1.1", "Host: localhost", *lines, "\r\n"]).encode()
        )
        pool.submit(send, link)
        response = HTTPResponse(link)
        response.begin()
        answer = response.status, response.read().decode()
        with suppress(OSError):
            link.shutdown(socket.SHUT_RDWR)
        return answer


@pytest.mark.parametrize("is_chunked", [False, True])
@pytest.mark.parametrize(
    ("path", "content_type", "limit"),
    [
        ("/api/v1/hypotheses", "application/json", "1 MB"),
        ("/mcp", "application/json", "1 MB"),
        ("/api/v1/hypotheses/1/attachments", "multipart/form-data; boundary=x", "25 MB"),
        ("/accounts/login/", "multipart/form-data; boundary=x", "1 MB"),
        ("/w/default/settings/transfer/import/", "multipart/form-data; boundary=x", "100 MB"),
    ],
)
def test_a_body_past_its_limit_is_refused(server, api, path, content_type, limit, is_chunked):
    headers = {"Content-Type": content_type, "X-API-Key": api.key}
    status, text = pour(server, path, headers, is_chunked)
    assert (status, f"at most {limit}" in text) == (413, True)


def test_a_proxy_gets_to_finish_sending_before_it_is_refused(server):
    link = HTTPConnection("127.0.0.1", server.port)
    link.request("POST", "/api/v1/keys", bytes(50 * MEGABYTE), {"X-Forwarded-For": "192.0.2.50"})
    assert link.getresponse().status == 413


def test_a_chunked_body_within_the_limit_is_read(api):
    body = json.dumps({"statement": "In pieces", "created_by": "agent"}).encode()
    url, headers = f"{api.url}/api/v1/hypotheses", {"X-API-Key": api.key}
    answer = api.http.post(url, iter([body[:9], body[9:]]), headers=headers)
    assert answer.json()["statement"] == "In pieces"


@pytest.mark.parametrize(
    ("field", "value", "limit"),
    [
        ("statement", json.dumps("x" * 900_000), "2000"),
        ("context", json.dumps("x" * 900_000), "10000"),
        ("created_by", json.dumps("x" * 900_000), "255"),
        ("channel", json.dumps("x" * 900_000), "100"),
        ("tags", json.dumps(["x"] * 150_000), "50"),
        ("metadata", json.dumps({"x": [{}] * 200_000}), "64 KB"),
        ("metadata", '{"x":' * 21 + "1" + "}" * 21, "20 levels"),
        ("metadata", "[" * 400_000 + "]" * 400_000, "too deep"),
    ],
    ids=lambda value: value[:12],
)
def test_a_field_past_its_limit_is_refused_in_few_words(api, field, value, limit):
    body = f'{{"statement": "x", "created_by": "agent", "{field}": {value}}}'
    answer = api.send("POST", "/hypotheses", body)
    assert (answer.status_code in (400, 422), limit in answer.text) == (True, True)
    assert len(answer.text) < 1000


def test_a_flood_from_one_key_leaves_another_workspace_working(server, api):
    key, statuses, done = server.installation.key("flooding"), Counter(), threading.Event()

    def flood():
        flooder = Agent(key, url=server.url)
        for _ in range(2_000):
            if not done.is_set():
                body = {"statement": "Again", "created_by": "flooder"}
                statuses[flooder.send("POST", "/hypotheses", body).status_code] += 1

    with ThreadPoolExecutor(16) as pool:
        for _ in range(16):
            pool.submit(flood)
        try:
            paths = [api.claim() for _ in range(5)]
            eventually(lambda: statuses[429])
            paths += [api.claim() for _ in range(5)]
        finally:
            done.set()
    assert (len(set(paths)), set(statuses)) == (10, {201, 429})


def test_a_trusted_proxy_is_believed_only_about_its_own_caller(server):
    def ask(forwarded):
        stranger = Agent(None, url=server.url)
        return stranger.send("POST", "/keys", headers={"X-Forwarded-For": forwarded}).status_code

    hops = ["192.0.2.1", "192.0.2.2", "192.0.2.1", "192.0.2.3, 192.0.2.1"]
    assert [ask(each) for each in hops] == [201, 201, 429, 429]


def test_files_get_their_answer_within_the_cap(server):
    api = Agent(server.installation.key("files"), url=server.url)
    path, largest = api.claim(), random.Random(1).randbytes(25 * MEGABYTE)
    file = api.attach(path, "largest.bin", largest)
    assert api.send("GET", f"/attachments/{file['id']}/content").content == largest
    assert len(api.send("GET", "/export").content) > len(largest)
    assert "25 MB" in api.attach(path, "over.bin", largest + b"x", 413)["detail"]
    vast_gif = b"GIF89a" + b"\xff" * 4 + image("GIF")[10:]
    for name, content, warning in (
        ("vast.png", huge_canvas(), "more than 40 megapixels"),
        ("vast.gif", vast_gif, "more than 40 megapixels"),
        ("noise.jpg", largest, "not the image its name says"),
    ):
        assert warning in api.attach(path, name, content)["warnings"][0]["message"]
