// Folds a framework's frames away: a run of calls that nearly the same stacks go through becomes
// one box.
"use strict";

// The share of the weight that goes through a whole run, and the fewest frames in a fold. A real
// framework does a little work of its own at most levels, so a run cannot ask for all the weight.
const SHARED = 0.98, SHORTEST_FOLD = 4;

// org.eclipse, for a method of org.eclipse.jetty.server.Server.
function libraryOf(label) {
    const packages = label.whole.name.split(".").slice(0, -2);
    return isOfJdk(label) ? "the JDK" : packages.slice(0, 2).join(".") || "the unnamed package";
}

// Stands in the graph for its frames, and for the light stacks that branch off among them.
class Fold extends Frame {
    isOpen = false;

    constructor(frames) {
        const [first] = frames, libraries = new Set(frames.map(frame => libraryOf(frame.label)));
        const name = `▸ ${digits(frames.length)} frames of ${[...libraries].join(", ")}`;
        super(first.parent, remark(name));
        Object.assign(this, {frames, total: first.total, before: first.before});
        this.children = frames.at(-1).children;
        for (const frame of frames)
            frame.fold = this;
    }
}

// A method, its heaviest callee, and so on, while they have nearly all of the first one's weight.
function runFrom(first) {
    const run = [first];
    const shares = frame => frame && isMethod(frame.label) &&
        frame.total >= SHARED * first.total && frame.before >= SHARED * first.before;
    while (shares(run.at(-1).children[0]))
        run.push(run.at(-1).children[0]);
    return run;
}

// Nothing tells the user's code from a framework's. So the first and the last method of each library
// but the JDK stay in sight, and so do the run's first frame and the JDK's frames at its end.
function foldRun(run) {
    const firsts = new Map(), lasts = new Map(), folds = [];
    run.forEach(({label}, i) => {
        const library = libraryOf(label);
        if (!isOfJdk(label)) {
            firsts.set(library, firsts.get(library) ?? i);
            lasts.set(library, i);
        }
    });
    const kept = [0, ...firsts.values(), ...lasts.values()].sort((a, b) => a - b);
    for (let i = 1; i < kept.length; i++) {
        const between = run.slice(kept[i - 1] + 1, kept[i]);
        if (between.length >= SHORTEST_FOLD)
            folds.push(new Fold(between));
    }
    return folds;
}

// Takes a tree's frames, each parent before its children, and returns the folds that it has made.
function foldRuns(frames) {
    const inRuns = new Set();
    return frames.flatMap(frame => {
        if (inRuns.delete(frame) || !frame.total || !isMethod(frame.label))
            return [];
        const run = runFrom(frame);
        run.slice(1).forEach(callee => inRuns.add(callee));
        return run.length > SHORTEST_FOLD ? foldRun(run) : [];
    });
}

// What stands for a frame in the graph: the frame itself, or its fold.
const shown = frame => frame?.fold && !frame.fold.isOpen ? frame.fold : frame;

// Opens the folds that hide a frame: its own, and those from which its stack branches off.
function unfold(frame) {
    for (let callee = null; frame; callee = frame, frame = frame.parent) {
        const {fold} = frame;
        if (fold && !(callee && (callee.fold === fold || frame === fold.frames.at(-1))))
            fold.isOpen = true;
    }
}
