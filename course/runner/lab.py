"""What a check works with: random numbers, a JVM with the student's agent, and its output."""

import difflib
import itertools
import json
import random
import re
import shlex
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from runner.builder import PROGRAMS, Agent, Builder, tool

PATIENCE = 60  # seconds: only a hang takes this long
MOST_OUTPUT = 20_000_000  # bytes: only an endless loop prints this much
# One collector and one compiler, so that the programs' numbers are certain and a run is short.
FLAGS = """-Xcheck:jni -Xmx256m -Xmn64m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData
    -XX:+IgnoreUnrecognizedVMOptions -XX:-CreateCoredumpOnCrash -XX:-PrintWarnings""".split()
TROUBLE = re.compile(r"ERROR|FATAL|WARNING in native|WARNING: JNI|Exception in|# +(SIG|EXCEPTION_)")
FINDINGS = "jvmtiCheck.json"
KEEP_A_COPY = "Deallocate each result. To keep a name until the exit, keep a copy."
REFEREE_IS_DONE = "REFEREE: done\n"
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


def expect_between(what: str, least: float, most: float, came: float) -> None:
    if not least <= came <= most:
        raise Wrong(what, f"{least} to {most}", came)


class Output:
    """What the program and the agent printed."""

    def __init__(self, text: str, run: str) -> None:
        self.text, self.run = text.replace(REFEREE_IS_DONE, ""), run
        self.lines, self.has_ended_in_order = self.text.splitlines(), REFEREE_IS_DONE in text

    def matching(self, pattern: str) -> list[str]:
        return [line for line in self.lines if re.search(pattern, line)]

    def has(self, line: str) -> None:
        if line not in self.lines:
            nearest = difflib.get_close_matches(line, self.lines, 1, 0.7)
            raise Wrong(
                f"a line from {self.run}", line, nearest[0] if nearest else "nothing like it"
            )

    def has_just(self, pattern: str, lines: list[str]) -> None:
        """The lines that match are these, in this order."""
        came = self.matching(pattern)
        same = len([*itertools.takewhile(lambda pair: pair[0] == pair[1], zip(lines, came))])
        start = f", after the first {same}, which are right" if same else ""
        expect(f"these lines from {self.run}{start}", lines[same:], came[same:])

    def has_in_any_order(self, pattern: str, lines: list[str]) -> None:
        what = f"these lines, in any order, from {self.run}"
        expect(what, sorted(lines), sorted(self.matching(pattern)))

    def numbers(self, form: str) -> list[int]:
        """From the one line of this form, in which each # stands for a whole number."""
        pattern = r"(\d+)".join(map(re.escape, form.split("#")))
        found = [match for line in self.lines if (match := re.fullmatch(pattern, line))]
        expect(f"the number of lines `{form}` from {self.run}", 1, len(found))
        return list(map(int, found[0].groups()))


