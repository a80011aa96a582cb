// The names beside the rows. Only those in view are elements, and thin rows share one.

import { element, fill, make } from "./dom.js";
import { state, toggleIn } from "./state.js";
import { counted } from "./units.js";

/** @import { Group, Row } from "./layout.js" */

const LEAST_HEIGHT = 15;

/**
 * @param {string} sign
 * @param {string} ariaLabel
 * @param {boolean} pressed
 * @param {() => void} onclick
 */
function toggle(sign, ariaLabel, pressed, onclick) {
    const button = make("button", { ariaLabel, title: ariaLabel, ariaPressed: pressed, onclick });

    button.dataset.sign = sign;
    return button;
}

/** @param {Row} row */
function labelOf({ title, process, threads, pinned, folded }) {
    const { host, program, pid, status, number } = process;
    const label = make("li", { title: `${program}, pid ${pid} on ${host}: ${status}` },
        make("b", {}, title), " ", make("span", { className: "faint clipped" }, host ?? ""));

    if (status === "died" || status === "unknown") label.append(" ", make("em", {}, status));
    if (threads.length > 1 || folded) {
        label.append(toggle(folded ? "▸" : "▾", `Fold the threads of ${title}`, folded,
            () => toggleIn("folds", `${number}`)));
    }
    label.append(toggle(pinned ? "★" : "☆", `Pin ${title}`, pinned,
        () => toggleIn("pins", `${number}`)));
    label.classList.toggle("pinned", pinned);
    return label;
}

/** @param {Group} group */
function headingOf({ host, count, folded }) {
    return make("li", { className: "host", title: counted(count, "process", "processes") },
        make("b", {}, host), make("span", { className: "faint" }, `× ${count}`),
        toggle(folded ? "▸" : "▾", `Fold ${host}`, folded, () => toggleIn("folds", `@${host}`)));
}

export function showLabels() {
    const { layout } = state;
    /** @type {({top: number, height: number} & (Row|Group))[]} */
    const entries = [...layout.groups];
    let free = 0;

    for (const row of layout.ordered.filter(({ squeezed }) => !squeezed)) {
        const height = Math.max(row.height, LEAST_HEIGHT);

        if (row.top < free) continue;
        free = row.top + height;
        if (layout.isInView(row)) {
            entries.unshift({ ...row, height, top: layout.topOf(row) + layout.scrolled });
        }
    }
    element("labels").style.height = `${layout.height}px`;
    if (Math.abs(element("rows").scrollTop - layout.scrolled) >= 1) {
        element("rows").scrollTop = layout.scrolled;
    }
    fill("labels", entries.sort((a, b) => a.top - b.top), (entry) => {
        const label = "process" in entry ? labelOf(entry) : headingOf(entry);

        label.style.top = `${entry.top}px`;
        label.style.height = `${entry.height}px`;
        return label;
    });
}
