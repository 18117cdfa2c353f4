// Totals by method or by line, whoever the caller was.
"use strict";

// Each column's heading, its value, and whether it is a difference from the baseline.
const COLUMNS = [
    {heading: "Own growth", of: row => row.own - row.ownBefore, isGrowth: true},
    {heading: "Total growth", of: row => row.total - row.before, isGrowth: true},
    {heading: "Own", of: row => row.own},
    {heading: "Total", of: row => row.total},
];

// A stack adds to a name's total once, even if it recurses. If it ends in a type, then it is the
// own weight of both the type and the method that allocated or awaited that.
function sumByName(root, byLine) {
    const rows = new Map(), byFullName = new Map();
    function rowOf({name}) {
        if (!byFullName.has(name)) {
            const key = byLine ? name : withoutLine(name);
            if (!rows.has(key))
                rows.set(key, Object.assign(new Frame(null, key), {open: 0, isMethod: isMethod(key)}));
            byFullName.set(name, rows.get(key));
        }
        return byFullName.get(name);
    }
    // A frame is pending twice: to be entered, and then as its row, to be left.
    for (const pending = [...root.children]; pending.length;) {
        const frame = pending.pop();
        if (!(frame instanceof Call)) {
            frame.open--;
            continue;
        }
        const row = rowOf(frame), caller = frame.parent.parent && rowOf(frame.parent);
        for (const owner of !row.isMethod && caller?.isMethod ? [row, caller] : [row]) {
            owner.own += frame.own;
            owner.ownBefore += frame.ownBefore;
        }
        if (row.open++ === 0) {
            row.total += frame.total;
            row.before += frame.before;
        }
        pending.push(row);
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

// Shows the first `limit` rows, by a column. onSort takes a column, and onPick a name.
function fillTable(table, rows, {words, root, sortedBy, limit}, onSort, onPick) {
    const columns = COLUMNS.filter(column => words.isComparison || !column.isGrowth);
    const order = columns.includes(sortedBy) ? sortedBy : columns[0];
    rows.sort((a, b) => order.of(b) - order.of(a) || b.isMethod - a.isMethod || b.total - a.total);
    table.replaceChildren();
    const head = table.insertRow();
    for (const column of columns) {
        const cell = addCell(head, "th", column.heading, () => onSort(column));
        if (column === order)
            cell.setAttribute("aria-sort", "descending");
    }
    addCell(head, "th", words.unit.many ? `Name (weights are in ${words.unit.many})` : "Name");
    for (const row of rows.slice(0, limit)) {
        const line = table.insertRow();
        for (const column of columns) {
            const value = Math.round(column.of(row));
            if (column.isGrowth)
                addCell(line, "td", signed(value, digits)).className =
                    ["shrank", "", "grew"][Math.sign(value) + 1];
            else
                addCell(line, "td", `${digits(value)} (${percent(value, root.total)})`);
        }
        addCell(line, "td", row.name, () => onPick(row.name));
    }
}
