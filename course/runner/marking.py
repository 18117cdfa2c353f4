"""Checks one answer, and shows results: one at a time, or as a table of a class."""

import itertools
import tempfile
from pathlib import Path

from runner.builder import Builder, NotBuilt
from runner.exercises import Exercise
from runner.lab import Lab, Wrong

Result = dict[str, object]  # as --json gives it

MARKS = {"right": "+", "wrong": "x", "not built": "!", "missing": "."}
LABELS = {
    "what": "Checked",
    "expected": "Expected",
    "came": "Came",
    "warnings": "Warnings",
    "directory": "Kept in",
    "command": "Command",
}
TABLE_WIDTH = 100


def check(
    exercise: Exercise, work: Path, builder: Builder, scratch: Path, seed: int, keep: bool = False
) -> Result:
    """With `keep`, the result says where the last run was, and how to repeat it."""
    result: Result = {"exercise": str(exercise), "work": str(work), "seed": seed}

    def failure(verdict: str, wrong: Wrong) -> Result:
        return {**result, "result": verdict, **vars(wrong), "hint": exercise.hint}

    for name in needed_files(exercise):
        path = exercise.directory(work) / name
        if not path.is_file():
            return failure("missing", Wrong("the answer's files", str(path), "no such file"))
    directory = Path(tempfile.mkdtemp(dir=scratch))
    try:
        agent = builder.answer(exercise, work, directory, refereed=True)
    except NotBuilt as error:
        return failure("not built", Wrong("the build", "no error", explained(str(error))))
    if agent.warnings:
        result["warnings"] = agent.warnings

    lab = Lab(builder, agent, directory, seed)
    wrong = run_checks(exercise, lab)
    if keep:
        result.update(directory=str(directory), command=lab.last_command)
    return failure("wrong", wrong) if wrong else {**result, "result": "right"}


def needed_files(exercise: Exercise) -> list[str]:
    if exercise.is_of_a_lesson and (exercise.home / "Hook.java").exists():
        return [exercise.main_file, "Hook.java"]
    return [exercise.main_file]


def run_checks(exercise: Exercise, lab: Lab) -> Wrong | None:
    """An answer must also leave the lesson working, as it is run with no options."""
    try:
        getattr(exercise.checks, f"check_{exercise.number}")(lab)
        if exercise.is_of_a_lesson:
            exercise.checks.check_lesson(lab)
    except Wrong as wrong:
        return wrong
    except (ValueError, LookupError) as error:  # one odd answer must not stop a class's marking
        return Wrong("the output", "lines as the task spells them", f"unreadable ones: {error}")
    return None


def explained(errors: str) -> str:
    if "undefined reference to `agent_" in errors:
        return f"{errors}\nOf agent_util, a lesson has only what course/02-template shows."
    return errors


def print_result(result: Result, with_work: bool) -> None:
    print(f"{result['work']}: " * with_work + f"{result['exercise']}: {result['result']}")
    for key, label in LABELS.items():
        if key not in result:
            continue
        value = result[key]
        if isinstance(value, list):
            value = "\n".join(map(str, value[:20])) + "\n..." * (len(value) > 20) or "none"
        print(f"  {label + ':':10}" + str(value).replace("\n", "\n" + " " * 12))
    if result["result"] == "wrong" and not with_work:
        print(f"  For a hint: scripts/exercise hint {result['exercise']}")


def print_table(exercises: list[Exercise], results: dict[Path, list[Result]]) -> None:
    """A row for each student and a column for each exercise, in as many parts as fit a terminal."""
    short_names = [work.name for work in results]
    names = short_names if len(set(short_names)) == len(results) else list(map(str, results))
    marks = [[MARKS[str(result["result"])] for result in row] for row in results.values()]

    # A column is its texts from top to bottom: two lines of heading, and one for each student.
    columns = []
    for chapter, group in itertools.groupby(enumerate(exercises), lambda pair: pair[1].chapter):
        places = dict(group)
        numbers = " ".join(str(exercise.number) for exercise in places.values())
        columns.append([chapter, numbers, *(" ".join(row[at] for at in places) for row in marks)])
    columns.append(["right", f"of {len(exercises)}", *(str(row.count("+")) for row in marks)])

    def widened(lines: list[str], column: list[str]) -> list[str]:
        width = max(map(len, column)) + 2
        return [line + text.ljust(width) for line, text in zip(lines, column)]

    first = widened([""] * (len(names) + 2), ["", "", *names])
    parts = [first]
    for column in columns:
        if parts[-1] is not first and len(widened(parts[-1], column)[0]) > TABLE_WIDTH:
            parts.append(first)
        parts[-1] = widened(parts[-1], column)
    for lines in parts:
        print("", *(line.rstrip() for line in lines), sep="\n")
    print("\n" + "    ".join(f"{mark} {verdict}" for verdict, mark in MARKS.items()))
