from runner.builder import PROGRAMS
from runner.lab import Lab, Output

SOURCE = (PROGRAMS / "Bills.java").read_text("utf-8")
LINE = SOURCE[: SOURCE.index("the checks stop here")].count("\n") + 1
PLACE = f"class=Bills,line={LINE}"


def run(lab: Lab, options: str, cents: list[int]) -> Output:
    return lab.run(PLACE + options, "Bills", *(word for n in cents for word in ("Ada", n)))


def check_lesson(lab: Lab) -> None:
    cents = lab.numbers(lab.number(2, 5), 1, 999)
    output = run(lab, "", cents)
    lines = [
        f"Hit {hit}: {variable}"
        for hit, n in enumerate(cents, 1)
        for variable in (f"cents = {n}", "fee = 5", "discount = 0")
    ]
    output.has_in_any_order("^Hit ", lines)
    output.has(f"{len(cents)} hits")
    lab.run("", "Bills", "Ada", 1).has("0 hits")


def check_1(lab: Lab) -> None:
    """Return from log_hit just after the hit has been counted, if `every` is not 0 and does not
    divide `hit`. With every=3 the third hit is the first to be printed."""
    every, cents = lab.number(2, 5), lab.numbers(13, 1, 999)
    output = run(lab, f",every={every}", cents)
    lines = [f"Hit {hit}: cents = {n}" for hit, n in enumerate(cents, 1)]
    output.has_just(": cents = ", lines[every - 1 :: every])
    others = [f"Hit {hit}: fee = 5" for hit in range(every, 14, every)]
    output.has_just(": fee = ", others)
    output.has("13 hits")


def check_2(lab: Lab) -> None:
    """Call SetLocalInt in log_hit's loop, before the name goes to Deallocate. A method can have two
    variables of one name, in different slots: take the one that is in scope."""
    discount, cents = lab.number(10, 99), lab.numbers(2, 100, 999)
    output = run(lab, f",set=discount,to={discount}", cents)
    output.has(f"The bill is {sum(cents) + 2 * (5 - discount)}")
    run(lab, ",set=fee,to=0", cents).has(f"The bill is {sum(cents)}")


def check_3(lab: Lab) -> None:
    """Carry a jvalue and the first letter of its signature along the path. The first name is in the
    table of local variables. For each later name, search GetClassFields of the object's class, and
    then of each class from GetSuperclass. Each type has its own GetLocal and Get...Field call."""
    name, odd, even = lab.word(), 2 * lab.number(1, 400) + 1, 2 * lab.number(1, 400)
    values: dict[str, tuple[object, object]] = {
        "cents": (odd, even),
        "order.cents": (odd, even),
        "serial": (odd * 10**10, even * 10**10),
        "order.number": (odd * 10**10, even * 10**10),
        "half": (odd / 2, even // 2),
        "order.weight": (odd / 2, even // 2),
        "isEven": ("false", "true"),
        "order.isEven": ("false", "true"),
        "discount": (0, 0),
        "order.customer": ("LBills$Customer;", "null"),
        "order.customer.name": (name, "null"),
        "order.cent": ("unknown", "unknown"),
        "cents.value": ("unknown", "unknown"),
        "sum": ("unknown", "unknown"),
    }
    output = lab.run(f"{PLACE},show={'+'.join(values)}", "Bills", name, odd, "null", even)
    lines = [f"{path} is {pair[hit]}" for hit in (0, 1) for path, pair in values.items()]
    output.has_just(r"^[\w.]+ is ", lines)
