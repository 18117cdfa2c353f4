"""The command line of scripts/exercise."""

import argparse
import json
import random
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

from runner import answers, marking
from runner.builder import Builder, NotBuilt
from runner.edits import SOLUTIONS
from runner.exercises import ROOT, Exercise, Refusal, all_exercises, choose
from runner.originals import hand_out


def chosen(args: argparse.Namespace) -> list[Exercise]:
    """No name means all."""
    return list(dict.fromkeys(e for name in args.names for e in choose(name))) or all_exercises()


def list_names(args: argparse.Namespace, scratch: Path) -> int:
    print(*all_exercises(), sep="\n")
    return 0


def run(args: argparse.Namespace, scratch: Path) -> int:
    name, _, options = args.lesson.partition("=")
    exercise, *others = choose(name)
    if others and others[0].main_file != exercise.main_file:
        raise Refusal(f"{name} has several agents: name one, as in {exercise}")
    if not (exercise.directory(ROOT) / exercise.main_file).exists():
        raise Refusal(f"There is no course/{exercise.folder}/{exercise.main_file} yet")
    if args.java and args.java[0] in ("--check", "--trace", "--keep"):
        raise Refusal(f"{args.java[0]} goes before the name, as in `run {args.java[0]} {name}`")
    if args.java and re.match(r"[A-Za-z]+=", args.java[0]):
        typed = shlex.quote(f"{name}={args.java[0]}")
        raise Refusal(f"Options follow the name after '=', as in {typed}")

    builder = Builder()
    agent = builder.answer(exercise, ROOT, scratch, refereed=False)
    if agent.warnings:
        print(agent.warnings, file=sys.stderr)
    line = [str(builder.java)]
    if args.check or args.trace:
        line.append(f"-agentpath:{builder.checker}" + "=trace" * args.trace)
    line += [*agent.jvm_flags(options), *args.java]
    if all(word.startswith(("-X", "-D", "-verbose")) for word in args.java):  # and no program
        sample = exercise.home / "Sample.java"
        if not sample.exists():
            raise Refusal(f"{name} has no sample: give a program, as in `{name} -jar app.jar`")
        line += ["-cp", str(builder.classes([sample])), "Sample"]
    if args.keep:
        print(shlex.join(line), file=sys.stderr)
    return subprocess.call(line)


def check(args: argparse.Namespace, scratch: Path) -> int:
    exercises, builder = chosen(args), Builder()
    seed = random.randrange(10**6) if args.seed is None else args.seed
    results: dict[Path, list[marking.Result]] = {work: [] for work in args.work}
    for work, row in results.items():
        for exercise in exercises:
            row.append(marking.check(exercise, work, builder, scratch, seed, args.keep))
            if args.json:
                print(json.dumps(row[-1]))
            else:
                marking.print_result(row[-1], len(results) > 1)
            sys.stdout.flush()
    if len(results) > 1 and not args.json:
        marking.print_table(exercises, results)
    return 0 if all(r["result"] == "right" for row in results.values() for r in row) else 1


def show(args: argparse.Namespace, scratch: Path) -> int:
    for exercise in chosen(args):
        print(f"{exercise}, in course/{exercise.folder}/{exercise.main_file}\n\n{exercise.task}\n")
        if args.solution:
            print(answers.solution_diff(exercise))
        elif SOLUTIONS.exists():
            print(f"For the solution: scripts/exercise show {exercise} --solution\n")
    return 0


def hint(args: argparse.Namespace, scratch: Path) -> int:
    for exercise in chosen(args):
        print(textwrap.fill(f"{exercise}: {exercise.hint}", 96, subsequent_indent="  "))
    return 0


def solve(args: argparse.Namespace, scratch: Path) -> int:
    exercises, builder = chosen(args), Builder()
    for exercise in exercises:
        answers.solve(exercise, args.work[0], builder, scratch)
    return 0


def reset(args: argparse.Namespace, scratch: Path) -> int:
    for exercise in {(e.folder, e.main_file): e for e in chosen(args)}.values():
        answers.reset(exercise, args.work[0])
    return 0


def handout(args: argparse.Namespace, scratch: Path) -> int:
    hand_out(args.directory.resolve())
    return 0


def directory(text: str) -> Path:
    if not Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"{text} is not a directory")
    return Path(text).resolve()


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="scripts/exercise", description="The course begins at course/README.md."
    )
    top.set_defaults(keep=False)
    subparsers = top.add_subparsers(dest="command", required=True)
    commands = {}
    for name, function, purpose in [
        ("list", list_names, "name the exercises"),
        ("run", run, "build a lesson, and run it on its sample or on your program"),
        ("show", show, "print the task, or the solution too"),
        ("check", check, "build your answer, and try it in a JVM"),
        ("hint", hint, "print a hint"),
        ("solve", solve, "add the solution to your files"),
        ("reset", reset, "bring back a lesson's original files, and keep yours beside them"),
        ("handout", handout, "copy the course without solutions or answers"),
    ]:
        commands[name] = subparsers.add_parser(name, help=purpose, description=purpose)
        commands[name].set_defaults(function=function)

    for name in "show", "check", "hint", "solve", "reset":
        commands[name].add_argument(
            "names",
            nargs="*" if name == "check" else "+",
            metavar="NAME",
            help="an exercise such as heapViewer/2, or a chapter",
        )
    for name in "check", "solve", "reset":
        commands[name].add_argument(
            "--work",
            nargs="+" if name == "check" else 1,
            type=directory,
            default=[ROOT],
            metavar="DIR",
            help="a student's copy of the course, in place of this one",
        )
    for name in "run", "check":
        purpose = "keep the run's files, and show the JVM's command line, for a debugger"
        commands[name].add_argument("--keep", action="store_true", help=purpose)
    for flag, purpose in [
        ("--check", "let jvmtiCheck look for misuse of JVMTI"),
        ("--trace", "the same, and print each JVMTI call and event"),
    ]:
        commands["run"].add_argument(flag, action="store_true", help=purpose)
    commands["run"].add_argument("lesson", metavar="NAME[=OPTIONS]")
    commands["run"].add_argument("java", nargs=argparse.REMAINDER, metavar="JAVA_ARGUMENT")
    commands["show"].add_argument("--solution", action="store_true", help="print it as a diff")
    commands["check"].add_argument("--json", action="store_true", help="a line for each result")
    commands["check"].add_argument("--seed", type=int, help="use an earlier result's numbers")
    commands["handout"].add_argument("directory", type=Path)
    return top


def main() -> int:
    args = parser().parse_args()
    scratch = Path(tempfile.mkdtemp(prefix="exercise-"))
    try:
        status: int = args.function(args, scratch)
        return status
    except NotBuilt as error:
        print(f"Cannot build:\n{marking.explained(str(error))}", file=sys.stderr)
        return 2
    except (Refusal, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    finally:
        if not args.keep:
            shutil.rmtree(scratch, ignore_errors=True)
