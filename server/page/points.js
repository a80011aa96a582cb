// Turns a result's rows into lines to plot.

/** @import { Rows } from "./result.js" */
/** @typedef {{xs: number[], ys: number[]}} Line */

export const MAX_LINES = 8;
const NS_IN_2001 = 1e18;

/** @param {string|null|undefined} value */
export function isTime(value) {
    return /^\d{4}-\d\d-\d\d( \d\d:|$)/.test(value ?? "") || Number(value) >= NS_IN_2001;
}

/**
 * A time becomes milliseconds since the epoch.
 * @param {string|null} value
 * @param {boolean} time
 */
function numberOf(value, time) {
    if (!value) return NaN;
    return time ? Number(value) / 1e6 || Date.parse(`${value}Z`) : Number(value);
}

export class Points {
    /** @type {Map<string, Line>} */
    lines = new Map();
    bounds = { left: Infinity, right: -Infinity, bottom: Infinity, top: -Infinity };
    taken = 0;
    linesLeftOut = false;
    overTime = false;

    /**
     * @param {Rows} rows
     * @param {{x: number, y: number, by: number}} columns  -1 for the row's number, or one line
     */
    constructor(rows, columns) {
        this.rows = rows;
        this.columns = columns;
    }

    /** @param {number} milliseconds  after which the rest is left for the next call */
    catchUp(milliseconds) {
        const deadline = performance.now() + milliseconds;

        while (this.taken < this.rows.count && (this.taken % 512 || performance.now() < deadline)) {
            this.#take(this.rows.row(this.taken++));
        }
    }

    /** @param {(string|null)[]} row */
    #take(row) {
        const { bounds, columns, lines } = this;
        const name = columns.by < 0 ? this.rows.names[columns.y] : (row[columns.by] ?? "NULL");

        if (!lines.size) this.overTime = isTime(row[columns.x]);

        const x = columns.x < 0 ? this.taken : numberOf(row[columns.x], this.overTime);
        const y = numberOf(row[columns.y], false);
        if (!Number.isFinite(x + y)) return;
        if (!lines.has(name) && lines.size < MAX_LINES) lines.set(name, { xs: [], ys: [] });

        const line = lines.get(name);
        this.linesLeftOut ||= !line;
        if (!line) return;
        line.xs.push(x);
        line.ys.push(y);
        bounds.left = Math.min(bounds.left, x);
        bounds.right = Math.max(bounds.right, x);
        bounds.bottom = Math.min(bounds.bottom, y);
        bounds.top = Math.max(bounds.top, y);
    }
}
