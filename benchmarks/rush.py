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
from urllib.parse import urlsplit

from harness import GRADER, bank_copy, show, simulated_rows, write_class

import grader

AT_A_TIME = 32


async def request(port, path, body=b"", headers=""):
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    head = f"{'POST' if body else 'GET'} {path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n{headers}"
    writer.write(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
    reply = await reader.read()
    writer.close()
    return int(reply[9:12]), reply.partition(b"\r\n\r\n")[2]


async def crowd(port, calls):
    """The replies, the sorted latencies, and the time for all."""
    replies, latencies, waiting = [], [], iter(calls)

    async def one_after_another():
        for call in waiting:
            start = time.perf_counter()
            replies.append(await request(port, *call))
            latencies.append(time.perf_counter() - start)

    start = time.perf_counter()
    await asyncio.gather(*(one_after_another() for _ in range(AT_A_TIME)))
    return replies, sorted(latencies), time.perf_counter() - start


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
    staff = (f"/staff/{homework.bank.id}", b"", f"Authorization: Bearer {command('staff').strip()}\r\n")
    server = subprocess.Popen([*GRADER, "serve", "--port", str(port)], cwd=course, stdout=subprocess.DEVNULL)
    try:
        for _ in range(100):
            try:
                asyncio.run(request(port, *staff))
                break
            except OSError:
                time.sleep(0.2)
        posts = [(path, json.dumps({"answers": sheet}).encode()) for path, sheet in zip(paths, sheets, strict=True)]
        replies, latencies, seconds = asyncio.run(crowd(port, posts))
        good = sum(status == 201 and json.loads(body)["score"] is not None for status, body in replies)
        stored = len(command("responses", bank).splitlines()) - 1
        show("Marked and stored submissions a second", f"{good:,} in {seconds:.1f} s", good / seconds, at_least=400)
        p99 = latencies[int(0.99 * count)] * 1000
        show("p99 in ms", f"p50 {statistics.median(latencies) * 1000:.0f} ms", p99, at_most=250)
        show("Errors, and submissions missing from the database", f"{count - good}, {count - stored}")
        for label, suffix in (("Quiz pages a second", ""), ("Feedback pages a second", "/feedback")):
            replies, _, seconds = asyncio.run(crowd(port, [(path + suffix,) for path in paths[:500]]))
            show(label, f"{sum(status == 200 for status, _ in replies) / seconds:.0f}")
        ((status, _),), _, seconds = asyncio.run(crowd(port, [staff]))
        show(f"The live class page for {count:,} (HTTP {status})", f"{seconds:.2f} s")
    finally:
        server.terminate()
        server.wait()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(int(sys.argv[1]) if sys.argv[1:] else 5000, Path(folder))
