// The trees that the graph draws. A frame's `total` is the weight of the stacks through it, and
// `own` of those that end in it. `before` and `ownBefore` are the same in the baseline. Loops do
// all the work, as a stack may be too deep to recurse.
"use strict";

const heaviestFirst = (a, b) => b.total - a.total;
const withoutLine = name => name.replace(/:\d+$/, "");

// Or is it a type, a thread or the like? Java's habits of naming tell.
const isMethod = name => /\.[^.A-Z][^.[]*$|(^|\.)[A-Z][^.]*\.[^.[]+$/.test(name);

class Frame {
    own = 0;
    ownBefore = 0;
    total = 0;
    before = 0;

    constructor(parent, name) {
        this.parent = parent;
        this.name = name;
        this.depth = parent ? parent.depth + 1 : 0;
    }
}

// A frame below its caller.
class Call extends Frame {
    children = [];
    matchedWeight = 0; // of the stacks that match the search here or further down
    matchesAbove = false; // this frame or a caller matches the search
}

// Merges two profiles into one tree, and returns its frames, with each parent before its children.
// A frame that only the baseline has gets a total of 0. The baseline's weights are times `scale`.
function buildTree(profile, baseline, scale) {
    const frames = [new Call(null, "all")], byName = new Map();
    function add({names, nodes}, field, factor) {
        // For each name, the frames that have it, by their parent.
        const namesakes = names.map(name => byName.get(name) ?? byName.set(name, new Map()).get(name));
        const merged = [];
        for (let i = 0; i < nodes.length; i += 3) {
            const parent = merged[nodes[i]], byParent = namesakes[nodes[i + 1]];
            let frame = parent ? byParent.get(parent) : frames[0];
            if (!frame) {
                frame = new Call(parent, names[nodes[i + 1]]);
                byParent.set(parent, frame);
                parent.children.push(frame);
                frames.push(frame);
            }
            frame[field] += nodes[i + 2] * factor;
            merged.push(frame);
        }
    }
    add(profile, "own", 1);
    if (baseline)
        add(baseline, "ownBefore", scale);
    for (const frame of frames.toReversed()) {
        frame.total += frame.own;
        frame.before += frame.ownBefore;
        frame.children.sort(heaviestFirst);
        if (frame.parent) {
            frame.parent.total += frame.total;
            frame.parent.before += frame.before;
        }
    }
    return frames;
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
            const byName = new Map();
            for (const {end, at} of this.stacks) {
                const call = this.parent ? at.parent : at;
                if (!call.parent)
                    continue;
                if (!byName.has(call.name))
                    byName.set(call.name, new Caller(this, call.name));
                byName.get(call.name).add(end, call);
            }
            this.#children = [...byName.values()].sort(heaviestFirst);
        }
        return this.#children;
    }

    get matchedWeight() {
        return this.stacks.reduce((sum, {end, at}) => sum + (at.matchesAbove ? end.own : 0), 0);
    }
}

function reverseTree(frames) {
    const root = new Caller(null, "all");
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
        this.name = this.children.length > 1 ? `${this.children.length} narrow frames` : frame.name;
    }

    get matchedWeight() {
        return this.children.reduce((sum, frame) => sum + frame.matchedWeight, 0);
    }
}
