"""The server's routes as steps. Their time is the wait for the reply."""

import time
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from inputs.folder import new_course
from measure import SETTLED, Cost, require
from server import serving
from wide.case import Case, Step


def route(path: str, body: Mapping[str, object] | None = None) -> dict[str, Step]:
    def first_request(folder: Path, _: int) -> Cost:
        with serving(folder, folder / ".data") as server:
            # The first reads the course and the second notes its files' times, as for an open page.
            server.ask("api/edition", {})
            server.ask("api/edition", {})
            cost = server.ask(path, body)
            return replace(cost, processor_seconds=cost.seconds)

    return {f"`/{path}`": first_request}


def _start(folder: Path, _: int) -> Cost:
    time.sleep(SETTLED)
    with serving(folder, folder / ".data") as server:
        cost = server.ask("")
        return replace(cost, processor_seconds=cost.seconds)


def _of_block(path: str) -> dict[str, Step]:
    def step(folder: Path, size: int) -> Cost:
        source = "".join(f"v{n + 1} = ld [v{n // 2}]\n" for n in range(size))
        body = {"request": f'source = """\n{source}"""', "order": list(range(size))[::-1]}
        (request,) = route(path, body).values()
        cost = request(folder, size)
        require(cost.json().get("error") is None, "the experiment runs")
        return cost

    return {f"`/{path}`": step}


_ANY = {"`serve`, to the home page": _start} | route("api/edition", {}) | route("api/faults", {})
_ANSWER = {"name": "e1", "answer": " ".join(map(str, range(12))), "order": list(range(12))}

CHAPTERS = _ANY | route("chapters/0001-ch0.html") | route("static/search/chapters-1.js")
DECKS = (
    _ANY
    | route("cards/1-d.html")
    | route("cards/1-d.apkg")
    | route("static/search/cards-1.js")
    | route("live/review.html")
    | route("live/stats.html")
    | route("api/due", {})
    | route("api/review", {})
)
EXERCISES = _ANY | route("exercises/e1.html")
for _call in ["", "/order", "/check", "/hint", "/solution"]:
    EXERCISES |= route(f"api/exercise{_call}", _ANSWER)

CASES = [
    Case(
        "an edited block",
        20,
        lambda folder, _: new_course(folder, {}),
        _of_block("api/experiment") | _of_block("api/experiment/order"),
    )
]
