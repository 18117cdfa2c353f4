import gzip
import re
import shutil
from collections import Counter, defaultdict
from pathlib import Path

import pytest
from harness import BUILD, CLASSES, REAL_PROGRAMS, ROOT, agent, command, records
from traces import CANONICAL, ETRACE, WITH_USES, Trace, totals, trace, tracer

SAMPLE = ["-cp", BUILD / "elephantTracks/sample.jar", "Sample"]

# The ticks of PaperDeaths' methods but for constructors, and the death of each Node by the order
# of allocation. "step" is both ticks of that empty method.
ON_PAPER = {
    "list": "step D3 D4 step D1 D2",
    "cycle": "step step D1 D2",
    "clearedStatic": "step D1 step",
    "arraySlot": "step D1 step step D2",
    "lastUse": "step D1 D2 step M:touch E:touch D3 step",
    "weakReferent": "step cleared D1 step",
    "unwinding": "M:relay D1 M:thrower D2 T:thrower X:thrower X:relay H:unwinding step",
    "failedConstructor": "D1 H:failedConstructor step",
    "handOver": "M:run M:take step D1@Taker D2@Taker E:take E:run step",
}


def paper_deaths():
    found, story, nodes, count = {}, None, {}, 0
    events = Trace()
    for event in events:
        if event.letter == "N" and event.type == "LPaperDeaths$Node;":
            nodes[event.id] = count = count + 1
        elif event.letter == "D" and event.id in nodes:
            by_taker = events.types[event.thread] == "LPaperDeaths$Taker;"
            story.append(f"D{nodes[event.id]}" + "@Taker" * by_taker)
        elif event.letter == "U" and event.old in nodes and event.thread == "0":
            assert (events.fields[event.field], event.target) == ("referent", "0")
            story.append("cleared")
        elif event.letter in "METXH" and re.match(r"PaperDeaths.*\.[a-z]", event.method):
            name = event.method.split(".")[1]
            if name in ON_PAPER and event.letter in "ME":
                story, count = found.setdefault(name, []) if event.letter == "M" else None, 0
            elif name != "main":
                story.append(f"{event.letter}:{name}")
    return {name: " ".join(story).replace("M:step E:step", "step") for name, story in found.items()}


def test_deaths_are_where_paper_puts_them(jdk, collector):
    result = trace(jdk, *collector, "PaperDeaths", options=WITH_USES + ":bufferSize=1000")
    assert paper_deaths() == ON_PAPER
    assert "did not offer" not in result.stderr
    names = Path("t.names").read_text()
    classes = set(re.findall(r"^[CI] (\S+) (\S+)", names, re.M))
    assert set(re.findall(r"^N \S+ (\S+) (\S+)", names, re.M)) <= classes


@pytest.mark.parametrize("options", [CANONICAL, CANONICAL + ":bufferSize=200"])
def test_deaths_do_not_depend_on_the_batch(newest_jdk, options):
    trace(newest_jdk, "-XX:+UseSerialGC", "PaperDeaths", options=options)
    assert paper_deaths() == ON_PAPER


@pytest.mark.quick
def test_deaths_that_miss_their_batch_are_counted_and_marked(newest_jdk):
    result = trace(newest_jdk, *SAMPLE, options=WITH_USES + ":bufferSize=20000")
    marks = re.findall(r"^R \w+ 0$", Path("t.trace").read_text(), re.M)
    assert totals(result)["late deaths"] == len(marks) > 0


