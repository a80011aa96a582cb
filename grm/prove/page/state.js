// All that the parts of the page share. Whoever changes it calls changed().

import { addressOf, readAddress } from "./address.js";
import { Layout } from "./layout.js";
import { Viewport } from "./viewport.js";

/** @import { Item, Job, Picture } from "./server.js" */
/** @typedef {{from: number, to: number}} Stretch */

/** What the address holds besides the times, each as text, which is empty by default. */
const CHOICES = ["tab", "search", "filter", "sort", "tall", "plain", "pins", "folds", "statistic",
    "sql", "top"];

export const state = {
    viewport: new Viewport(),
    layout: new Layout(),
    job: /** @type {Job|undefined} */ (undefined),
    picture: /** @type {Picture} */ ({ blocks: [], messages: [], events: [] }),
    chosen: /** @type {Item|undefined} */ (undefined),
    ruler: /** @type {Stretch|undefined} */ (undefined),
    /** The process that a jump has led to. */
    target: -1,
    choices: /** @type {Record<string, string>} */ ({}),
};

/** @type {(() => void)[]} */
const listeners = [];
let timer = 0;

/** @param {() => void} listener */
export function onChange(listener) {
    listeners.push(listener);
}

function writeAddress() {
    const { viewport: { following, from, span }, ruler, choices } = state;

    history.replaceState(null, "", addressOf({
        from: following ? "" : from.toFixed(),
        span: following ? "" : span.toFixed(),
        ruler: ruler ? `${ruler.from.toFixed()}_${ruler.to.toFixed()}` : "",
        ...choices,
    }));
}

/** Browsers limit how often the address may change, so that waits for the view to rest. */
export function changed() {
    clearTimeout(timer);
    timer = setTimeout(writeAddress, 300);
    listeners.forEach((listener) => listener());
}

export function restore() {
    const address = readAddress();
    const [from, to] = (address.ruler ?? "").split("_").map(Number);

    state.choices = Object.fromEntries(CHOICES.map((key) => [key, address[key] ?? ""]));
    state.ruler = to > from ? { from, to } : undefined;
    if (Number(address.span) > 0) state.viewport.show(Number(address.from) || 0, +address.span);
    changed();
}

/** @param {Record<string, string>} choices */
export function choose(choices) {
    Object.assign(state.choices, choices);
    changed();
}

/**
 * @param {string} key  of a choice that is a list
 * @param {string} entry
 */
export function toggleIn(key, entry) {
    const entries = new Set(state.choices[key].split(" ").filter(Boolean));

    if (!entries.delete(entry)) entries.add(entry);
    choose({ [key]: [...entries].join(" ") });
}

/**
 * Shows a stretch of time, with the ruler on it, and brings a process into view.
 * @param {number} start
 * @param {number} length
 * @param {number} [process]
 */
export function jumpTo(start, length, process = -1) {
    const span = length > 0 ? length * 2 : Math.min(state.viewport.span, 1e6);
    const row = state.layout.rows[process];

    state.viewport.show(start + length / 2 - span / 2, span);
    state.ruler = { from: start, to: start + length };
    state.target = process;
    if (row && !state.layout.isInView(row)) state.choices.top = String(Math.max(row.top - 60, 0));
    changed();
}

/** @param {string|null|undefined} time  since the epoch */
export function sinceOrigin(time) {
    if (!time || !/^\d+$/.test(time)) return NaN;
    return Number(BigInt(time) - BigInt(state.job?.origin ?? 0));
}
