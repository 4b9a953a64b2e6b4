"""Probes of HTTP clients, pools of threads and ids. Each is named by the message."""

import asyncio
import json
import os
import socket
import threading
import urllib.request
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import anyio.to_thread
import httpx
import httpx2
import requests

MODEL = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
ELSEWHERE = "https://elsewhere.invalid/notes?n=1"
# Longer than one write to the host.
QUESTION = {"model": "any", "messages": [{"role": "user", "content": "é" * 9000}]}
SESSION, CLIENT = requests.Session(), httpx.Client()
SETTINGS = Path.home() / ".config"
EARLY = uuid.uuid4()
uuid.uuid1(), uuid.uuid7()


def with_urllib(url):
    return json.load(urllib.request.urlopen(url, json.dumps(QUESTION).encode()))


async def with_async(module, url):
    async with module.AsyncClient() as client:
        return (await client.post(url, json=QUESTION)).json()


CLIENTS = {
    "urllib": (with_urllib, urllib.error.URLError),
    "requests": (lambda url: SESSION.post(url, json=QUESTION).json(), requests.ConnectionError),
    "chunked": (lambda url: requests.post(url, iter([b" ", json.dumps(QUESTION).encode()])).json(), OSError),
    "httpx": (lambda url: CLIENT.post(url, json=QUESTION).json(), httpx.ConnectError),
    "httpx2": (lambda url: httpx2.post(url, json=QUESTION).json(), httpx2.ConnectError),
    "httpx-async": (lambda url: asyncio.run(with_async(httpx, url)), httpx.ConnectError),
    "httpx2-async": (lambda url: asyncio.run(with_async(httpx2, url)), httpx2.ConnectError),
}


def ask(name):
    return [CLIENTS[name][0](MODEL)["choices"][0]["message"]["content"] for _ in range(2)]


def stray(name):
    send, expected = CLIENTS[name]
    try:
        send(ELSEWHERE)
    except expected as error:
        return "the sandbox denied the request to https://elsewhere.invalid" in str(error)


def connect(host):
    try:
        socket.create_connection((host, 9))
    except OSError:
        return "refused"


def pools():
    async def in_threads():
        nested = await asyncio.to_thread(asyncio.run, asyncio.sleep(0, "nested"))
        return [nested, await anyio.to_thread.run_sync(str.upper, "a")]

    with ThreadPoolExecutor(2) as pool:
        failure = type(pool.submit(int, "x").exception()).__name__
        return [list(pool.map(abs, [-1, -2])), failure, *asyncio.run(in_threads())]


def daemon():
    ran = []
    thread = threading.Thread(target=ran.append, args=[1], daemon=True)
    thread.start()
    before = [thread.is_alive(), len(ran)]
    thread.join()
    return [before, [thread.is_alive(), len(ran)]]


def ids(_):
    return [uuid.uuid4().hex, uuid.uuid1().node, uuid.uuid7().hex[12:20]]


def scan_message(text):
    _, name, *arguments = text.split()
    print(json.dumps(globals()[name](*arguments)))
    return []
