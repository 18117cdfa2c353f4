"""hotSwap refuses the edits that a running program would not survive, and makes the others."""

import re
import shutil
from pathlib import Path

import pytest
from harness import CLASSES, build_jdk, command
from languages import compiled, compiler_and_library
from swap_cases import JAVA, LANGUAGES, Refused

NAME = "hotSwap"


def build(root, suffix):
    """The directories with the old and the new classes of a language's cases."""
    cases, imports, head = LANGUAGES[suffix]
    texts = {name: f"{head.format(name)} {{\n{case[0]}\n}}\n" for name, case in cases.items()}
    if suffix != "java":
        texts = {"Swaps": "".join(texts.values())}
    for side in "1", "2":
        (root / side).mkdir()
        sources = [root / side / f"{name}.{suffix}" for name in texts]
        for path, text in zip(sources, texts.values()):
            path.write_text(re.sub("«(.*?)¦(.*?)»", rf"\{side}", f"{imports}\n{text}"))
        if suffix == "java":
            command(build_jdk().tool("javac"), "--release", "8", *sources)
        yield root / side if suffix == "java" else compiled(sources[0])


@pytest.fixture(scope="module")
def java(tmp_path_factory):
    return list(build(tmp_path_factory.mktemp("java"), "java"))


def says(jvm, name):
    jvm.tell(name)
    return re.findall(r"^says (.*)", jvm.stdout, re.M)[-1]


def patch(name, classes):
    """A directory with the new files of one case."""
    Path(name).mkdir()
    for path in [classes / f"{name}.class", *classes.glob(f"{name}$*.class")]:
        shutil.copy(path, name)
    return f"dir={name}"


def try_cases(jvm, cases, new):
    for name, (_, before, after) in cases.items():
        assert says(jvm, name) == before, name
        result = jvm.attach(NAME, patch(name, new), status=None)
        if isinstance(after, Refused):
            assert result.returncode == 1 and after in result.stderr, (name, result)
        else:
            assert result.returncode == 0 and "hotSwap:" not in result.stderr, (name, result)
        if name != "PauseAdded":  # it goes on to its next step
            assert says(jvm, name) == (before if isinstance(after, Refused) else after), name


@pytest.mark.jdks(8, 17, 25)
def test_java(jdk, launch, java):
    jvm = launch(jdk, "-Xmx128m", "Applications", java[0])
    try_cases(jvm, JAVA, java[1])
    jvm.finish()


@pytest.mark.parametrize("other", ["mtrace", "minst", "heapTracker"])
def test_probes_do_not_disturb_the_comparison(newest_jdk, launch, java, other):
    jvm = launch(newest_jdk, "-Xmx128m", "Applications", java[0])
    options = "exact," * (other == "heapTracker") + "file=out"
    jvm.attach(other, f"{options},include={';'.join(JAVA)}")
    try_cases(jvm, JAVA, java[1])
    jvm.finish()


@pytest.mark.parametrize("suffix", ["kt", "scala", "groovy"])
def test_other_languages(jdk8, newest_jdk, launch, tmp_path, suffix):
    old, new = build(tmp_path, suffix)
    library = compiler_and_library(f".{suffix}")[1]
    for jdk in [jdk8] if suffix == "groovy" else [jdk8, newest_jdk]:  # Debian's Groovy is old
        jvm = launch(jdk, "-Xmx128m", "-cp", f"{CLASSES}:{library}", "Applications", old)
        try_cases(jvm, LANGUAGES[suffix][0], new)
        jvm.finish()
        for name in LANGUAGES[suffix][0]:
            shutil.rmtree(name)


def test_a_class_file_without_its_nested_ones(newest_jdk, launch, java):
    jvm = launch(newest_jdk, "-Xmx128m", "Applications", java[0])
    for name, reason in ("CaseAdded", "CaseAdded$1.class, is not"), ("ClassesMoved", "renumbered"):
        says(jvm, name)
        Path(name).mkdir()
        shutil.copy(java[1] / f"{name}.class", name)
        assert reason in jvm.attach(NAME, f"dir={name}", status=1).stderr
    jvm.finish()


def test_a_class_that_is_not_loaded_has_no_state_to_lose(newest_jdk, launch, java):
    jvm = launch(newest_jdk, "-Xmx128m", "Applications", java[0])
    jvm.attach(NAME, f"dir={java[1]}")
    assert (says(jvm, "CaseAdded"), says(jvm, "CaptureAdded")) == ("dhm", "n5")
    assert "Redefined" not in jvm.attach(NAME, f"dir={java[1]}").stdout
    jvm.finish()
