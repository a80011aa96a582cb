// What a block, a message or an event is: in the tooltip, and with its source in the panel.

import { element, fill, make, messageOf } from "./dom.js";
import { LANE, get } from "./server.js";
import { state } from "./state.js";
import { bytes, counted, duration, moment } from "./units.js";

/** @import { Item } from "./server.js" */

/** @param {Item} item */
function describe({ process, other, depth, name, site, start, length, amount, count, detail }) {
    const { rows } = state.layout;
    const when = moment(start, Math.abs(length) / 10 || state.viewport.span / 1000);
    const more = count > 1 ? `, the first of ${count.toLocaleString("en")}` : "";

    if (depth === LANE.messages) {
        return [
            `${rows[process].title} → ${rows[other].title}`,
            `${counted(count, "message")}, ${bytes(amount)}${count > 1 ? "" : `, tag ${detail}`}`,
            `${count > 1 ? "the first " : ""}sent at ${when}, received ${duration(length)} later`,
        ];
    }
    if (depth < 0) {
        const what = {
            [LANE.counter]: `${name} = ${detail}`,
            [LANE.losses]: `${counted(detail, "event")} lost`,
            [LANE.stalls]:
                `waited ${duration(detail)} for ${name ? "a collection" : "the monitor"}`,
        };
        return [what[depth] ?? name, `${rows[process].title}, at ${when}${more}`, site];
    }
    return [
        count > 1 ? `${counted(count, "call")}, mostly ${name}` : name || "(no name)",
        `${rows[process].title}, thread ${other}`,
        `${count > 1 ? `${duration(amount)} within ` : ""}${duration(length)}, from ${when}`,
        count === 1 && detail >= 0 ? bytes(detail) : "",
        site,
    ];
}

/**
 * @param {Item|undefined} item
 * @param {{x: number, y: number}} at  in the diagram
 */
export function showTooltip(item, at) {
    const tooltip = element("tooltip");
    const { offsetLeft, offsetWidth, offsetHeight } = element("diagram");

    tooltip.hidden = !item;
    if (!item) return;
    fill("tooltip", describe(item), (line) => make("div", {}, line));

    const left = Math.min(at.x + 14, offsetWidth - tooltip.offsetWidth - 4);
    const fitsBelow = at.y + 18 + tooltip.offsetHeight < offsetHeight;
    tooltip.style.left = `${offsetLeft + left}px`;
    tooltip.style.top = `${fitsBelow ? at.y + 18 : at.y - 8 - tooltip.offsetHeight}px`;
}

/** @param {string[]} place  a heading and a site */
function sourceOf([heading, site]) {
    const box = make("div", {}, make("b", {}, `${heading} ${site}`));

    get("source", { site }).then((reply) => reply.json()).then((source) => {
        const lines = source.lines.map((/** @type {string} */ text, /** @type {number} */ i) => {
            const line = make(source.first + i === source.line ? "mark" : "span", {}, text);

            line.dataset.line = source.first + i;
            return line;
        });

        box.title = source.path;
        if (source.changed) box.append(make("span", { className: "bad" }, " (edited since)"));
        box.append(make("pre", {}, ...lines));
    }, (error) => box.append(make("p", { className: "faint" }, messageOf(error))));
    return box;
}

/**
 * @param {string[]} facts
 * @param {string[][]} places  each a heading and a site
 */
export function showDetails(facts, places) {
    fill("facts", facts, (line) => make("div", {}, line));
    fill("sources", places.filter(([, site]) => site), sourceOf);
}

/** @param {Item} item */
export function showItem(item) {
    showDetails(describe(item), item.depth === LANE.messages
        ? [["Sent at", item.name], ["Received at", item.site]]
        : [["At", item.site]]);
}
