// Where each process and thread lies, from top to bottom.

/** @import { Item, Process } from "./server.js" */

export const AXIS_HEIGHT = 28;

const STRIP_HEIGHT = { least: 20, most: 110 };
/** Further threads share these strips. */
const MAX_STRIPS = 16;

/**
 * @typedef {object} Row
 * @property {Process} process
 * @property {string} title
 * @property {number} top
 * @property {number} height
 * @property {number[]} threads  in rising order
 */

/**
 * @param {Process} process
 * @param {(number|null)[]} worlds
 */
function titleOf(process, worlds) {
    if (process.rank === null) return `${process.program ?? "process"} ${process.pid ?? ""}`;
    const run = worlds.length > 1 ? `run ${worlds.indexOf(process.world) + 1}, ` : "";
    return `${run}rank ${process.rank}`;
}

export class Layout {
    /** @type {Row[]} by process index */
    rows = [];
    /** @type {Row[]} from top to bottom */
    ordered = [];
    /** @type {Set<number>[]} all that were ever in view, so that rows keep their height */
    #threads = [];

    /**
     * @param {Process[]} processes
     * @param {Item[]} blocks
     * @param {number} height  that is there to fill
     */
    arrange(processes, blocks, height) {
        const ranked = processes.filter((process) => process.rank !== null);
        const worlds = [...new Set(ranked.map((process) => process.world))];
        const group = (/** @type {Row} */ { process }) =>
            process.rank === null ? worlds.length : worlds.indexOf(process.world);

        for (const block of blocks) (this.#threads[block.process] ??= new Set()).add(block.other);
        this.rows = processes.map((process, index) => ({
            process,
            title: titleOf(process, worlds),
            top: 0,
            height: 0,
            threads: [...(this.#threads[index] ?? [0])].sort((a, b) => a - b).slice(0, MAX_STRIPS),
        }));
        this.ordered = [...this.rows].sort(
            (a, b) => group(a) - group(b) || (a.process.rank ?? 0) - (b.process.rank ?? 0),
        );

        const strips = this.rows.reduce((sum, row) => sum + row.threads.length, 0);
        const share = Math.floor(height / strips);
        const stripHeight = Math.min(Math.max(share, STRIP_HEIGHT.least), STRIP_HEIGHT.most);
        let top = 0;
        for (const row of this.ordered) {
            row.top = top;
            row.height = stripHeight * row.threads.length;
            top += row.height;
        }
    }

    /**
     * The band that a thread's blocks fill. The rest of its strip is left to the arrows.
     * @param {Row} row
     * @param {number} thread
     */
    band(row, thread) {
        const strip = row.height / row.threads.length;
        const place = row.threads.indexOf(thread);
        const margin = Math.round(strip * (row.threads.length > 1 ? 0.08 : 0.2));

        return {
            top: row.top + strip * (place < 0 ? Math.abs(thread) % MAX_STRIPS : place) + margin,
            height: strip - 2 * margin,
        };
    }
}
