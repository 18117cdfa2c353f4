"""Each check fails on the untouched lesson, passes on the solution, and fails on wrong answers."""

import itertools
import random
from pathlib import Path

import pytest
from course_fixtures import CHAPTERS, EXERCISES, builder_for, copy
from runner.edits import edited, read_parts, solution
from runner.marking import check


def texts_of(exercise, work):
    return {path.name: path.read_text() for path in exercise.files(work)}


def write(exercise, work, texts):
    for name, text in texts.items():
        (exercise.directory(work) / name).write_text(text)


def assert_result(expected, exercise, work, jdk=None):
    result = check(exercise, work, builder_for(jdk), Path.cwd(), random.randrange(10**6))
    assert result["result"] == expected, "\n".join(f"{k}: {v}" for k, v in result.items())
    if expected == "right":
        assert "warnings" not in result, result["warnings"]
    else:
        assert result["hint"] and result["expected"] != result["came"]
    print(exercise, result.get("expected"), result.get("came"))


@pytest.mark.parametrize("exercise", EXERCISES, ids=str)
def test_a_check_tells_right_from_wrong(exercise):
    work = copy(exercise)
    assert_result("missing" if exercise.chapter == "project" else "wrong", exercise, work)
    solved = edited(texts_of(exercise, work), solution(exercise))
    write(exercise, work, solved)
    assert_result("right", exercise, work)
    assert read_parts(exercise, "wrong")
    for edits in read_parts(exercise, "wrong"):
        write(exercise, work, edited(solved, edits))
        assert_result("wrong", exercise, work)


@pytest.mark.parametrize("chapter", CHAPTERS)
def test_solutions_go_together(chapter, jdk):
    three = [e for e in EXERCISES if e.chapter == chapter]
    work = copy(three[0])
    original = texts_of(three[0], work)
    orders = [sum(map(solution, order), []) for order in itertools.permutations(three)]
    solved = [edited(original, edits) for edits in orders]
    for exercise in three:
        # An even and an odd version of the JDK together check all six orders.
        write(exercise, work, solved[(jdk.version + 2 * exercise.number) % len(solved)])
        assert_result("right", exercise, work, jdk)


@pytest.mark.parametrize("exercise", [e for e in EXERCISES if e.chapter not in CHAPTERS], ids=str)
def test_a_repair_or_project_is_right(exercise, jdk):
    work = copy(exercise)
    write(exercise, work, edited(texts_of(exercise, work), solution(exercise)))
    assert_result("right", exercise, work, jdk)
