"""Reads hprof's text format strictly: each line must be what one of these layouts prints, and each
trace must be written once, before its use. JDK 8's HPROF is read with the same rules."""

import re
import signal
from collections import Counter, namedtuple
from pathlib import Path

from harness import agent, wait_for

RANK = "%4u %5.2f%% %5.2f%% %7u %5u "
ANYWHERE = {
    "start": 'THREAD START (obj=%x, id = %d, name="%s", group="%s")',
    "end": "THREAD END (id = %d)",
    "wait": "WAIT: MONITOR %s, timeout=%d, thread %d",
    "waited": "WAITED: MONITOR %s, time_waited=%d, thread %d",
    "trace": "TRACE %u:",
    "thread trace": "TRACE %u: (thread=%d)",
    "empty": "\t<empty>",
    "frame": "\t%s(%s)",
    "SITES": "SITES BEGIN (ordered by %s bytes) %s",
    "CPU SAMPLES": "CPU SAMPLES BEGIN (total = %d) %s",
    "CPU TIME (ms)": "CPU TIME (ms) BEGIN (total = %d) %s",
    "MONITOR DUMP": "MONITOR DUMP BEGIN",
    "MONITOR TIME": "MONITOR TIME BEGIN (total = %u ms) %s",
    "HEAP DUMP": "HEAP DUMP BEGIN (%u objects, %u bytes) %s",
}
CPU = {"head": "rank   self  accum   count trace method", "row": RANK + "%s"}
SECTIONS = {
    "SITES": {
        "head": "          percent          live          alloc'ed  stack class",
        "second head": " rank   self  accum     bytes objs     bytes  objs trace name",
        "row": "%5u %5.2f%% %5.2f%% %9u %4u %9u %5u %5u %s",
    },
    "CPU SAMPLES": CPU,
    "CPU TIME (ms)": CPU,
    "MONITOR TIME": {"head": "rank   self  accum   count trace monitor", "row": RANK + "%s (Java)"},
    "MONITOR DUMP": {
        "thread": "    THREAD %d, trace %d, status: %s",
        "monitor": "    MONITOR %s",
        "owner": "\towner: thread %d, entry count: %d",
        "entering": "\twaiting to enter:%s",
        "waiting": "\twaiting to be notified:%s",
    },
    "HEAP DUMP": {
        "object": "OBJ %x (sz=%u, trace=%u, class=%s@%x)",
        "element": "\t[%u]\t\t%x",
        "static": "\tstatic %s\t%x",
        "constant": "\tconstant pool entry %d\t%x",
        "short field": "\t%s\t\t%x",
        "field": "\t%s\t%x",
        "array": "ARR %x (sz=%u, trace=%u, nelems=%u, elem type=%s@%x)",
        "primitives": "ARR %x (sz=%u, trace=%u, nelems=%u, elem type=%s)",
        "class": "CLS %x (name=%s, trace=%u)",
        "thread": "ROOT %x (kind=<thread>, id=%u, trace=%u)",
        "block": "ROOT %x (kind=<thread block>, thread=%u)",
        "stack": "ROOT %x (kind=<Java stack>, thread=%u, frame=%d)",
        "local": "ROOT %x (kind=<JNI local ref>, thread=%u, frame=%d)",
        "global": "ROOT %x (kind=<JNI global ref>, id=%x, trace=%u)",
        "system": "ROOT %x (kind=<system class>, name=%s)",
        "busy": "ROOT %x (kind=<busy monitor>)",
        "unknown": "ROOT %x (kind=<unknown>)",
    },
}
HEADER = re.compile(r"JAVA PROFILE 1\.0\.1, created \w{3} \w{3} [ \d]\d [\d:]{8} \d{4}\n\n")
CONVERSIONS = {
    "d": (r"( *-?\d+)", int),
    "u": (r"( *\d+)", int),
    "x": (r"([0-9a-f]+)", lambda digits: int(digits, 16)),
    "f": (r"( *\d+\.\d\d)", float),
    "s": (r"(.*)", str),
}

Site = namedtuple("Site", "rank share accum live_bytes live bytes allocated trace name")
Row = namedtuple("Row", "rank share accum count trace name")
Trace = namedtuple("Trace", "thread methods places")


def hprof(options):
    return agent("hprof", f"file=out,{options}")


class Layout:
    def __init__(self, kind, form):
        self.kind, self.form = kind, form
        pieces = re.split(r"%[\d.]*([duxfs])", form.replace("%%", "\0"))
        texts = [re.escape(text.replace("\0", "%")) for text in pieces[::2]]
        groups = [CONVERSIONS[letter][0] for letter in pieces[1::2]]
        self.types = [CONVERSIONS[letter][1] for letter in pieces[1::2]]
        self.pattern = re.compile("".join(a + b for a, b in zip(texts, groups + [""])))


