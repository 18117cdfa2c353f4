"""Builds a lesson or an answer. It takes a C compiler and a JDK, and no Meson: so a student's first
command builds only what it needs, and a mistake in one lesson holds up no other."""

import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from runner.exercises import COURSE, ROOT, Exercise, Refusal

CACHE = ROOT / os.environ.get("AGENTS_BUILD", "build") / "course-cache"
UTIL, REWRITER = ROOT / "agent_util", ROOT / "agent_util/instrument/classfile"
REFEREE, PROGRAMS = COURSE / "runner/referee", COURSE / "runner/programs"
CHECKER, STAND_INS = ROOT / "jvmtiCheck", COURSE / "runner/stand-ins"

# The parts of agent_util that a lesson may use: options, error checks and critical sections.
UTIL_FILES = """jvm/checks.c jvm/critical.c options/options.c options/words.c output/log.c
    output/memory.c output/terminal.c output/text.c""".split()
# The further parts that jvmtiCheck needs. The stand-ins spare a student uthash and zlib.
CHECKERS_UTIL_FILES = """jvm/calls.c jvm/collection.c jvm/environment.c jvm/fields.c jvm/filters.c
    jvm/flags.c jvm/frames.c jvm/jdk.c jvm/names.c jvm/worker.c lifecycle/exhaustion.c
    lifecycle/lifecycle.c lifecycle/run.c options/filter.c output/earlier.c output/errors.c
    output/file.c output/json.c output/layout.c output/output.c output/rows.c output/series.c
    output/spool.c output/types.c output/wrap.c profile/report.c""".split()
FLAGS = ["-std=c11", "-g", "-D_GNU_SOURCE", "-Wall", "-Wextra", "-Wno-unused-parameter"]

if sys.platform == "win32":
    COMPILER, SUFFIX, JDK_HEADERS = "gcc", ".dll", "win32"
    UTIL_FILES += [f"os/windows{part}.c" for part in ("", "_files", "_libc", "_text")]
    FLAGS += ["-D_WIN32_WINNT=0x0A00", "-D__USE_MINGW_ANSI_STDIO=1"]  # Windows 10, and C's printf
    LINK_FLAGS = ["-static", "-lws2_32"]
elif sys.platform == "darwin":
    COMPILER, SUFFIX, JDK_HEADERS = "cc", ".dylib", "darwin"
    UTIL_FILES += ["os/posix.c", "os/posix_files.c"]
    FLAGS += ["-fPIC", "-fvisibility=hidden"]
    LINK_FLAGS = []
else:
    COMPILER, SUFFIX, JDK_HEADERS = "cc", ".so", "linux"
    UTIL_FILES += ["os/posix.c", "os/posix_files.c"]
    FLAGS += ["-fPIC", "-fvisibility=hidden"]
    LINK_FLAGS = ["-pthread", "-ldl", "-lm", "-Wl,--no-undefined"]


class NotBuilt(Exception):
    """The code does not compile or link. The text is what the compiler said."""


@dataclass
class Agent:
    library: Path
    hook: Path | None  # the directory with Hook.class, if the agent has a Hook.java
    warnings: str
    subject: Path | None = None  # another agent, for a lesson that watches one

    def jvm_flags(self, options: str) -> list[str]:
        boot_class_path = [f"-Xbootclasspath/a:{self.hook}"] if self.hook else []
        own = f"-agentpath:{self.library}" + (f"={options}" if options else "")
        return [*boot_class_path, own, *([f"-agentpath:{self.subject}"] if self.subject else [])]


def tool(*line: object) -> str:
    """Runs a compiler, and returns its warnings."""
    words = list(map(str, line))
    with tempfile.TemporaryFile() as out:  # a pipe stays open while any helper of the tool lives
        status = subprocess.call(words, stdin=subprocess.DEVNULL, stdout=out, stderr=out)
        out.seek(0)
        said = out.read(3000).decode(errors="replace").strip()
    if status != 0:
        raise NotBuilt(said)
    return said


