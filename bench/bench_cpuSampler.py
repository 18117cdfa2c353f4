import json
import subprocess

from measure import BUILD, CLASSES, H2, RHINO, Command, agent, compare, java, table

WAYS = {"`mode=cpu`": "", "`async`": "async", "`mode=wall`": "mode=wall"}


def ways(title: str, program: Command, rounds: int) -> None:
    commands = {"no agent": java("-Xmx1g", *program)}
    for name, options in WAYS.items():
        commands[name] = java("-Xmx1g", agent("cpuSampler", f"file=out.txt,{options}"), *program)
    compare(title, commands, rounds)


def rhino() -> None:
    ways("Rhino", RHINO.args, 7)


def h2() -> None:
    ways("H2", H2.args, 7)


def idle_threads() -> None:
    path = f"{CLASSES}:{BUILD}/cpuSampler/sample.jar"
    ways("The sample, beside 500 idle threads", ["-cp", path, "BesideIdlers", "500", "Sample"], 7)


def shares(options: str, loops: str) -> list[str]:
    flag = agent("cpuSampler", f"{options},under=Splits.{loops},format=json")
    command = java("-Xmx128m", "-XX:+UseSerialGC", "-Xbatch", flag, "-cp", CLASSES, "Splits")
    output = subprocess.run(command, input=loops, capture_output=True, text=True, check=True).stdout
    report = json.loads(output.splitlines()[-1])
    time = {row["method"]: row["total_ns"] for row in report["methods"]}
    return [f"{time.get(name, 0) / report['time_ns']:.1%}" for name in ("seventy", "twenty", "ten")]


def accuracy() -> None:
    kinds = {"polled": "With safepoints", "inlined": "Inlined and counted"}
    rows = [
        [title, f"`{way}`", *shares(way, loops)]
        for loops, title in kinds.items()
        for way in ("mode=cpu", "async")
    ]
    table("Loops", ["Sampler", "70%", "20%", "10%"], rows)


PARTS = [rhino, h2, idle_threads, accuracy]
