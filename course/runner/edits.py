"""Reads and applies the files in solutions/, whose form ../exercises.md describes."""

import re
from dataclasses import dataclass

from runner.exercises import COURSE, Exercise, Refusal

SOLUTIONS = COURSE / "solutions"


@dataclass
class Edit:
    file: str
    how: str  # before, after, inside, replace or create
    anchor: str
    text: str

    def applied_to(self, source: str) -> str:
        if self.how == "create":
            return self.text
        count = source.count(self.anchor)
        if count != 1:
            raise Refusal(f"{self.file} should have `{self.anchor}` once, and has it {count} times")
        if self.how == "replace":
            return source.replace(self.anchor, self.text.strip())
        at = source.index(self.anchor)
        if self.how == "inside":
            at = source.find("{", at)
        at = source.rfind("\n", 0, at) if self.how == "before" else source.find("\n", at)
        return source[: at + 1] + self.text + source[at + 1 :]


def read_parts(exercise: Exercise, kind: str) -> list[list[Edit]]:
    """The edits of each "@solution N" or each "@wrong N", where N is the exercise's number."""
    path = SOLUTIONS / f"{exercise.chapter}.txt"
    if not path.exists():
        raise Refusal("This copy of the course has no solutions")
    parts: list[list[Edit]] = []
    is_wanted, file = False, exercise.main_file
    # A directive begins with a small letter, which tells it from an annotation in Java.
    directive = r"^@([a-z]+) (.*)\n((?:(?!@[a-z]).*\n)*)"
    for word, rest, text in re.findall(directive, path.read_text("utf-8"), re.M):
        if word in ("solution", "wrong"):
            is_wanted, file = (word, rest) == (kind, str(exercise.number)), exercise.main_file
            parts += [[]] if is_wanted else []
        elif word == "in":
            file = rest
        elif word not in ("before", "after", "inside", "replace", "create"):
            raise Refusal(f"{path.name} has an unknown @{word}")
        elif is_wanted:
            file = rest if word == "create" else file
            parts[-1].append(Edit(file, word, rest, text))
    return parts


def solution(exercise: Exercise) -> list[Edit]:
    (edits,) = read_parts(exercise, "solution")
    return edits


def edited(texts: dict[str, str], edits: list[Edit]) -> dict[str, str]:
    """Both the argument and the result give the text of each file by the file's name."""
    texts = dict(texts)
    for edit in edits:
        texts[edit.file] = edit.applied_to(texts.get(edit.file, ""))
    return texts
