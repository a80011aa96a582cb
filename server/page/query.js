// The SQL box, and its result.

import { noteInAddress } from "./address.js";
import { saveCsv } from "./csv.js";
import { control, element, messageOf, setText } from "./dom.js";
import { Grid } from "./grid.js";
import * as plot from "./plot.js";
import { Result } from "./result.js";
import { call, fetchColumns, list, quoted } from "./server.js";
import { counted, duration } from "./units.js";

/** @import { Fields, Table } from "./server.js" */

const CONTROLS = ["sql", "type", "seconds"];
const LIVE_PAUSE_MS = 50;

const form = /** @type {HTMLFormElement} */ (element("query-form"));
const grid = new Grid(element("rows"));
let running = new AbortController();
let result = new Result([]);
let vdbName = "";

/** @param {string} text */
function complain(text) {
    element("outcome").textContent = text;
    element("outcome").hidden = !text;
}

/**
 * @param {Result} rows
 * @param {boolean} follows
 */
function show(rows, follows) {
    result = rows;
    grid.show(rows, follows);
    plot.show(rows);
    control("save").disabled = !rows.names.length;
}

/**
 * @param {string} connectionId
 * @param {boolean} endless
 * @param {AbortSignal} signal
 */
async function read(connectionId, endless, signal) {
    const rows = new Result(await list("ConsumerServlet/getColumns", { connectionId }));
    const fields = { connectionId, waitMs: "5000" };

    for (let ended = false; !ended;) {
        signal.throwIfAborted();
        show(rows, endless);
        setText(element("progress"), `${counted(rows.count, "row")} so far`);
        if (endless) await new Promise((resolve) => setTimeout(resolve, LIVE_PAUSE_MS));

        const news = rows.add(await call("ConsumerServlet/popJson", fields, { signal }));
        if (news.warning) complain(`Warning: ${news.warning}`);
        ended = news.ended;
    }
    show(rows, endless);
}

/** @param {Fields} query */
async function consume({ sql, type, seconds }, /** @type {AbortSignal} */ signal) {
    const [connectionId] = await list("ConsumerServlet/createConsumer",
        { select: sql, queryType: type, vdbName, ...(seconds && { timeIntervalSec: seconds }) });
    const close = () =>
        call("ConsumerServlet/close", { connectionId }, { keepalive: true }).catch(() => {});

    signal.addEventListener("abort", close);
    try {
        await read(connectionId, type === "continuous", signal);
    } finally {
        signal.removeEventListener("abort", close);
        close();
    }
}

function clear() {
    running.abort();
    running = new AbortController();
    show(new Result([]), false);
    complain("");
    element("progress").textContent = "";
    control("stop").disabled = true;
    return running;
}

async function run() {
    const query = Object.fromEntries(CONTROLS.map((id) => [id, control(id).value]));
    const [mine, start] = [clear(), performance.now()];
    let ending;

    noteInAddress(query);
    control("stop").disabled = false;
    try {
        await consume(query, mine.signal);
        ending = ` in ${duration((performance.now() - start) * 1e6)}`;
    } catch (error) {
        if (mine === running && !mine.signal.aborted) complain(messageOf(error));
        ending = ", and then stopped";
    }
    if (mine !== running) return;
    control("stop").disabled = true;
    setText(element("progress"), result.names.length ? counted(result.count, "row") + ending : "");
}

/**
 * Runs the query that the address has, or else offers one for the table.
 * @param {Table} table
 * @param {Fields} address
 */
export async function open(table, address) {
    const mine = clear();
    const name = /^\w+$/.test(table.tableName) ? table.tableName : quoted(table.tableName);

    vdbName = table.vdbName;
    plot.restore(address);
    for (const id of CONTROLS) control(id).value = address[id] ?? "";
    control("type").value ||= "latest";
    if (address.sql) return run();
    if (!table.tableName) return;

    control("sql").value = `SELECT *, RgmaTimestamp FROM ${name}`;
    const columns = await fetchColumns(table).catch(() => []);
    if (mine === running && !columns.some(({ key }) => key)) control("type").value = "history";
}

form.addEventListener("submit", (event) => (event.preventDefault(), run()));
element("query").addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
    if (key === "Enter" && (ctrlKey || metaKey)) form.requestSubmit();
    if (key === "Escape") running.abort();
});
element("stop").addEventListener("click", () => running.abort());
element("save").addEventListener("click", () => saveCsv(result, "result.csv"));
addEventListener("pagehide", () => running.abort());
