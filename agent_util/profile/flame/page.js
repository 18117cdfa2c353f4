// The page's state, and how it is shown. Names come from the profiled program, so in all these
// files they reach the page through textContent and fillText alone.
"use strict";

const TABLE_ROWS = 200; // are added at a time
const $ = id => document.getElementById(id);
const HELP = $("detail").textContent;
const state = {
    profile: null, // the page's own
    baseline: null, // with its `file` name
    swapped: false,
    frames: [], // of the tree with callers on top
    folds: [],
    words: null,
    search: null,
    picked: null, // while the search is for a table's row: its `test`, and what was `typed` before
    dark: matchMedia("(prefers-color-scheme: dark)").matches,

    // The graph
    root: null,
    zoomed: null,
    selected: null,
    rows: [],
    pointer: null, // the last event, while the mouse is over the canvas

    // The table
    table: null, // one of TABLES, unless the graph is shown
    totals: [],
    sortedBy: null,
    limit: 0,
};

// Each of these steps does its part, and then the steps that follow from it.

function showProfiles() {
    const {profile, baseline, swapped} = state, keepsWhole = $("whole").checked;
    const [now, before] = swapped ? [baseline, profile] : [profile, baseline];
    const {scale, how} = scaling(now, before);
    const [root] = state.frames = buildTree(now, before, scale, keepsWhole);
    state.folds = keepsWhole ? [] : foldRuns(state.frames);
    const unit = profile.counts ?? unitOf(baseline) ?? profile.unit ?? "";
    state.words = new Words(unit, Boolean(baseline), scale !== 1);
    document.title = $("title").textContent = profile.title ?? baseline?.title ?? "Flame graph";
    $("total").textContent = root.total ? state.words.both(root.total) : "Nothing was recorded";
    $("origin").textContent = describeOrigin(profile.origin);
    $("whole").parentElement.hidden =
        !(keepsWhole || state.folds.length || now.under?.length || before?.under?.length);
    showComparison(how);
    showMenu();
}

function showMenu() {
    const kinds = new Set(state.frames.map(frame => frame.parent && frame.label.kind));
    for (const option of $("view").options) {
        const table = TABLES[option.value];
        option.hidden = option.disabled = Boolean(table) && !table.needs.some(kind => kinds.has(kind));
        if (table === TABLES.methods)
            option.text = kinds.has("field") ? "Table by field" : "Table by method";
        if (option.selected && option.hidden)
            $("view").value = "graph";
    }
    showView();
}

function showView() {
    const view = $("view").value, table = state.table = TABLES[view];
    state.root = state.zoomed = view === "reversed" ? reverseTree(state.frames) : state.frames[0];
    state.selected = null;
    state.totals = table ? sumByName(state.root, table) : [];
    if (table && state.picked) {
        $("search").value = state.picked.typed;
        state.picked = null;
    }
    $("graph").hidden = Boolean(table);
    $("totals").hidden = !table;
    $("main").scrollTop = 0;
    showSearch();
}

function showSearch() {
    state.search = new Search($("search").value, state.frames, state.picked?.test);
    state.search.within(state.zoomed);
    state.limit = TABLE_ROWS;
    show();
}

function showMatches() {
    const {search, search: {text, top}, words, zoomed, root, table} = state;
    const weight = text && top.matchedWeight;
    const whole = top === root ? "" : top === zoomed ? " of the zoom" : ` of ${top.name}`;
    $("matched").textContent =
        text && `Matched: ${words.short(weight)} (${percent(weight, top.total)}${whole})`;
    $("position").textContent = text && !table ? search.progress : "";
    $("next").disabled = $("previous").disabled = Boolean(table) || !search.found.length;
}

function show() {
    const {words, zoomed, root, selected, table, totals, folds} = state;
    showMatches();
    $("reset").disabled = zoomed === root && !folds.some(fold => fold.isOpen);
    if (table) {
        const rest = totals.reduce((weight, row) => weight - row.own, root.total);
        const share = percent(rest, root.total);
        const missing = `\nStacks with no row here: ${words.short(rest)} (${share}).`;
        $("detail").textContent =
            "Click a heading to sort, or a name to find it in the graph." + (rest ? missing : "");
        showTable();
    } else {
        $("detail").textContent = selected ? words.describe(selected, root.total) : HELP;
        showGraph();
    }
}

function showTable() {
    const rows = state.totals.filter(row => row.name.toLowerCase().includes(state.search.text));
    fillTable($("table"), rows, state, sortTable, findInGraph);
    $("count").textContent = `${digits(Math.min(state.limit, rows.length))} of ${digits(rows.length)}`;
    $("more").hidden = rows.length <= state.limit;
}

function showGraph() {
    state.rows = layOut(state.zoomed, $("graph").clientWidth);
    // A graph that became shorter would make the browser scroll, so it keeps room below.
    const {scrollTop, clientHeight} = $("main"), height = state.rows.length * ROW;
    const kept = scrollTop < height ? scrollTop + clientHeight : 0;
    $("graph").style.height = `${Math.max(height, kept)}px`;
    draw();
}

function draw() {
    document.documentElement.classList.toggle("dark", state.dark);
    paint($("canvas"), $("main"), state);
    showTip();
}

function showTip() {
    const {pointer} = state, frame = pointer && !state.table && frameAt(pointer), tip = $("tip");
    tip.hidden = !frame;
    $("canvas").style.cursor = frame ? "pointer" : "";
    if (!frame)
        return;
    tip.textContent = state.words.describe(frame, state.root.total);
    tip.style.left = "0"; // so that it takes its full width before it is measured
    const below = pointer.clientY + 16 + tip.offsetHeight < innerHeight;
    tip.style.left = `${Math.min(pointer.clientX + 12, innerWidth - tip.offsetWidth - 24)}px`;
    tip.style.top = `${pointer.clientY + (below ? 16 : -8 - tip.offsetHeight)}px`;
}
