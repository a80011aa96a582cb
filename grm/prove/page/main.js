// Keeps the page up to date. A change of view is drawn at once from the picture in hand, and again
// when the server has sent one with the right detail.

import { Diagram } from "./diagram.js";
import { element, showNotice, showStatus } from "./dom.js";
import { listen, showsArrows } from "./input.js";
import { Layout } from "./layout.js";
import * as panels from "./panels.js";
import { fetchItems, fetchJob, readPicture } from "./server.js";
import { followTheme } from "./theme.js";
import { Viewport } from "./viewport.js";

/** @import { Job, Picture } from "./server.js" */

const LIVE_PAUSE_MS = 40;
const RETRY_PAUSE_MS = 2000;

const canvas = /** @type {HTMLCanvasElement} */ (element("diagram"));
const rows = element("rows");
const viewport = new Viewport();
const layout = new Layout();
const diagram = new Diagram(canvas, viewport, layout);

/** @type {Job|undefined} */
let job;
/** @type {Picture} */
let picture = { blocks: [], messages: [] };
let pictureKey = "";
/** @type {{x: number, y: number}|null} */
let pointer = null;
let drawing = false;
let wake = () => {};

function point() {
    const item = pointer ? diagram.itemAt(pointer.x, pointer.y) : undefined;

    panels.showTooltip(item, layout.rows, pointer ?? { x: 0, y: 0 });
}

function draw() {
    drawing = false;
    layout.arrange(job?.processes ?? [], picture.blocks, rows.clientHeight);
    panels.showLabels(layout.ordered);
    diagram.draw(showsArrows() ? picture : { ...picture, messages: [] }, rows.scrollTop);
    panels.showLegend(diagram.namesInView());
    panels.showRange(viewport);
    point();
}

function drawSoon() {
    if (!drawing) requestAnimationFrame(draw);
    drawing = true;
}

function wantedKey() {
    return [viewport.from, viewport.span, canvas.clientWidth, job?.edge, job?.final].join();
}

async function learnJob() {
    job = await fetchJob(job?.names ?? []);
    panels.showJob(job);
    return job;
}

async function refresh() {
    let known = job?.final ? job : await learnJob();

    viewport.advance(known.edge ?? 0, known.running);
    if (wantedKey() === pictureKey) return;

    const key = wantedKey();
    const numbers = await fetchItems(viewport.from, viewport.to, canvas.clientWidth);
    // The picture may be newer than the names and processes in hand.
    if (!known.final) known = await learnJob();
    picture = readPicture(numbers, known.names);
    pictureKey = key;
    drawSoon();
}

/** @param {number} [milliseconds]  without them, only the user ends the pause */
function pause(milliseconds) {
    return new Promise((resolve) => {
        wake = () => resolve(undefined);
        if (milliseconds) setTimeout(wake, milliseconds);
    });
}

function viewChanged() {
    drawSoon();
    wake();
}

followTheme(drawSoon);
listen(viewport, viewChanged, (at) => {
    pointer = at;
    point();
});
for (;;) {
    try {
        await refresh();
        if (!job?.final) await pause(document.hidden ? RETRY_PAUSE_MS : LIVE_PAUSE_MS);
        else if (wantedKey() === pictureKey) await pause();
    } catch (error) {
        const reason = error instanceof TypeError ? "grm has stopped serving" : String(error);

        showStatus("disconnected");
        showNotice(`${reason}. To look further, run: grm view FILE`);
        await pause(RETRY_PAUSE_MS);
    }
}
