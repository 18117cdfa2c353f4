"""Reads hprof's binary format, and checks that all is defined before its use. What is inside a heap
dump is left to jhat and VisualVM."""

import struct
from collections import namedtuple
from pathlib import Path

from harness import command

STRING, CLASS, FRAME, TRACE, SITES, SUMMARY = 1, 2, 4, 5, 6, 7
START, END, SAMPLES, SETTINGS, SEGMENT, DUMP_END = 0x0A, 0x0B, 0x0D, 0x0E, 0x1C, 0x2C

Site = namedtuple("Site", "element name methods live_bytes live bytes allocated")
Sites = namedtuple("Sites", "flags cutoff live_bytes live bytes allocated rows")


def words(body):
    return struct.unpack(f">{len(body) // 4}I", body)


class Records:
    def __init__(self, file):
        self.file = file
        self.version, id_size, self.millis = struct.unpack(">18sxIQ", file.read(31))
        assert id_size == 4
        self.strings, self.classes, self.frames, self.traces = {0: None}, {}, {}, {}
        self.threads = {}
        self.settings = self.next(SETTINGS)

    def __iter__(self):
        while head := self.file.read(9):
            tag, _, size = struct.unpack(">BII", head)
            body = self.file.read(size)
            assert len(body) == size
            yield tag, self.decode(tag, body)

    def next(self, wanted):
        return next(value for tag, value in self if tag == wanted)

    def decode(self, tag, body):
        if tag == STRING:
            self.strings[words(body[:4])[0]] = body[4:].decode("utf-8", "replace")
        elif tag == CLASS:
            serial, _, _, name = words(body)
            self.classes[serial] = self.strings[name]
        elif tag == FRAME:
            frame, name, _, _, klass, _ = words(body)
            self.frames[frame] = f"{self.classes[klass]}.{self.strings[name]}"
        elif tag == TRACE:
            serial, _, count, *frames = words(body)
            assert count == len(frames) and serial not in self.traces
            self.traces[serial] = [self.frames[frame] for frame in frames]
        elif tag == START:
            _, thread, _, name, _, _ = words(body)
            self.threads[self.strings[name]] = thread
        elif tag == SITES:
            *head, count = struct.unpack(">HfIIQQI", body[:34])
            rows = [
                Site(element, self.classes.get(klass), self.traces[trace], *amounts)
                for element, klass, trace, *amounts in struct.iter_unpack(">B6I", body[34:])
            ]
            assert count == len(rows)
            return Sites(*head, rows)
        elif tag == SAMPLES:
            total, count, *rest = words(body)
            assert 2 * count == len(rest)
            return total, [(n, self.traces[trace]) for n, trace in zip(rest[::2], rest[1::2])]
        elif tag in (SUMMARY, SETTINGS):
            return struct.unpack(">IIQQ" if tag == SUMMARY else ">IH", body)
        else:
            assert tag in (END, SEGMENT, DUMP_END)


def read_all(path=Path("out")):
    """The reader, and a list of values for each tag."""
    found = {}
    with open(path, "rb") as file:
        records = Records(file)
        for tag, value in records:
            found.setdefault(tag, []).append(value)
    return records, found


def jhat(jdk8, path):
    """Returns the number of objects. jhat exits with 0 whatever it finds."""
    result = command(jdk8.tool("jhat"), "-parseonly", "true", path)
    text = result.stdout + result.stderr
    assert "WARNING" not in text.upper() and "Snapshot resolved" in text, text[:3000]
    return int(text.split("Resolving ")[1].split()[0])
