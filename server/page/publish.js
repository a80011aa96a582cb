// The form that publishes one row.

import { control, element, fill, make, messageOf } from "./dom.js";
import { call, fetchColumns, list, quoted, typeOf } from "./server.js";

/** @import { Column, Fields, Table } from "./server.js" */

const FOR_EVER = String(2 ** 31 - 1);
const WHOLE = String.raw`\s*[+\-]?\d+\s*`;
const REAL = String.raw`\s*[+\-]?(\d+\.?\d*|\.\d+)([eE][+\-]?\d+)?\s*`;
/** @type {Fields} What is not quoted must be nothing but a number. */
const NUMBERS = { INTEGER: WHOLE, BIGINT: WHOLE, REAL, DOUBLE: REAL };
/** @type {Fields} */
const FORMS = { DATE: "YYYY-MM-DD", TIME: "hh:mm:ss", TIMESTAMP: "YYYY-MM-DD hh:mm:ss" };

/** @param {Column} column */
function isText({ type }) {
    return !NUMBERS[type] && !FORMS[type];
}

/**
 * An empty field is NULL. Text has a box for that, since it can also be empty.
 * @param {Column} column
 * @param {number} index
 */
function field(column, index) {
    const { name, type, required } = column;
    const input = make("input", { id: `field-${index}`, required: required && !isText(column) });
    const isNull = make("input", { id: `null-${index}`, type: "checkbox", checked: !required });

    if (NUMBERS[type]) input.pattern = NUMBERS[type];
    input.placeholder = FORMS[type] ?? "";
    input.addEventListener("input", () => (isNull.checked = false));
    isNull.addEventListener("change", () => isNull.checked && (input.value = ""));
    return make("div", {}, make("label", { htmlFor: input.id }, name), input,
        make("span", { className: "faint" }, typeOf(column)),
        isText(column) && !required ? make("label", {}, isNull, " NULL") : make("span"));
}

/**
 * @param {Column} column
 * @param {number} index
 */
function literal(column, index) {
    const { value } = control(`field-${index}`);

    if (isText(column) ? control(`null-${index}`)?.checked : !value) return "NULL";
    return NUMBERS[column.type] ? value : quoted(value, "'");
}

/**
 * @param {Table} table
 * @param {Column[]} columns
 * @param {string} store  that keeps rows for ever; or empty
 */
async function send({ vdbName, tableName }, columns, store) {
    const name = `${quoted(vdbName)}.${quoted(tableName)}`;
    const names = columns.map((column) => quoted(column.name));
    const insert = `INSERT INTO ${name} (${names}) VALUES (${columns.map(literal)})`;
    const seconds = store ? FOR_EVER : String(Number(control("minutes").value) * 60);
    const [connectionId] = await list("PrimaryProducerServlet/createPrimaryProducer", {
        type: store ? "database" : "memory", logicalName: store,
        isHistory: "true", isLatest: "true",
    });
    const tell = (/** @type {string} */ operation, fields = {}) =>
        call(`PrimaryProducerServlet/${operation}`, { connectionId, ...fields });

    try {
        await tell("declareTable", { tableName: name, hrpSec: seconds, lrpSec: seconds });
        await tell("insert", { insert });
    } finally {
        await tell("close");
    }
}

/**
 * @param {Table} table
 * @param {Fields} status
 */
export async function publish(table, { SharedStore }) {
    const columns = await fetchColumns(table);
    const outcome = element("published");

    return () => {
        fill("fields", columns.map((column) => ({ ...column, table })), field);
        element("keep").hidden = Boolean(SharedStore);
        element("publish-form").oninput = () => (outcome.textContent = "");
        element("publish-form").onsubmit = async (event) => {
            event.preventDefault();
            outcome.textContent = outcome.className = "";
            try {
                await send(table, columns, SharedStore);
                outcome.textContent = "Published 1 row.";
            } catch (error) {
                outcome.textContent = messageOf(error);
                outcome.className = "bad";
            }
        };
    };
}
