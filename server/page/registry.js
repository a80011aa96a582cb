// What the schema, the registry and the server say. main.js has it refreshed.

import { addressOf } from "./address.js";
import { control, element, fill, fillTable, make, setText } from "./dom.js";
import { Grid } from "./grid.js";
import { rowsOf } from "./result.js";
import { ask, call, fetchColumns, list, rowsIn, typeOf, warningIn } from "./server.js";
import { bytes, counted } from "./units.js";

/** @import { Fields, Table } from "./server.js" */

/** @type {Table[]} Each VDB comes before its tables, with an empty table's name. */
let tables = [];

export async function learnTables() {
    const vdbs = await list("SchemaServlet/listVdbs");

    tables = (await Promise.all(vdbs.sort().map(async (vdbName) => {
        // One that the caller may not list is shown as empty.
        const names = await list("SchemaServlet/getAllTables", { vdbName }).catch(() => []);

        return ["", ...names.sort(new Intl.Collator().compare)]
            .map((tableName) => ({ vdbName, tableName }));
    }))).flat();
}

/** @param {Table} chosen */
export function showTables(chosen) {
    const wanted = control("filter").value.toLowerCase();
    const shown = tables.filter(({ tableName }) => tableName.toLowerCase().includes(wanted));

    fill("tree", wanted ? shown : tables, ({ vdbName, tableName }) => make("a", {
        href: addressOf({ vdb: vdbName, table: tableName }),
        className: tableName ? "clipped" : "clipped vdb",
    }, wanted ? `${vdbName}.${tableName}` : tableName || vdbName));

    const current = addressOf({ vdb: chosen.vdbName, table: chosen.tableName }).toLowerCase();
    for (const link of element("tree").querySelectorAll("a")) {
        link.ariaCurrent = link.hash.toLowerCase() === current ? "page" : null;
    }
}

/** @param {Table} table */
export async function definition(table) {
    const columns = await fetchColumns(table);
    const { base } = columns[0];
    const rules = await list("SchemaServlet/getAuthorizationRules", table);
    const indexes = base ? [] : await ask("SchemaServlet/getTableIndexes", table);

    return () => {
        fillTable("column-list", [base ? `Column of ${base}` : "Column", "Type", "Constraint"],
            columns.map((column) => [column.name, typeOf(column),
                column.key ? "PRIMARY KEY" : column.required ? "NOT NULL" : ""]));
        fillTable("rule-list", ["Rule"], (rules.length ? rules : ["none"]).map((rule) => [rule]));
        fillTable("index-list", ["Index", "Column"], indexes.map((row) => row.map(String)));
        element("index-list").hidden = !indexes.length;
    };
}

/**
 * @param {string} noun
 * @param {string} operation
 * @param {string[]} headings
 */
function listing(noun, operation, headings) {
    const grid = new Grid(element(`${noun}s-rows`));

    return async (/** @type {Table} */ table) => {
        const reply = await call(`RegistryServlet/${operation}`, table);
        const [rows, warning] = [rowsIn(reply), warningIn(reply)];

        return () => {
            setText(element(`${noun}s-count`),
                counted(rows.length, noun) + (warning && `. ${warning}`));
            grid.show(rowsOf(headings, rows));
        };
    };
}

export const producers = listing("producer", "listProducers",
    ["ID", "Kind", "Predicate", "Owner", "Host", "Rows", "Rows/s"]);
export const consumers = listing("consumer", "listConsumers", ["Kind", "Query", "Owner", "Host"]);

/**
 * @param {string} metric
 * @param {number} value
 */
function spell(metric, value) {
    if (metric.endsWith("time_seconds")) return new Date(value * 1000).toLocaleString();
    return metric.endsWith("bytes") ? bytes(value) : value.toLocaleString("en");
}

/**
 * @param {Table} _
 * @param {Fields} status
 */
export async function health(_, status) {
    const text = await call("RGMAService/getMetrics");
    const metrics = Array.from(text.matchAll(/^# HELP (\S+) (.*)\.\n.*\n\1 (.*)/gm),
        ([, metric, help, value]) => [help, spell(metric, Number(value))]);

    return () => fillTable("health-list", ["Status", status.StatusMessage],
        [["Version", status.ServiceVersion], ...metrics]);
}