class Builder:
    def __init__(self) -> None:
        if sys.platform == "linux":
            subprocess.run([ROOT / "scripts/need", "course"], stdout=sys.stderr)
        self.compiler = shlex.split(os.environ.get("CC") or COMPILER, posix=os.name == "posix")
        if not shutil.which(self.compiler[0]):
            raise Refusal(f"There is no C compiler {self.compiler[0]}: see course/README.md")
        try:
            self.jdk = Path(tool(sys.executable, UTIL / "find-jdk"))
        except NotBuilt as error:
            raise Refusal(error) from None
        self.java = Path(os.environ.get("JAVA_HOME") or self.jdk) / "bin/java"
        includes = [self.jdk / "include", self.jdk / "include" / JDK_HEADERS]
        includes += [UTIL / "include", REWRITER]
        self.cc = [*self.compiler, *FLAGS, *(f"-I{directory}" for directory in includes)]

    def place(self, name: str, inputs: list[Path]) -> Path:
        """A directory of the cache, whose name changes when an input or the compiler does."""
        parts = [str(self.cc).encode(), *(path.read_bytes() for path in sorted(inputs))]
        digest = hashlib.sha256(b"\0".join(parts)).hexdigest()[:12]
        (CACHE / f"{name}-{digest}").mkdir(parents=True, exist_ok=True)
        return CACHE / f"{name}-{digest}"

    def objects(self, name: str, sources: list[Path], top: Path) -> list[Path]:
        """Compiles shared code, unless that has been done, and shows the progress."""
        directory = self.place(name, [*sources, *top.rglob("*.h"), *UTIL.glob("include/*.h")])

        def output(source: Path) -> Path:
            return directory / f"{source.parent.name}-{source.stem}.o"

        def compile_one(source: Path) -> None:
            fresh = output(source).with_suffix(f".{os.getpid()}")
            tool(*self.cc, f"-I{top}", "-c", source, "-o", fresh)
            fresh.replace(output(source))  # so that two commands at once never see half a file

        needed = [source for source in sources if not output(source).exists()]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for done, _ in enumerate(pool.map(compile_one, needed), 1):
                end = "\r" if done < len(needed) else "\n"
                print(f"Building {name}: {done} of {len(needed)} files", end=end, file=sys.stderr)
        return list(map(output, sources))

    @cached_property
    def util(self) -> list[Path]:
        return self.objects("agent_util", [UTIL / file for file in UTIL_FILES], UTIL)

    @cached_property
    def rewriter(self) -> list[Path]:
        return self.objects("rewriter", sorted(REWRITER.glob("*.c")), REWRITER)

    def library(self, name: str, files: list[Path], inputs: list[Path]) -> Path:
        """Builds one of the course's own agents from C files or objects, unless that is done."""
        library = self.place(name, inputs) / f"{name}{SUFFIX}"
        if not library.exists():
            final_name = ["-install_name", library] if sys.platform == "darwin" else []
            with tempfile.TemporaryDirectory(dir=library.parent) as directory:
                fresh = Path(directory, library.name)
                tool(*self.cc, "-shared", *files, *LINK_FLAGS, *final_name, "-o", fresh)
                fresh.replace(library)
        return library

    @cached_property
    def referee(self) -> Path:
        """The agent that watches an answer. Loaded before it, it is also the answer's malloc."""
        return self.library("referee", sorted(REFEREE.glob("*.c")), [*REFEREE.iterdir()])

    @cached_property
    def checker(self) -> Path:
        """jvmtiCheck."""
        facts = [path for path in (CHECKER / "facts").iterdir() if path.is_file()]
        jni_h = self.jdk / "include/jni.h"
        wrappers = self.place("wrappers", [*facts, *CHECKER.glob("*/*.h"), jni_h]) / "wrappers.c"
        if not wrappers.exists():
            fresh = wrappers.with_suffix(f".{os.getpid()}")
            tool(sys.executable, CHECKER / "facts/generate.py", jni_h, fresh)
            fresh.replace(wrappers)
        sources = [path for path in CHECKER.rglob("*.c") if path.parent.name != "sample"]
        shared = [*(UTIL / file for file in CHECKERS_UTIL_FILES), *STAND_INS.glob("*.c")]
        objects = self.util + self.objects("more of agent_util", sorted(shared), UTIL)
        objects += self.objects("jvmtiCheck", [*sorted(sources), wrappers], CHECKER)
        return self.library("jvmtiCheck", objects, objects)

    def javac(self, sources: list[Path], classes: Path) -> str:
        flags = "-J-XX:TieredStopAtLevel=1 --release 8 -g -encoding UTF-8 -Xlint:all,-options"
        return tool(self.jdk / "bin/javac", *flags.split(), "-d", classes, *sources)

    def classes(self, sources: list[Path]) -> Path:
        """Compiles Java programs, unless that has been done."""
        classes = self.place("classes", sources) / "classes"
        if not classes.exists():
            fresh = Path(tempfile.mkdtemp(dir=classes.parent))
            self.javac(sources, fresh)
            try:
                fresh.rename(classes)
            except OSError:  # another command was quicker
                shutil.rmtree(fresh)
        return classes

    def agent(self, files: list[Path], directory: Path, refereed: bool) -> Agent:
        """Builds the C files and any Hook.java into the directory. A warning is no error."""
        sources = [path for path in files if path.suffix == ".c"]
        text = b"".join(path.read_bytes() for path in files)
        shared = self.util if re.search(rb'["<]agent\w*\.h', text) else []
        shared = shared + (self.rewriter if re.search(rb'["<]classfile\.h', text) else [])
        library = directory / f"agent{SUFFIX}"
        line = [*self.cc, f"-I{COURSE / 'broken'}", "-shared", *sources, *shared, *LINK_FLAGS]
        # Built plainly first, so that the compiler's messages are about the answer alone.
        warnings = tool(*line, "-o", library)
        if refereed:
            tool(*line, "-include", REFEREE / "answer.h", self.referee, "-o", library)
        hooks = [path for path in files if path.name == "Hook.java"]
        return Agent(library, self.classes(hooks) if hooks else None, warnings)

    def answer(self, exercise: Exercise, work: Path, directory: Path, refereed: bool) -> Agent:
        """Builds the exercise's files in `work`, with the agent that they watch, if any."""
        agent = self.agent(exercise.files(work), directory, refereed)
        if exercise.chapter == "jvmtiCheck":
            careless = [CHECKER / "sample/careless.c"]
            agent.subject = self.library("careless", careless, careless)
        return agent
