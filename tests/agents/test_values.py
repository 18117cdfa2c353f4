"""The printer of values, and paths and conditions, by way of logPoint."""

import re
from pathlib import Path

import pytest
from harness import agent, records

HIDDEN = {"hidden": True}


def log(jdk, options, verb):
    result = jdk.run("-Xmx128m", agent("logPoint", f"file=out.json,{options}"), "Values", verb)
    *hits, report = records(Path("out.json"))
    return hits, report, result.stderr


def as_java(value):
    """What toString gives."""
    if not isinstance(value, dict):
        return "null" if value is None else str(value)
    if "value" in value:
        return value["value"]
    if "entries" in value:
        items = [f"{as_java(e['key'])}={as_java(e['value'])}" for e in value["entries"]]
    else:
        items = [as_java(element) for element in value["elements"]]
    assert (value["size"], "cut" in value) == (len(items), False)
    return ("{%s}" if "entries" in value else "[%s]") % ", ".join(items)


@pytest.mark.every_jdk
def test_the_classes_of_the_jdk(jdk):
    hits, _, _ = log(jdk, "at=Values.see,max=999", "jdk")
    seen = [(hit["locals"]["name"], hit["locals"]["value"]) for hit in hits]
    same = [(name[1:], value) for name, value in seen if name[0] == "="]
    assert len(same) == (96 if jdk.version == 8 else 106)
    for wanted, value in same:
        got = as_java(value)
        if re.search(r"Hashtable|Properties|\$(Set|MapN)", value["class"]):  # iterated otherwise
            got, wanted = (sorted(text[1:-1].split(", ")) for text in (got, wanted))
        assert got == wanted, value["class"]
    values = dict(seen)
    assert values["boxes"]["elements"] == [True, 1, "c", 2, 3, 4, 0.5, 0.25, "PAID"]
    assert set(values["thrown"]) == {"class", "class_name", "hash", "message"}
    assert values["thrown"]["message"] == "no funds"
    huge, sparse = values["huge"], values["sparse"]
    assert (huge["size"], huge["elements"], huge["cut"]) == (100000, [*range(10)], True)
    assert (sparse["size"], sparse["entries"], sparse["cut"]) == (1, [], True)
    assert values["long"]["value"] == "1" + "0" * 199 + "..."


@pytest.mark.quick
def test_text(newest_jdk):
    output = newest_jdk.run(agent("logPoint", "at=Values.see"), "Values", "text").stdout
    *values, wide = re.findall("^    value = (.*)", re.sub(r"@\w+", "@", output), re.M)
    assert values[4].startswith('java.util.TreeMap$Entry@ {key="db.PassWord", value=(hidden), ')
    assert values[:4] + values[5:] == [
        "Values$Order@ {customer=Values$Customer@, status=PAID, total=1.50,"
        " lines=java.util.ArrayList@ size=1 [0], any=1}",
        f'Values$Customer@ {{id={2**63 - 2}, name="no 1", password=(hidden), super.id=1}}',
        'Values$Declined@ "no funds" {code=51, cause=java.lang.Error@}',
        'java.util.TreeMap@ size=2 {"db.PassWord": (hidden), "user": "ada"}',
        "java.util.ArrayList@ size=1 [java.util.ArrayList@ (cycle)]",
        "byte[]@ size=11 [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, ...]",
    ]
    assert wide.endswith(", ...]") and len(wide) < 17000
    assert "hunter2" not in output


def test_shown_paths_and_masks(jdk):
    shown = {
        "arg1.customer.name": "no 3",
        "order.lines[2]": 2,
        "order.lines[3]": None,
        "order.lines.size": 3,
        "order.customer.password.length": HIDDEN,
        "arg5": HIDDEN,
        "order.status": HIDDEN,
        "order.custmer": {"missing": True},
    }
    options = "at=Values.charge,when=n==3,expand=2,hide=STAT*,show=" + ";".join(shown)
    (hit,), report, errors = log(jdk, options, "orders")
    assert hit["shown"] == shown
    assert hit["locals"]["order"]["fields"]["customer"]["fields"]["password"] == HIDDEN
    assert report["points"][0]["count"] == 1
    error = "show=order.custmer: Values$Order has no field custmer (the nearest is customer)"
    assert (report["errors"], errors) == ([error], f"logPoint: {error}\n" * 2)
    assert "hunter2" not in Path("out.json").read_text()


# The values of n for which each holds, or else the end of its error.
CONDITIONS = {
    "n >= 1;arg0 <= 3;n!=2": [1, 3],
    "n>1.5;n<1e30": [2, 3, 4],
    f"order.customer.id=={2**63 - 3}": [2],
    "rate==0.1;odd==true;grade=='b'": [1],
    "order.customer.name == no 2": [2],
    'order.customer.name>"no 2"': [3, 4],
    "order.customer.name==null": [0],
    "order.customer.name!=no 1;order.status==OPEN": [0, 2, 4],
    "order.total>1.499;order.total<3.001;order.total!=3": [1],
    "order.lines[1]==1;order.lines.size<4": [2, 3],
    "order.any.name==no 4": [4],
    "order.any==1": [1],
    "n==abc": "n is of type int, which cannot be equal to abc",
    "order.status==PAYD": "Values$Status has no constant PAYD (the nearest is PAID)",
    "order.customer.nmae==x": "Values$Customer has no field nmae (the nearest is name)",
    "ordr.id==1": "there is no variable ordr (the nearest is order)",
}
REFUSED = {
    "when=n=1": "write == and not a single =",
    "when=n": "needs one of ==",
    "when=n==": "a value is missing",
    "when=n<null": "null goes only with",
    "when=n==1 && odd==true": "repeat when=",
    "show=order.getTotal()": "no method can be called",
    "show=order.lines[-1]": "an index is a whole number",
    "show=order.": "a name is missing",
}


def test_conditions(newest_jdk, launch):
    jvm = launch(newest_jdk, "-Xmx64m", agent("logPoint", "standby"), "Values")
    for option, cause in REFUSED.items():
        assert cause in jvm.attach("logPoint", f"at=Values.charge,{option}", status=1).stderr
    out = Path("out.json").absolute()
    for when, wanted in CONDITIONS.items():
        is_wrong = isinstance(wanted, str)
        jvm.attach("logPoint", f"at=Values.charge,file={out},hide=none,when={when}")
        jvm.tell("orders")
        jvm.attach("logPoint", "stop", status=int(is_wrong))
        *hits, report = records(out)
        assert [hit["locals"]["n"] for hit in hits] == ([] if is_wrong else wanted), when
        assert report.get("errors") == ([f"when={when}: {wanted}"] if is_wrong else None)
        assert all(hit["locals"]["secret"] == "hunter2" for hit in hits)
    jvm.finish(clean=False)
    assert "WARNING in native" not in jvm.stdout and "WARNING: JNI" not in jvm.stdout
