// The trees that the graph draws. A frame's `total` is the weight of the stacks through it, and
// `own` of those that end in it. `before` and `ownBefore` are the same in the baseline. Loops do
// all the work, as a stack may be too deep to recurse.
"use strict";

const heaviestFirst = (a, b) => b.total - a.total;

class Frame {
    own = 0;
    ownBefore = 0;
    total = 0;
    before = 0;

    constructor(parent, label) {
        this.parent = parent;
        this.label = label;
        this.depth = parent ? parent.depth + 1 : 0;
    }

    get name() {
        return this.label.name;
    }
}

// Is the inner frame the outer one, or below it?
function holds(outer, inner) {
    while (inner && inner !== outer)
        inner = inner.parent;
    return Boolean(inner);
}

// A frame below its caller.
class Call extends Frame {
    children = [];
    fold = null; // see fold.js
    matchedWeight = 0; // of the stacks that match the search here or further down
    matchesAbove = false; // this frame or a caller matches the search
}

// A copy of a profile's nodes, in which each stack starts at the outermost of the `methods` that it
// has. A thread stays above that.
function cutAbove(methods, nodes, labels) {
    const cut = [...nodes], tops = [0]; // for each node: where a stack cut below it starts, or -1
    for (let i = 3; i < nodes.length; i += 3) {
        const label = labels[nodes[i + 1]], top = tops[nodes[i]];
        if (top >= 0 && methods.has(label.whole))
            cut[i] = top;
        tops.push(top < 0 || methods.has(label.whole) ? -1 : label.kind === "thread" ? i / 3 : top);
    }
    return cut;
}

// Merges two profiles into one tree, and returns its frames, with each parent before its children.
// A frame that only the baseline has gets a total of 0. The baseline's weights are times `scale`.
// Unless the stacks are to stay whole, they start at the methods that under= named.
function buildTree(profile, baseline, scale, keepsWhole) {
    const profiles = baseline ? [profile, baseline] : [profile], labels = labelsOf(profiles);
    const roots = new Set(profiles.flatMap(({under = []}, p) => under.map(i => labels[p][i].whole)));
    const frames = [new Call(null, remark("all"))], byLabel = new Map();
    function add({nodes}, labels, field, factor) {
        if (roots.size && !keepsWhole)
            nodes = cutAbove(roots, nodes, labels);
        // For each label, the frames that have it, by their parent.
        const namesakes = labels.map(label =>
            byLabel.get(label) ?? byLabel.set(label, new Map()).get(label));
        const merged = [];
        for (let i = 0; i < nodes.length; i += 3) {
            const parent = merged[nodes[i]], byParent = namesakes[nodes[i + 1]];
            let frame = parent ? byParent.get(parent) : frames[0];
            if (!frame) {
                frame = new Call(parent, labels[nodes[i + 1]]);
                byParent.set(parent, frame);
                frames.push(frame);
            }
            frame[field] += nodes[i + 2] * factor;
            merged.push(frame);
        }
    }
    add(profile, labels[0], "own", 1);
    if (baseline)
        add(baseline, labels[1], "ownBefore", scale);
    for (const frame of frames.toReversed()) {
        frame.total += frame.own;
        frame.before += frame.ownBefore;
        if (frame.parent) {
            frame.parent.total += frame.total;
            frame.parent.before += frame.before;
        }
    }
    // The callers that were cut off are left with no weight.
    const kept = frames.filter(frame => frame.total || frame.before || !frame.parent);
    kept.forEach(frame => frame.parent?.children.push(frame));
    kept.forEach(frame => frame.children.sort(heaviestFirst));
    return kept;
}

// A frame of the reversed tree, below what it calls. That tree can have as many frames as all
// stacks together, so a frame makes its children only when they are asked for.
class Caller extends Frame {
    stacks = []; // for each stack through this frame: its `end`, and the Call that it is `at`
    #children = null;

    add(end, at) {
        this.stacks.push({end, at});
        this.total += end.own;
        this.before += end.ownBefore;
    }

    get children() {
        if (!this.#children) {
            const byLabel = new Map();
            for (const {end, at} of this.stacks) {
                const call = this.parent ? at.parent : at;
                if (!call.parent)
                    continue;
                if (!byLabel.has(call.label))
                    byLabel.set(call.label, new Caller(this, call.label));
                byLabel.get(call.label).add(end, call);
            }
            this.#children = [...byLabel.values()].sort(heaviestFirst);
        }
        return this.#children;
    }

    get matchedWeight() {
        return this.stacks.reduce((sum, {end, at}) => sum + (at.matchesAbove ? end.own : 0), 0);
    }
}

function reverseTree(frames) {
    const root = new Caller(null, remark("all"));
    for (const frame of frames)
        if (frame.own || frame.ownBefore)
            root.add(frame, frame);
    return root;
}

// Neighbours that are too narrow for a box each. They share one, and it can be zoomed into.
class Bundle extends Frame {
    children = [];

    add(frame) {
        this.children.push(frame);
        this.total += frame.total;
        this.before += frame.before;
        const count = this.children.length;
        this.label = count > 1 ? remark(`${count} narrow frames`) : frame.label;
    }

    get matchedWeight() {
        return this.children.reduce((sum, frame) => sum + frame.matchedWeight, 0);
    }
}
