import re

from runner.builder import PROGRAMS
from runner.lab import Lab, Output, expect

# Each of Hot's steps is compiled at its first call, and takes in the steps that follow it.
FLAGS = "-Xcomp", "-XX:CompileCommand=quiet", "-XX:CompileCommand=compileonly,Hot*::step*"
STEPS = ["step1", "step2", "step3", "step4", "step40", "step400"]


def apart(step: str) -> str:
    return f"-XX:CompileCommand=dontinline,Hot::{step}"


def compiled(output: Output) -> list[str]:
    return sorted(re.findall(r"^Compiled (\S+) into [1-9]\d* bytes at ", output.text, re.M))


def check_lesson(lab: Lab) -> None:
    cut = lab.number(2, 4)
    output = lab.run("", *FLAGS, apart(STEPS[cut]), "Hot")
    came = [name for name in compiled(output) if name.startswith("Hot.")]
    expect("the compiled methods of Hot", ["Hot.step1", f"Hot.{STEPS[cut]}"], came)
    chains = STEPS[:cut], STEPS[cut:]
    lines = [f"Hot.{outer} inlines Hot.{inner}" for outer, *rest in chains for inner in rest]
    output.has_in_any_order("^Hot.* inlines ", [*lines, "Hot.step1 inlines Hot.stepAside"])


def check_1(lab: Lab) -> None:
    """In on_method_load, the name is known once get_name has run. Compare all of it with strcmp,
    unless the option is NULL, and let every path reach agent_leave."""
    for name in "Hot.step4", "Hot.step40":
        output = lab.run(f"only={name}", *FLAGS, *map(apart, ["step4", "step40"]), "Hot")
        expect("the methods listed", [name], compiled(output))
        output.has_just(" inlines ", [f"{name} inlines Hot.step400"] * (name == "Hot.step40"))


def check_2(lab: Lab) -> None:
    """Each entry of `pcinfo` has `numstackframes`, and one of those frames is the compiled method's
    own. Look at all the entries: the last is not the deepest."""
    for cut in lab.number(3, 4), 5:  # the last step has nothing to inline
        output = lab.run("", *FLAGS, apart(STEPS[cut]), "Hot")
        depths = {"step1": cut - 1, STEPS[cut]: len(STEPS) - cut - 1}
        lines = [f"Inlined {depth} deep into Hot.{name}" for name, depth in depths.items()]
        output.has_in_any_order(r" deep into Hot\.", lines)


def witnessed_ranges(lab: Lab) -> list[tuple[int, int, str]]:
    """The start, size and name of each range of step1's code, from what witness.c has written."""
    head, *pcs = (lab.directory / "witness.txt").read_text().splitlines()
    address, size = map(int, head.split())
    names: list[str] = []  # one for each byte
    for offset, *methods in [*map(str.split, pcs), [str(size), "step1"]]:
        name = "->".join(f"Hot.{method}" for method in reversed(methods))
        names += [name] * (min(int(offset), size) - len(names))
    starts = [at for at in range(size) if at == 0 or names[at] != names[at - 1]]
    return [(address + a, z - a, names[a]) for a, z in zip(starts, [*starts[1:], size])]


def check_3(lab: Lab) -> None:
    """The record lasts only for the callback, and a jmethodID only while its class is loaded. So
    work out the ranges and their names at the load, and keep them in a list that is ordered by
    address. CompiledMethodUnload gives the address by which to find them again."""
    lab.needs_jdk_11()  # JDK 8 may tell of discarded code much later, or never
    (lab.directory / "witness").mkdir()
    witness = lab.builder.agent([PROGRAMS / "witness.c"], lab.directory / "witness", refereed=False)
    step, path = lab.random.choice(STEPS[3:]), lab.directory / lab.word()
    flags = *witness.jvm_flags(""), *FLAGS, apart(step)
    output = lab.run(f"map={path.name}", *flags, "Hot", "plugin")
    output.has("Unloaded Hot$Plugin.step")
    expect("whether the map has been written", True, path.exists())
    found = re.findall(r"^([\da-f]+) ([\da-f]+) (.+)$", path.read_text("utf-8"), re.M)
    ranges = [(int(start, 16), int(size, 16), name) for start, size, name in found]
    methods = sorted({name.split("->")[0] for _, _, name in ranges if name.startswith("Hot")})
    expect("the compiled methods of Hot in the map", ["Hot.step1", f"Hot.{step}"], methods)
    came = [row for row in ranges if row[2].startswith("Hot.step1")]
    expect("the start, size and name of each range of step1", witnessed_ranges(lab), came)
    faults = [(a, b) for a, b in zip(ranges, ranges[1:]) if a[0] + a[1] > b[0]]
    expect("the ranges that overlap or are out of order", [], faults[:1])
