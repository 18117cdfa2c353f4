// The page's state and its controls. Names come from the profiled program, so in all these files
// they reach the page through textContent and fillText alone.
"use strict";

const TABLE_ROWS = 200; // are added at a time
const $ = id => document.getElementById(id);
const HELP = $("detail").textContent;
const state = {
    profile: null, // the page's own
    baseline: null, // with its `file` name
    swapped: false,
    frames: [], // of the tree with callers on top
    words: null,
    search: null,
    dark: matchMedia("(prefers-color-scheme: dark)").matches,

    // The graph
    root: null,
    zoomed: null,
    selected: null,
    rows: [],
    pointer: null, // the last event, while the mouse is over the canvas

    // The table
    totals: null, // unless the graph is shown
    sortedBy: null,
    limit: 0,
};

// Each of these steps does its part, and then the steps that follow from it.

function showProfiles() {
    const {profile, baseline, swapped} = state;
    const [now, before] = swapped ? [baseline, profile] : [profile, baseline];
    const sum = ({nodes}) => nodes.reduce((total, number, i) => total + (i % 3 === 2) * number, 0);
    const scale = before && $("scaled").checked ? sum(now) / (sum(before) || 1) : 1;
    state.frames = buildTree(now, before, scale);
    const words = state.words = new Words(profile.unit ?? baseline?.unit ?? "", Boolean(baseline));
    const root = state.frames[0];
    document.title = $("title").textContent = profile.title ?? baseline?.title ?? "Flame graph";
    $("total").textContent = root.total ? words.both(root.total) : "Nothing was recorded";
    $("comparison").hidden = !baseline;
    if (baseline) {
        const differs = baseline.title && baseline.title !== $("title").textContent;
        const file = baseline.file + (differs ? ` (${baseline.title})` : "");
        $("against").textContent = (swapped ? `From this page to ${file}` : `Since ${file}`) +
            `: ${words.growth(root)}. Red grew, blue shrank.`;
    }
    showView();
}

function showView() {
    const view = $("view").value, isTable = view === "methods" || view === "lines";
    state.root = state.zoomed = view === "reversed" ? reverseTree(state.frames) : state.frames[0];
    state.selected = null;
    state.totals = isTable ? sumByName(state.root, view === "lines") : null;
    $("graph").hidden = isTable;
    $("totals").hidden = !isTable;
    $("main").scrollTop = 0;
    showSearch();
}

function showSearch() {
    state.search = new Search($("search").value, state.frames);
    state.search.within(state.zoomed);
    state.limit = TABLE_ROWS;
    show();
}

