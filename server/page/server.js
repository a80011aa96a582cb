// Calls to the server, as docs/protocol.md describes them.

/** @import { Row } from "./result.js" */
/** @typedef {Record<string, string>} Fields */
/** @typedef {{vdbName: string, tableName: string}} Table */

/**
 * @typedef {object} Column
 * @property {string} name
 * @property {string} type
 * @property {number} size  0 for any
 * @property {boolean} required
 * @property {boolean} key
 * @property {string|null} base  the table of a view
 */

/** @type {Fields} */
const ENTITIES = { lt: "<", gt: ">", amp: "&", quot: '"', apos: "'" };

/** @param {string} text */
function unescaped(text) {
    return text.replace(/&(\w+);/g, (_, name) => ENTITIES[name]);
}

/** @param {string} text */
function parseXml(text) {
    return new DOMParser().parseFromString(text, "text/xml").documentElement;
}

/**
 * @param {string} path
 * @param {Fields} [fields]
 * @param {RequestInit} [options]
 */
export async function call(path, fields, options) {
    const body = new URLSearchParams(fields);
    const response = await fetch(path, { method: "POST", body, ...options });
    const text = await response.text();

    if (!response.ok) throw new Error(text || response.statusText);
    if (/^<[tpu][ /]/.test(text)) {
        throw new Error(parseXml(text).getAttribute("m") ?? "The server has ended the query.");
    }
    return text;
}

/**
 * @param {string} path
 * @param {Fields} [fields]
 */
export async function ask(path, fields) {
    return rowsIn(await call(path, fields));
}

/** @param {string} reply */
export function warningIn(reply) {
    return unescaped(reply.match(/^<r[^>]* m="([^"]*)"/)?.[1] ?? "");
}

/** @param {string} reply */
export function rowsIn(reply) {
    const width = Number(reply.match(/^<r[^>]* c="(\d+)"/)?.[1] ?? 1);
    /** @type {Row[]} */
    const rows = [];

    // A document of 10,000 rows would hold the page up for a third of a second.
    for (const [, text] of reply.matchAll(/<v>([^<]*)|<n\/>/g)) {
        if (rows.at(-1)?.length === width || !rows.length) rows.push([]);
        rows.at(-1)?.push(text?.includes("&") ? unescaped(text) : (text ?? null));
    }
    return rows;
}

/**
 * The first value of each row.
 * @param {string} path
 * @param {Fields} [fields]
 */
export async function list(path, fields) {
    return (await ask(path, fields)).map(([value]) => value ?? "");
}

/** @returns {Promise<Fields>} */
export async function fetchStatus() {
    const reply = await call("SchemaServlet/getProperty", { name: "serviceStatusDetails" });

    return Object.fromEntries([...parseXml(reply).attributes].map((it) => [it.name, it.value]));
}

/**
 * @param {Table} table
 * @returns {Promise<Column[]>}  without the metadata
 */
export async function fetchColumns(table) {
    const rows = await ask("SchemaServlet/getTableDefinition", { ...table, exactTypes: "true" });

    return rows.map(([, name, type, size, required, key, base]) => ({
        name: name ?? "",
        type: type ?? "",
        size: Number(size),
        required: required === "true",
        key: key === "true",
        base,
    })).filter(({ name }) => !/^Rgma(Timestamp|LRT|Original(Server|Client))$/.test(name));
}

/** @param {Column} column */
export function typeOf({ type, size }) {
    return size ? `${type}(${size})` : type;
}

/**
 * @param {string} text
 * @param {string} [mark]
 */
export function quoted(text, mark = '"') {
    return mark + text.replaceAll(mark, mark + mark) + mark;
}
