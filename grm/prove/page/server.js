// What the page asks of grm/prove/scene.c. Times are nanoseconds from the job's first event.

/**
 * @typedef {object} Process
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
 * @property {number|null} edge  the latest time that can be drawn
 * @property {string|null} failure
 * @property {number} events
 * @property {boolean} running
 * @property {boolean} final  nothing will change any more
 * @property {Process[]} processes
 * @property {string[]} names
 */

/**
 * A block or a message, or several that lie too close together to be told apart.
 * @typedef {object} Item
 * @property {number} process  an index into the job's processes
 * @property {number} other  a block's thread, or the process that receives a message
 * @property {number} depth  negative for a message
 * @property {string} name
 * @property {number} start
 * @property {number} length
 * @property {number} amount  time inside the blocks, or the messages' bytes
 * @property {number} count
 */

/** @typedef {{blocks: Item[], messages: Item[]}} Picture */

const FIELDS = 8;

/** @param {string} path */
async function get(path) {
    const response = await fetch(path);

    if (!response.ok) throw new Error(await response.text());
    return response;
}

/**
 * @param {string[]} knownNames  which are not sent again
 * @returns {Promise<Job>}
 */
export async function fetchJob(knownNames) {
    const job = await (await get(`state?names=${knownNames.length}`)).json();

    return { ...job, names: knownNames.concat(job.names) };
}

/**
 * @param {number} from
 * @param {number} to
 * @param {number} pixels
 * @returns {Promise<Float64Array>}
 */
export async function fetchItems(from, to, pixels) {
    const query = `from=${Math.floor(from)}&to=${Math.ceil(to)}&pixels=${Math.max(2, pixels)}`;

    return new Float64Array(await (await get(`picture?${query}`)).arrayBuffer());
}

/**
 * @param {Float64Array} numbers
 * @param {string[]} names
 * @returns {Picture}  with outer blocks first
 */
export function readPicture(numbers, names) {
    /** @type {Picture} */
    const picture = { blocks: [], messages: [] };

    for (let at = 0; at < numbers.length; at += FIELDS) {
        const depth = numbers[at + 2];

        (depth < 0 ? picture.messages : picture.blocks).push({
            process: numbers[at],
            other: numbers[at + 1],
            depth,
            name: names[numbers[at + 3]] ?? "(no name)",
            start: numbers[at + 4],
            length: numbers[at + 5],
            amount: numbers[at + 6],
            count: numbers[at + 7],
        });
    }
    picture.blocks.sort((a, b) => a.depth - b.depth);
    return picture;
}
