// The text around the diagram. A trace's text only ever goes into textContent.

import { colourOf } from "./colours.js";
import { element, fill, fillLegend, make, showNotice, showStatus } from "./dom.js";
import { counted, duration, moment } from "./units.js";

/** @import { Row } from "./layout.js" */
/** @import { Item, Job } from "./server.js" */
/** @import { Viewport } from "./viewport.js" */

const LEGEND_NAMES = 40;
const TWO_LINES = 40;

/** @param {Job} job */
export function showJob(job) {
    const processes = counted(job.processes.length, "process", "processes");

    document.title = `PROVE: ${job.command ?? ""}`;
    if (element("command").title !== job.command) {
        element("command").textContent = element("command").title = job.command ?? "";
    }
    element("totals").textContent = `${processes}, ${counted(job.events, "event")}`;
    showStatus(job.final ? "finished" : job.running ? "live" : "reading");
    showNotice(job.failure ?? (job.final && !job.events ? "This trace holds no events." : null));
}

/** @param {Row[]} rows */
export function showLabels(rows) {
    const labels = rows.map(({ title, height, process }) => ({ title, height, ...process }));

    fill("labels", labels, ({ title, height, host, program, pid, status }) => {
        const label = make("li", {}, make("b", {}, title), " ", make("span", {}, host ?? ""));

        if (status === "died" || status === "unknown") label.append(" ", make("em", {}, status));
        label.title = `${program}, pid ${pid} on ${host}: ${status}`;
        label.style.height = `${height}px`;
        label.classList.toggle("low", height < TWO_LINES);
        return label;
    });
}

/** @param {string[]} names  the most important first */
export function showLegend(names) {
    const entries = names.slice(0, LEGEND_NAMES).sort().map((name) => [name, colourOf(name)]);

    fillLegend("legend", [["outside any block", "var(--idle)"], ...entries]);
}

/** @param {Viewport} viewport */
export function showRange({ from, span, following }) {
    element("range").textContent = `${duration(span)} from ${moment(from, span / 100)}.`;
    element("follow").ariaPressed = String(following);
}

/**
 * @param {Item} item
 * @param {Row[]} rows
 */
function describe({ process, other, depth, name, start, length, amount, count }, rows) {
    const when = moment(start, Math.abs(length) / 10);

    if (depth < 0) {
        return [
            `${rows[process].title} → ${rows[other].title}`,
            `${counted(count, "message")}, ${counted(amount, "byte")}`,
            `${count > 1 ? "the first " : ""}sent at ${when}, received ${duration(length)} later`,
        ];
    }
    return [
        count > 1 ? `${counted(count, "call")}, mostly ${name}` : name,
        `${rows[process].title}, thread ${other}`,
        `${count > 1 ? `${duration(amount)} within ` : ""}${duration(length)}, from ${when}`,
    ];
}

/**
 * @param {Item|undefined} item
 * @param {Row[]} rows
 * @param {{x: number, y: number}} at  in the diagram
 */
export function showTooltip(item, rows, at) {
    const tooltip = element("tooltip");
    const { offsetLeft, offsetWidth, offsetHeight } = element("diagram");

    tooltip.hidden = !item;
    if (!item) return;
    fill("tooltip", describe(item, rows), (line) => make("div", {}, line));

    const left = Math.min(at.x + 14, offsetWidth - tooltip.offsetWidth - 4);
    const fitsBelow = at.y + 18 + tooltip.offsetHeight < offsetHeight;
    tooltip.style.left = `${offsetLeft + left}px`;
    tooltip.style.top = `${fitsBelow ? at.y + 18 : at.y - 8 - tooltip.offsetHeight}px`;
}
