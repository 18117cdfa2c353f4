"""What a check works with: random numbers, a JVM with the student's agent, and its output."""

import difflib
import json
import random
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

PATIENCE = 60  # seconds: only a hang takes this long
# One collector and one compiler, so that the programs' numbers are certain and a run is short.
FLAGS = """-Xcheck:jni -Xmx256m -Xmn64m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData
    -XX:+IgnoreUnrecognizedVMOptions -XX:-CreateCoredumpOnCrash""".split()
TROUBLE = re.compile(r"ERROR|FATAL|WARNING in native|WARNING: JNI|Exception in|# +(SIG|EXCEPTION_)")
# What -Xcheck:jni says of JDK 8's own libraries, with or without an agent.
JDK_8_NOISE = re.compile(r"WARNING in native method: JNI call made without checking exc.*\n")


@dataclass
class Wrong(Exception):
    """The answer is not right."""

    what: str
    expected: object
    came: object


def expect(what: str, expected: object, came: object) -> None:
    if came != expected:
        raise Wrong(what, expected, came)


class Output:
    """What the JVM printed, and then what the agent wrote to out.txt."""

    def __init__(self, text: str) -> None:
        self.text, self.lines = text, text.splitlines()

    def matching(self, pattern: str) -> list[str]:
        return [line for line in self.lines if re.search(pattern, line)]

    def has(self, line: str) -> None:
        if line not in self.lines:
            nearest = difflib.get_close_matches(line, self.lines, 1, 0.7)
            raise Wrong("a line", line, nearest[0] if nearest else "nothing like it")

    def has_just(self, pattern: str, lines: list[str]) -> None:
        """The lines that match are these, in this order."""
        expect("the lines of this kind, in order", lines, self.matching(pattern))

    def records(self, kind: str) -> list[Any]:
        lines = self.matching(f'^{{"agent".*?"type":"{kind}"')
        try:
            return [json.loads(line) for line in lines]
        except ValueError as error:
            raise Wrong(f"the records of type {kind}", "JSON", str(error)) from None

    def report(self) -> Any:
        expect("the number of JSON reports", 1, len(self.records("report")))
        return self.records("report")[0]


class Lab:
    def __init__(self, java: Path, classes: Path, library: Path, directory: Path, seed: int):
        self.java, self.classes, self.library, self.directory = java, classes, library, directory
        self.random = random.Random(seed)
        self.last_run: list[str] = []
        self.is_jdk_8 = not (java.parent.parent / "lib/modules").exists()

    def number(self, least: int, most: int) -> int:
        return self.random.randint(least, most)

    def numbers(self, count: int, least: int, most: int) -> list[int]:
        """All different."""
        return self.random.sample(range(least, most + 1), count)

    def word(self) -> str:
        """No letter comes twice, so it reads differently backwards."""
        return "".join(self.random.sample("bcdfghklmnprstvz", 7))

    def words(self, least: int, most: int) -> list[str]:
        return [self.word() for _ in range(self.number(least, most))]

    def twin(self, options: str) -> str:
        """The argument that loads the agent a second time, with a state of its own."""
        copy = shutil.copy(self.library, self.directory / f"twin{self.library.suffix}")
        return f"-agentpath:{copy}={options}"

    def run(self, options: str, *arguments: object) -> Output:
        """Runs a class of programs/, after any flags for the JVM. It must end without an error."""
        agent = f"-agentpath:{self.library}" + (f"={options}" if options else "")
        line = [str(self.java), *FLAGS, "-cp", str(self.classes), agent, *map(str, arguments)]
        self.last_run = line
        what = f"the run of `{' '.join(map(str, arguments))}`"
        what += f" with the options `{options}`" if options else ""
        file = self.directory / "out.txt"
        file.unlink(missing_ok=True)
        try:
            result = subprocess.run(
                line,
                cwd=self.directory,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=PATIENCE,
            )
        except subprocess.TimeoutExpired:
            raise Wrong(what, "an end", f"a hang, for {PATIENCE} s") from None
        text = result.stdout + result.stderr
        text += file.read_text("utf-8", "replace") if file.exists() else ""
        output = Output(JDK_8_NOISE.sub("", text) if self.is_jdk_8 else text)
        for at, said in enumerate(output.lines):
            if TROUBLE.match(said):
                raise Wrong(what, "no error", "\n".join(output.lines[at : at + 8]))
        if result.returncode != 0:
            raise Wrong(what, "status 0", f"status {result.returncode}\n{text[-800:]}")
        return output
