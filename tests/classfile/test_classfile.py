"""The class rewriter's output, judged by the JVM's verifier and by exact counts."""

import re
import shutil
import zipfile
from pathlib import Path

import pytest

from harness import BUILD, CLASSES, JARS, REAL_PROGRAMS, ROOT, build_jdk, command

SOURCES = ROOT / "tests/classfile"
TOO_LONG = "the code would be longer than 65535 bytes"
TOO_FAR = "a branch would be out of reach"
FINALIZER = "a probe in an empty finalizer would make objects finalizable"


@pytest.fixture(scope="session")
def tools(tmp_path_factory):
    """A class path with the Java programs of tests/classfile."""
    directory = tmp_path_factory.mktemp("classfile")
    path = f"{directory}:{CLASSES}:{JARS / 'asm.jar'}"
    flags = ["--release", "8", "-g", "-Xlint:all,-options,-path", "-Werror", "-cp", path]
    command(build_jdk().tool("javac"), *flags, "-d", directory, *SOURCES.glob("*.java"))
    return path


def rewrite(*args):
    """Returns the files changed, and the reason for each method skipped."""
    output = command(BUILD / "tests/classfile/rewrite_classes", *args).stdout
    skipped = dict(re.findall(r"^skipped (\S+): (.*)", output, re.M))
    return re.findall(r"^changed (.*)", output, re.M), skipped


def copy_classes(path, pattern, to="."):
    for directory in path.split(":"):
        for file in Path(directory).glob(pattern):
            shutil.copy(file, to)


def record(jdk, tools, *args):
    """Runs main classes from this directory, and returns their output and the probes' counts."""
    output = jdk.run("-Xverify:all", "-Xss16m", "-cp", f".:{tools}", "Recorder", *args).stdout
    counts = {label: int(n) for n, label in re.findall(r"^count (\d+) (.*)", output, re.M)}
    return re.sub(r"(?m)^count .*\n", "", output), counts


def starting(counts, prefix):
    return {label[len(prefix) :]: n for label, n in counts.items() if label.startswith(prefix)}


def total(counts, prefix):
    return sum(starting(counts, prefix).values())


def line_of(file, text):
    lines = file.read_text().splitlines()
    return f"{file.name}:{next(n for n, line in enumerate(lines, 1) if text in line)}"


def test_frames_are_counted_exactly(jdk, tools):
    copy_classes(tools, "Frames*.class")
    assert rewrite("probe", "Recorder", ".")[1] == {}
    output, counts = record(jdk, tools, "Frames")
    assert output == "OK\n"

    for method, expected in {
        "Frames.loopAtZero": [1000, 1000, 0],
        "Frames.dense": [1000, 1000, 0],
        "Frames.sparse": [1000, 1000, 0],
        "Frames.pending": [1000, 1000, 0],
        "Frames.thrower": [1000, 750, 250],
        "Frames.relay": [1000, 750, 250],
        "Frames.locked": [1000, 750, 250],
        "Frames.gate": [1000, 900, 100],
        "Frames$Kid.<init>": [1000, 800, 100],  # no handler may see the 100 from inside super()
        "Frames$Base.<init> (LFrames$Base;I)V": [900, 800, 100],
        "Frames$Base.<init> ()V": [1000, 1000, 0],
        "Frames$Box.<init>": [1000, 1000, 0],
    }.items():
        found = [total(counts, f"{kind} {method}") for kind in ("entry", "return", "throw")]
        assert found == expected, method
    assert counts["throw Frames.relay (I)V java.lang.RuntimeException"] == 250

    frames = ROOT / "tests/java/cases/Frames.java"
    box = f"Frames.pending Frames$Box/0 @0 {line_of(frames, 'new Box')}"
    base = f"Frames$Kid.<init> Frames$Base/0 @1 {line_of(frames, 'new Base')}"
    assert counts[f"new {box}"] == counts[f"constructed {box} Frames$Box"] == 1000
    assert counts[f"new {base}"] == counts[f"constructed {base} Frames$Base"] == 1000
    assert total(counts, "constructed Frames$Kid.<init>") == 1000  # super() is no allocation
    assert total(counts, "new Frames.main Frames$Kid") == 1000
    assert total(counts, "constructed Frames.main Frames$Kid") == 800
    assert counts["before Frames.relay Frames.thrower(I)V"] == 1000
    assert counts["after Frames.relay Frames.thrower(I)V"] == 750
    assert counts["after Frames.main Frames.pending(I)LFrames$Box; Frames$Box"] == 1000
    assert counts["store Frames.<clinit> BOOM null -1 java.lang.RuntimeException"] == 1


