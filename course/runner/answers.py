"""Changes a student's files: adds a solution, or brings back the originals. Nothing is lost."""

import difflib
import itertools
from pathlib import Path

from runner.builder import Builder
from runner.edits import edited, solution
from runner.exercises import Exercise, Refusal, all_exercises
from runner.marking import check
from runner.originals import original_files

SEED = 1


def as_text(data: bytes) -> str:
    """Keeps bytes that are not UTF-8, as in a comment that another encoding wrote."""
    return data.decode("utf-8", "surrogateescape").replace("\r\n", "\n")


def as_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def replace_file(exercise: Exercise, path: Path, data: bytes | None) -> None:
    """Keeps the student's file as FILE.N.orig. With None for data, no file takes its place."""
    said = f"{exercise.folder}/{path.name}: "
    if path.exists():
        names = (path.with_name(f"{path.name}.{n}.orig") for n in itertools.count(1))
        kept = next(name for name in names if not name.exists())
        path.rename(kept)
        said += f"{'removed' if data is None else 'changed'}; what it had is kept as {kept.name}"
    else:
        said += "created"
    if data is not None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    print(said)


def reset(exercise: Exercise, work: Path) -> None:
    originals = original_files(exercise)
    present = {path.name: path.read_bytes() for path in exercise.files(work)}
    changed = [
        name for name in sorted({*originals, *present}) if originals.get(name) != present.get(name)
    ]
    for name in changed:
        replace_file(exercise, exercise.directory(work) / name, originals.get(name))
    if not changed:
        print(f"{exercise.folder}: nothing differs from the original")


def solve(exercise: Exercise, work: Path, builder: Builder, scratch: Path) -> None:
    """Tries the solution in a copy first, and changes nothing unless the copy is right."""

    def is_right(other: Exercise, place: Path) -> bool:
        return check(other, place, builder, scratch, SEED)["result"] == "right"

    def refusal(cause: object) -> Refusal:
        return Refusal(
            f"Cannot solve {exercise}: {cause}. No file was changed.\n"
            f"Read the solution with `scripts/exercise show {exercise} --solution`, "
            f"or start again with `scripts/exercise reset {exercise}`."
        )

    edits = solution(exercise)
    if is_right(exercise, work):
        print(f"{exercise}: the answer is right already, so nothing was changed")
        return
    before = {path.name: as_text(path.read_bytes()) for path in exercise.files(work)}
    try:
        after = edited(before, edits)
    except Refusal as error:
        raise refusal(error) from None

    trial = scratch / f"{exercise.chapter}-{exercise.number}"
    exercise.directory(trial).mkdir(parents=True)
    for name, text in after.items():
        (exercise.directory(trial) / name).write_bytes(as_bytes(text))
    for other in all_exercises():
        if (other.folder, other.main_file) != (exercise.folder, exercise.main_file):
            continue
        if (other == exercise or is_right(other, work)) and not is_right(other, trial):
            raise refusal(f"with the solution on top of your changes, {other} is not right")

    for name, text in after.items():
        if text != before.get(name):
            replace_file(exercise, exercise.directory(work) / name, as_bytes(text))


def solution_diff(exercise: Exercise) -> str:
    edits = solution(exercise)
    before = {name: as_text(data) for name, data in original_files(exercise).items()}
    lines: list[str] = []
    for name, text in edited(before, edits).items():
        old, new = before.get(name, "").splitlines(True), text.splitlines(True)
        lines += difflib.unified_diff(old, new, name, f"{name}, solved")
    return "".join(lines)
