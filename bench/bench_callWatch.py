import re
import subprocess
from statistics import median

from measure import CLASSES, ROOT, Command, agent, each_round, java, run, samples, table

AT = "at=CallCost.price,file=out.txt"


def nanos_per_call(title: str, flags: dict[str, Command]) -> None:
    """What each set of flags adds to a call, in one thread and in two at once."""
    columns = []
    for threads in "1", "2":
        program = ["-cp", CLASSES, "CallCost", threads]
        commands = {name: java(*more, *program) for name, more in flags.items()}
        commands[""] = java(*program)
        nanos = {
            name: median(float(re.findall(r"^ns (\S+)", run.stdout, re.M)[0]) for run in runs)
            for name, runs in samples(commands, 5).items()
        }
        columns.append([f"{nanos[name] - nanos['']:.0f} ns" for name in flags])
    table(title, ["One thread", "Two threads"], [list(row) for row in zip(flags, *columns)])


def jfr(setting: str) -> Command:
    return [f"-XX:StartFlightRecording:{setting},filename=out.jfr"]


def calls() -> None:
    options = [
        "when=cents<0",
        "when=coupon==WINTER",
        "when=order.customer.id==7",
        "when=order.customer.name==Edith",
        "when=result<0",
        "slower=1s",
    ]
    flags = {f"`{option}`": [agent("callWatch", f"{AT},{option}")] for option in options}
    flags["JFR method tracing, with a threshold of 1 s"] = jfr(
        "jdk.MethodTrace#filter=CallCost::price,jdk.MethodTrace#threshold=1s"
    )
    nanos_per_call("Added to a call that is not shown", flags)


def attach_seconds(version: int, classes: int) -> list[float]:
    """The whole command, for an agent that changes nothing, and then for callWatch."""
    program = java("-cp", CLASSES, "ManyClasses", str(classes), version=version)
    pipe = subprocess.PIPE
    with subprocess.Popen(program, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as jvm:
        assert jvm.stdout and jvm.stdout.readline()
        command = [str(ROOT / "scripts/attach"), str(jvm.pid)]
        return [
            run([*command, "versionCheck"]).seconds,
            run([*command, "callWatch", "at=ManyClasses.Pricer.price,file=/dev/null"]).seconds,
        ]


def attach() -> None:
    rows = []
    for version, classes in (17, 20000), (21, 20000), (25, 20000), (25, 60000), (11, 20000):
        times = zip(*(attach_seconds(version, classes) for _ in each_round(3)))
        rows.append([f"JDK {version}, {classes:,} classes", *(f"{median(t):.2f} s" for t in times)])
    table("An attach", ["versionCheck", "callWatch"], rows)


PARTS = [calls, attach]
