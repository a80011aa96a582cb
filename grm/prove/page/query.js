// The SQL panel, and the search, which is a query too. A row that has a time leads to it.

import { saveCsv } from "./csv.js";
import { control, element, messageOf, showNotice } from "./dom.js";
import { Grid } from "./grid.js";
import { inTurn, query, records } from "./server.js";
import { choose, jumpTo, sinceOrigin, state } from "./state.js";
import { counted } from "./units.js";

const EXAMPLE = "SELECT Rank, Name, Site, StartNs, DurationNs FROM Block\n" +
    "ORDER BY DurationNs DESC LIMIT 100";

/**
 * False if it has no time.
 * @param {Record<string, string|null>} record
 */
export function jumpToRecord(record) {
    const fields = Object.entries(record);
    const first = (/** @type {string[]} */ ...names) => names.map((name) =>
        fields.find(([key]) => key.toLowerCase() === name)?.[1]).find((value) => value);
    const start = sinceOrigin(first("startns", "timens", "sendns", "sincens", "receivens"));
    const length = Number(first("durationns") ?? sinceOrigin(first("receivens")) - start) || 0;
    const [number, rank] = [first("process", "senderprocess"), first("rank", "sender")];
    const process = state.job?.processes.findIndex((it) =>
        number ? `${it.number}` === number : `${it.rank}` === rank);

    if (!Number.isNaN(start)) jumpTo(start, Math.max(length, 0), process);
    return !Number.isNaN(start);
}

const grid = new Grid(element("result"), (row, names) =>
    jumpToRecord(Object.fromEntries(names.map((name, column) => [name, row[column]]))));
let asked = "";

async function run() {
    const sql = (asked = state.choices.sql);
    const outcome = element("outcome");

    Object.assign(outcome, { textContent: "running…", className: "faint" });
    try {
        const { rows, isWhole } = await query(sql);

        if (sql !== asked) return;
        grid.show(rows);
        outcome.textContent = `${isWhole ? "" : "only the first "}${counted(rows.count, "row")}`;
        control("save").disabled = false;
        control("save").onclick = () => saveCsv(rows, "result.csv");
    } catch (error) {
        if (sql !== asked) return;
        Object.assign(outcome, { textContent: messageOf(error), className: "bad" });
    }
}

/** Runs the query that the address has, if that is new. */
export function showQuery() {
    control("sql").value ||= EXAMPLE;
    if (!state.choices.sql || state.choices.sql === asked) return;
    control("sql").value = state.choices.sql;
    run();
}

async function goToNextMatch() {
    const text = state.choices.search.toLowerCase().replaceAll("'", "''");
    const after = BigInt(state.job?.origin ?? 0) +
        BigInt(Math.floor(state.ruler?.from ?? state.viewport.from - 1));
    const [block] = await records(`SELECT Process, StartNs, DurationNs FROM Block
        WHERE instr(lower(Name || ' ' || coalesce(Site, '')), '${text}')
        ORDER BY StartNs <= ${after}, StartNs LIMIT 1`);

    showNotice(block ? null : "No block has that in its name or its site.");
    if (block) jumpToRecord(block);
}

/** Goes to the next block that the search matches. */
export function findNext() {
    inTurn(() => goToNextMatch().catch((error) => showNotice(messageOf(error))));
}

element("query-form").addEventListener("submit", (event) => {
    event.preventDefault();
    asked = "";
    choose({ sql: control("sql").value });
});
element("sql").addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
    if (key === "Enter" && (ctrlKey || metaKey)) element("run").click();
});
