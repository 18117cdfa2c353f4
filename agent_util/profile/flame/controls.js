// Ties the keys and the controls to the actions, and opens the page.
"use strict";

function onGraphKey(event) {
    const frame = state.selected, siblings = frame?.parent?.children ?? [];
    const place = siblings.findIndex(sibling => shown(sibling) === frame);
    const action = {
        ArrowUp: () => select(frame.parent),
        ArrowDown: () => select(frame.children[0]),
        ArrowLeft: () => select(siblings[place - 1]),
        ArrowRight: () => select(siblings[place + 1]),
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
        change({picked: null}, showSearch);
        resetZoom();
    } else if (event.target === $("search")) {
        if (event.key === "Enter")
            goToMatch(event.shiftKey ? -1 : 1);
        else if (event.key === "ArrowDown" && !state.table)
            onGraphKey(event);
    } else if (event.key === "/") {
        event.preventDefault();
        $("search").focus();
        $("search").select();
    } else if (!state.table && [$("canvas"), $("main"), document.body].includes(event.target)) {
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
$("view").setAttribute("autocomplete", "off"); // or Back restores the menu, and not the view
$("reset").onclick = resetZoom;
$("theme").onclick = () => change({dark: !state.dark}, draw);
$("search").oninput = searchAgain;
$("next").onclick = () => goToMatch(1);
$("previous").onclick = () => goToMatch(-1);
$("more").onclick = () => change({limit: state.limit + TABLE_ROWS}, showTable);
$("compare").onclick = () => $("file").click();
$("file").onchange = chooseBaseline;
$("scaled").onchange = $("rates").onchange = $("whole").onchange = showProfiles;
$("swap").onclick = () => change({swapped: !state.swapped}, showProfiles);
$("close").onclick = () => compareWith("", () => null);
addEventListener("keydown", onKey);

state.profile = readData(JSON.parse($("profile").textContent));
showProfiles();
new ResizeObserver(() => state.table || showGraph()).observe($("main"));
if ($("baseline").textContent) {
    const {file, data} = JSON.parse($("baseline").textContent);
    compareWith(file, () => readData(data));
}
