"""A student on Windows: a handout, with Python, GCC and a JDK for Windows, all under wine."""

import os
from pathlib import Path

import pytest
from course_fixtures import CHAPTERS, exercise_command, repository
from harness import ROOT, command


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


@pytest.fixture(scope="module")
def handout(tmp_path_factory):
    top = tmp_path_factory.mktemp("course")
    exercise_command("handout", top / "my course", root=repository(top / "teacher"))
    return top / "my course"


@pytest.fixture(scope="module")
def student(windows, handout):
    tools = Path(
        command(ROOT / "scripts/install-platform", "--course", "windows-x86_64").stdout.strip()
    )
    windows.wrap("python", f"{windows.wine} '{tools}/python.exe'")
    env = {name: value for name, value in os.environ.items() if name not in ("AGENTS_BUILD", "CC")}
    env["WINEPATH"] = windows_path(tools / "Library/mingw-w64/bin")
    env["JAVA_HOME"] = windows_path(windows.real_home)

    def run(*args, status=0):
        line = [windows.tool("python"), "scripts\\exercise", *args]
        return command(*line, status=status, cwd=handout, env=env, input="").stdout

    return run


def test_a_student_on_windows(student, handout):
    assert "A thread is blocked on LSample$Printer;" in student("run", "hello")
    assert "hello/1: wrong" in student("check", "hello/1", status=1)
    assert "GetThreadInfo" in student("show", "hello/1") and student("hint", "hello/1")

    firsts = [f"{chapter}/1" for chapter in CHAPTERS]
    exercise_command("solve", *firsts, "--work", handout)
    for name in firsts:
        assert student("check", name) == f"{name}: right\n"

    lesson = handout / "course/01-hello/lesson.c"
    lesson.write_text(lesson.read_text().replace("(unsigned char *)info.name", "NULL"))
    assert "GetThreadInfo never went to Deallocate" in student("check", "hello/1", status=1)
    student("reset", "hello")
    assert lesson.read_text() == (ROOT / "course/01-hello/lesson.c").read_text()
