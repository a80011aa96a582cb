// What the page asks of grm/prove/prove.c. Times are nanoseconds from the job's first event.

import { Result } from "./result.js";

/**
 * @typedef {object} Process
 * @property {number} number
 * @property {number|null} world
 * @property {number|null} rank
 * @property {number|null} pid
 * @property {string|null} host
 * @property {string|null} program
 * @property {string|null} status
 * @property {number|null} start
 * @property {number|null} end
 */

/**
 * @typedef {object} Job
 * @property {string|null} command
 * @property {string} origin  the first event's time, which has too many digits for a number
 * @property {number|null} edge  the latest time that can be drawn
 * @property {number|null} sketchedFrom  from here on it is only estimated, for now
 * @property {string|null} failure
 * @property {number} events
 * @property {number} progress  the share of them that can be drawn
 * @property {number} clockError  0 on one host
 * @property {boolean} onRequest  its events wait on their hosts until they are collected
 * @property {boolean} running
 * @property {boolean} final  nothing will change any more
 * @property {Process[]} processes
 * @property {[string, string][]} names  each with its colour
 */

/**
 * A block, a message or an event, or several that lie too close together to be told apart.
 * @typedef {object} Item
 * @property {number} process  an index into the job's processes
 * @property {number} other  a thread, or the process that receives a message
 * @property {number} depth  or one of LANE
 * @property {string} name  of a message: the site of its send
 * @property {string} colour
 * @property {string} site  of a message: that of its receive
 * @property {number} start
 * @property {number} length
 * @property {number} amount  time inside the blocks, or the messages' bytes
 * @property {number} inCalls  the part of that time that was in MPI and the like
 * @property {number} count
 * @property {number} detail  a block's bytes, a message's tag, or an event's value
 */

/** @typedef {{blocks: Item[], messages: Item[], events: Item[]}} Picture */

export const LANE = { messages: -1, marks: -2, counter: -3, losses: -4, stalls: -5 };

const FIELDS = 11;
const NO_NAME = ["", "#8792a2"];

/**
 * @param {string} path
 * @param {Record<string, string|number>} fields
 */
export async function get(path, fields) {
    const body = new URLSearchParams(Object.entries(fields).map(([key, it]) => [key, `${it}`]));
    const response = await fetch(path, { method: "POST", body });

    if (!response.ok) throw new Error(await response.text());
    return response;
}

/**
 * @param {Job["names"]} knownNames  which are not sent again
 * @returns {Promise<Job>}
 */
export async function fetchJob(knownNames) {
    const job = await (await get("state", { names: knownNames.length })).json();

    return { ...job, names: knownNames.concat(job.names) };
}

/**
 * @param {number} from
 * @param {number} to
 * @param {number} pixels
 * @param {string} processes  a 0 or a 1 for each
 */
export async function fetchItems(from, to, pixels, processes) {
    const fields = { from: Math.floor(from), to: Math.ceil(to) + 1, pixels: pixels + 2, processes };

    return new Float64Array(await (await get("picture", fields)).arrayBuffer());
}

/**
 * @param {Float64Array} numbers
 * @param {Job["names"]} names
 * @returns {Picture}  with outer blocks first, and events in order of time
 */
export function readPicture(numbers, names) {
    /** @type {Picture} */
    const picture = { blocks: [], messages: [], events: [] };
    /** @type {Map<number, Item[]>} by depth and name, so that the pen seldom changes its colour */
    const kinds = new Map();
    const kin = (/** @type {number} */ key) => kinds.get(key) ?? kinds.set(key, []).get(key) ?? [];

    for (let at = 0; at < numbers.length; at += FIELDS) {
        const depth = numbers[at + 2];
        const named = names[numbers[at + 3]] ?? NO_NAME;
        const list = depth >= 0 ? kin(depth * (names.length + 1) + numbers[at + 3] + 1)
            : depth === LANE.messages ? picture.messages : picture.events;

        list.push({
            process: numbers[at],
            other: numbers[at + 1],
            depth,
            name: named[0],
            colour: named[1],
            site: (names[numbers[at + 4]] ?? NO_NAME)[0],
            start: numbers[at + 5],
            length: numbers[at + 6],
            amount: numbers[at + 7],
            inCalls: numbers[at + 8],
            count: numbers[at + 9],
            detail: numbers[at + 10],
        });
    }
    picture.blocks = [...kinds].sort(([a], [b]) => a - b).flatMap(([, items]) => items);
    picture.events.sort((a, b) => a.start - b.start);
    return picture;
}

let lastTurn = Promise.resolve();

/**
 * The server drops a query or statistics for the next that comes, so those that are all wanted
 * take turns.
 * @param {() => Promise<void>} ask  which handles its own failure
 */
export function inTurn(ask) {
    return (lastTurn = lastTurn.then(ask, ask));
}

/** @param {string} sql */
export async function query(sql) {
    const [names, ...pages] = (await (await get("sql", { sql })).text()).split("\f");
    const rows = new Result(JSON.parse(names));

    return { rows, isWhole: pages.map((page) => rows.add(page).ended).includes(true) };
}

/**
 * @param {string} sql
 * @returns {Promise<Record<string, string|null>[]>}
 */
export async function records(sql) {
    const { rows } = await query(sql);

    return Array.from({ length: rows.count }, (_, index) =>
        Object.fromEntries(rows.row(index).map((value, column) => [rows.names[column], value])));
}
