// Where each process and thread lies, from top to bottom.

/** @import { Item, Process } from "./server.js" */

export const AXIS_HEIGHT = 28;

const STRIP_HEIGHT = { least: 4, tall: 20, most: 80 };
const [HEADING_HEIGHT, FOLDED_HEIGHT] = [20, 32];
/** Further threads share these strips. */
const MAX_STRIPS = 16;

/**
 * @typedef {object} Row
 * @property {Process} process
 * @property {number} index
 * @property {string} title
 * @property {number} top
 * @property {number} height  0 if it is not shown
 * @property {number[]} threads  in rising order
 * @property {boolean} pinned
 * @property {boolean} folded  to its first thread
 * @property {boolean} squeezed  into the strip of its folded host
 */

/** @typedef {{host: string, top: number, height: number, count: number, folded: boolean}} Group */

/**
 * @param {Process} process
 * @param {(number|null)[]} worlds
 */
function titleOf(process, worlds) {
    if (process.rank === null) return `${process.program ?? "process"} ${process.pid ?? ""}`;
    const run = worlds.length > 1 ? `run ${worlds.indexOf(process.world) + 1}, ` : "";
    return `${run}rank ${process.rank}`;
}

/**
 * @param {Process} process
 * @param {string} filter  ranks, ranges of them, and parts of a host's or a program's name
 */
function passes({ rank, host, program }, filter) {
    const words = filter.toLowerCase().split(/[ ,]+/).filter(Boolean);

    return !words.length || words.some((word) => {
        const [, low, high = low] = word.match(/^(\d+)(?:-(\d*))?$/) ?? [];

        if (low) return rank !== null && rank >= +low && rank <= +(high || Infinity);
        return `${host} ${program}`.toLowerCase().includes(word);
    });
}

export class Layout {
    /** @type {Row[]} by process index */
    rows = [];
    /** @type {Row[]} those that are shown, from top to bottom */
    ordered = [];
    /** @type {Group[]} */
    groups = [];
    height = 0;
    scrolled = 0;
    pinnedHeight = 0;
    #room = 0;
    /** @type {Set<number>[]} all that were ever in view, so that rows keep their height */
    #threads = [];
    /** @type {number[]} time in calls, when the process was last drawn */
    #idle = [];

    /** @param {Item[]} blocks  of a new picture */
    learn(blocks) {
        for (const { process } of blocks) this.#idle[process] = 0;
        for (const block of blocks) {
            (this.#threads[block.process] ??= new Set()).add(block.other);
            this.#idle[block.process] += block.inCalls;
        }
    }

    /**
     * @param {Process[]} processes
     * @param {Record<string, string>} choices
     * @param {number} room  the height that is there to fill
     */
    arrange(processes, choices, room) {
        const ranked = processes.filter(({ rank }) => rank !== null);
        const worlds = [...new Set(ranked.map(({ world }) => world))];
        const [pins, folds] = [choices.pins, choices.folds].map((list) => new Set(list.split(" ")));
        const byHost = choices.sort === "host";
        const run = (/** @type {Row} */ { process }) =>
            process.rank === null ? worlds.length : worlds.indexOf(process.world);

        this.#room = room;
        this.rows = processes.map((process, index) => {
            const [pinned, folded] = [pins, folds].map((set) => set.has(`${process.number}`));
            const threads = [...(this.#threads[index] ?? [0])].sort((a, b) => a - b);

            return {
                process, index, pinned, folded, title: titleOf(process, worlds), top: 0, height: 0,
                threads: threads.slice(0, folded ? 1 : MAX_STRIPS),
                squeezed: byHost && !pinned && folds.has(`@${process.host}`),
            };
        });
        this.ordered = this.rows.filter((row) => row.pinned || passes(row.process, choices.filter));
        this.ordered.sort((a, b) => +b.pinned - +a.pinned ||
            (byHost ? `${a.process.host}`.localeCompare(`${b.process.host}`) : 0) ||
            (choices.sort === "busy" ? this.#idle[a.index] - this.#idle[b.index] : 0) ||
            run(a) - run(b) || (a.process.rank ?? 0) - (b.process.rank ?? 0));
        this.#stack(byHost, choices.tall ? STRIP_HEIGHT.tall : STRIP_HEIGHT.least);
        this.scrolled = Math.max(Math.min(Number(choices.top) || 0, this.height - room), 0);
    }

    /**
     * @param {boolean} byHost
     * @param {number} least  height of a strip
     */
    #stack(byHost, least) {
        const loose = this.ordered.filter((row) => !row.pinned);
        const hosts = Map.groupBy(byHost ? loose : [], (row) => `${row.process.host}`);
        const strips = this.ordered.reduce((sum, it) => sum + it.threads.length * +!it.squeezed, 0);
        const taken = [...hosts.values()].reduce((sum, [first]) =>
            sum + (first.squeezed ? FOLDED_HEIGHT : HEADING_HEIGHT), 0);
        const share = Math.floor((this.#room - taken) / strips);
        const strip = Math.min(Math.max(share, least), STRIP_HEIGHT.most);

        this.groups = [];
        this.height = this.pinnedHeight = 0;
        for (const row of this.ordered) {
            const host = `${row.process.host}`;
            const kin = (!row.pinned && hosts.get(host)) || [];

            if (kin[0] === row) {
                const height = row.squeezed ? FOLDED_HEIGHT : HEADING_HEIGHT;

                this.groups.push(
                    { host, top: this.height, height, count: kin.length, folded: row.squeezed });
                if (!row.squeezed) this.height += height;
            }
            row.top = this.height;
            row.height = row.squeezed
                ? FOLDED_HEIGHT / kin.length
                : Math.max(strip, row.pinned ? STRIP_HEIGHT.tall : 0) * row.threads.length;
            this.height += row.height;
            if (row.pinned) this.pinnedHeight = this.height;
        }
    }

    /**
     * Where it is drawn, below the axis.
     * @param {Row} row
     */
    topOf(row) {
        return row.top - (row.pinned ? 0 : this.scrolled);
    }

    /** @param {Row} row */
    isInView(row) {
        const top = this.topOf(row);

        return row.height > 0 && top < this.#room &&
            (row.pinned || top + row.height > this.pinnedHeight);
    }

    /**
     * The band that a thread's blocks fill. The rest of its strip is left to the arrows.
     * @param {Row} row
     * @param {number} thread
     */
    band(row, thread) {
        const strip = row.height / row.threads.length;
        const place = row.threads.indexOf(thread);
        const margin = strip < 8 ? 0 : Math.round(strip * (row.threads.length > 1 ? 0.08 : 0.17));
        const own = place < 0 ? Math.abs(thread) % row.threads.length : place;

        return {
            top: AXIS_HEIGHT + this.topOf(row) + strip * own + margin,
            height: strip - (margin * 2 || (strip >= 4 ? 1 : 0)),
        };
    }
}
