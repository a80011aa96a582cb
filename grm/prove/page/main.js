// Keeps the page up to date. A change of view is drawn when the server has sent a picture with the
// right detail. If that takes a while, it is first drawn from the picture in hand.

import { canvas, drawDiagram } from "./diagram.js";
import { beforePaint, element, showNotice, showStatus } from "./dom.js";
import { listen, showPointed } from "./input.js";
import { showLabels } from "./labels.js";
import { drawOverview, refreshOverview } from "./overview.js";
import { showJob, showPanels } from "./panels.js";
import { fetchItems, fetchJob, readPicture } from "./server.js";
import { changed, onChange, restore, state } from "./state.js";
import { followTheme } from "./theme.js";

const LIVE_PAUSE_MS = 40;
const READING_PAUSE_MS = 300; // the server has better things to do
const RETRY_PAUSE_MS = 2000;
const PATIENCE_MS = 40;

const { viewport, layout } = state;
let pictureKey = "";
let wake = () => {};
let impatience = 0;

function arrange() {
    layout.arrange(state.job?.processes ?? [], state.choices, element("rows").clientHeight);
}

function draw() {
    clearTimeout(impatience);
    impatience = 0;
    arrange();
    showLabels();
    drawDiagram();
    drawOverview();
    showPanels();
    showPointed();
    if (wantedKey() === pictureKey) canvas.dispatchEvent(new Event("drawn"));
}

const drawSoon = beforePaint(draw);

/** Sorting by time needs that of all the rows. */
function wantedProcesses() {
    const all = state.choices.sort === "busy";

    return layout.rows.map((row) => Number(all ? row.height > 0 : layout.isInView(row))).join("");
}

function wantedKey() {
    const { job } = state;

    return [viewport.from, viewport.span, canvas.clientWidth, job?.edge, job?.sketchedFrom,
        job?.final, wantedProcesses()].join();
}

async function learnJob() {
    state.job = await fetchJob(state.job?.names ?? []);
    showJob(state.job);
    return state.job;
}

async function refresh() {
    let job = state.job?.final ? state.job : await learnJob();

    viewport.advance(job.edge ?? 0, job.running);
    arrange();
    if (wantedKey() === pictureKey) return;

    const key = wantedKey();
    const numbers =
        await fetchItems(viewport.from, viewport.to, canvas.clientWidth, wantedProcesses());
    // The picture may be newer than the names and processes in hand.
    if (!job.final) job = await learnJob();
    state.picture = readPicture(numbers, job.names);
    layout.learn(state.picture.blocks);
    pictureKey = key;
    draw();
    if (await refreshOverview(job)) drawOverview();
}

/** @param {number} [milliseconds]  without them, only the user ends the pause */
function pause(milliseconds) {
    return new Promise((resolve) => {
        wake = () => resolve(undefined);
        if (milliseconds) setTimeout(wake, milliseconds);
    });
}

onChange(() => {
    if (wantedKey() === pictureKey) drawSoon();
    else impatience ||= setTimeout(drawSoon, PATIENCE_MS);
    wake();
});
addEventListener("hashchange", restore);
restore();
followTheme(changed);
listen();
for (;;) {
    try {
        await refresh();
        if (document.hidden && !state.job?.final) await pause(RETRY_PAUSE_MS);
        else if (state.job?.running) await pause(LIVE_PAUSE_MS);
        else if (!state.job?.final) await pause(READING_PAUSE_MS);
        else if (wantedKey() === pictureKey) await pause();
    } catch (error) {
        const reason = error instanceof TypeError ? "grm has stopped serving" : String(error);

        showStatus("disconnected");
        showNotice(`${reason}. To look further, run: grm view FILE`);
        await pause(RETRY_PAUSE_MS);
    }
}
