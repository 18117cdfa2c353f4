"""scripts/exercise, as a student and a teacher use it."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from course_fixtures import EXERCISES, exercise_command, repository
from harness import ROOT, assert_no_trouble, command

HELLO = "course/01-hello/lesson.c"
NAME_BY_HAND = """
    jvmtiThreadInfo info;
    (*jvmti)->GetThreadInfo(jvmti, thread, &info);
    printf("Its name is %s\\n", info.name);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)info.name);
"""


def student(name, *folders):
    for folder in folders or ["01-hello"]:
        shutil.copytree(ROOT / "course" / folder, Path(name, "course", folder))
    return Path(name).resolve()


def edit(path, old, new):
    text = Path(path).read_bytes()
    assert old.encode() in text
    Path(path).write_bytes(text.replace(old.encode(), new.encode(), 1))


def answer_by_hand(work, answer=NAME_BY_HAND):
    edit(
        work / HELLO, "(unsigned char *)signature));\n", f"(unsigned char *)signature));\n{answer}"
    )


def test_a_class_is_marked():
    works = [student(name) for name in ("ada", "bob", "cy", "dan")] + [
        student("eve", "02-template")
    ]
    exercise_command("solve", "Hello/1", "hello/2", "--work", "ada")
    Path("cy", HELLO).write_text("oops")
    answer_by_hand(works[3], f"{NAME_BY_HAND}int unused;")
    Path("dan/course/01-hello").rename("dan/01-hello")  # just the chapter's directory
    Path("dan/course").rmdir()

    said = exercise_command("check", "hello/1", "--json", "--work", *works, status=1).stdout
    results = [json.loads(line) for line in said.splitlines()]
    assert [r["result"] for r in results] == ["right", "wrong", "not built", "right", "missing"]
    assert [r["work"] for r in results] == list(map(str, works))
    assert "oops" in results[2]["came"] and "unused" in results[3]["warnings"]

    table = exercise_command("check", "hello", "template/1", "--work", *works, status=1).stdout
    assert table.endswith(
        "\n"
        "     hello  template  right\n"
        "     1 2 3  1         of 4\n"
        "ada  + + x  .         2\n"
        "bob  x x x  .         0\n"
        "cy   ! ! !  .         0\n"
        "dan  + x x  .         1\n"
        "eve  . . .  x         0\n"
        "\n"
        "+ right    x wrong    ! not built    . missing\n"
    )


def test_the_table_of_the_whole_course_fits_a_terminal():
    for name in "ab":
        Path(name).mkdir()
    table = exercise_command("check", "--work", "a", "b", status=1).stdout.split("\n\n", 1)[1]
    assert max(map(len, table.splitlines())) <= 100
    assert sum(row.count(".") for row in re.findall("^b .*", table, re.M)) == len(EXERCISES)


@pytest.mark.quick
def test_a_hint_comes_only_when_it_is_asked_for():
    said = exercise_command("check", "hello/2", status=1).stdout
    assert "Expected: A thread has entered" in said and "needs a callback" not in said
    assert said.endswith("For a hint: scripts/exercise hint hello/2\n")
    assert "needs a callback" in exercise_command("hint", "hello/2").stdout
    task = exercise_command("show", "hello/2").stdout
    assert "Print `A thread has entered" in task and "Its name" not in task and "@@" not in task


def test_show_prints_the_solution_on_request():
    solution = exercise_command("show", "hello/2", "--solution").stdout
    assert "\n+        .MonitorContendedEntered = on_contended_entered,\n" in solution


@pytest.mark.quick
def test_names_as_people_type_them():
    assert exercise_command("list").stdout.split() == list(map(str, EXERCISES))
    hints = exercise_command("hint", "heapViewer").stdout
    for name in (
        " HEAPVIEWER ",
        "04-heapViewer",
        "course/04-heapViewer/",
        ".\\course\\04-heapviewer",
    ):
        assert exercise_command("hint", name).stdout == hints
    assert "the nearest is hello/1" in exercise_command("check", "helo/1", status=2).stderr
    assert (
        "as in template=limit=2" in exercise_command("run", "template", "limit=2", status=2).stderr
    )
    assert "name one, as in broken/1" in exercise_command("run", "broken", status=2).stderr


def test_run_gives_flags_to_the_jvm_of_java_home(newest_jdk):
    env = {**os.environ, "JAVA_HOME": str(newest_jdk.home)}
    result = exercise_command("run", "hello", "-Xcheck:jni", "-XshowSettings:properties", env=env)
    assert "A thread is blocked on LSample$Printer;" in result.stdout
    assert f"java.home = {newest_jdk.home.resolve()}" in result.stderr
    assert_no_trouble(result.stdout + result.stderr)


def test_a_seed_repeats_the_numbers():
    first = json.loads(exercise_command("check", "hello/1", "--json", status=1).stdout)
    again = exercise_command("check", "hello/1", "--seed", first["seed"], status=1).stdout
    assert f"Expected: {first['expected'][0]}" in again


def test_a_kept_run_can_be_repeated(monkeypatch):
    monkeypatch.setenv("TMPDIR", str(Path.cwd()))
    result = json.loads(exercise_command("check", "broken/4", "--keep", "--json", status=1).stdout)
    assert list(Path(result["directory"]).glob("hs_err_pid*.log"))
    source = (ROOT / "course/broken/messages.c").read_text().splitlines()
    assert f"at messages.c:{source.index('    *total += length;') + 1} " in result["came"]
    again = command("sh", "-c", result["command"], status=None, cwd=result["directory"])
    assert "on_exception" in again.stdout and again.returncode != 0


def test_solve_keeps_what_the_student_wrote():
    source = student("work") / HELLO
    mine = source.read_bytes().replace(b"\n", b"\r\n") + b"/* caf\xe9 */\r\n"
    source.write_bytes(mine)
    assert "lesson.c.1.orig" in exercise_command("solve", "hello/1", "--work", "work").stdout
    assert Path(f"{source}.1.orig").read_bytes() == mine and b"caf\xe9" in source.read_bytes()
    assert exercise_command("check", "hello/1", "--work", "work").stdout == "hello/1: right\n"

    edit(source, "on_vm_death(", "bye(")
    edit(source, "= on_vm_death", "= bye")
    renamed = source.read_bytes()
    assert "on_vm_death" in exercise_command("solve", "hello/2", "--work", "work", status=2).stderr
    assert source.read_bytes() == renamed


@pytest.mark.parametrize("is_right", [True, False])
def test_solve_makes_no_answer_worse(is_right):
    work = student("work")
    answer_by_hand(work, NAME_BY_HAND if is_right else 'puts("Its name is unknown");')
    before = (work / HELLO).read_text()
    result = exercise_command("solve", "hello/1", "--work", work, status=0 if is_right else 2)
    assert "right already" in result.stdout if is_right else "reset hello/1" in result.stderr
    assert (work / HELLO).read_text() == before


def test_reset_brings_back_the_originals_and_loses_nothing():
    work = student("work", "01-hello", "broken")
    answer_by_hand(work)
    mine = (work / HELLO).read_text()
    Path("work/course/01-hello/more.c").write_text("int more;")
    for name in "pages", "pauses":
        Path(f"work/course/broken/{name}.c").write_text("mine")
    exercise_command("reset", "hello/2", "broken/1", "--work", work)
    for path in HELLO, "course/broken/pages.c":
        assert (work / path).read_text() == (ROOT / path).read_text()
    assert Path(f"work/{HELLO}.1.orig").read_text() == mine
    assert [p.name for p in work.glob("course/01-hello/more*")] == ["more.c.1.orig"]
    assert Path("work/course/broken/pauses.c").read_text() == "mine"
    assert "nothing differs" in exercise_command("reset", "hello", "--work", work).stdout


def test_a_handout_has_no_solution_and_no_trial_answer():
    teacher, out = repository("teacher"), Path("handout").resolve()
    exercise_command("solve", "hello/1", "project/2", root=teacher)
    for trial in "course/02-template/lesson.c", "course/broken/pages.c", "course/mine.c", "notes":
        with open(teacher / trial, "a") as file:
            file.write("/* my secret attempt */")
    command("git", "add", "course/mine.c", cwd=teacher)
    assert "course/01-hello/lesson.c" in exercise_command("handout", out, root=teacher).stdout

    everything = b"".join(path.read_bytes() for path in out.rglob("*") if path.is_file())
    for secret in (
        "my secret attempt",
        '"Its name is %s',
        '"%s: line %d never ran',
        "\n@solution ",
    ):
        assert secret.encode() not in everything
    assert not [p for p in ("course/solutions", ".git", "build") if (out / p).exists()]
    assert "no solutions" in exercise_command("solve", "hello/1", root=out, status=2).stderr
    assert "exists already" in exercise_command("handout", out, root=teacher, status=2).stderr

    answer_by_hand(out)
    assert exercise_command("check", "hello/1", root=out).stdout == "hello/1: right\n"
    exercise_command("reset", "hello", root=out)
    assert (out / HELLO).read_text() == (ROOT / HELLO).read_text()

    command("git", "commit", "--all", "--message=Solve", cwd=teacher)
    refusal = exercise_command("handout", "second", root=teacher, status=2).stderr
    assert "has the solution of hello/1:" in refusal and not Path("second").exists()


def test_a_first_command_builds_only_what_it_needs():
    project = repository("project")
    env = {name: value for name, value in os.environ.items() if name != "AGENTS_BUILD"}

    def run(*args):
        result = command(*args, cwd=project, env=env)
        return result, {path.name for path in project.glob("build/**/*.o")}

    result, objects = run("scripts/run", "hello")
    assert "Goodbye, JVM" in result.stdout and not objects
    result, objects = run("scripts/exercise", "run", "template=limit=0")
    assert f"Building agent_util: {len(objects)} of {len(objects)} files" in result.stderr
    assert "threads started" in result.stdout and "gzip.o" not in objects

    (project / HELLO).write_text("a mistake, which holds up no agent")
    result, objects = run("scripts/run", "heapViewer")
    assert "Building: step 25 of " in result.stderr and "LSample$Session;" in result.stdout
    assert [path.name for path in project.glob("build/*/*.so")] == ["libheapViewer.so"]
    assert run("scripts/run", "heapViewer")[0].stderr == ""
    command("scripts/attach", os.getpid(), "gctest", cwd=project, env=env, status=1)  # no JVM
    assert (project / "build/gctest/libgctest.so").exists()


@pytest.mark.parametrize(
    "old, new, finding",
    [
        ("    {0},\n", "", "must be {0}"),
        ("    {0},\n", '    {0},\n    {"more", NULL, "", .number = &limit},\n', "must be {0}"),
        ("    agent_leave();\n", "", "never agent_leave"),
        (
            "info.name));\n",
            "info.name));\n(*jvmti)->Deallocate(jvmti, (void *)info.name);",
            "twice",
        ),
        ("info.name));\n", 'info.name));\n(*jvmti)->Deallocate(jvmti, strdup(""));', "go to free"),
        (
            "    agent_sections_open();\n",
            "agent_sections_open();"
            '(*jni)->GetStringUTFChars(jni, (*jni)->NewStringUTF(jni, "a"), NULL);',
            "never went to ReleaseStringUTFChars",
        ),
    ],
)
def test_a_broken_rule_is_named(old, new, finding):
    source = student("work", "02-template") / "course/02-template/lesson.c"
    edit(source, old, new)
    edit(source, "#include <stdio.h>", "#include <stdio.h>\n#include <string.h>")
    assert finding in exercise_command("check", "template/2", "--work", "work", status=1).stdout
