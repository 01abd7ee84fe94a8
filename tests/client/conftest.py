import asyncio
import subprocess
import sys
from pathlib import Path

import pytest

from irseg_client import AsyncClient, Client


class Caller:
    """Either client, as a function that awaits a method by name."""

    def __init__(self, client):
        self.client = client

    async def __call__(self, name, *args, **kwargs):
        if isinstance(self.client, AsyncClient):
            return await getattr(self.client, name)(*args, **kwargs)
        return await asyncio.to_thread(getattr(self.client, name), *args, **kwargs)

    async def stream(self, name, parts, **options):
        results = getattr(self.client, f"{name}_stream")(parts, **options)
        if isinstance(self.client, AsyncClient):
            return [result async for result in results]
        return await asyncio.to_thread(list, results)


@pytest.fixture(params=[Client, AsyncClient])
async def connect(request):
    made = []

    def make(endpoint, **options):
        made.append(Caller(request.param(endpoint, **options)))
        return made[-1]

    yield make
    for call in made:
        await call("close")


@pytest.fixture
def irsegctl():
    def run(endpoint, *arguments, stdin=b""):
        command = [Path(sys.executable).with_name("irsegctl"), "--endpoint", endpoint, *arguments]
        done = subprocess.run(command, input=stdin, capture_output=True, timeout=60)
        return done.returncode, done.stdout.decode(), done.stderr.decode()

    return run