@pytest.mark.every_jdk
def test_no_store_goes_unseen(jdk):
    compiled_early = ["-XX:-TieredCompilation", "-XX:CompileThreshold=500", "-Xbatch"]
    compiled_early += ["-XX:CompileCommand=quiet", "-XX:CompileCommand=compileonly,*::grow"]
    native = BUILD / "tests/native/libeveryStore.so"
    flags = ["-Xverify:all", *compiled_early, "EveryStore", native]
    trace(jdk, *flags, options=CANONICAL, clean=False)  # the JDK warns of Unsafe and of JNI

    found, way, events, arrays = defaultdict(Counter), None, Trace(), Counter()
    for event in events:
        if event.letter in "ME" and event.method.startswith("EveryStore.by"):
            way = event.method[13:] if event.letter == "M" else None
        elif event.letter == "U" and events.types[event.target] == "LEveryStore$Item;":
            assert event.thread != "0", "it took a repair"
            holder = events.types[event.holder] or "static;"
            name = "lambda" if "Lambda" in holder else re.split("[/$]", holder)[-1][:-1]
            found[way][name + "[]" * holder.startswith("[")] += 1
        elif event.letter in "APV" and way in ("CopyOf", "Nothing") and "Item" in event.type:
            arrays[way, event.letter, event.type.count("[")] += 1
    assert arrays["CopyOf", "P", 1] > 0, "Arrays.copyOf was never compiled"
    assert (arrays["Nothing", "A", 3], arrays["Nothing", "A", 2]) == (1, 2)
    if jdk.version > 8:
        assert found.pop("OldUnsafe")["Box"] == 1
        assert found.pop("Exchange")["AtomicReference"] == 1
    assert found == {
        "Field": {"Box": 2},
        "Static": {"static": 1},
        "Element": {"Item[]": 1},
        "Arraycopy": {"Object[]": 3 + 2, "Item[]": 2},
        "Clone": {"Box": 2, "Item[]": 2},
        "CopyOf": {"Item[]": 1 + 3000},
        "Reflection": {"Box": 1, "static": 1, "Item[]": 1},
        "Updater": {"Box": 4},
        "Atomics": {"AtomicReference": 1, "Object[]": 2},
        "MethodHandle": {"Box": 1, "static": 1, "Item[]": 1},
        "Jni": {"Box": 1, "static": 1, "Item[]": 1 + 2},
        "Lambda": {"lambda": 1},
        "InnerClass": {"1": 1},
        "Reference": {"SoftReference": 1, "PhantomReference": 1, "WeakReference": 1},
    }


@pytest.mark.parametrize("kind", ["platform", "virtual"])
@pytest.mark.jdks(8, 21, 25)
def test_racing_stores_are_in_their_true_order(jdk, kind):
    if kind == "virtual" and jdk.version < 21:
        pytest.skip("this JDK has no virtual threads")
    trace(jdk, "RacingStores", kind, options=CANONICAL + ":bufferSize=100000")
    listed, true, racers, events = {}, {}, Counter(), Trace()
    token = "LRacingStores$Token;"
    for event in events:
        if event.letter == "U" and events.types[event.holder] == token:
            true[event.holder] = event.target
        elif event.letter == "U" and events.types[event.target] == token:
            listed[event.target] = event.old
            racers[event.thread] += 1
    assert listed == true
    assert list(racers.values()) == [500] * 8
    expected = "Ljava/lang/VirtualThread;" if kind == "virtual" else "Ljava/lang/Thread;"
    assert {events.types[thread] for thread in racers} == {expected}


@pytest.mark.jdks(21, 25)
def test_classes_that_load_while_a_virtual_thread_parks(jdk):
    if jdk.version < 21:
        pytest.skip("this JDK has no virtual threads")
    result = trace(jdk, "HardToTrace", "nap")
    task = "java/util/concurrent/ScheduledThreadPoolExecutor$ScheduledFutureTask"
    if jdk.version == 21:
        assert f"{task} is not traced: the JVM did not offer it" in result.stderr
    else:
        assert "did not offer" not in result.stderr


