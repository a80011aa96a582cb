// The strip above the diagram: the share of the time in calls, over the whole run.

import { element } from "./dom.js";
import { fetchItems, readPicture } from "./server.js";
import { changed, state } from "./state.js";
import { freshPen, themeColour } from "./theme.js";

const BINS = 300;
const MAX_PROCESSES = 32; // of more, a sample is enough
const LEAST_PAUSE_MS = 500;
const COLOUR = "#d55e00";

const canvas = /** @type {HTMLCanvasElement} */ (element("overview"));
const shares = new Float32Array(BINS);
let [edge, fetchedAt, isFinal] = [0, -Infinity, false];

/**
 * Returns whether there is something new to draw.
 * @param {import("./server.js").Job} job
 */
export async function refreshOverview({ edge: end, processes, names, final }) {
    const isFresh = isFinal || (!final && performance.now() - fetchedAt < LEAST_PAUSE_MS);

    if (!end || isFresh) return false;

    const step = Math.ceil(processes.length / MAX_PROCESSES);
    const sample = processes.map((_, index) => (index % step ? 0 : 1));
    const { blocks } = readPicture(await fetchItems(0, end, 2 * BINS, sample.join("")), names);
    [edge, fetchedAt, isFinal] = [end, performance.now(), final];
    shares.fill(0);
    for (const { start, length, inCalls } of blocks) {
        const [left, right] = [start, start + length].map((time) => (time / end) * BINS);
        const weight = inCalls / (length || 1) / Math.ceil(processes.length / step);

        for (let bin = Math.floor(left); bin < Math.min(right, BINS); bin++) {
            shares[bin] += weight * (Math.min(right, bin + 1) - Math.max(left, bin));
        }
    }
    return true;
}

export function drawOverview() {
    const pen = freshPen(canvas);
    const { clientWidth: width, clientHeight: height } = canvas;
    const scale = width / (state.viewport.edge || 1);
    const bin = (edge * scale) / BINS;

    pen.fillStyle = themeColour("idle");
    pen.fillRect(0, 0, width, height);
    pen.fillStyle = COLOUR;
    shares.forEach((share, i) => {
        const [left, right] = [Math.round(i * bin), Math.round((i + 1) * bin)];

        pen.fillRect(left, height * (1 - share), right - left, height * share);
    });

    const [left, wide] = [state.viewport.from * scale, Math.max(state.viewport.span * scale, 2)];
    pen.fillStyle = `${themeColour("paper")}99`;
    pen.fillRect(0, 0, left, height);
    pen.fillRect(left + wide, 0, width, height);
    pen.lineWidth = 2;
    pen.strokeStyle = themeColour("accent");
    pen.strokeRect(left, 1, wide, height - 2);
}

/** @param {PointerEvent} event */
function moveTo({ offsetX, pointerId }) {
    const { viewport } = state;
    const time = (offsetX / canvas.clientWidth) * viewport.edge;

    if (!canvas.hasPointerCapture(pointerId)) return;
    viewport.pan((time - viewport.from) / viewport.span - 0.5);
    changed();
}

canvas.addEventListener("pointermove", moveTo);
canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    moveTo(event);
});