class Lab:
    def __init__(self, builder: Builder, agent: Agent, directory: Path, seed: int) -> None:
        self.builder, self.agent, self.directory = builder, agent, directory
        self.java = builder.java
        self.random = random.Random(seed)
        self.last_command = ""
        self.allows_leaks = False

    @property
    def is_jdk_8(self) -> bool:
        return not (self.java.parent.parent / "lib/modules").exists()

    def needs_jdk_11(self) -> None:
        """If JAVA_HOME is JDK 8, the runs that follow use the JDK that built the agent."""
        if self.is_jdk_8:
            self.java = self.builder.jdk / "bin/java"

    def number(self, least: int, most: int) -> int:
        return self.random.randint(least, most)

    def numbers(self, count: int, least: int, most: int) -> list[int]:
        """All different."""
        return self.random.sample(range(least, most + 1), count)

    def word(self) -> str:
        """No letter comes twice, so the word reads differently backwards."""
        return "".join(self.random.sample("bcdfghklmnprstvz", 7))

    def words(self, least: int, most: int) -> list[str]:
        return [self.word() for _ in range(self.number(least, most))]

    def run(self, options: str | None, *words: object, errors: int = 0) -> Output:
        """Runs a class of programs/, which must end without an error. The words are flags for the
        JVM, the class's name, and its arguments. With None for options, the agent is not loaded.
        `errors` is the number of lines with ERROR that the agent has reason to print.

        The arguments go through a pipe. On the command line an answer could read them, and print
        what is expected without having watched the program."""
        status, output = self.launch(options, list(map(str, words)))
        self.assert_no_finding(output.run)
        self.assert_no_crash(output)
        assert_clean(output, status, errors)
        return output

    def assert_no_finding(self, run: str) -> None:
        """The course is stricter than jvmtiCheck: what is kept until the exit counts as a leak."""
        path = self.directory / FINDINGS
        lines = path.read_text("utf-8").splitlines() if path.exists() else []
        for record in map(json.loads, lines):
            is_leak, is_finding = record.get("kind") == "leak", record["type"] == "finding"
            is_excused = is_leak and self.allows_leaks
            if (is_leak or is_finding) and not is_excused:
                said = [record["message"], f"In {record['caller']}"]
                said += [f"called from {caller}" for caller in record["called_from"]]
                said += [record["rule"], record["mend"] if is_finding else KEEP_A_COPY]
                raise Wrong(run, "no finding of jvmtiCheck's", "\n".join(said))

    def assert_no_crash(self, output: Output) -> None:
        """The JVM's crash log has the answer's frames, which on Linux lead to a line."""
        logs = sorted(self.directory.glob("hs_err_pid*.log"))
        if not logs:
            return
        frames = re.findall(r"^# [CVJj] .*", output.text, re.M)
        offsets = re.findall(r"\[agent\.so\+(\w+)\]", logs[0].read_text("utf-8", "replace"))
        said = ["a crash of the JVM", *frames]
        if offsets and sys.platform == "linux":
            place = tool("addr2line", "--basenames", "-e", self.agent.library, offsets[0])
            said[0] += f", at {place.split()[0]} or in something that is called from there"
        raise Wrong(output.run, "no crash", "\n".join(said))

    def refuses(self, options: str, cause: str) -> None:
        """With these options the JVM must not start, and an error must have the text `cause`."""
        status, output = self.launch(options, ["Parts"])
        errors = output.matching("^ERROR")
        if status != 1 or output.matching("^# ") or not any(cause in line for line in errors):
            expected = f"a JVM that does not start, and an ERROR that names {cause}"
            raise Wrong(output.run, expected, f"status {status}\n{output.text[-800:]}")

    def launch(self, options: str | None, texts: list[str]) -> tuple[int, Output]:
        at = next(at for at, text in enumerate(texts) if not text.startswith("-"))
        flags, program, arguments = texts[:at], texts[at], texts[at + 1 :]
        # Most of javac's time is its start, so it compiles all the programs at once.
        classes = self.builder.classes(sorted(PROGRAMS.glob("*.java")))
        (self.directory / FINDINGS).unlink(missing_ok=True)
        line = [str(self.java), *FLAGS, *flags]
        line += [] if options is None else [f"-agentpath:{self.builder.checker}=file={FINDINGS}"]
        line += [f"-agentpath:{self.builder.referee}"]
        line += [] if options is None else self.agent.jvm_flags(options)
        line += ["-cp", str(classes), program]
        feed = shlex.join(["printf", r"%s\n", *arguments]) if arguments else "true"
        self.last_command = f"{feed} | {shlex.join(line)}"
        run = f"the test program `{' '.join([program, *arguments])[:200]}`"
        run += f" with the options `{options}`" if options else " with no options"
        status, text = self.wait_for(line, "".join(f"{word}\n" for word in arguments), run)
        return status, Output(JDK_8_NOISE.sub("", text) if self.is_jdk_8 else text, run)

    def wait_for(self, line: list[str], arguments: str, run: str) -> tuple[int, str]:
        """The output goes to out.txt, where a program can wait for a line of the agent's."""
        path, deadline = self.directory / "out.txt", time.monotonic() + PATIENCE
        with path.open("wb") as out, subprocess.Popen(
            line, bufsize=0, cwd=self.directory, stdin=subprocess.PIPE, stdout=out, stderr=out
        ) as jvm:
            try:
                assert jvm.stdin
                jvm.stdin.write(arguments.encode())
                jvm.stdin.close()
            except BrokenPipeError:  # the JVM has ended already, and its output says why
                pass
            while jvm.poll() is None:
                is_endless = path.stat().st_size > MOST_OUTPUT
                if is_endless or time.monotonic() > deadline:
                    jvm.kill()
                    jvm.wait()
                    self.assert_no_finding(run)
                    came = "output without end" if is_endless else f"a hang, for {PATIENCE} s"
                    raise Wrong(run, "an end", came)
                time.sleep(0.01)
        return jvm.returncode, path.read_text("utf-8", "replace")


def assert_clean(output: Output, status: int, errors: int) -> None:
    """No crash, no error, and no finding of the referee's."""
    for finding in re.findall(r"REFEREE: (.*)", output.text):
        raise Wrong(output.run, "that the course's rules are kept", finding)
    excused = output.matching("^ERROR")[:errors]
    for at, said in enumerate(output.lines):
        if TROUBLE.match(said) and said not in excused:
            raise Wrong(output.run, "no error", "\n".join(output.lines[at : at + 8]))
    if status != 0:
        raise Wrong(output.run, "status 0", f"status {status}\n{output.text[-800:]}")
    if not output.has_ended_in_order:
        raise Wrong(output.run, "that the JVM ends by itself", "the agent ended the process")
