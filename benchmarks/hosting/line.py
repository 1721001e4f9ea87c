"""One browser's line to the server, on which its clicks are timed.

Twenty browsers on one machine hold each other up far more than the server holds them. So the line
passes through a relay, which sees a request leave and its answer arrive whatever they are doing.
"""

import asyncio
import re
import time
from contextlib import suppress
from typing import NamedTuple

from playwright.async_api import Locator, Page, WebSocket
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

_PATIENCE = 60
_PING_BYTES = 16


class Wait(NamedTuple):
    """Seconds from a click's request to the end of its answer."""

    on_the_line: float
    in_the_browser: float


class Line:
    def __init__(self, page: Page, server_port: int) -> None:
        self.page, self._server_port = page, server_port
        self.visitors_named: set[int] = set()  # In anything that the server sent.
        self._answered = asyncio.Event()
        self._asked_at = self._answered_at = 0.0  # As the browser saw it.
        self._requests: list[float] = []
        self._answers: list[float] = []
        page.on("websocket", self._listen)

    async def open(self) -> str:
        """The address that leads through the relay."""
        relay = await asyncio.start_server(self._relay, "127.0.0.1", 0)
        return f"http://127.0.0.1:{relay.sockets[0].getsockname()[1]}"

    async def click(self, target: Locator) -> Wait:
        self._asked_at = 0
        for record in (self._answered, self._requests, self._answers):
            record.clear()
        await target.click()
        await asyncio.wait_for(self._answered.wait(), _PATIENCE)
        return Wait(self._answers[-1] - self._requests[0], self._answered_at - self._asked_at)

    async def _relay(self, asked: asyncio.StreamReader, answer: asyncio.StreamWriter) -> None:
        answered, ask = await asyncio.open_connection("127.0.0.1", self._server_port)
        with suppress(OSError, asyncio.CancelledError):
            ask.write(opening := await asked.read(1 << 16))
            is_socket = b"upgrade: websocket" in opening.lower()
            await asyncio.gather(
                _pass_on(asked, ask, self._requests if is_socket else []),
                _pass_on(answered, answer, self._answers if is_socket else []),
            )

    def _listen(self, socket: WebSocket) -> None:
        socket.on("framesent", self._sent)
        socket.on("framereceived", self._received)

    def _sent(self, frame: bytes | str) -> None:
        if isinstance(frame, bytes) and BackMsg.FromString(frame).HasField("rerun_script"):
            self._asked_at = self._asked_at or time.perf_counter()

    def _received(self, frame: bytes | str) -> None:
        assert isinstance(frame, bytes)
        self.visitors_named.update(map(int, re.findall(rb"Visitor (\d+) only", frame)))
        message = ForwardMsg.FromString(frame)
        is_end = self._asked_at and message.HasField("script_finished")
        if is_end and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
            self._answered_at = time.perf_counter()
            self._answered.set()


async def _pass_on(source: asyncio.StreamReader, to: asyncio.StreamWriter, at: list[float]) -> None:
    while data := await source.read(1 << 20):
        if len(data) > _PING_BYTES:
            at.append(time.perf_counter())
        to.write(data)
    to.close()
