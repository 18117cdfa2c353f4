import re
import struct
from collections import Counter
from pathlib import Path

import pytest
from harness import BUILD, COLLECTORS, ROOT, agent, command, records, wait_for

NAME = "compiledMethodLoad"
SAMPLE = ["-Xbatch", "-cp", BUILD / NAME / "sample.jar", "Sample"]
SOURCE = (ROOT / NAME / "Sample.java").read_text().splitlines()
MIX, CALL = (next(n for n, s in enumerate(SOURCE, 1) if t in s) for t in ("hash ^", "= mix("))
LINE = re.compile(
    r"|Compiled method load event|Method name \S+ \S+ \S*|Printing PC Descriptors"
    r"|PcDescriptor\(pc=0x[0-9a-f]{9,16}\):|L\S+;::\S+ \S+ \S* @-?\d+"
)


def loads(path):
    return [r for r in records(path) if r["type"] == "load"]


def read_dump(path):
    """The file's pid, and its code as (name, address, bytes, lines)."""
    data = path.read_bytes()
    magic, version, at, _, _, pid, _, flags = struct.unpack_from("6I2Q", data)
    assert (magic, version, at, flags) == (0x4A695444, 1, 40, 0)
    found, lines, indices = [], [], set()
    while at < len(data):
        kind, size = struct.unpack_from("2I", data, at)
        body, at = data[at + 16 : at + size], at + size
        if kind == 2:
            rest = body[16:]
            for _ in range(struct.unpack_from("2Q", body)[1]):
                address, line = struct.unpack_from("QI", rest)
                file, rest = rest[16:].split(b"\0", 1)
                lines.append((address, file.decode(), line))
            assert rest == b""
            continue
        owner, _, _, address, length, index = struct.unpack_from("2I4Q", body)
        name, code = body[40:].split(b"\0", 1)
        assert (kind, owner, len(code)) == (0, pid, length) and index not in indices
        assert all(address <= line[0] <= address + length for line in lines)
        indices.add(index)
        found.append((name.decode(), address, code, lines))
        lines = []
    assert at == len(data)
    return pid, found


@pytest.mark.quick
def test_classic_file(jdk):
    assert re.fullmatch(r"Checksum -?\d+\n", jdk.run(agent(NAME), *SAMPLE).stdout)
    text = Path("compiledMethodLoad.txt").read_text()
    assert "\nCompiled method load event\nMethod name checksum ([I)J \n\n\nPrinting PC" in text
    assert re.search(r"\):\nLSample;::mix \(JI\)J  @\d+\nLSample;::checksum \(\[I\)J  @\d+\n", text)
    assert [line for line in text.splitlines() if not LINE.fullmatch(line)] == []


@pytest.mark.every_jdk
def test_json_has_each_compilation_once(jdk):
    flags = ["-XX:+UnlockDiagnosticVMOptions", "-XX:+LogCompilation", "-XX:LogFile=log.xml"]
    jdk.run(*flags, agent(NAME, "format=json"), *SAMPLE)
    ours = [r for r in loads(Path("compiledMethodLoad.json")) if r["class"] == "LSample;"]
    logged = re.findall(r"<nmethod .* method='Sample (\w+)", Path("log.xml").read_text())
    assert Counter(r["method"] for r in ours) == Counter(logged)

    code = [r for r in ours if r["method"] == "checksum"][-1]
    assert [(m["method"], m["file"]) for m in code["inlined"]] == [("mix", "Sample.java")]
    stacks = {tuple((index, line) for index, _, line in pc["frames"]) for pc in code["pcs"]}
    assert ((1, MIX), (0, CALL)) in stacks
    assert int(code["address"], 16) >= 2**32


@pytest.mark.quick
def test_attach_replays_earlier_code(jdk, launch):
    jvm = launch(jdk, "-Xbatch", "Puppet")
    jvm.tell("call 100000")
    for _ in range(2):
        jvm.attach(NAME, "file=out.json")
        assert ("LPuppet;", "work") in {(r["class"], r["method"]) for r in loads(Path("out.json"))}
        jvm.attach(NAME, "stop")
        assert "Interpreter" in {r.get("name") for r in records(Path("out.json"))}
        places = Counter(r["address"] for r in loads(Path("out.json")) if r["method"] == "work")
        assert set(places.values()) == {1}
    jvm.finish()


@pytest.mark.every_jdk
def test_unloaded_code(jdk):
    jdk.run("-Xbatch", agent(NAME, "file=out.json"), "Unload")
    live, unloaded = {}, Counter()
    for record in records(Path("out.json")):
        if record["type"] == "load":
            live[record["address"]] = record
        elif record["type"] == "unload":
            code = live.pop(record["address"])
            assert code["size"] == record["size"]
            unloaded[code["class"]] += 1
    assert unloaded["LUnload$Guest;"] > 0


