"""What the course's tests share."""

import shutil
import sys
from functools import cache
from pathlib import Path

from harness import ROOT, command

sys.path.append(str(ROOT / "course"))

from runner.builder import Builder  # noqa: E402
from runner.exercises import all_exercises  # noqa: E402

EXERCISES = all_exercises()
CHAPTERS = {e.chapter: e.home for e in EXERCISES if e.is_of_a_lesson}


class ThriftyBuilder(Builder):
    """Many tests build the same text: an untouched lesson, or one solution for several JDKs."""

    built = {}

    def agent(self, files, directory, refereed):
        key = refereed, *((path.name, path.read_bytes()) for path in files)
        if key not in self.built:
            self.built[key] = super().agent(files, directory, refereed)
        return self.built[key]


@cache
def builder_for(jdk=None):
    """The tests share builders, since each new one searches for the compiler and the JDK."""
    builder = ThriftyBuilder()
    builder.java = jdk.tool("java") if jdk else builder.java
    return builder


def copy(exercise, work="work"):
    """A student's directory, with only this exercise's folder."""
    directory = Path(work, "course", exercise.folder).resolve()
    directory.mkdir(parents=True)
    for path in exercise.files(ROOT):
        shutil.copy(path, directory)
    return Path(work).resolve()


def exercise_command(*args, status=0, root=ROOT, **kwargs):
    return command(sys.executable, root / "scripts/exercise", *args, status=status, **kwargs)


def repository(directory):
    """A teacher's clone, whose last commit is this working tree."""
    listed = command("git", "ls-files", "-z", "-co", "--exclude-standard", cwd=ROOT).stdout
    for name in filter(None, listed.split("\0")):
        if (ROOT / name).exists():
            Path(directory, name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, Path(directory, name), follow_symlinks=False)
    for line in "init", "config user.name T", "config user.email t", "add .", "commit -m Course":
        command("git", *line.split(), cwd=directory)
    return Path(directory).resolve()
