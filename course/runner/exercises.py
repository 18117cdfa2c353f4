"""The exercises of the course: their names, their files, their tasks and their checks."""

import difflib
import importlib
import inspect
import re
import textwrap
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

COURSE = Path(__file__).resolve().parent.parent
ROOT = COURSE.parent
BROKEN_AGENTS = ["pages", "throwers", "pauses", "messages", "plugins"]
PROJECTS = ["classTimes", "coverage", "unclosed"]


class Refusal(Exception):
    """The command cannot do what was asked. The text says why."""


@dataclass(frozen=True)
class Exercise:
    chapter: str  # as in heapViewer, broken or project
    number: int
    folder: str  # below course/, as in 04-heapViewer
    main_file: str

    def __str__(self) -> str:
        return f"{self.chapter}/{self.number}"

    def directory(self, work: Path) -> Path:
        """`work` is a copy of the project, or holds only the folders of course/."""
        return (work / "course" if (work / "course").is_dir() else work) / self.folder

    def owns(self, file: str) -> bool:
        """Is this file of the folder part of the answer? The broken agents share one folder."""
        if self.chapter == "broken":
            return file == self.main_file
        return file.endswith((".c", ".h", ".java"))

    def files(self, work: Path) -> list[Path]:
        return sorted(path for path in self.directory(work).glob("[!.]*") if self.owns(path.name))

    @property
    def is_of_a_lesson(self) -> bool:
        return self.main_file == "lesson.c"

    @property
    def home(self) -> Path:
        """The folder with the README that sets the task, and with the sample program."""
        return COURSE / self.folder.split("/")[0]

    @property
    def task(self) -> str:
        section = (self.home / "README.md").read_text("utf-8").split("\n## Exercises\n")[1]
        (item,) = re.findall(rf"^{self.number}\. (.*\n(?:(?:   .*)?\n)*)", section, re.M)
        return textwrap.dedent(f"   {item}").strip()

    @property
    def checks(self) -> ModuleType:
        return importlib.import_module(f"runner.checks.{self.chapter}")

    @property
    def hint(self) -> str:
        docstring = inspect.getdoc(getattr(self.checks, f"check_{self.number}")) or ""
        return " ".join(docstring.split())


def all_exercises() -> list[Exercise]:
    folders = sorted(path.name for path in COURSE.glob("[0-9][0-9]-*/"))
    return [
        *(Exercise(folder[3:], n, folder, "lesson.c") for folder in folders for n in (1, 2, 3)),
        *(Exercise("broken", n, "broken", f"{name}.c") for n, name in enumerate(BROKEN_AGENTS, 1)),
        *(
            Exercise("project", n, f"projects/{name}", f"{name}.c")
            for n, name in enumerate(PROJECTS, 1)
        ),
    ]


def choose(name: str) -> list[Exercise]:
    """The exercise with that name, or all those of a chapter, which a folder may name too."""
    known = all_exercises()
    typed = name.strip().replace("\\", "/").strip("/").lower()
    typed = re.sub(r"^(\./)?(course/)?(\d\d-)?", "", typed)
    found = [e for e in known if typed in (str(e).lower(), e.chapter.lower(), e.folder.lower())]
    if not found:
        nearest = difflib.get_close_matches(name, [str(e) for e in known], 1, 0)[0]
        raise Refusal(f"There is no exercise {name} (the nearest is {nearest})")
    return found
