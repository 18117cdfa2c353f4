"""Builds one lesson from any directory, with the commands and static libraries of the project's
build. So a mistake in one lesson holds up no other, and a class's work needs one build in all."""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from functools import cached_property
from pathlib import Path

from exercises.lab import Wrong

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / os.environ.get("AGENTS_BUILD", "build")


class NotBuilt(Wrong):
    """The student's code does not compile or link."""


def tool(line: list[str], directory: Path) -> str:
    result = subprocess.run(line, cwd=directory, capture_output=True, text=True, errors="replace")
    if result.returncode != 0:
        raise NotBuilt("the build", "no error", (result.stdout + result.stderr).strip()[:3000])
    return result.stdout


def words(command: str) -> list[str]:
    return shlex.split(command.replace("\\", "/") if os.name == "nt" else command)


def without_output(line: list[str]) -> list[str]:
    """A compiler's or linker's line, less its input and output files and its colours."""
    with_value = ("-o", "-c", "-MQ", "-MF")
    dropped = ("-MD", "-fdiagnostics-color", "-Wl,--out-implib")
    return [
        word
        for before, word in zip(["", *line], line)
        if not {before, word} & {*with_value}
        and not word.startswith(dropped)
        and not word.endswith((".o", ".obj"))
    ]


class Builder:
    def __init__(self, scratch: Path, keep: bool = False) -> None:
        """With `keep` the libraries have symbols, and each run's directory stays in `scratch`."""
        self.scratch, self.keep = scratch, keep
        if not (BUILD / "build.ninja").exists():
            if sys.platform == "linux":
                subprocess.run([ROOT / "scripts/need", "build"], stdout=sys.stderr)
            print(f"Building in {BUILD}", file=sys.stderr)
            tool(["meson", "setup", str(BUILD)], ROOT)

    def update_libraries(self) -> None:
        tool(["ninja", "build.ninja"], BUILD)
        links = [words(step["command"]) for name in lessons() for step in self.steps(name)]
        tool(["ninja", *{word for line in links for word in line if word in self.archives}], BUILD)

    @cached_property
    def all_steps(self) -> list[dict[str, str]]:
        steps = json.loads(tool(["ninja", "-t", "compdb", "-x"], BUILD))
        return [{**s, "output": Path(s["output"]).as_posix()} for s in steps if s["command"]]

    @cached_property
    def archives(self) -> set[str]:
        return {step["output"] for step in self.all_steps if step["output"].endswith(".a")}

    def steps(self, lesson: str, *endings: str) -> list[dict[str, str]]:
        own = [step for step in self.all_steps if step["output"].startswith(f"{lesson}/")]
        return [step for step in own if step["output"].endswith(endings or "")]

    @cached_property
    def jdk(self) -> Path:
        """The one whose headers the build has."""
        line = words(self.steps("hello", ".o", ".obj")[0]["command"])
        folders = [BUILD / word.removeprefix("-isystem") for word in line]
        return next(folder.parent for folder in folders if (folder / "jvmti.h").exists())

    @cached_property
    def classes(self) -> Path:
        """The programs that the checks run."""
        sources = sorted((ROOT / "exercises/programs").glob("*.java"))
        classes = BUILD / "exercise-classes" / digest(sources)
        if not classes.exists():
            fresh = classes.with_suffix(f".{os.getpid()}")
            fresh.mkdir(parents=True, exist_ok=True)
            flags = "-J-XX:TieredStopAtLevel=1 --release 8 -g -Xlint:all,-options -Werror -d"
            tool([str(self.jdk / "bin/javac"), *flags.split(), *map(str, [fresh, *sources])], ROOT)
            try:
                fresh.rename(classes)
            except OSError:  # another check was quicker
                pass
        return classes

    def hook(self, lesson: str, source: Path) -> Path:
        (step,) = self.steps(lesson, "_hook.c")
        output = self.scratch / f"{digest([source])}.c"
        if not output.exists():
            line = [str(source) if w.endswith("/Hook.java") else w for w in words(step["command"])]
            tool([str(output) if w == step["output"] else w for w in line], BUILD)
        return output

    def sources(self, lesson: str, directory: Path) -> list[Path]:
        """Those that the build has for this system, and any that the student has added."""
        listed = [(BUILD / step["file"]).resolve() for step in self.steps(lesson, ".o", ".obj")]
        own = ROOT / lesson
        sources = [directory / path.relative_to(own) for path in listed if own in path.parents]
        sources += [path for path in directory.glob("*.c") if not (own / path.name).exists()]
        if self.steps(lesson, "_hook.c"):
            sources.append(self.hook(lesson, directory / "Hook.java"))
        return sources

    def library(self, lesson: str, directory: Path, sources: list[Path]) -> Path:
        """Compiles with the lesson's flags. What has been compiled before is not compiled again."""
        headers = sorted(directory.glob("*.h"))
        compiler, *flags = without_output(words(self.steps(lesson, ".o", ".obj")[0]["command"]))
        flags = [flag for flag in flags if flag != "-g" or self.keep] + [
            "-O0",
            "-iquote",
            str(directory),
        ]
        objects = [self.scratch / f"{digest([source, *headers])}.o" for source in sources]
        for source, output in zip(sources, objects):
            if not output.exists():
                tool([compiler, *flags, "-c", str(source), "-o", str(output)], BUILD)
        (step,) = self.steps(lesson, ".so", ".dylib", ".dll")
        library = self.scratch / f"lib{digest(objects)}{Path(step['output']).suffix}"
        if not library.exists():
            linker, *flags = without_output(words(step["command"]))
            flags += [] if self.keep else ["-Wl,-S"]
            tool([linker, *map(str, objects), *flags, "-o", str(library)], BUILD)
        return library


def digest(files: list[Path]) -> str:
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in files)).hexdigest()[:16]


def lessons() -> list[str]:
    return re.findall(r"^(\w+) +(?:plain|lesson) ", (ROOT / "agents.txt").read_text("utf-8"), re.M)
