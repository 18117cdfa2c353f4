// What the user can do in the graph and the tables.
"use strict";

function frameAt({clientX, clientY}) {
    const graph = $("graph").getBoundingClientRect(), x = clientX - graph.left;
    const row = state.rows[Math.floor((clientY - graph.top) / ROW)];
    return row?.find(box => box.x <= x && x < box.x + box.width)?.frame;
}

// On a fold, this only unfolds.
function zoom(frame) {
    if (!frame)
        return;
    if (frame instanceof Fold) {
        frame.isOpen = true;
        state.selected = frame.frames[0];
    } else {
        const isAlone = frame instanceof Bundle && frame.children.length === 1;
        state.zoomed = isAlone ? frame.children[0] : frame;
        state.selected = frame instanceof Bundle ? frame.children[0] : frame;
        unfold(state.selected);
        state.search.follow(state.zoomed);
    }
    show();
}

function resetZoom() {
    state.folds.forEach(fold => fold.isOpen = false);
    Object.assign(state, {zoomed: state.root, selected: null});
    state.search.follow(state.root);
    $("main").scrollTop = 0;
    show();
}

const graphRowOf = frame => pathTo(frame).length - 1;

function scrollToSelected() {
    const main = $("main"), y = graphRowOf(state.selected) * ROW;
    main.scrollTop = Math.min(y, Math.max(main.scrollTop, y + 3 * ROW - main.clientHeight));
    draw();
}

// Zooms only if the frame has no box.
function select(frame) {
    if (!frame?.total)
        return;
    state.selected = shown(frame);
    if (state.rows[graphRowOf(state.selected)]?.some(box => box.frame === state.selected))
        show();
    else
        zoom(frame);
    scrollToSelected();
}

// A new search covers what the last one did, and not just the match that it went to.
function searchAgain() {
    if (searchText($("search").value) === state.search.text && !state.picked)
        return;
    state.picked = null;
    if (state.zoomed !== state.search.top)
        Object.assign(state, {zoomed: state.search.top, selected: null});
    showSearch();
}

function goToMatch(direction) {
    const frame = !state.table && state.search.step(direction);
    if (!frame)
        return;
    state.zoomed = state.selected = frame;
    unfold(frame);
    show();
    scrollToSelected();
}

function sortTable(column) {
    state.sortedBy = column;
    showTable();
    $("table").querySelector("[aria-sort] button").focus();
}

// Finds the very frames that the row counts, and not all whose names hold its name.
function findInGraph({name, kind}) {
    const {rowFor} = state.table;
    const test = label => rowFor(label).name === name && rowFor(label).kind === kind;
    state.picked = {test, typed: $("search").value};
    $("search").value = name;
    $("view").value = "graph";
    showView();
    $("search").focus();
}
