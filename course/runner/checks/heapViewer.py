from runner.lab import Lab, expect


def check_lesson(lab: Lab) -> None:
    items = lab.number(100_000, 200_000)
    output = lab.run("", "Heap", 1, items)
    output.has(f"{16 * items} bytes in {items} objects of LHeap$Item;")
    sizes = [int(line.split()[0]) for line in output.matching(r"^\d+ bytes in ")]
    expect("the bytes of the ten rows", sorted(sizes, reverse=True)[:10], sizes)
    output.has_just(" strings are | are wasted on ", [])


def check_1(lab: Lab) -> None:
    """Keep the greatest `length` that on_object gets in a static variable, and print it in
    on_vm_death. `size` is in bytes, and is not the length."""
    for is_of_objects in 0, 1:
        length = 2 * lab.number(2_500_000, 3_000_000) + is_of_objects
        output = lab.run("", "Heap", length, 1)
        line = f"The longest array has {length} elements"
        output.has_just("^The longest array", [line])
        expect(f"the last line of {output.run}", line, output.lines[-1])


def check_2(lab: Lab) -> None:
    """The callback's text is an array of jchar, which has 16 bits, with no zero at the end. Compare
    the lengths first, and then each character."""
    word, copies = lab.word(), lab.number(10, 500)
    others = [f"{word}s", word[:5], f"a{word[1:]}", f"{word[:-1]}a", word.upper()]
    texts = [part for other in others for part in (other, lab.number(1, 9))]
    output = lab.run(f"text={word}", "Heap", 1, 1, word, copies, *texts)
    output.has_just(" strings are ", [f"{copies} strings are {word}"])


def check_3(lab: Lab) -> None:
    """Count the texts in a hash table of your own, which grows. The callback may use malloc, and
    must copy the characters, since they last only for the call. Compare the jchars, and turn them
    into ASCII only when you print."""
    few, some, many = sorted(lab.numbers(3, 20_000, 29_000))
    long, short = lab.word() * 3, lab.word()
    # The program turns each digit into a character that is not ASCII.
    texts = [(long, few), (f"{short}1", many), (f"{short}2", some), (lab.word(), few)]
    output = lab.run("duplicates=3", "Heap", 1, 1, *sum(texts, ()), "different", 300_000)
    lines = [
        f"{len(text) * (copies - 1)} characters are wasted on {copies} copies of {shown}"
        for (text, copies), shown in zip(texts, [long, f"{short}?", f"{short}?"])
    ]
    output.has_just(" are wasted on ", lines)
    every = lab.run("duplicates=999999", "Heap", 1, 1, short, 1)
    every.has_just(" on 1 copies of ", [])
