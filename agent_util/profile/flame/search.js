// Finds frames by part of their name, in the tree and not among the boxes, so none is too narrow.
"use strict";

// A reversed tree is made as it is walked, so its matches are found this many at a time.
const LOOK_AHEAD = 2000;

const searchText = typed => typed.trim().toLowerCase();

class Search {
    #verdicts = new Map(); // by label

    // Marks the frames. A stack counts once, however many of its frames match. If there is a test
    // for labels, it decides in place of the text.
    constructor(text, frames, test) {
        this.text = searchText(text);
        this.test = test ?? (label => label.name.toLowerCase().includes(this.text));
        for (const frame of frames) {
            frame.matchesAbove = this.matches(frame) || Boolean(frame.parent?.matchesAbove);
            frame.matchedWeight = 0;
        }
        for (const frame of frames.toReversed()) {
            if (frame.matchesAbove && this.matches(frame))
                frame.matchedWeight = frame.total;
            if (frame.parent)
                frame.parent.matchedWeight += frame.matchedWeight;
        }
    }

    matches(frame) {
        if (!this.text || !frame.parent || frame instanceof Bundle)
            return false;
        if (!this.#verdicts.has(frame.label))
            this.#verdicts.set(frame.label, this.test(frame.label));
        return this.#verdicts.get(frame.label);
    }

    // Does a box get the colour of a match? One that stands for several frames does if it hides one.
    marks(box) {
        if (box instanceof Fold)
            return box.frames.some(frame => this.matches(frame)) ||
                box.frames[0].matchedWeight > box.frames.at(-1).matchedWeight;
        return box instanceof Bundle ? Boolean(this.text && box.matchedWeight) : this.matches(box);
    }

    // Starts over, with the matches in and below a frame. They come in the graph's order.
    within(top) {
        this.top = top;
        this.found = [];
        this.position = -1;
        this.pending = [top];
        this.lookAhead = (top.parent ?? top) instanceof Caller ? LOOK_AHEAD : Infinity;
        this.#findMore();
    }

    // Follows the zoom, but not while that only looks up or down the stack of the present match.
    follow(zoomed) {
        const match = this.found[this.position];
        if (!match || !holds(this.top, zoomed) || !(holds(zoomed, match) || holds(match, zoomed)))
            this.within(zoomed);
    }

    #findMore() {
        while (this.pending.length && this.found.length <= this.position + this.lookAhead) {
            const frame = this.pending.pop();
            if (!frame.matchedWeight)
                continue;
            if (this.matches(frame))
                this.found.push(frame);
            for (let i = frame.children.length; i-- > 0;)
                this.pending.push(frame.children[i]);
        }
    }

    // Returns the next match, or with -1 the previous one. Either end leads to the other.
    step(direction) {
        const count = this.found.length;
        if (direction < 0 && this.position <= 0)
            this.position = count - 1;
        else if (count)
            this.position = (this.position + direction) % count;
        this.#findMore();
        return this.found[this.position];
    }

    get progress() {
        const count = digits(this.found.length) + (this.pending.length ? "+" : "");
        if (this.position >= 0)
            return `Frame ${digits(this.position + 1)} of ${count}.`;
        return count === "1" ? "1 frame." : `${count} frames.`;
    }
}
