"""A student on Windows: a handout, with Python, GCC and a JDK for Windows, all under wine."""

import os
from pathlib import Path

import pytest
from course_fixtures import exercise_command, repository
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
    env = {name: value for name, value in os.environ.items() if name not in ("AGENTS_BUILD", "CC")}
    env["WINEPATH"] = f"{windows_path(tools)};{windows_path(tools / 'Library/mingw-w64/bin')}"
    env["JAVA_HOME"] = windows_path(windows.real_home)
    windows.wrap("cmd", f"{windows.wine} cmd")

    def run(*args, status=0):
        """Under wine, Python cannot write to a file that was opened outside."""
        line = ["python", "scripts\\exercise", *args, ">", "said.txt", "2>&1", "<", "NUL"]
        result = command(windows.tool("cmd"), "/c", *line, status=None, cwd=handout, env=env)
        said = (handout / "said.txt").read_text()
        assert result.returncode == status, said
        return said

    return run


def test_a_student_on_windows(student, handout):
    assert "A thread is blocked on LSample$Printer;" in student("run", "hello")
    assert "hello/1: wrong" in student("check", "hello/1", status=1)
    assert "GetThreadInfo" in student("show", "hello/1") and student("hint", "hello/1")

    # Between them these have the library, an agent thread, files, a hook, the rewriter and a crash.
    solved = ["hello/1", "hotSwap/1", "parkers/1", "broken/4"]
    assert "Expected: no crash" in student("check", "broken/4", status=1)
    exercise_command("solve", *solved, "--work", handout)
    for name in solved:
        assert student("check", name).endswith(f"{name}: right\n")

    lesson = handout / "course/01-hello/lesson.c"
    lesson.write_text(lesson.read_text().replace("(unsigned char *)info.name", "NULL"))
    assert "GetThreadInfo never went to Deallocate" in student("check", "hello/1", status=1)
    student("reset", "hello")
    assert lesson.read_text() == (ROOT / "course/01-hello/lesson.c").read_text()
