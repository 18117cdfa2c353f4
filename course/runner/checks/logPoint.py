from pathlib import Path

from runner.lab import Lab, expect


SOURCE = (Path(__file__).parent.parent / "programs/Bills.java").read_text("utf-8")
AT = "at=Bills:" + str(SOURCE[: SOURCE.index("the checks stop here")].count("\n") + 1)


def shown(lab: Lab, options: str, customers: list[str], cents: list[int]) -> list[int]:
    pairs = [word for pair in zip(customers, cents) for word in pair]
    hits = lab.run(f"{AT},format=json,{options}", "Bills", *pairs).records("hit")
    return [hit["locals"]["cents"] for hit in hits]


def check_1(lab: Lab) -> None:
    """Count the hits in an atomic number. With every=3 the third is the first to be shown."""
    every, cents = lab.number(2, 5), lab.numbers(12, 1, 999)
    came = shown(lab, f"every={every}", ["Ada"] * 12, cents)
    expect("`cents` in the hits", cents[every - 1 :: every], came)


def check_2(lab: Lab) -> None:
    """GetLocalObject with the thread NULL, depth 0 and slot 0. The slot may hold null, and a
    longer text is another text."""
    name, cents = lab.word(), lab.numbers(5, 1, 999)
    came = shown(lab, f"when={name}", ["Ada", name, "null", f"{name}s", name], cents)
    expect("`cents` in the hits", [cents[1], cents[4]], came)


def check_3(lab: Lab) -> None:
    """Find the slot in GetLocalVariableTable. A method can have two variables of one name: take
    the one whose range holds the location. Deallocate the table and its strings."""
    discount, cents = lab.number(10, 99), lab.numbers(2, 100, 999)
    output = lab.run(f"{AT},set=discount,to={discount}", "Bills", "a", cents[0], "b", cents[1])
    output.has(f"The bill is {sum(cents) + 2 * (5 - discount)}")
