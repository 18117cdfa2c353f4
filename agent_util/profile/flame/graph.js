// Lays a tree out as boxes, and draws them. The work follows the size of the window.
"use strict";

// In pixels: a row's height, the narrowest frame with a box of its own, and a bundle's width.
const ROW = 20, NARROWEST = 2, BUNDLE = 8;

// The boxes for a frame's children, from x on. The narrow ones, which come last, are bundled.
function placeChildren(frame, x, scale) {
    const placed = [];
    for (const child of frame.children) {
        const last = placed.at(-1);
        if (child.total * scale >= NARROWEST) {
            placed.push(shown(child));
        } else if (child.total) {
            if (!(last instanceof Bundle) || last.total * scale >= BUNDLE)
                placed.push(new Bundle(child.parent));
            placed.at(-1).add(child);
        }
    }
    return placed.map(child => {
        const box = {frame: child, x, width: child.total * scale};
        x += box.width;
        return box;
    });
}

// What the graph shows from the root down to a frame, one for each row.
function pathTo(frame) {
    const path = [];
    for (; frame; frame = shown(frame.parent))
        path.push(frame);
    return path.reverse();
}

// Returns the boxes, row by row, with one frame and its callers at the full width.
function layOut(zoomed, width) {
    if (!zoomed.total)
        return [];
    const callers = pathTo(zoomed).filter(frame => !(frame instanceof Bundle));
    const rows = callers.map(frame => [{frame, x: 0, width}]);

    // No further zoom could widen the first row, so there even the least bundle gets room.
    let scale = width / zoomed.total, row = placeChildren(zoomed, 0, scale);
    if (row.at(-1)?.frame instanceof Bundle) {
        scale = (width - BUNDLE) / zoomed.total;
        row = placeChildren(zoomed, 0, scale);
        row.at(-1).width = Math.max(row.at(-1).width, BUNDLE);
    }
    while (row.length) {
        rows.push(row);
        row = row.flatMap(({frame, x}) => frame instanceof Bundle ? [] : placeChildren(frame, x, scale));
    }
    return rows;
}

// The JDK's methods and fields are green, others warm, and the types and threads around them blue.
function colourOfKind(frame, dark, dimmed) {
    let hash = 0;
    for (const character of frame.name.slice(-24))
        hash = (hash * 31 + character.charCodeAt(0)) % 997;
    const hue = !isCode(frame.label) ? 195 : isOfJdk(frame.label) ? 100 : 12;
    const isSeveral = frame instanceof Bundle || frame instanceof Fold;
    const saturation = isSeveral ? 0 : dimmed ? 12 : hue === 12 ? 75 : 45;
    return `hsl(${hue + hash % 32} ${saturation}% ${dark ? 29 : 76}%)`;
}

// From blue for what is nearly gone, through grey, to red for what is new.
function colourOfGrowth({total, before}, dark) {
    const change = Math.abs(total - before) / Math.max(total, before);
    const lightness = dark ? 24 + 14 * change : 88 - 20 * change;
    return `hsl(${total > before ? 4 : 215} ${90 * Math.sqrt(change)}% ${lightness}%)`;
}

function colour(frame, {zoomed, search, words, dark}) {
    if (search.marks(frame))
        return dark ? "#a23bb5" : "#eb9cf7";
    if (words.isComparison)
        return colourOfGrowth(frame, dark);
    return colourOfKind(frame, dark, search.text || frame.depth < zoomed.depth);
}

// Where the packages are in a name of each kind. A field's name may be a phrase: static a.B.c.
const PACKAGES = {
    method: /^.*\.(?=[^.]+\.[^.]+$)/,
    type: /^.*\./,
    field: /(?<=^| )([a-z][a-z0-9_]*\.)+(?=[A-Z$])/g,
};

// What does not fit loses its packages first. Then a field loses its start, so that its own name is
// left, and anything else its end.
function fit({name, kind, whole}, room) {
    if (name.length > room)
        name = name.replace(PACKAGES[whole.kind] ?? PACKAGES.field, "");
    if (name.length <= room)
        return name;
    return kind === "field" ? `…${name.slice(1 - room)}` : `${name.slice(0, room - 1)}…`;
}

// A browser limits a canvas's height, so it holds only what the scroller shows.
function paint(canvas, scroller, state) {
    const pen = canvas.getContext("2d"), top = scroller.scrollTop, height = scroller.clientHeight;
    canvas.style.height = `${height}px`;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "12px ui-monospace, monospace";
    pen.lineWidth = 2;
    const letter = pen.measureText("m").width;
    const ink = pen.strokeStyle = getComputedStyle(document.body).color;
    for (let row = Math.floor(top / ROW); row * ROW < top + height; row++) {
        for (const {frame, x, width} of state.rows[row] ?? []) {
            const y = row * ROW - top, room = Math.floor((width - 8) / letter);
            pen.fillStyle = colour(frame, state);
            pen.fillRect(x, y, width > 3 ? width - 1 : Math.max(width, 1), ROW - 1);
            pen.fillStyle = ink;
            if (room >= 3)
                pen.fillText(fit(frame.label, room), x + 4, y + 14, width - 8);
            if (frame === state.selected)
                pen.strokeRect(x + 1, y + 1, Math.max(width - 3, 1), ROW - 3);
        }
    }
}
