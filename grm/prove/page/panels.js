// The text and the controls around the diagram, and which of the lower panels is at work.

import { namesInView } from "./diagram.js";
import { control, element, fillLegend, setText, showNotice, showStatus } from "./dom.js";
import { showFindings } from "./findings.js";
import { showQuery } from "./query.js";
import { inTurn } from "./server.js";
import { state } from "./state.js";
import { drawStatistics, showStatistics, statisticsStretch } from "./statistics.js";
import { showTab } from "./tabs.js";
import { counted, duration, moment } from "./units.js";

/** The first are in a steady order, and the rest show if there is room. */
const LEGEND_NAMES = { first: 6, all: 40 };
const [REST_MS, LIVE_REST_MS] = [200, 2000];

/** @param {import("./server.js").Job} job */
export function showJob(job) {
    const processes = counted(job.processes.length, "process", "processes");
    const clocks = job.clockError ? `, clocks ± ${duration(job.clockError)}` : "";
    const reading = `reading, ${(job.progress * 100).toFixed()}%`;

    document.title = `PROVE: ${job.command ?? ""}`;
    setText(element("command"), (element("command").title = job.command ?? ""));
    setText(element("totals"), `${processes}, ${counted(job.events, "event")}${clocks}`);
    element("collect").hidden = !job.onRequest || !job.running;
    showStatus(job.final ? "finished" : job.running ? "live" : reading);
    showNotice(job.failure ?? (job.final && !job.events ? "This trace holds no events." : null));
}

/** Findings are open unless another tab, or none, was chosen. */
export function openTab() {
    return state.choices.tab || "findings";
}

let [done, drawn, busy] = ["", "", false];

/** What the open panel's content depends on. */
function need() {
    const tab = openTab();
    const stretch = tab === "statistics" ? statisticsStretch() : null;

    return JSON.stringify([tab, stretch, state.job?.events, state.job?.running]);
}

/** These read the whole trace, so they wait for the diagram, and for the view to rest. */
async function refreshPanel() {
    if (busy || !state.job || (!state.job.final && !state.job.running) || done === need()) return;
    busy = true;
    await new Promise((resolve) => setTimeout(resolve, REST_MS));
    done = need();
    if (openTab() === "findings") await inTurn(showFindings);
    if (openTab() === "statistics") await inTurn(showStatistics);
    if (state.job.running) await new Promise((resolve) => setTimeout(resolve, LIVE_REST_MS));
    busy = false;
    refreshPanel();
}

export function showPanels() {
    const { viewport: { from, span, following }, choices } = state;
    const names = namesInView().slice(0, LEGEND_NAMES.all);
    const look = [openTab(), choices.statistic, document.documentElement.dataset.theme].join();

    setText(element("range"), `${duration(span)} from ${moment(from, span / 100)}`);
    element("follow").ariaPressed = String(following);
    element("arrows").ariaPressed = String(!choices.plain);
    element("tall").ariaPressed = String(Boolean(choices.tall));
    for (const id of ["search", "filter", "sort", "statistic"]) {
        if (control(id).value !== choices[id]) control(id).value = choices[id];
    }
    fillLegend("legend", [...names.splice(0, LEGEND_NAMES.first).sort(), ...names.sort()]);
    showTab(element("tabs"), openTab());
    if (openTab() === "query") showQuery();
    if (openTab() === "statistics" && look !== drawn) drawStatistics();
    drawn = look;
    refreshPanel();
}