def test_probes_get_their_operands_and_the_program_notices_nothing(jdk, tools):
    copy_classes(tools, "Sites*.class")
    original = record(jdk, tools, "Sites")[0]
    assert original.count("(Sites.java:") == 6 and "stored objects die: true" in original
    assert rewrite("probe", "Recorder", ".")[1] == {}
    output, counts = record(jdk, tools, "Sites")
    assert output == original

    def line(text):
        return line_of(SOURCES / "Sites.java", text)

    assert starting(counts, "store Sites.stores ") == {
        "shared null -1 java.lang.String": 1,
        "field Sites -1 [Ljava.lang.Object;": 1,
        "[] [Ljava.lang.Object; 2 Sites": 1,
    }
    assert starting(counts, "store Sites$Inner.<init> ") == {
        "this$0 null -1 Sites": 1,
        "own Sites$Inner -1 [Ljava.lang.Object;": 1,
    }
    assert starting(counts, "array Sites.arrays ") == {
        f"[I/1 @1 {line('new int[')} [I": 1,
        f"[Ljava/lang/String;/1 @5 {line('new String[')} [Ljava.lang.String;": 1,
        f"[[J/1 @10 {line('new long[')} [[J": 1,
        f"[[[B/2 @16 {line('new byte[')} [[[B": 1,
    }
    assert starting(counts, "constructed Sites.nested java/lang/") == {
        f"StringBuilder/0 @0 {line('new StringBuilder')} java.lang.StringBuilder": 1,
        f"String/0 @4 {line('new StringBuilder')} java.lang.String": 1,
    }
    assert counts["after Sites.arrays [I.clone()Ljava/lang/Object; [I"] == 1
    assert (
        counts["after Sites.lambda .get(Ljava/lang/Object;)Ljava/util/function/Supplier; Sites+"]
        == 1
    )


def test_probes_get_results_a_new_this_and_what_they_kept(jdk, tools):
    copy_classes(tools, "Results*.class")
    original = record(jdk, tools, "Results")[0]
    assert rewrite("probe", "Recorder", ".")[1] == {}
    output, counts = record(jdk, tools, "Results")
    assert output == original

    assert starting(counts, "result Results.") == {
        "aBoolean 1": 1,
        "aByte -2": 1,
        "aChar 65535": 1,
        "aShort -300": 1,
        f"anInt {-(2**31)}": 1,
        "anInt 7": 1,
        f"aLong {2**32 + 2}": 1,
        "aFloat 1.5": 1,
        "aDouble -2.25E300": 1,
        "anArray [I": 1,
        "anArray null": 1,
    }
    assert starting(counts, "initialised Results$") == {
        "Base.<init> (Ljava/lang/Object;)V stage 0 Results$Base": 1,
        "Base.<init> (Ljava/lang/Object;)V stage 0 Results$Kid": 2,
        "Kid.<init> (Z)V stage 1 Results$Kid": 1,
        "Kid.<init> ()V stage 2 Results$Kid": 1,
        "Kid.<init> (Ljava/lang/String;)V stage 1 Results$Kid": 1,
    }
    assert starting(counts, "kept-at-return Results.wide ") == {"java.lang.String": 1}
    assert starting(counts, "kept-at-throw Results.wide ") == {"java.lang.StringBuilder": 1}
    # One exception comes before super(), and one after it.
    assert starting(counts, "kept-at-throw Results$Kid.<init> ") == {
        "null": 1,
        "java.lang.String": 1,
    }


@pytest.mark.parametrize("flag", ["-g", "-parameters", "-g:none"])
def test_arguments_have_the_names_that_javac_kept(newest_jdk, tools, flag):
    command(build_jdk().tool("javac"), "--release", "8", flag, "-d", ".", SOURCES / "Results.java")
    assert rewrite("probe", "Recorder", ".")[1] == {}
    counts = record(newest_jdk, tools, "Results")[1]
    for method, names in {
        "Results.wide": "big,small,ratio,last",
        "Results.own": "this,ratio,last",
        "Results$Kid.<init>": "this,text",
    }.items():
        expected = re.sub(r"\b(?!this)\w+", "?", names) if flag == "-g:none" else names
        assert {label.split()[0] for label in starting(counts, f"arguments {method} ")} == {
            expected
        }


@pytest.mark.every_jdk
def test_every_version_and_code_that_javac_never_writes(jdk, tools):
    versions = range(45, jdk.version + 45)
    jdk.run("-cp", tools, "Unusual", versions[-1])
    assert not [method for method in rewrite("probe", "Recorder", ".")[1] if method[0] == "V"]
    counts = record(jdk, tools, *(f"V{version}" for version in versions))[1]

    for version in versions:
        name = f"V{version}"
        calls = 5 + (version <= 50) + (version >= 55)
        assert total(counts, f"entry {name}.") == total(counts, f"return {name}.") == calls
        assert starting(counts, f"constructed {name}.withoutDup ") == {
            "java/lang/Object/0 @2 ?:-1": 1
        }
        assert starting(counts, f"constructed {name}.crossed ") == {
            "java/lang/Object/0 @0 ?:-1 java.lang.Object": 1,
            "java/util/Stack/0 @3 ?:-1 java.util.Stack": 1,
        }
        assert counts[f"store {name}.<init> field null -1 java.lang.String"] == 1
        # Not the constructor (Z)V, which moves `this`.
        assert starting(counts, f"initialised {name}.") == {f"<init> (I)V {name}": 1}
        if version <= 50:
            assert counts[f"store {name}.subroutine [] [Ljava.lang.Object; 0 null"] == 2
            assert (
                counts[f"constructed {name}.subroutine java/lang/Object/0 @6 ?:-1 java.lang.Object"]
                == 1
            )


