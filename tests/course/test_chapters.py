"""Each lesson gives the right numbers, stays a lesson, and is what its chapter shows."""

import random
import re
from pathlib import Path

import pytest
from course_fixtures import CHAPTERS, EXERCISES, builder_for
from harness import COLLECTORS, ROOT
from runner.lab import Lab

ALLOWED = """agent_init AGENT_OK agent_read_options agent_option agent_enter agent_leave
    agent_sections_open agent_sections_close agent_jvm agent_options agent_sections""".split()

each_chapter = pytest.mark.parametrize("chapter", CHAPTERS)


def read(chapter, name):
    return (CHAPTERS[chapter] / name).read_text()


def blocks(chapter, language):
    return re.findall(rf"^```{language}\n(.*?)^```", read(chapter, "README.md"), re.M | re.S)


@each_chapter
@pytest.mark.quick
@pytest.mark.every_jdk
def test_a_lesson_gives_the_right_numbers(chapter, jdk):
    exercise = next(e for e in EXERCISES if e.chapter == chapter)
    builder = builder_for(jdk)
    agent = builder.answer(exercise, ROOT, Path.cwd(), refereed=True)
    assert agent.warnings == ""
    lab = Lab(builder, agent, Path.cwd(), random.randrange(10**6))
    options, launch = [], lab.launch
    lab.launch = lambda given, words: options.append(given) or launch(given, words)
    exercise.checks.check_lesson(lab)
    assert "" in options, "every answer must also be run with no options"


@each_chapter
def test_a_lesson_runs_its_sample_under_each_collector(chapter, newest_jdk):
    exercise = next(e for e in EXERCISES if e.chapter == chapter)
    builder = builder_for(newest_jdk)
    agent = builder.answer(exercise, ROOT, Path.cwd(), refereed=False)
    sample = ["-cp", builder.classes([exercise.home / "Sample.java"]), "Sample"]
    for name in newest_jdk.collectors:
        flags = ["-Xverify:all", "-Xmx256m", *COLLECTORS[name], *agent.jvm_flags("")]
        assert newest_jdk.run(*flags, *sample).stdout


@each_chapter
@pytest.mark.quick
def test_a_lesson_stays_a_lesson(chapter):
    source = read(chapter, "lesson.c")
    assert 60 <= len(source.splitlines()) <= 130
    assert set(re.findall(r"\b(?:agent|AGENT|instrument)_\w+", source)) <= set(ALLOWED)
    assert ".VMInit = on_vm_init" in source and ".VMDeath = on_vm_death" in source


@each_chapter
@pytest.mark.quick
def test_a_chapter_shows_the_whole_lesson_as_it_is(chapter):
    rest = read(chapter, "lesson.c")
    for block in blocks(chapter, "c"):
        assert block in rest
        rest = rest.replace(block, "", 1)
    rest = re.sub(r"\A/\*.*?\*/", "", rest, flags=re.S)
    assert [line for line in rest.splitlines() if line and not line.startswith("#include")] == []
    java = "".join(path.read_text() for path in CHAPTERS[chapter].glob("*.java"))
    assert [block for block in blocks(chapter, "java") if block not in java] == []


@each_chapter
@pytest.mark.quick
def test_a_chapter_has_its_parts(chapter):
    text = read(chapter, "README.md")
    assert re.findall("^## (.*)", text, re.M)[-2:] == ["Exercises", "What the lesson leaves out"]
    assert f"$ scripts/exercise run {chapter}" in blocks(chapter, "console")[0]
    assert chapter == "hello" or f"](../../{chapter}/README.md" in text.split("\n## ")[-1]
    used = set(re.findall(r"\[([^]]+)\](?![(:])", re.sub(r"```.*?```", "", text, flags=re.S)))
    assert set(re.findall(r"^\[(.*?)\]: ", text, re.M)) <= used


@pytest.mark.quick
def test_each_exercise_has_a_task_and_a_hint():
    assert [str(e) for e in EXERCISES if not e.task or not e.hint] == []
