"""Reads and applies the files in solutions/, whose form README.md describes."""

import re
from dataclasses import dataclass
from pathlib import Path

SOLUTIONS = Path(__file__).resolve().parent / "solutions"


class CannotEdit(Exception):
    pass


@dataclass
class Edit:
    file: str
    how: str  # before, after, inside or replace
    anchor: str
    text: str

    def applied_to(self, source: str) -> str:
        count = source.count(self.anchor)
        if count != 1:
            raise CannotEdit(
                f"{self.file} should have `{self.anchor}` once, and has it {count} times"
            )
        if self.how == "replace":
            return source.replace(self.anchor, self.text.strip())
        at = source.index(self.anchor)
        if self.how == "inside":
            at = source.index("\n{", at) + 1
        at = source.rfind("\n", 0, at) if self.how == "before" else source.index("\n", at)
        return source[: at + 1] + self.text + source[at + 1 :]


def read_edits(lesson: str, part: str) -> list[Edit]:
    """The part is as in "solution 2" or "wrong 2"."""
    path = SOLUTIONS / f"{lesson}.txt"
    if not path.exists():
        raise CannotEdit("this copy of the course has no solutions")
    edits, current, file = [], "", f"{lesson}.c"
    directives = re.findall(r"^@(\w+) (.*)\n((?:(?!@).*\n)*)", path.read_text("utf-8"), re.M)
    for word, rest, text in directives:
        if word in ("solution", "wrong"):
            current, file = f"{word} {rest}", f"{lesson}.c"
        elif word == "in":
            file = rest
        elif word not in ("before", "after", "inside", "replace"):
            raise CannotEdit(f"{path.name} has an unknown @{word}")
        elif current == part:
            edits.append(Edit(file, word, rest, text))
    if not edits:
        raise CannotEdit(f"{path.name} has no @{part}")
    return edits


def edited(directory: Path, edits: list[Edit]) -> dict[Path, str]:
    """The new text of each file; nothing if the edits are there already. Writes none of them."""
    texts = {directory / e.file: (directory / e.file).read_text("utf-8") for e in edits}
    if all(e.text.strip() in texts[directory / e.file] for e in edits) and any(
        e.text.strip() for e in edits
    ):
        return {}
    for edit in edits:
        texts[directory / edit.file] = edit.applied_to(texts[directory / edit.file])
    return texts
