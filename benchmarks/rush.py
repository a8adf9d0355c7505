"""A deadline rush over HTTP on loopback: rush.py [STUDENTS]. Set GRADER_DATABASE_URL to try PostgreSQL.

Each student submits once, on a new connection, 32 at a time. The bank shows marks, so each reply is marked.
"""

import asyncio
import csv
import json
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from harness import GRADER, bank_copy, show, simulated_rows, write_class

import grader

AT_A_TIME = 32


class Request(NamedTuple):
    """A POST if it has a body, and otherwise a GET."""

    path: str
    body: bytes = b""
    headers: str = ""


class Reply(NamedTuple):
    status: int
    body: bytes
    seconds: float


async def send(port, request):
    """HTTP by hand, since a client library would take much of the CPU that the server is measured on."""
    start = time.perf_counter()
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    method = "POST" if request.body else "GET"
    head = f"{method} {request.path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n{request.headers}"
    writer.write(f"{head}Content-Length: {len(request.body)}\r\n\r\n".encode() + request.body)
    reply_head, _, body = (await reader.read()).partition(b"\r\n\r\n")
    writer.close()
    _version, status, _rest = reply_head.split(maxsplit=2)
    return Reply(int(status), body, time.perf_counter() - start)


async def crowd(port, requests):
    """The replies, and the seconds that all of them took."""
    replies, waiting = [], iter(requests)

    async def one_after_another():
        for request in waiting:
            replies.append(await send(port, request))

    start = time.perf_counter()
    await asyncio.gather(*(one_after_another() for _ in range(AT_A_TIME)))
    return replies, time.perf_counter() - start


def wait_for_server(port, request):
    for _ in range(100):
        try:
            asyncio.run(send(port, request))
            return
        except OSError:
            time.sleep(0.2)
    raise SystemExit("The server did not start.")


def main(count, course):
    def command(*arguments):
        return subprocess.check_output([*GRADER, *arguments], cwd=course, text=True)

    bank = bank_copy(course / "questions", f"disclosure: marks\nid: rush-{time.time_ns()}\n")
    homework = grader.Assignment(bank)
    sheets = [dict(zip(homework.bank.by_id, map(str, row), strict=True)) for row in simulated_rows(homework, count)]
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    roster = write_class(course / "roster.csv", ["student"], [[]] * count)
    links = command("links", bank, roster, "--base-url", f"http://127.0.0.1:{port}")
    paths = [urlsplit(row["link"]).path for row in csv.DictReader(links.splitlines())]
    class_page = Request(f"/staff/{homework.bank.id}", headers=f"Authorization: Bearer {command('staff').strip()}\r\n")
    server = subprocess.Popen([*GRADER, "serve", "--port", str(port)], cwd=course, stdout=subprocess.DEVNULL)
    try:
        wait_for_server(port, class_page)
        bodies = [json.dumps({"answers": sheet}).encode() for sheet in sheets]
        replies, seconds = asyncio.run(crowd(port, list(map(Request, paths, bodies))))
        latencies = sorted(reply.seconds for reply in replies)
        good = sum(reply.status == 201 and json.loads(reply.body)["score"] is not None for reply in replies)
        stored = len(command("responses", bank).splitlines()) - 1
        show("Marked and stored submissions a second", f"{good:,} in {seconds:.1f} s", good / seconds, at_least=400)
        p99 = latencies[int(0.99 * count)] * 1000
        show("p99 in ms", f"p50 {statistics.median(latencies) * 1000:.0f} ms", p99, at_most=250)
        show("Errors, and submissions missing from the database", f"{count - good}, {count - stored}")
        for label, suffix in (("Quiz pages a second", ""), ("Feedback pages a second", "/feedback")):
            replies, seconds = asyncio.run(crowd(port, [Request(path + suffix) for path in paths[:500]]))
            show(label, f"{sum(reply.status == 200 for reply in replies) / seconds:.0f}")
        reply = asyncio.run(send(port, class_page))
        show(f"The live class page for {count:,} (HTTP {reply.status})", f"{reply.seconds:.2f} s")
    finally:
        server.terminate()
        server.wait()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(int(sys.argv[1]) if sys.argv[1:] else 5000, Path(folder))