@pytest.mark.every_jdk
def test_survivors_are_those_that_heapViewer_counts(jdk):
    viewer = agent("heapViewer", "max=100000,format=json")
    result = trace(jdk, viewer, "RacingStores", "platform", options=CANONICAL)
    real = {row["class"]: row["objects"] for row in records(result.stdout)[0]["classes"]}
    events, traced = Trace(), Counter()
    for event in events:
        if event.letter in "NAIVPD":
            traced[events.types[event.id]] += -1 if event.letter == "D" else 1
    assert traced["LRacingStores$Token;"] == 4000
    # Objects that only the JVM holds, such as constants, are in the trace once they are used.
    exact = [name for name in real if re.match(r"\[*L(Racing\w+\$T|java/(util|io|net)/)", name)]
    # JDK 8 finalizes a closed file between this agent's collection and heapViewer's.
    exact = [name for name in exact if not re.search("Lambda|/FileInputS|/FileDesc", name)]
    assert len(exact) > 40
    assert {name: traced[name] for name in exact} == {name: real[name] for name in exact}


def test_the_program_notices_nothing(jdk):
    expected = jdk.run("HardToTrace").stdout
    assert trace(jdk, "-Xss300k", "HardToTrace").stdout == expected
    events, story = Trace(), []
    for event in events:
        if event.letter in "ME" and event.method == "HardToTrace$Mortal.finalize":
            story.append(event.letter)
        elif event.letter == "D" and events.types[event.id] == "LHardToTrace$Mortal;":
            story.append("D")
    assert story[:2] == ["M", "E"]


@pytest.mark.parametrize("case", ["Unload", "ExitRace", "StrictLoader", "Limits"])
def test_hard_cases(newest_jdk, case):
    result = trace(newest_jdk, case, options=WITH_USES + ":bufferSize=1000000")
    assert "OK" in result.stdout
    left_out = re.findall(r": (\S+) is not traced: ", result.stderr)
    assert totals(result)["methods or classes not traced"] == len(left_out)
    if case == "Limits":
        # GenStack.run declares far more stack than it uses, so its probes fit.
        assert set(left_out) == {"GenCode.run", "GenBranch.run", "GenPool.run", "GenPool.small"}


@pytest.mark.parametrize("program", ["rhino", "h2", "javac"])
def test_real_programs(jdk, program):
    if (program, jdk.version) == ("h2", 8):
        pytest.skip("h2 needs JDK 11")
    if program == "javac":
        shutil.copy(ROOT / "bench/programs/Hello.java", ".")
        args = ["-cp", jdk.home / "lib/tools.jar", "com.sun.tools.javac.Main", "Hello.java"]
    else:
        args = REAL_PROGRAMS[program][0]

    def outcome(result):
        classes = [path.read_bytes() for path in Path().glob("*.class")]
        for path in Path().glob("*.class"):
            path.unlink()
        return re.sub(r"\d+ ms", "", result.stdout), classes

    expected = outcome(jdk.run(*args))
    result = trace(jdk, *args, options=CANONICAL + ":bufferSize=3000000")
    assert outcome(result) == expected != ("", [])
    assert totals(result)["records"] > 10**6
    assert "did not offer" not in result.stderr
    assert " java/util/HashMap putVal " in Path("t.names").read_text("utf-8")
    Path("t.trace").unlink()


def test_jni_is_used_properly_on_jdk_8(jdk):
    if jdk.version > 8:
        pytest.skip("every test checks that on this JDK")
    trace(jdk, "-Xcheck:jni", "PaperDeaths")


def test_old_class_files(newest_jdk):
    for path in CLASSES.glob("PaperDeaths*.class"):
        data = path.read_bytes()
        Path(path.name).write_bytes(data[:6] + bytes([0, 48]) + data[8:])
    trace(newest_jdk, "-cp", ".", "PaperDeaths")
    assert paper_deaths() == ON_PAPER


def letters(path="t.trace"):
    return "".join(sorted({line[0] for line in Path(path).read_text().splitlines()}))


@pytest.mark.quick
def test_defaults(newest_jdk):
    newest_jdk.run(tracer(""), "PaperDeaths")
    assert letters("elephantTracksOut.trace") == "ADEMNRU"
    assert re.search(r"^U( \w+){4}$", Path("elephantTracksOut.trace").read_text(), re.M)
    refusal = command(ETRACE, "check", "elephantTracksOut.trace", status=1).stderr
    assert "showFields=T" in refusal


