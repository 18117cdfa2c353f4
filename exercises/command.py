"""The command line of scripts/exercise."""

import argparse
import difflib
import itertools
import json
import random
import shutil
import sys
import tempfile
import textwrap
from pathlib import Path

from exercises.builder import BUILD, ROOT, Builder, NotBuilt
from exercises.course import Exercise, all_exercises
from exercises.edits import SOLUTIONS, CannotEdit, edited, read_edits


class Refusal(Exception):
    pass


def choose(names: list[str]) -> list[Exercise]:
    """A name is an exercise's or a lesson's. No name means all."""
    chosen, known = [], all_exercises()
    for name in names:
        typed = name.strip().strip("/").lower()
        found = [e for e in known if typed in (str(e).lower(), e.lesson.lower())]
        if not found:
            nearest = difflib.get_close_matches(name, [str(e) for e in known], 1, 0)[0]
            raise Refusal(f"There is no exercise {name} (the nearest is {nearest})")
        chosen += found
    return chosen or known


def show(result: dict[str, object], with_work: bool) -> None:
    print(f"{result['work']}: " * with_work + f"{result['exercise']}: {result['result']}")
    for key in ("what", "expected", "came", "hint", "directory", "command"):
        if key not in result:
            continue
        value = result[key]
        if isinstance(value, list):
            value = "\n".join(map(str, value[:20])) + "\n..." * (len(value) > 20) or "none"
        text = textwrap.fill(str(value), 86) if key == "hint" else str(value)
        label = {"what": "Checked", "directory": "Kept in"}.get(key, key.capitalize())
        print(f"  {label + ':':10}" + text.replace("\n", "\n" + " " * 12))


def check(
    exercises: list[Exercise], works: list[Path], seed: int, as_json: bool, keep: bool
) -> int:
    all_right = True
    with tempfile.TemporaryDirectory() as scratch:
        builder = Builder(Path(tempfile.mkdtemp(prefix="exercise-") if keep else scratch), keep)
        builder.update_libraries()
        for work, exercise in itertools.product(works, exercises):
            result = exercise.check(builder, work, seed)
            all_right &= result["result"] == "right"
            if as_json:
                print(json.dumps(result))
            else:
                show(result, len(works) > 1)
            sys.stdout.flush()
    return 0 if all_right else 1


def solve(exercise: Exercise, work: Path) -> None:
    try:
        edits = read_edits(exercise.lesson, f"solution {exercise.number}")
        texts = edited(work / exercise.folder, edits)
    except CannotEdit as error:
        raise Refusal(f"Cannot solve {exercise}: {error}. No file was changed for it") from None
    if not texts:
        print(f"{exercise}: the solution is there already")
    for path, text in texts.items():
        names = (path.with_name(f"{path.name}.{n}.orig") for n in itertools.count(1))
        kept = next(name for name in names if not name.exists())
        shutil.copy(path, kept)
        path.write_bytes(text.encode("utf-8"))
        print(f"{exercise}: changed {path.relative_to(work)}, and kept what it had as {kept.name}")


def hand_out(directory: Path) -> None:
    """Without the history, which has the solutions too."""
    if directory.exists():
        raise Refusal(f"{directory} exists already")
    left_out = {SOLUTIONS, ROOT / "tests/exercises", BUILD, directory, *ROOT.glob("build*")}
    litter = shutil.ignore_patterns(".git", "__pycache__", ".*_cache", "*.orig")

    def ignore(folder: str, names: list[str]) -> set[str]:
        return {name for name in names if Path(folder, name) in left_out} | litter(folder, names)

    shutil.copytree(ROOT, directory, symlinks=True, ignore=ignore)
    print(f"The course is in {directory}, without the solutions")


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="scripts/exercise", description="Each lesson's README ends with its exercises."
    )
    commands = top.add_subparsers(dest="command", required=True)
    name = "an exercise such as heapViewer/2, or a lesson"
    work = "a copy of the course, in place of this one"
    commands.add_parser("list", help="name the exercises")
    checking = commands.add_parser("check", help="build your answer, and try it in a JVM")
    checking.add_argument("names", nargs="*", metavar="NAME", help=f"{name}; by default all")
    checking.add_argument("--work", nargs="+", type=Path, metavar="DIR", help=work)
    checking.add_argument("--json", action="store_true", help="one line of JSON for each result")
    checking.add_argument("--seed", type=int, help="use the numbers of an earlier result again")
    checking.add_argument("--keep", action="store_true", help="keep the run, for a debugger")
    solving = commands.add_parser("solve", help="add the solution to the lesson's files")
    solving.add_argument("names", nargs="+", metavar="NAME", help=name)
    solving.add_argument("--work", nargs=1, type=Path, metavar="DIR", help=work)
    handout = commands.add_parser("handout", help="copy the course without the solutions")
    handout.add_argument("directory", type=Path)
    return top


def main() -> int:
    args = parser().parse_args()
    works = [path.resolve() for path in getattr(args, "work", None) or [ROOT]]
    try:
        for work in works:
            if not work.is_dir():
                raise Refusal(f"{work} is not a directory")
        if args.command == "list":
            print(*all_exercises(), sep="\n")
        elif args.command == "handout":
            hand_out(args.directory.resolve())
        elif args.command == "solve":
            for exercise in choose(args.names):
                solve(exercise, works[0])
        else:
            seed = random.randrange(10**6) if args.seed is None else args.seed
            return check(choose(args.names), works, seed, args.json, args.keep)
    except NotBuilt as error:
        print(f"Cannot build the shared code:\n{error.came}", file=sys.stderr)
        return 2
    except (Refusal, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    return 0
