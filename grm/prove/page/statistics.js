// Figures for the ruler's stretch of time, or else the view's. Each leads back to the diagram.

import { element, make, messageOf, setText } from "./dom.js";
import { get } from "./server.js";
import { choose, jumpTo, state } from "./state.js";
import { freshPen, themeColour } from "./theme.js";
import { bytes, counted, duration, moment } from "./units.js";

/**
 * A sum as grm/analysis/statistics.c writes it, with the longest of its parts.
 * @typedef {object} Sum
 * @property {any[]} key
 * @property {number} count
 * @property {number} amount
 * @property {number} process
 * @property {number} start
 * @property {number} length
 */

/**
 * @typedef {Record<"blocks"|"pairs"|"sizes"|"durations", Sum[]> &
 *     {processes: number[][], computing: number[], from: number, to: number}} Figures
 * @typedef {{label: string, size: number, text: string, colour?: string, go: () => void}} Bar
 */

const MAX_BARS = 200;
const canvas = /** @type {HTMLCanvasElement} */ (element("picture"));
/** @type {Figures|undefined} */
let figures;

/** @param {Sum} sum */
function toLongest({ start, length, process }) {
    return () => jumpTo(start, length, process);
}

/**
 * @param {string} label
 * @param {number[][]} times  of each process: computing, and in calls
 * @param {() => void} go
 * @returns {Bar}
 */
function workBar(label, times, go) {
    const [own, calls] = [0, 1].map((i) =>
        times.reduce((sum, it) => sum + it[i], 0) / times.length);

    return { label, size: own, text: `${duration(own)}, and ${duration(calls)} in calls`, go };
}

/**
 * @param {Sum[]} sums  by powers of two
 * @param {(size: number) => string} spell
 * @returns {Bar[]}
 */
function histogram(sums, spell) {
    return sums.map((sum) => ({ label: `from ${spell(sum.key[0])}`, size: sum.count,
        text: `${counted(sum.count, "message")}, ${bytes(sum.amount)}`, go: toLongest(sum) }));
}

/** @type {Record<string, (figures: Figures) => Bar[]>} */
const BARS = {
    "": ({ blocks }) => blocks.toSorted((a, b) => b.amount - a.amount).map((sum) => ({
        label: sum.key.filter(Boolean).join("  "), size: sum.amount, text: duration(sum.amount),
        colour: /^computation/.test(sum.key[0]) ? "var(--edge)"
            : state.job?.names.find(([name]) => name === sum.key[0])?.[1],
        go: toLongest(sum),
    })),
    processes: ({ processes, from, to }) => state.layout.rows.map(({ title, index }) =>
        workBar(`${title} computes`, [processes[index] ?? [0, 0]],
            () => jumpTo(from, to - from, index)),
    ).sort((a, b) => b.size - a.size),
    hosts: ({ processes }) => [...Map.groupBy(state.layout.rows, (row) => `${row.process.host}`)]
        .map(([host, rows]) => workBar(`a process of ${host} computes`,
            rows.map(({ index }) => processes[index] ?? [0, 0]), () => choose({ filter: host }))),
    sizes: ({ sizes }) => histogram(sizes, bytes),
    durations: ({ durations }) => histogram(durations, duration),
};

/** @param {Bar[]} bars */
function showBars(bars) {
    const most = bars.reduce((size, bar) => Math.max(size, bar.size), 1);

    element("bars").replaceChildren(...bars.slice(0, MAX_BARS).map((bar) => {
        const fill = make("i");

        fill.style.width = `${(100 * bar.size) / most}%`;
        fill.style.background = bar.colour ?? "var(--accent)";
        return make("button", { onclick: bar.go },
            make("span", { className: "clipped" }, bar.label),
            fill, make("span", { className: "faint clipped" }, bar.text));
    }), bars.length > MAX_BARS ? `and ${bars.length - MAX_BARS} more` : "");
}

/**
 * Senders run down and receivers across, as the rows lie. With many, a cell has several.
 * @param {Figures} figures
 */