LAYOUTS = {
    name: [Layout(*item) for item in forms.items()]
    for name, forms in {**SECTIONS, None: ANYWHERE}.items()
}


def parse(line, section):
    for layout in LAYOUTS[section]:
        if match := layout.pattern.fullmatch(line):
            values = tuple(convert(text) for convert, text in zip(layout.types, match.groups()))
            assert layout.form % values == line
            return layout.kind, values
    raise AssertionError(f"no such line in {section}: {line!r}")


class Section:
    def __init__(self, name, head):
        self.name, self.head, self.lines = name, head, []

    def all(self, *kinds):
        return [values for kind, values in self.lines if kind in kinds]

    @property
    def rows(self):
        return [(Site if self.name == "SITES" else Row)(*values) for values in self.all("row")]

    def sum(self, column):
        """Adds a column up by class or method."""
        sums = Counter()
        for row in self.rows:
            sums[row.name] += getattr(row, column)
        return sums

    def objects(self):
        """How many of each class a heap dump has."""
        names = [values[3] for values in self.all("object")]
        return Counter(names + [values[4] for values in self.all("array", "primitives")])

    def references(self, owner):
        """The lines below one object of a heap dump, as a dict."""
        kinds = "object", "array", "class"
        at = next(i for i, (kind, v) in enumerate(self.lines) if kind in kinds and v[0] == owner)
        found = {}
        for kind, values in self.lines[at + 1 :]:
            if kind in (*kinds, "primitives"):
                break
            found[values[0]] = values[1]
        return found


class Profile:
    def __init__(self, source=Path("out")):
        text = source.read_text("utf-8") if isinstance(source, Path) else source
        assert HEADER.match(text), text[:200]
        self.events, self.traces, self.sections = Section(None, ()), {}, []
        section = None
        *lines, rest = text.split("\n\n--------\n\n", 1)[1].split("\n")
        for line in lines:
            if not section:
                section = self.add(*parse(line, None))
            elif line != f"{section.name} END":
                section.lines.append(parse(line, section.name))
            else:
                self.check(section)
                self.sections.append(section)
                section = None
        assert not section and not rest

    def add(self, kind, values):
        if kind in SECTIONS:
            return Section(kind, values)
        if kind in ("trace", "thread trace"):
            assert values[0] not in self.traces
            self.last = self.traces[values[0]] = Trace((*values, None)[1], [], [])
        elif kind == "frame":
            self.last.methods.append(values[0])
            self.last.places.append(values[1])
        elif kind != "empty":
            self.events.lines.append((kind, values))

    def check(self, section):
        assert [row.rank for row in section.rows] == list(range(1, len(section.rows) + 1))
        used = {row.trace for row in section.rows}
        used |= {values[2] for values in section.all("object", "array", "primitives", "class")}
        used |= {
            values[1 if section.name == "MONITOR DUMP" else 2] for values in section.all("thread")
        }
        assert used <= self.traces.keys()

    @property
    def names(self):
        return [section.name for section in self.sections]

    @property
    def threads(self):
        """Serials by name."""
        return {name: serial for _, serial, name, _ in self.events.all("start")}

    def each(self, name):
        return [section for section in self.sections if section.name.startswith(name)]

    def only(self, name):
        (section,) = self.each(name)
        return section


def call_pairs(source=Path("out")):
    """cpu=old: the count and the milliseconds, by callee and caller."""
    head, *lines = source.read_text().splitlines()
    assert head == "count callee caller time"
    method = r"(\S+\.\S+\(\S*\)\S+|<unknown calle[er]>)"
    rows = [re.fullmatch(rf"(\d+) {method} {method} (\d+)", line).groups() for line in lines]
    counts = [int(row[0]) for row in rows]
    assert counts == sorted(counts, reverse=True)
    return {(callee, caller): (int(count), int(time)) for count, callee, caller, time in rows}


def request_dump(jvm):
    before = jvm.stderr.count("done.")
    jvm.process.send_signal(signal.SIGQUIT)
    wait_for(lambda: jvm.stderr.count("done.") > before or "failed." in jvm.stderr)


def dump_known(jdk, launch, options, *args):
    jvm = launch(jdk, hprof(f"{options},doe=n"), "Known", *args)
    request_dump(jvm)
    jvm.finish()
    return Profile(jvm.directory / "out")
