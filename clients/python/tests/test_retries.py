import asyncio

import httpx2
import pytest
from conftest import serving

from wellkept import AsyncMemory, InternalError, Memory, RateLimitedError, Tools, UnavailableError


@pytest.fixture
def lossy(server, command):
    """Settings for a proxy that loses every other reply, after the server has done the work."""
    seen = []

    def forward(request, body):
        headers = {name: value for name, value in request.headers.items() if name != "Host"}
        url = server + request.path
        reply = httpx2.request(request.command, url, headers=headers, content=body, timeout=None)
        seen.append(request.path)
        return None if len(seen) % 2 else (reply.status_code, reply.content)

    with serving(forward) as url:
        yield {"url": url, "token": command("token", "create", "--role", "person")["token"]}, seen


def test_a_write_whose_reply_is_lost_happens_once(lossy):
    settings, seen = lossy

    async def note():
        async with AsyncMemory(**settings) as memory:
            await memory.task_note("move", "Packed a box")

    with Memory(**settings) as memory:
        assert memory.remember("Likes tea").outcome == "added"
        memory.task_start("move", "Move house")
        memory.task_note("move", "Booked the van")
        asyncio.run(note())
        assert len(memory.task_show("move").record.notes) == 2
    assert len(seen) == 10


def test_a_write_without_an_idempotency_key_is_not_repeated(lossy):
    settings, seen = lossy
    with Memory(**settings) as memory, pytest.raises(UnavailableError):
        Tools(memory).remember("Likes tea")
    assert seen == ["/mcp"]


@pytest.mark.parametrize(
    ("reply", "error", "attempts"),
    [
        ((429, b'{"error":{"code":"rate_limited","message":"slow down"}}'), RateLimitedError, 3),
        ((502, b"<h1>Bad gateway</h1>"), UnavailableError, 3),
        (None, UnavailableError, 3),
        ((200, b"<h1>Welcome</h1>"), InternalError, 1),
    ],
)
def test_retries_end(reply, error, attempts):
    seen = []
    with (
        serving(lambda request, _: seen.append(request.path) or reply) as url,
        Memory(url=url, token="t", retries=2) as memory,
        pytest.raises(error),
    ):
        memory.stats()
    assert len(seen) == attempts
