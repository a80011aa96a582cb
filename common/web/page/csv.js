// Saves rows as the commands print them; a test holds the two together.

import { make } from "./dom.js";
import { isNumber } from "./result.js";

/** @import { Row, Rows } from "./result.js" */

const ROWS_AT_A_TIME = 5000;

/** @param {string|null} value */
function field(value) {
    if (value === null) return "";

    const bare = value.replace(/^'+/, "");
    const text = /^([=@\t\r]|[+-][^])/.test(bare) && !isNumber(bare) ? `'${value}` : value;
    return /^$|[,"\r\n;\t]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** @param {Row} row */
function line(row) {
    return `${row.map(field).join()}\n`;
}

/**
 * @param {Rows} rows
 * @param {string} name
 */
export async function saveCsv(rows, name) {
    const parts = [new Blob([line(rows.names)])];

    for (let at = 0, { count } = rows; at < count; at += ROWS_AT_A_TIME) {
        const length = Math.min(ROWS_AT_A_TIME, count - at);

        parts.push(new Blob([Array.from({ length }, (_, i) => line(rows.row(at + i))).join("")]));
        await new Promise((resolve) => setTimeout(resolve));
    }

    const href = URL.createObjectURL(new Blob(parts, { type: "text/csv" }));
    make("a", { href, download: name }).click();
    URL.revokeObjectURL(href);
}
