"""Courses of awkward shapes, under the commands that read them."""

import sys
import time
from collections.abc import Callable
from pathlib import Path

from inputs import book, classroom, collection
from inputs.folder import append, new_course
from measure import ROOT, SETTLED, Cost, timed
from wide import routes
from wide.case import Case, Step, command, commands, files, run


def _cards(first: int, count: int) -> str:
    return "".join(
        f"Q: What is `x{n}`?\nA: It is **{n}**.\n\n" for n in range(first, first + count)
    )


def _settled(folder: Path, _: int) -> Cost:
    time.sleep(SETTLED)
    run(folder, "flash", "due")
    return run(folder, "flash", "--plain", typed="q\n")


def _edited(text: str, kind: str, step: Step) -> Step:
    def after_the_edit(folder: Path, size: int) -> Cost:
        append(min((folder / kind).glob("*.md")), text)
        return step(folder, size)

    return after_the_edit


def _reworded(folder: Path, _: int) -> Cost:
    for deck in (folder / "cards").iterdir():
        deck.write_text(deck.read_text().replace("What is", "So what is"))
    return run(folder, "flash", "due")


def _imported(file: str) -> Step:
    def into_a_new_course(folder: Path, _: int) -> Cost:
        run(folder, "flash", "export", "-o", file)
        return run(new_course(folder / f"from-{file}", {}), "flash", "import", f"../{file}")

    return into_a_new_course


_SITTING = command("flash --plain", typed="\n3\nq\n")
_DECKS = {
    "the first `flash`": _SITTING,
    "`flash`, files unchanged": _settled,
    "`course`": command(""),
    **commands("flash undo", "flash due", "flash list --json", "flash stats"),
    "`flash --cram`": command("flash --cram --plain", typed="q\n"),
    "`flash` after one edit": _edited("\nQ: New?\nA: Yes.\n", "cards", _SITTING),
    "`flash` after rewording all": _reworded,
    **commands("flash export -o a.apkg", "flash import a.apkg"),
    "import a package": _imported("b.apkg"),
    "import a table": _imported("b.tsv"),
    **commands("check", "build"),
    "`build` after one edit": _edited("\nQ: Newer?\nA: Yes.\n", "cards", command("build")),
    **commands("check --fix"),
    **routes.DECKS,
}
_CHAPTERS = {
    "`course`": command(""),
    **commands("read 1", "check", "build"),
    "`build` after one edit": _edited("\nMore.\n", "chapters", command("build")),
    **routes.CHAPTERS,
}
_EXPERIMENT = (
    '```experiment\nname = "e{0}"\nsource = "a = ld [p]\\nb = add a, {0}"\n```\n`= e{0}.edges`\n\n'
)


def _chapter(name: str, size: int, piece: Callable[[int], str], head: str = "") -> Case:
    def text(size: int) -> dict[str, str]:
        return {"chapters/0001-ch0.md": f"# A\n\n{head}" + "".join(map(piece, range(size)))}

    return Case(f"a chapter of {name}", size, files(text), _CHAPTERS)


def _decks(name: str, size: int, decks: Callable[[int], list[str]]) -> Case:
    def texts(size: int) -> dict[str, str]:
        return {f"cards/{number}-d.md": text for number, text in enumerate(decks(size), 1)}

    return Case(name, size, files(texts), _DECKS)


def _exercises(folder: Path, size: int) -> None:
    classroom.create(folder, {f"e{n}": classroom.SHARED for n in range(size)}, 3)


def _reviewed(folder: Path, size: int) -> None:
    anki = new_course(folder, {}) / "collection.anki2"
    collection.create(anki, size)
    timed([sys.executable, ROOT / "bench/anki_peer.py", "export", anki, folder / "a.apkg", "True"])
    run(folder, "flash", "import", "a.apkg")


CASES = [
    Case(
        "cards with reviews",
        5000,
        _reviewed,
        commands("flash stats", "flash due --json", "flash optimize", "flash import a.apkg"),
    ),
    _decks("one deck", 10_000, lambda size: [_cards(0, size)]),
    _decks("tiny decks", 500, lambda size: [_cards(5 * n, 5) for n in range(size)]),
    _decks(
        "a topic a card",
        2000,
        lambda size: ["".join(f"## t{n}\n{_cards(n, 1)}" for n in range(size))],
    ),
    _decks(
        "one question asked often",
        1000,
        lambda size: ["".join(f"Q: What is it?\nA: {n}\n\n" for n in range(size))],
    ),
    _decks(
        "clozes",
        2000,
        lambda size: [
            "".join(f"C: What is {{{{c1::{n}}}}} {{{{c2::x}}}}\n\n" for n in range(size))
        ],
    ),
    Case(
        "chapters",
        100,
        lambda folder, size: book.lay_out(book.generated(size), 1, folder),
        _CHAPTERS,
    ),
    _chapter("equal headings", 2000, lambda _: "## Same\n\nText, and [a link](#same).\n\n"),
    _chapter("one paragraph", 5000, lambda n: f"word `code` $x_{{{n}}}$ *it* "),
    _chapter("one table", 2000, lambda n: f"| {n} | `a` |\n", "| a | b |\n|---|---|\n"),
    _chapter("footnotes", 1000, lambda n: f"Text[^{n}].\n\n[^{n}]: A note.\n\n"),
    _chapter("experiments", 50, _EXPERIMENT.format),
    Case(
        "exercises",
        100,
        _exercises,
        {
            "`course`": command(""),
            **commands(
                "exercise list", "exercise show e1", "exercise start e1", "exercise hint e1"
            ),
            **commands("exercise solution e1 --yes", "exercise drill --list"),
            **commands("exercise check e1 class/student-0/e1.txt", "grade class", "check", "build"),
            **routes.EXERCISES,
        },
    ),
    Case(
        "students",
        500,
        lambda folder, size: classroom.create(
            folder, {"a": classroom.SHARED, "b": classroom.PERSONAL}, size
        ),
        commands("grade class", "grade class --json", "grade class --csv g.csv"),
    ),
]
