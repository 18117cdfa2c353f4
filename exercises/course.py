"""The exercises by name, and how one is checked."""

import importlib
import inspect
import os
import shlex
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

from exercises.builder import Builder, NotBuilt, lessons
from exercises.lab import Lab, Wrong

BROKEN = ["pages", "throwers", "pauses", "messages", "plugins"]  # the files in broken/


@dataclass(frozen=True)
class Exercise:
    lesson: str
    number: int

    def __str__(self) -> str:
        return f"{self.lesson}/{self.number}"

    @property
    def folder(self) -> str:
        return "exercises/broken" if self.lesson == "broken" else self.lesson

    @property
    def function(self) -> Callable[[Lab], None]:
        module = importlib.import_module(f"exercises.checks.{self.lesson}")
        function: Callable[[Lab], None] = getattr(module, f"check_{self.number}")
        return function

    def build(self, builder: Builder, work: Path) -> Path:
        directory = work / self.folder
        try:
            if self.lesson == "broken":
                source = directory / f"{BROKEN[self.number - 1]}.c"
                return builder.library("hello", directory, [source])
            return builder.library(self.lesson, directory, builder.sources(self.lesson, directory))
        except OSError as error:
            raise NotBuilt("the build", "the lesson's files", str(error)) from None

    def check(self, builder: Builder, work: Path, seed: int) -> dict[str, object]:
        """The result, as --json gives it. `work` is laid out as the project is."""
        result: dict[str, object] = {"exercise": str(self), "work": str(work), "seed": seed}
        java = Path(os.environ.get("JAVA_HOME") or builder.jdk) / "bin/java"
        classes = builder.classes
        try:
            library = self.build(builder, work)
            lab = Lab(java, classes, library, Path(tempfile.mkdtemp(dir=builder.scratch)), seed)
            try:
                self.function(lab)
            finally:
                if builder.keep:
                    result.update(directory=str(lab.directory), command=shlex.join(lab.last_run))
        except Wrong as wrong:
            hint = " ".join((inspect.getdoc(self.function) or "").split())
            verdict = "not built" if isinstance(wrong, NotBuilt) else "wrong"
            return {**result, "result": verdict, **vars(wrong), "hint": hint}
        return {**result, "result": "right"}


def all_exercises() -> list[Exercise]:
    exercises = [Exercise(lesson, number) for lesson in lessons() for number in (1, 2, 3)]
    return exercises + [Exercise("broken", number + 1) for number in range(len(BROKEN))]
