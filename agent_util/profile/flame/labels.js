// What the frames are called. A label is {name, kind, whole}, and equal labels are one object. For
// a line, `whole` is the label of its method, and otherwise the label itself.
"use strict";

// By the letter that stands for each in a profile's `kinds`.
const KINDS = {m: "method", l: "line", f: "field", t: "type", s: "state", h: "thread", r: "remark"};

const isMethod = label => label.whole.kind === "method";
const isCode = label => isMethod(label) || label.kind === "field";
const isOfJdk = label => /^(javax?|jdk|sun)\./.test(label.name);

function remark(name) {
    const label = {name, kind: "remark"};
    return label.whole = label;
}

// Collapsed stacks and older pages have no kinds, so Java's habits of naming must tell. Only the
// innermost method has a line, so what follows a line is a type.
function guessKinds({names, nodes}) {
    const spelling = /\.[^.A-Z][^.[]*$|(^|\.)[A-Z][^.]*\.[^.[]+$/;
    const kinds = names.map(name =>
        !spelling.test(name) ? "remark" : /:\d+$/.test(name) ? "line" : "method");
    for (let i = 3; i < nodes.length; i += 3) {
        const caller = nodes[3 * nodes[i] + 1], callee = nodes[i + 1];
        if (kinds[caller] === "line" && kinds[callee] !== "line")
            kinds[callee] = "type";
    }
    return kinds;
}

// For each profile, the label of each of its names. A name that comes with no kind takes the one
// that it has in the other profile, so that the two still match.
function labelsOf(profiles) {
    const labels = new Map(Object.values(KINDS).map(kind => [kind, new Map()])), known = new Map();
    function labelOf(name, kind) {
        if (!labels.get(kind).has(name)) {
            const label = {name, kind};
            label.whole = kind === "line" ? labelOf(name.replace(/:\d+$/, ""), "method") : label;
            labels.get(kind).set(name, label);
            known.set(name, label);
        }
        return labels.get(kind).get(name);
    }
    const marked = profiles.map(({names, kinds}) =>
        names.map((name, i) => KINDS[kinds?.[i]] && labelOf(name, KINDS[kinds[i]])));
    return profiles.map((profile, p) => {
        const guesses = marked[p].every(Boolean) || guessKinds(profile);
        return profile.names.map((name, i) =>
            marked[p][i] ?? known.get(name) ?? labelOf(name, guesses[i]));
    });
}
