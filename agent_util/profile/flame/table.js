// Totals by name, whoever the caller was.
"use strict";

// Each column's heading, its value, and whether it is a difference from the baseline.
const COLUMNS = [
    {heading: "Own growth", of: row => row.own - row.ownBefore, isGrowth: true, isOwn: true},
    {heading: "Total growth", of: row => row.total - row.before, isGrowth: true},
    {heading: "Own", of: row => row.own, isOwn: true},
    {heading: "Total", of: row => row.total},
];

const tableOf = kind => ({needs: [kind], rowFor: label => label.kind === kind && label});

// The tables, by their value in the menu. `rowFor` gives the label of the row that counts a frame's
// label, if one does. The menu offers a table if the profile has one of the kinds that it `needs`.
const TABLES = {
    methods: {
        needs: ["method", "line", "field"],
        rowFor: label => isCode(label) && label.whole,
        hasOwn: true,
    },
    lines: {needs: ["line"], rowFor: label => isCode(label) && label, hasOwn: true},
    types: tableOf("type"),
    states: tableOf("state"),
    threads: tableOf("thread"),
    remarks: tableOf("remark"),
};

// A stack adds to a row's total once, even if it recurses. It is the own weight of its innermost
// frame that has a row: of the method that allocated a type, or the field that holds an array.
function sumByName(root, {rowFor}) {
    const rows = new Map();
    function rowOf(frame) {
        const label = frame.parent && rowFor(frame.label);
        if (label && !rows.has(label))
            rows.set(label, Object.assign(new Frame(null, label), {open: 0}));
        return rows.get(label);
    }
    // A frame with a row is pending twice: to be entered, and then as its row, to be left.
    const openRows = [];
    for (const pending = [root]; pending.length;) {
        const frame = pending.pop();
        if (!(frame instanceof Call)) {
            openRows.pop().open--;
            continue;
        }
        const row = rowOf(frame);
        if (row) {
            openRows.push(row);
            pending.push(row);
            if (row.open++ === 0) {
                row.total += frame.total;
                row.before += frame.before;
            }
        }
        if (openRows.length) {
            openRows.at(-1).own += frame.own;
            openRows.at(-1).ownBefore += frame.ownBefore;
        }
        frame.children.forEach(child => pending.push(child));
    }
    return [...rows.values()];
}

function addCell(line, tag, text, onclick) {
    const cell = line.appendChild(document.createElement(tag));
    const holder = onclick ? cell.appendChild(document.createElement("button")) : cell;
    Object.assign(holder, {textContent: text, onclick});
    return cell;
}

// Shows the first `limit` rows, by a column. onSort takes a column, and onPick a label.
function fillTable(element, rows, {table, words, root, sortedBy, limit}, onSort, onPick) {
    const columns = COLUMNS.filter(column =>
        (words.isComparison || !column.isGrowth) && (table.hasOwn || !column.isOwn));
    const order = columns.includes(sortedBy) ? sortedBy : columns[0];
    rows.sort((a, b) => order.of(b) - order.of(a) || b.total - a.total);
    element.replaceChildren();
    const head = element.createTHead().insertRow(), body = element.createTBody();
    for (const column of columns) {
        const cell = addCell(head, "th", column.heading, () => onSort(column));
        if (column === order)
            cell.setAttribute("aria-sort", "descending");
    }
    addCell(head, "th", words.unit.many ? `Name (weights are in ${words.unit.many})` : "Name");
    for (const row of rows.slice(0, limit)) {
        const line = body.insertRow();
        for (const column of columns) {
            const value = Math.round(column.of(row));
            if (column.isGrowth)
                addCell(line, "td", signed(value, digits)).className =
                    ["shrank", "", "grew"][Math.sign(value) + 1];
            else
                addCell(line, "td", `${digits(value)} (${percent(value, root.total)})`);
        }
        addCell(line, "td", row.name, () => onPick(row.label));
    }
}