def test_what_hits_a_limit_is_named_and_still_runs(jdk, tools):
    jdk.run("-cp", tools, "Unusual", 0)
    assert rewrite("probe", "Recorder", ".")[1] == {
        "GenCode.run": TOO_LONG,
        "GenBranch.run": TOO_FAR,
        "GenPool.run": "the constant pool is full",
        "GenPool.small": "the constant pool is full",
        "GenStack.run": "the operand stack would be deeper than 65535 slots",
    }
    counts = record(jdk, tools, "RunLimits")[1]
    assert {label: n for label, n in counts.items() if not label.startswith("result ")} == {
        f"{kind} Gen{name}.small (I)I": 100
        for kind in ("entry", "return")
        for name in ("Code", "Branch", "Stack")
    }


def extract_jar(jar):
    with zipfile.ZipFile(jar) as archive:
        archive.extractall("classes", [n for n in archive.namelist() if "META-INF" not in n])


def extract_boot_classes(jdk, prefix=""):
    """Returns the flag that makes the JVM take them from the directory `classes`."""
    if jdk.version == 8:
        with zipfile.ZipFile(next(jdk.home.glob("**/lib/rt.jar"))) as archive:
            archive.extractall("classes", [n for n in archive.namelist() if n.startswith(prefix)])
        return "-Xbootclasspath/p:classes"
    only = f"--include=regex:/java.base/{prefix}.*class"
    command(jdk.tool("jimage"), "extract", only, next(jdk.home.glob("**/lib/modules")))
    Path("java.base").rename("classes")
    Path("classes/module-info.class").unlink(missing_ok=True)
    return "--patch-module=java.base=classes"


def verify(jdk, *flags):
    """Returns the error of each class in `classes` that has one."""
    if jdk.version == 8:  # whose table of symbols does not grow, and gets slow
        flags += "-XX:+UnlockExperimentalVMOptions", "-XX:SymbolTableSize=1000003"
    output = jdk.run("-Xverify:all", "-Xshare:off", *flags, "Verify", "classes").stdout
    failures = dict(re.findall(r"^failed (\S+) (.*)", output, re.M))
    assert output.count("verified ") + len(failures) == len(list(Path("classes").rglob("*.class")))
    return failures


def probe_everything(hooks, at_least):
    changed, skipped = rewrite("probe", hooks, "classes")
    assert len(changed) >= at_least
    assert set(skipped.values()) <= {TOO_LONG, TOO_FAR, FINALIZER}
    assert len(skipped) < len(changed) / 100


def test_the_jvm_boots_on_its_rewritten_classes_and_verifies_them(jdk, tools):
    flag = extract_boot_classes(jdk)
    probe_everything("java/lang/Silent", at_least=5000)
    copy_classes(tools, "Silent.class", "classes/java/lang")
    rewrite("rename", "Silent", "java/lang/Silent", "classes/java/lang/Silent.class")
    assert verify(jdk, flag, "-cp", tools) == {}
    shutil.rmtree("classes")


@pytest.mark.parametrize("jar, at_least", [("guava", 1700), ("js", 450), ("h2", 900)])
def test_libraries_verify(jdk, tools, jar, at_least):
    if jar == "h2" and jdk.version < REAL_PROGRAMS["h2"][1]:
        pytest.skip("H2 needs a later JDK")
    extract_jar(JARS / f"{jar}.jar")
    probe_everything("Silent", at_least)
    assert verify(jdk, "-cp", tools) == {}


def test_a_wrong_probe_fails_the_same_check(jdk, tools):
    flag = extract_boot_classes(jdk, "java/util/Timer")
    rewrite("break", "java/lang/Silent", "classes")
    assert "VerifyError" in verify(jdk, flag, "-cp", tools)["java.util.Timer"]

    shutil.rmtree("classes/java")
    copy_classes(tools, "Frames*.class", "classes")
    assert len(rewrite("break", "Silent", "classes")[0]) == 4
    errors = verify(jdk, "-cp", tools).values()
    assert [error.split(":")[0] for error in errors] == ["java.lang.VerifyError"] * 4
