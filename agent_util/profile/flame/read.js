// Reads profiles. One is an object, as page.c writes it. Only `names` and `nodes` are sure to be
// there, since collapsed stacks have no more, and older pages only `title` and `unit` besides.
//
//   title, unit  "Live bytes", and "bytes", "nanoseconds" or "samples"
//   counts       what the samples are: "exceptions"
//   accrues      does the weight add up over time, so that it has a rate?
//   origin       {agent, options, pid, mainClass, jdk, time, length}; the last two in milliseconds
//   names        what the frames are called
//   kinds        a letter for each name: see labels.js
//   under        the numbers of the names that under= matched
//   nodes        three numbers for each: its parent, its name, and the weight of the stacks that
//                end in it. Node 0 is the root, and a parent comes before its children.
"use strict";

// The text of a page, or of collapsed stacks.
function readFile(text) {
    if (!/^\s*<!doctype html/i.test(text))
        return readData(text);
    const json = /<script id="profile"[^>]*>([^<]+)</.exec(text);
    if (!json)
        throw new Error("it is a web page, but holds no whole profile");
    return readData(JSON.parse(json[1]));
}

function readData(data) {
    if (typeof data === "string")
        return readCollapsed(data);
    const {names, nodes, under = []} = data ?? {};
    const isSound = (number, i) => Number.isInteger(number) && number >= 0 &&
        number < [Math.max(i / 3, 1), names.length, Infinity][i % 3];
    if (!Array.isArray(names) || !names.every(name => typeof name === "string") ||
        !Array.isArray(nodes) || nodes.length % 3 || !nodes.every(isSound) ||
        !Array.isArray(under) || !under.every(number => isSound(number, 1)))
        throw new Error("its profile is damaged");
    return data;
}

// Each line is "outer;inner weight". The format has no title and no unit.
function readCollapsed(text) {
    const names = ["all"], nodes = [0, 0, 0], known = new Map();
    const unescape = (_, digits) => String.fromCharCode(parseInt(digits, 16));
    text.split("\n").forEach((line, i) => {
        if (!line.trim())
            return;
        const parts = /^(.+) (\d+)\s*$/s.exec(line);
        if (!parts)
            throw new Error(`it is not a page, and line ${i + 1} is not a stack and a weight`);
        let node = 0;
        for (const name of parts[1].split(";")) {
            const key = `${node};${name}`;
            if (!known.has(key)) {
                known.set(key, names.length);
                nodes.push(node, names.length, 0);
                names.push(name.replace(/\\u([0-9a-f]{4})/g, unescape));
            }
            node = known.get(key);
        }
        nodes[3 * node + 2] += Number(parts[2]);
    });
    return {names, nodes};
}