function drawMatrix({ pairs }) {
    const pen = freshPen(canvas);
    const { ordered, rows } = state.layout;
    const side = Math.min(ordered.length, Math.floor(canvas.clientHeight / 2));
    const size = canvas.clientHeight / side;
    const places = new Map(ordered.map((row, i) =>
        [row.index, Math.floor((i * side) / ordered.length)]));
    const cells = Map.groupBy(pairs, ({ key }) =>
        (places.get(key[0]) ?? NaN) * side + (places.get(key[1]) ?? NaN));
    const total = (/** @type {Sum[]} */ sums) => sums.reduce((sum, it) => sum + it.amount, 0);
    const most = [...cells.values()].reduce((high, sums) => Math.max(high, total(sums)), 1);
    const at = (/** @type {MouseEvent} */ { offsetX, offsetY }) => offsetX < side * size
        ? cells.get(Math.floor(offsetY / size) * side + Math.floor(offsetX / size)) : undefined;

    pen.fillStyle = themeColour("shade");
    pen.fillRect(0, 0, side * size, side * size);
    pen.fillStyle = themeColour("faint");
    pen.fillText(`Senders down, receivers across. The strongest cell has ${bytes(most)}.`,
        side * size + 16, 10);
    pen.fillStyle = themeColour("accent");
    cells.forEach((sums, cell) => {
        pen.globalAlpha = 0.2 + (0.8 * total(sums)) / most;
        pen.fillRect((cell % side) * size, Math.floor(cell / side) * size, size, size);
    });
    canvas.onclick = (event) => at(event)?.slice(0, 1).forEach((sum) => toLongest(sum)());
    canvas.onmousemove = (event) => (canvas.title = (at(event) ?? []).slice(0, 8).map((sum) =>
        `${rows[sum.key[0]].title} → ${rows[sum.key[1]].title}: ` +
        `${counted(sum.count, "message")}, ${bytes(sum.amount)}`).join("\n"));
}

/** @param {Figures} figures */
function drawComputing({ computing, from, to }) {
    const pen = freshPen(canvas);
    const most = Math.ceil(Math.max(...computing, state.layout.rows.length));
    const [wide, tall] = [canvas.clientWidth / computing.length, canvas.clientHeight - 18];
    const bin = (/** @type {MouseEvent} */ { offsetX }) => Math.floor(offsetX / wide);
    const length = (to - from) / computing.length;

    pen.fillStyle = themeColour("faint");
    pen.fillText(`${most} computing`, 0, 8);
    pen.fillRect(0, 17, canvas.clientWidth, 1);
    pen.fillStyle = "#009e73";
    computing.forEach((count, i) =>
        pen.fillRect(Math.floor(i * wide), 18 + tall, Math.ceil(wide), (-tall * count) / most));
    canvas.onclick = (event) => jumpTo(from + bin(event) * length, length);
    canvas.onmousemove = (event) => (canvas.title = `${computing[bin(event)]?.toFixed(1)}`);
}

export function drawStatistics() {
    const { statistic } = state.choices;
    const chart = { pairs: drawMatrix, computing: drawComputing }[statistic];

    element("bars").hidden = Boolean(chart);
    canvas.hidden = !chart;
    if (!figures) return;
    if (chart) chart(figures);
    else showBars((Object.hasOwn(BARS, statistic) ? BARS[statistic] : BARS[""])(figures));
}

export function statisticsStretch() {
    const { ruler, viewport } = state;
    const { from, to } = ruler && ruler.to > ruler.from ? ruler : viewport;

    return { from: Math.floor(from), to: Math.ceil(to) };
}

export async function showStatistics() {
    const { from, to } = statisticsStretch();
    const caption = element("statistic-range");

    if (!figures) setText(caption, "Counting…");
    try {
        const reply = await get("statistics", { origin: state.job?.origin ?? 0, from, to });

        figures = { ...(await reply.json()), from, to };
        setText(caption, `for ${duration(to - from)} from ${moment(from, (to - from) / 100)}`);
        drawStatistics();
    } catch (error) {
        setText(caption, messageOf(error));
    }
}