function show() {
    const {search, words, zoomed, root, selected, totals} = state;
    const weight = search.text && zoomed.matchedWeight, whole = zoomed === root ? "" : " of the zoom";
    $("matched").textContent =
        search.text && `Matched: ${words.short(weight)} (${percent(weight, zoomed.total)}${whole})`;
    $("position").textContent = search.text && !totals ? search.progress : "";
    $("next").disabled = $("previous").disabled = Boolean(totals) || !search.found.length;
    $("reset").disabled = zoomed === root;
    if (totals) {
        $("detail").textContent = "Click a heading to sort, or a name to find it in the graph.";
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
    const {pointer} = state, frame = pointer && !state.totals && frameAt(pointer), tip = $("tip");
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

// What the user can do.

function frameAt({clientX, clientY}) {
    const graph = $("graph").getBoundingClientRect(), x = clientX - graph.left;
    const row = state.rows[Math.floor((clientY - graph.top) / ROW)];
    return row?.find(box => box.x <= x && x < box.x + box.width)?.frame;
}

function zoom(frame) {
    if (!frame)
        return;
    const isAlone = frame instanceof Bundle && frame.children.length === 1;
    state.zoomed = isAlone ? frame.children[0] : frame;
    state.selected = frame instanceof Bundle ? frame.children[0] : frame;
    state.search.within(state.zoomed);
    show();
}

function resetZoom() {
    zoom(state.root);
    state.selected = null;
    show();
}

function scrollToSelected() {
    const main = $("main"), y = state.selected.depth * ROW;
    main.scrollTop = Math.min(y, Math.max(main.scrollTop, y + 3 * ROW - main.clientHeight));
    draw();
}

// Zooms only if the frame has no box.
function select(frame) {
    if (!frame?.total)
        return;
    state.selected = frame;
    if (state.rows[frame.depth]?.some(box => box.frame === frame))
        show();
    else
        zoom(frame);
    scrollToSelected();
}

// A new search covers what the last one did, and not just the match that it went to.
function searchAgain() {
    if (searchText($("search").value) === state.search.text)
        return;
    if (state.zoomed !== state.search.top)
        Object.assign(state, {zoomed: state.search.top, selected: null});
    showSearch();
}

function goToMatch(direction) {
    const frame = !state.totals && state.search.step(direction);
    if (!frame)
        return;
    state.zoomed = state.selected = frame;
    show();
    scrollToSelected();
}

function sortTable(column) {
    state.sortedBy = column;
    showTable();
    $("table").querySelector("[aria-sort] button").focus();
}

function findInGraph(name) {
    $("search").value = name;
    $("view").value = "graph";
    showView();
    $("search").focus();
}

// `read` gives a profile, or null to end the comparison. If it fails, the page stays as it is.
async function compareWith(file, read) {
    try {
        const baseline = await read(), unit = state.profile.unit;
        if (baseline?.unit && unit && baseline.unit !== unit)
            throw new Error(`it counts ${baseline.unit}, and this page ${unit}`);
        Object.assign(state, {baseline: baseline && {...baseline, file}, swapped: false, sortedBy: null});
        $("error").hidden = true;
        showProfiles();
    } catch (error) {
        $("error").textContent = `Cannot compare with ${file}: ${error.message}`;
        $("error").hidden = false;
    }
}

function chooseBaseline() {
    const [file] = $("file").files;
    if (file) // forgotten afterwards, so that the same file can be chosen again
        compareWith(file.name, async () => readFile(await file.text())).then(() => $("file").value = "");
}

function onGraphKey(event) {
    const frame = state.selected, siblings = frame?.parent?.children ?? [];
    const action = {
        ArrowUp: () => select(frame.parent),
        ArrowDown: () => select(frame.children[0]),
        ArrowLeft: () => select(siblings[siblings.indexOf(frame) - 1]),
        ArrowRight: () => select(siblings[siblings.indexOf(frame) + 1]),
        Enter: () => zoom(frame),
        Backspace: () => {
            zoom(state.zoomed.parent);
            scrollToSelected();
        },
    }[event.key];
    if (!action)
        return;
    event.preventDefault();
    $("canvas").focus({preventScroll: true});
    if (frame)
        action();
    else
        select(state.root);
}

function onKey(event) {
    if (event.ctrlKey || event.altKey || event.metaKey)
        return;
    if (event.key === "Escape") {
        $("search").value = "";
        showSearch();
        resetZoom();
    } else if (event.target === $("search")) {
        if (event.key === "Enter")
            goToMatch(event.shiftKey ? -1 : 1);
        else if (event.key === "ArrowDown" && !state.totals)
            onGraphKey(event);
    } else if (event.key === "/") {
        event.preventDefault();
        $("search").focus();
        $("search").select();
    } else if (!state.totals && [$("canvas"), $("main"), document.body].includes(event.target)) {
        onGraphKey(event);
    }
}

// Changes the state, and takes the step that shows it.
function change(fields, step) {
    Object.assign(state, fields);
    step();
}

$("canvas").onmousemove = event => change({pointer: event}, showTip);
$("canvas").onmouseleave = () => change({pointer: null}, showTip);
$("canvas").onclick = event => zoom(frameAt(event));
$("canvas").onfocus = () => {
    if (!state.selected && $("canvas").matches(":focus-visible")) // by Tab, and not by a click
        select(state.root);
};
$("main").onscroll = draw;
$("view").onchange = showView;
$("reset").onclick = resetZoom;
$("theme").onclick = () => change({dark: !state.dark}, draw);
$("search").oninput = searchAgain;
$("next").onclick = () => goToMatch(1);
$("previous").onclick = () => goToMatch(-1);
$("more").onclick = () => change({limit: state.limit + TABLE_ROWS}, showTable);
$("compare").onclick = () => $("file").click();
$("file").onchange = chooseBaseline;
$("scaled").onchange = showProfiles;
$("swap").onclick = () => change({swapped: !state.swapped}, showProfiles);
$("close").onclick = () => compareWith("", () => null);
addEventListener("keydown", onKey);

state.profile = readData(JSON.parse($("profile").textContent));
showProfiles();
new ResizeObserver(() => state.totals || showGraph()).observe($("main"));
if ($("baseline").textContent) {
    const {file, data} = JSON.parse($("baseline").textContent);
    compareWith(file, () => readData(data));
}