@pytest.mark.every_jdk
def test_code_of_retransformed_classes(jdk, launch):
    jvm = launch(jdk, "-Xbatch", agent(NAME, "file=out.json"), "Puppet")
    jvm.tell("call 100000")
    jvm.attach("mtrace", "include=Puppet")
    jvm.tell("call 100000")
    jvm.attach("mtrace", "stop")
    if jdk.version >= 21:  # these unload code at a collection, and older ones when they please
        jvm.tell("gc 3")
        wait_for(lambda: '"unload"' in (jvm.directory / "out.json").read_text())
    jvm.finish()
    live = {}
    for record in records(jvm.directory / "out.json"):
        if record["type"] == "load":
            assert live.setdefault(record["address"], record) is record
        elif record["type"] == "unload":
            del live[record["address"]]
    assert jdk.version < 21 or "work" not in [code["method"] for code in live.values()]


@pytest.mark.every_jdk
def test_perfmap_agrees_with_the_jvms_own(jdk, launch):
    jvm = launch(jdk, "-Xbatch", agent(NAME, "file=ours.map"), "Puppet")
    jvm.tell("call 100000")
    theirs = Path(f"/tmp/perf-{jvm.pid}.map")
    own = []
    if jdk.version >= 17:
        command(jdk.tool("jcmd"), jvm.pid, "Compiler.perfmap")
        own = re.findall(r"0x(\w+) 0x(\w+) void Puppet.work", theirs.read_text())
        theirs.unlink()
        assert own
    jvm.finish()
    lines = (jvm.directory / "ours.map").read_text().splitlines()
    rows = [re.fullmatch(r"([0-9a-f]+) ([0-9a-f]+) (.+)", line).groups() for line in lines]
    assert {"Interpreter", "Puppet.work"} <= {name for _, _, name in rows}
    ours = {(int(at, 16), int(size, 16)) for at, size, name in rows if name == "Puppet.work"}
    assert {(int(at, 16), int(size, 16)) for at, size in own} <= ours


def test_perfmap_is_not_written_through_a_link(newest_jdk, launch, tmp_path):
    jvm = launch(newest_jdk, "Puppet")
    link, victim = Path(f"/tmp/perf-{jvm.pid}.map"), tmp_path / "victim"
    victim.write_text("mine")
    link.unlink(missing_ok=True)
    link.symlink_to(victim)
    try:
        assert "Cannot write" in jvm.attach(NAME, "format=perfmap", status=1).stderr
    finally:
        link.unlink()
    assert victim.read_text() == "mine"


@pytest.mark.quick
def test_jitdump(jdk):
    jdk.run(agent(NAME, "format=jitdump"), *SAMPLE)
    (path,) = Path().glob("jit-*.dump")
    pid, found = read_dump(path)
    assert path.name == f"jit-{pid}.dump"
    latest = {name: lines for name, _, _, lines in found}
    assert latest["Interpreter"] == []
    assert ("Sample.java", MIX) in {line[1:] for line in latest["Sample.checksum"]}
    assert "java/lang/String.java" in {line[1] for lines in latest.values() for line in lines}


@pytest.mark.parametrize("form", ["perfmap", "jitdump"])
def test_perf_names_the_hot_method(newest_jdk, form, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))  # perf keeps a cache there
    record = ["perf", "record", "-N", "-k", "mono", "-e", "cpu-clock:u", "-F", "999"]
    record += ["-o", "perf.data", "--"]
    trial = command(*record, "true", status=None)
    if trial.returncode:
        pytest.skip(f"perf cannot record here: {trial.stderr[:200]}")
    command(*record, *newest_jdk.java(agent(NAME, f"format={form}"), *SAMPLE))
    data = "perf.data"
    if form == "jitdump":
        command("perf", "inject", "--jit", "-i", data, "-o", "jitted.data")
        data = "jitted.data"
    report = ["perf", "report", "-i", data, "--stdio", "-q"]
    symbols = command(*report, "--sort", "sym").stdout
    for pid in set(command("perf", "script", "-F", "pid").stdout.split()):
        Path(f"/tmp/perf-{pid}.map").unlink(missing_ok=True)
    assert symbols.split()[2] == "Sample.checksum"
    if form == "jitdump":
        # The line also runs in mix's own code. Only `sym` in the key keeps the two rows apart.
        lines = command(*report, "--sort", "sym,srcline").stdout
        assert lines.split()[2:4] == ["Sample.checksum", f"Sample.java:{MIX}"]


@pytest.mark.parametrize("how", ["exit", "halt", "return"])
def test_exit_race(jdk, how):
    jdk.run(agent(NAME, "file=out.json"), "ExitRace", how)
    assert ("Ljava/lang/Object;", "<init>") in {
        (r["class"], r["method"]) for r in loads(Path("out.json"))
    }


def test_replay_at_exit_under_concurrent_collectors(newest_jdk):
    for name in "ZGC", "Shenandoah":
        if newest_jdk.has(COLLECTORS[name]):
            newest_jdk.run(*COLLECTORS[name], agent(NAME, "file=out.json"), "Unload")
            assert "LUnload$Guest;" in {r["class"] for r in loads(Path("out.json"))}
