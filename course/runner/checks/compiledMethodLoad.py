import re

from runner.lab import Lab, Output, expect


# Each method of Hot is compiled at its first call.
FLAGS = "-Xcomp", "-XX:CompileCommand=quiet", "-XX:CompileCommand=compileonly,Hot::step*"
STEPS = ["step1", "step2", "step3", "step4", "step40", "step400"]


def apart(step: str) -> str:
    return f"-XX:CompileCommand=dontinline,Hot::{step}"


def check_1(lab: Lab) -> None:
    """In on_method_load, the name is known once name_method has run. Compare all of it."""
    name = lab.random.choice(["step4", "step40"])
    output = lab.run(f"only={name},file=out.txt", *FLAGS, apart("*"), "Hot")
    came = {line.split()[2] for line in output.matching("^Method name")}
    expect("the methods listed", [name], sorted(came))


def check_2(lab: Lab) -> None:
    """Each of `code->pcs` has `numstackframes`, and one of those frames is the compiled method's
    own. Look at all of them: the last is not the deepest."""
    output = lab.run("file=out.txt", *FLAGS, apart(lab.random.choice(STEPS[2:])), "Hot")
    lines = []
    for event in output.text.split("Compiled method load event")[1:]:
        name = re.findall(r"Method name (\S+)", event)[0]
        depths = [len(re.findall(r"::.* @", pc)) - 1 for pc in event.split("PcDescriptor(")[1:]]
        lines += [f"Inlined {max(depths)} deep into {name}"] if name in STEPS else []
    expect("whether step1 is listed", True, any(line.endswith(" step1") for line in lines))
    output.has_just(" deep into step", lines)


def check_3(lab: Lab) -> None:
    """Set `wants_frames` in the writer, or there are no pcs. A pc is the end of its range, which
    begins at the pc before it. `methods[0]` is the innermost."""
    twin = lab.twin("file=twin.json")
    step = lab.random.choice(STEPS[2:])
    output = lab.run("format=perfmap,file=out.txt", twin, *FLAGS, apart(step), "Hot")
    truth = Output((lab.directory / "twin.json").read_text("utf-8"))
    loads = [load for load in truth.records("load") if load["method"] == "step1"]
    expect("whether step1 is in the JSON", True, bool(loads))
    load = loads[0]
    names: list[str] = []
    methods = [load, *load["inlined"]]
    for pc in load["pcs"]:
        names += [methods[pc["frames"][0][0]]["method"]] * (pc["offset"] - len(names))
    names += ["step1"] * (load["size"] - len(names))
    came = {}
    for start, size, name in re.findall(r"^(\w+) (\w+) Hot\.(\w+)$", output.text, re.M):
        first = int(start, 16) - int(load["address"], 16)
        came.update({offset: name for offset in range(first, first + int(size, 16))})
    for offset, name in enumerate(names):
        expect(f"the map's name for byte {offset} of step1's code", name, came.get(offset))
