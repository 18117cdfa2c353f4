"""The course as it was before anyone worked in it, and the handout that is made of it.

Any file in the working tree may hold a trial answer, so the originals are those of the last commit.
A handout has no history, and carries its originals in one archive."""

import io
import subprocess
import tarfile
from functools import cache
from pathlib import Path, PurePosixPath

from runner.edits import solution
from runner.exercises import COURSE, ROOT, Exercise, Refusal, all_exercises

ARCHIVE = COURSE / "runner/originals.tar"
NOT_FOR_STUDENTS = [":!course/solutions", ":!tests/course"]


def git(*arguments: str) -> bytes:
    result = subprocess.run(["git", *arguments], cwd=ROOT, capture_output=True)
    if result.returncode != 0:
        said = result.stderr.decode(errors="replace").strip()
        raise Refusal(f"The original files come from the last commit, but git says: {said}")
    return result.stdout


@cache
def course_archive() -> bytes:
    if ARCHIVE.exists():
        return ARCHIVE.read_bytes()
    return git("archive", "HEAD", "--", "course", *NOT_FOR_STUDENTS)


def original_files(exercise: Exercise) -> dict[str, bytes]:
    """Those that an answer may change, by name."""
    files = {}
    with tarfile.open(fileobj=io.BytesIO(course_archive())) as archive:
        for member in archive:
            path, file = PurePosixPath(member.name), archive.extractfile(member)
            if (
                file
                and str(path.parent) == f"course/{exercise.folder}"
                and exercise.owns(path.name)
            ):
                files[path.name] = file.read()
    return files


def has_committed_solution(exercise: Exercise) -> bool:
    files = original_files(exercise)
    return all(
        edit.text.strip().encode() in files.get(edit.file, b"").replace(b"\r", b"")
        for edit in solution(exercise)
    )


def hand_out(directory: Path) -> None:
    if directory.exists():
        raise Refusal(f"{directory} exists already")
    if solved := [str(e) for e in all_exercises() if has_committed_solution(e)]:
        raise Refusal(f"The last commit has the solution of {', '.join(solved)}: take it out first")
    project = git("archive", "HEAD", "--", ".", *NOT_FOR_STUDENTS)
    with tarfile.open(fileobj=io.BytesIO(project)) as archive:
        archive.extractall(directory)
    (directory / ARCHIVE.relative_to(ROOT)).write_bytes(course_archive())
    print(f"The course is in {directory}, as last committed and without the solutions")
    if changes := git("status", "--short", "--", ".").decode(errors="replace"):
        print(f"These changes are not committed, and so are not in the handout:\n{changes}", end="")
