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

from runner.exercises import COURSE, ROOT, Refusal

CACHE = ROOT / os.environ.get("AGENTS_BUILD", "build") / "course-cache"
UTIL, REWRITER = ROOT / "agent_util", ROOT / "agent_util/instrument/classfile"
REFEREE, PROGRAMS = COURSE / "runner/referee", COURSE / "runner/programs"

# The parts of agent_util that a lesson may use: options, error checks and critical sections.
UTIL_FILES = """jvm/checks.c jvm/critical.c options/options.c options/words.c output/log.c
    output/memory.c output/terminal.c output/text.c""".split()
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

    def jvm_flags(self, options: str) -> list[str]:
        boot_class_path = [f"-Xbootclasspath/a:{self.hook}"] if self.hook else []
        return [*boot_class_path, f"-agentpath:{self.library}" + (f"={options}" if options else "")]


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
        directory = self.place(name, [*sources, *top.rglob("*.h")])

        def output(source: Path) -> Path:
            return directory / f"{source.stem}.o"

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

    @cached_property
    def referee(self) -> Path:
        """The agent that watches an answer. Loaded first, it is also the answer's malloc."""
        sources = sorted(REFEREE.glob("*.c"))
        library = self.place("referee", [*sources, *REFEREE.glob("*.h")]) / f"referee{SUFFIX}"
        if not library.exists():
            final_name = ["-install_name", library] if sys.platform == "darwin" else []
            with tempfile.TemporaryDirectory(dir=library.parent) as directory:
                fresh = Path(directory, library.name)
                tool(*self.cc, "-shared", *sources, *LINK_FLAGS, *final_name, "-o", fresh)
                fresh.replace(library)
        return library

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