@pytest.mark.parametrize(
    "options, expected",
    [
        ("outputFile=t,WHICHRECS=md, verbose=T ,", "DM"),
        (":=@traceFile=t.trace@namesFile=a:b,c@whichRecs=-R-CR-IPVUN", "ADEHMRTX"),
        ("whichRecs=M:optionsFile=options:javaPath=/j:-Xmx1g:classReWriter=c:outputFile=u", "DN"),
    ],
)
def test_option_syntax(newest_jdk, options, expected):
    Path("options").write_bytes(b"\xef\xbb\xbf whichRecs = ND \r\n\r\n# no\r\noutputFile=t")
    result = newest_jdk.run(tracer(options), "PaperDeaths")
    assert letters() == expected
    assert "unknown" not in result.stderr


@pytest.mark.parametrize(
    "options, status, message",
    [
        ("help", 0, "whichRecs=TEXT"),
        ("colour=red:engageCallbacks=false", 0, "unknown option, ignored: colour"),
        ("optionsFile=none:countCalls=true", 0, "cannot read the options file none"),
        ("bufferSize=many", 1, 'Option bufferSize needs a whole number, not "many"'),
        ("whichRecs=MQ", 1, "Option whichRecs needs letters of"),
        ("traceFile=no/such", 1, "Cannot write no/such: No such file or directory"),
    ],
)
def test_option_messages(newest_jdk, options, status, message):
    result = newest_jdk.run(tracer(options), "PaperDeaths", status=status)
    assert message in result.stdout + result.stderr
    if "engageCallbacks" in options:
        assert letters("elephantTracksOut.trace") == ""
    if "countCalls" in options:
        assert re.search(r"entry hooks: [1-9]", result.stderr)


@pytest.mark.parametrize(
    "line, stem",
    [
        ("outputFile = t\t# it's a='b'", "t"),
        ("outputFile=t#1", "t#1"),
        ('outputFile = "t # 1" # one', "t # 1"),
        ("outputFile='t \"1'", 't "1'),
        ('outputFile="t', None),
        ('outputFile="t"1', None),
    ],
)
def test_comments_and_quotes_in_the_options_file(newest_jdk, line, stem):
    Path("options").write_text(f'# zip="T\nengageCallbacks="F"\nverbose # a flag\n{line}\n')
    result = newest_jdk.run(tracer("optionsFile=options"), "-version", status=0 if stem else 1)
    assert Path(f"{stem}.trace").exists() if stem else "quotes must enclose" in result.stderr
    assert "unknown" not in result.stderr


@pytest.mark.parametrize("options", ["zip=T", "traceFile=>(gzip >t.trace.gz)"])
def test_compressed_trace(newest_jdk, options):
    newest_jdk.run(tracer(f"{CANONICAL}:bufferSize=5000:{options}"), "PaperDeaths")
    command(ETRACE, "check", "t.trace.gz")
    Path("t.trace").write_bytes(gzip.decompress(Path("t.trace.gz").read_bytes()))
    assert paper_deaths() == ON_PAPER


def test_bytecode_counts(newest_jdk):
    trace(newest_jdk, "-Xss300k", "HardToTrace", options=CANONICAL + "-C:experimental=C")
    (id,) = [id for id, name in Trace().methods.items() if name == "HardToTrace.counted"]
    body = re.search(rf"^M {id} .*?^E {id} ", Path("t.trace").read_text(), re.M | re.S)[0]
    assert re.findall("^C (.*)", body, re.M) == ["3 0 0 2 1", "3 0 0 1 0"]


@pytest.mark.parametrize("file", ["traceFile", "namesFile"])
def test_a_full_disk_is_reported_and_the_program_runs_on(newest_jdk, file):
    result = newest_jdk.run(tracer(f"{file}=/dev/full:bufferSize=5000"), "Frames", clean=False)
    assert result.stdout == "OK\n"
    assert "No space left on device" in result.stderr
    assert "The trace is incomplete" in result.stderr and "Completed" not in result.stderr
