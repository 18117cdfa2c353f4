"""Each check fails on the untouched lesson, passes on the solution, and fails on a wrong answer."""

import itertools
import json
import random
import re
import shutil
import sys
from pathlib import Path

import pytest
from harness import ROOT, command

sys.path.append(str(ROOT))

from exercises.builder import Builder  # noqa: E402
from exercises.course import all_exercises  # noqa: E402
from exercises.edits import edited, read_edits  # noqa: E402

EXERCISES = all_exercises()
BY_LESSON = {k: list(group) for k, group in itertools.groupby(EXERCISES, lambda e: e.lesson)}


@pytest.fixture(scope="module")
def builder(tmp_path_factory):
    return Builder(tmp_path_factory.mktemp("objects"))


def copy(folder, work="work"):
    shutil.copytree(ROOT / folder, Path(work, folder))
    return Path(work).resolve()


def apply(exercise, part, work):
    edits = read_edits(exercise.lesson, f"{part} {exercise.number}")
    for edit in edits:
        path = work / exercise.folder / edit.file
        path.write_text(edit.applied_to(path.read_text()))


def assert_result(expected, exercise, builder, work):
    result = exercise.check(builder, work, random.randrange(10**6))
    assert result["result"] == expected, "\n".join(f"{k}: {v}" for k, v in result.items())
    assert expected == "right" or (result["hint"] and result["expected"] != result["came"])
    print(exercise, result.get("expected"), result.get("came"))


@pytest.mark.parametrize("exercise", EXERCISES, ids=str)
def test_a_check_tells_right_from_wrong(exercise, builder):
    work = copy(exercise.folder)
    assert_result("wrong", exercise, builder, work)
    apply(exercise, "solution", work)
    assert_result("right", exercise, builder, work)
    apply(exercise, "wrong", work)
    assert_result("wrong", exercise, builder, work)


@pytest.mark.parametrize("lesson", [name for name in BY_LESSON if name != "broken"])
def test_solutions_go_together(lesson, builder):
    for at, order in enumerate(itertools.permutations(BY_LESSON[lesson])):
        work = copy(lesson, f"work{at}")
        for exercise in order:
            edits = read_edits(lesson, f"solution {exercise.number}")
            assert edited(work / lesson, edits)
            apply(exercise, "solution", work)
            assert not edited(work / lesson, edits)
    for exercise in order:
        assert_result("right", exercise, builder, work)


@pytest.mark.parametrize("lesson", BY_LESSON)
def test_a_readme_sets_the_exercises(lesson):
    text = (ROOT / BY_LESSON[lesson][0].folder / "README.md").read_text()
    tasks = re.findall(r"^(\d)\. ", text.split("\n## Exercises\n")[1], re.M)
    assert tasks == [str(exercise.number) for exercise in BY_LESSON[lesson]]


def exercise(*args, status=0, root=ROOT):
    return command(sys.executable, root / "scripts/exercise", *args, status=status)


def test_a_class_is_marked():
    assert exercise("list").stdout.split() == list(map(str, EXERCISES))
    works = [copy("hello", name) for name in ("ada", "bob", "cy")] + [Path.cwd()]
    exercise("solve", "Hello/1", "--work", "ada")
    Path("cy/hello/hello.c").write_text("oops")
    lines = exercise("check", "hello/1", "--json", "--work", *works, status=1).stdout.splitlines()
    results = [json.loads(line) for line in lines]
    assert [r["result"] for r in results] == ["right", "wrong", "not built", "not built"]
    assert [r["work"] for r in results] == list(map(str, works))
    assert "oops" in results[2]["came"]

    assert exercise("check", "hello/1", "--work", "ada").stdout == "hello/1: right\n"
    said = exercise("check", "hello/1", "--work", "bob", "--seed", results[1]["seed"], status=1)
    assert f"Expected: {results[1]['expected'][0]}" in said.stdout and "Hint: " in said.stdout
    assert "the nearest is hello/1" in exercise("check", "helo/1", status=2).stderr


def test_a_kept_run_can_be_repeated(monkeypatch):
    monkeypatch.setenv("TMPDIR", str(Path.cwd()))
    result = json.loads(exercise("check", "broken/4", "--keep", "--json", status=1).stdout)
    assert list(Path(result["directory"]).glob("hs_err_pid*.log"))
    again = command("sh", "-c", result["command"], status=None, cwd=result["directory"])
    assert "on_exception" in again.stdout and again.returncode != 0


def test_solve_keeps_what_the_student_wrote():
    source = copy("hello") / "hello/hello.c"
    mine = source.read_text() + "/* mine */\n"
    source.write_text(mine)
    assert "hello.c.1.orig" in exercise("solve", "hello/1", "--work", "work").stdout
    assert source.read_text().endswith("/* mine */\n") and source.read_text() != mine
    assert "there already" in exercise("solve", "hello/1", "--work", "work").stdout
    exercise("solve", "hello/2", "--work", "work")
    assert Path(f"{source}.1.orig").read_text() == mine

    renamed = source.read_text().replace("on_vm_death", "bye")
    source.write_text(renamed)
    assert "on_vm_death" in exercise("solve", "hello/3", "--work", "work", status=2).stderr
    assert source.read_text() == renamed


def test_a_handout_has_no_solutions():
    out = Path("handout").resolve()
    exercise("handout", out)
    assert not [p for p in ("exercises/solutions", ".git", "build") if (out / p).exists()]
    assert exercise("list", root=out).stdout == exercise("list").stdout
    assert "no solutions" in exercise("solve", "hello/1", root=out, status=2).stderr
    assert "exists already" in exercise("handout", out, status=2).stderr
