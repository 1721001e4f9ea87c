"""A run's answers over HTTP, as JSON."""

import ipaddress
import json
import socket
import sys
import tempfile
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TypeVar

import pandas as pd
import uvicorn
from pydantic import BaseModel, JsonValue, ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from core.config import MEGABYTE
from core.errors import InputError, Notices
from core.files import frames
from core.runs.run import StoredRun

MOST_BYTES, MOST_ROWS = 10 * MEGABYTE, 10_000

_USAGE = {
    "POST /ask": '{"text": "a question"}',
    "POST /apply": '{"texts": ["one", "another"]} or {"rows": [{"column": "cell"}]}',
}


class _Ask(BaseModel, extra="forbid"):
    text: str


class _Apply(BaseModel, extra="forbid"):
    texts: list[str | None] = []
    rows: list[dict[str, JsonValue]] = []


Body = TypeVar("Body", _Ask, _Apply)


def application(run: StoredRun, model: str | None, hosts: list[str]) -> Starlette:
    results = run.results(model)
    unfit = list(filter(None, [results.unfit()]))

    def about(request: Request) -> JSONResponse:
        named = {"name": run.manifest.name, "task": results.task.key, "model": results.key}
        return JSONResponse(named | {"warnings": unfit, "usage": _USAGE})

    def ask(body: _Ask) -> dict[str, object]:
        answer = results.ask(body.text)
        rows = _as_json(pd.DataFrame(answer.rows), "values")
        return {"rows": rows, "warnings": [*unfit, *filter(None, [answer.note])]}

    def apply(body: _Apply) -> dict[str, object]:
        if bool(body.texts) == bool(body.rows):
            raise InputError(
                "The request", "it needs either texts or rows", f"Send {_USAGE['POST /apply']}."
            )
        if len(table := pd.DataFrame(body.rows or {"text": body.texts}, dtype=object)) > MOST_ROWS:
            raise InputError(
                "The request", f"it has over {MOST_ROWS:,} rows", "Send them in parts."
            )
        with tempfile.TemporaryDirectory() as scratch:
            files = frames.as_files([table], "files", Path(scratch))
            applied = run.apply(files, notices := Notices(), results.key)
        rows = _as_json(frames.given_back(table, applied), "records")
        return {"rows": rows, "warnings": [*unfit, *notices.warnings]}

    routes = [
        Route("/", about),
        Route("/ask", _endpoint(_Ask, ask), methods=["POST"]),
        Route("/apply", _endpoint(_Apply, apply), methods=["POST"]),
    ]
    guard = Middleware(TrustedHostMiddleware, allowed_hosts=hosts, www_redirect=False)
    return Starlette(routes=routes, middleware=[guard], max_body_size=MOST_BYTES)


def _endpoint(
    kind: type[Body], answer: Callable[[Body], dict[str, object]]
) -> Callable[[Request], Awaitable[JSONResponse]]:
    async def endpoint(request: Request) -> JSONResponse:
        try:
            body = kind.model_validate_json(await request.body())
            return JSONResponse(await run_in_threadpool(answer, body))
        except ValidationError as error:
            first, usage = error.errors()[0], _USAGE[f"POST {request.url.path}"]
            place = "".join(f"{part}: " for part in first["loc"][:2])
            return JSONResponse({"error": f"{place}{first['msg']}. Send {usage}."}, 400)
        except InputError as refusal:
            return JSONResponse({"error": str(refusal)}, 422)

    return endpoint


def _as_json(table: pd.DataFrame, orient: str) -> JsonValue:
    """Let pandas write NumPy's numbers, and null for a missing cell."""
    found: JsonValue = json.loads(table.to_json(orient=orient))  # type: ignore[call-overload]
    return found


def serve(run: StoredRun, model: str | None, host: str, port: int) -> None:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(
            f"{host}:{port}",
            f"it cannot be opened ({error.strerror})",
            "Choose another --port or --host.",
        ) from None
    with listener:
        address, port = listener.getsockname()[:2]
        is_local, shown = (
            ipaddress.ip_address(address).is_loopback,
            f"[{host}]" if ":" in host else host,
        )
        # A web page can point a name of its own at 127.0.0.1, and could then read the answers.
        app = application(run, model, ["localhost", "127.0.0.1", shown] if is_local else ["*"])
        run.results(model).model  # noqa: B018 (it loads now, and not on the first request)
        if not is_local:
            print(
                "Warning: anyone who can reach this address can ask, with no password.",
                file=sys.stderr,
            )
        print(
            f"Answering at http://{shown}:{port}. Press Ctrl+C to stop.",
            file=sys.stderr,
            flush=True,
        )
        uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False)).run([listener])
