// The plot's controls: which columns it shows. The first rows suggest them.

import { noteInAddress } from "./address.js";
import { COLOURS, drawChart } from "./chart.js";
import { beforePaint, control, element, fill, fillLegend, make } from "./dom.js";
import { MAX_LINES, Points, isTime } from "./points.js";
import { isNumber, rowsOf } from "./result.js";

/** @import { Rows } from "./result.js" */

const WORK_PER_PAINT_MS = 25;
const NO_COLUMN = { x: "(row number)", y: "", by: "(all rows)" };

const canvas = /** @type {HTMLCanvasElement} */ (element("chart"));
let rows = rowsOf([], []);
/** @type {Points|undefined} */
let points;
let drawn = 0;
/** @type {Record<string, string>} */
let wanted = {};

/**
 * @param {"x"|"y"|"by"} id
 * @param {string[]} names  with the likeliest first
 */
function choose(id, names) {
    const choices = [...new Set([...names, NO_COLUMN[id]])].filter(Boolean);

    fill(id, choices, (name) => make("option", { value: name }, name));
    control(id).value = choices.includes(wanted[id]) ? wanted[id] : choices[0];
    return rows.names.indexOf(control(id).value);
}

function start() {
    const sample = Array.from({ length: Math.min(rows.count, 100) }, (_, i) => rows.row(i));
    const having = (/** @type {(value: string|null) => boolean} */ test) =>
        rows.names.filter((_, i) => sample.some((row) => test(row[i])));
    const numbers = having((value) => isNumber(value) && !isTime(value));
    const texts = having((value) => value !== null && !isNumber(value) && !isTime(value));

    drawn = 0;
    return new Points(rows, {
        x: choose("x", [...having(isTime), NO_COLUMN.x, ...numbers]),
        y: choose("y", numbers),
        by: choose("by", [...texts, NO_COLUMN.by, ...numbers]),
    });
}

export const drawSoon = beforePaint(() => {
    element("figure").hidden = !wanted.plot;
    element("plot").ariaPressed = String(Boolean(wanted.plot));
    if (!canvas.clientWidth) return;
    if (points?.rows !== rows || (!points.lines.size && points.taken < 100)) points = start();
    points.catchUp(WORK_PER_PAINT_MS);
    if (points.taken < rows.count) drawSoon();
    if (points.taken < rows.count && points.taken < drawn * 1.3) return; // drawing takes them all
    drawn = points.taken;
    drawChart(canvas, points);
    fillLegend("series", [
        ...[...points.lines.keys()].map((name, index) => [name, COLOURS[index]]),
        ...(points.linesLeftOut ? [[`only the first ${MAX_LINES} are drawn`, "none"]] : []),
    ]);
});

/** @param {Rows} result */
export function show(result) {
    rows = result;
    drawSoon();
}

/** @param {Record<string, string>} address */
export function restore({ plot, x, y, by }) {
    wanted = { plot, x, y, by };
    points = undefined;
    drawSoon();
}

/** @param {Record<string, string>} change */
function want(change) {
    restore({ ...wanted, ...change });
    noteInAddress(change);
}

element("plot").addEventListener("click", () => want({ plot: wanted.plot ? "" : "yes" }));
for (const id of Object.keys(NO_COLUMN)) {
    element(id).addEventListener("change", () => want({ [id]: control(id).value }));
}
new ResizeObserver(drawSoon).observe(canvas);
