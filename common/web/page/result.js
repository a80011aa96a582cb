// The rows of a query. They stay as the text that came from json_page_add() until they are looked
// at, which takes a fraction of the memory, and of the time.

/** @typedef {(string|null)[]} Row */
/** @typedef {{names: string[], count: number, row: (index: number) => Row}} Rows */

const MAX_TEXT = 400e6;
const PARSED_PAGES = 4;

export class Result {
    /** @type {{first: number, text: string}[]} */
    #pages = [];
    /** @type {{first: number, rows: Row[]}[]} Several, since a grid and a plot read at once. */
    #parsed = [];
    #size = 0;
    count = 0;

    /** @param {string[]} names  of the columns */
    constructor(names) {
        this.names = names;
    }

    /**
     * @param {string} page
     * @returns {{rows: number, ended: boolean, warning: string}}
     */
    add(page) {
        const end = page.lastIndexOf("\n");
        const news = JSON.parse(page.slice(end));

        if ((this.#size += page.length * Math.sign(news.rows)) > MAX_TEXT) {
            throw new Error(`The page holds at most ${MAX_TEXT / 1e6} MB of rows.`);
        }
        if (news.rows) this.#pages.push({ first: this.count, text: page.slice(0, end) });
        this.count += news.rows;
        return news;
    }

    /** @param {number} index */
    row(index) {
        for (const { first, rows } of this.#parsed) {
            if (index >= first && index < first + rows.length) return rows[index - first];
        }

        const { first, text } = this.#pages[this.#pages.findLastIndex((it) => it.first <= index)];
        /** @type {Row[]} */
        const rows = JSON.parse(text);
        this.#parsed = [{ first, rows }, ...this.#parsed.slice(0, PARSED_PAGES - 1)];
        return rows[index - first];
    }
}

/**
 * @param {string[]} names
 * @param {Row[]} rows
 * @returns {Rows}
 */
export function rowsOf(names, rows) {
    return { names, count: rows.length, row: (index) => rows[index] };
}

/** @param {string|null|undefined} value */
export function isNumber(value) {
    return /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(value ?? "");
}
