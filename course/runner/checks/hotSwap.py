from runner.lab import Lab


WATCH = "dir=patches,watch,file=out.txt"


def check_1(lab: Lab) -> None:
    """Add up `class_byte_count` over all the swap's definitions."""
    output = lab.run(WATCH, "Swaps", 1, "w" * lab.number(1, 99))
    size = output.matching("^Wrote ")[0].split()[1]
    output.has_just("^New bytes", [f"New bytes: {size}"])


def check_2(lab: Lab) -> None:
    """Take the class's file out of the swap's table before `gather` runs. A key there has the form
    java/lang/String. Compare all of it."""
    kept, word = lab.random.choice(["P1", "P10"]), lab.word()
    texts = ["@" * 7 if name == kept else word for name in ("P1", "P10", "P100", "Q")]
    lab.run(f"{WATCH},except=Swaps${kept}", "Swaps", 1, word).has(f"Texts: {' '.join(texts)}")


def check_3(lab: Lab) -> None:
    """Take GetAllStackTraces after the swap, with room for 1,000 frames each, and ask
    IsMethodObsolete about every frame. One Deallocate frees it all."""
    depth = lab.number(300, 900)
    lab.run(WATCH, "Swaps", depth, lab.word()).has(f"{depth} frames run old code")
