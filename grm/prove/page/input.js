// The mouse, the keyboard and the buttons. The keys are Perfetto's, where it has one.

import { showItem, showTooltip } from "./details.js";
import { canvas, itemAt, timeAt } from "./diagram.js";
import { control, element, fillTable, messageOf, showNotice } from "./dom.js";
import { AXIS_HEIGHT } from "./layout.js";
import { openTab } from "./panels.js";
import { findNext } from "./query.js";
import { get } from "./server.js";
import { changed, choose, jumpTo, state } from "./state.js";
import { listenToTabs } from "./tabs.js";

const ZOOM_PER_PIXEL = 0.003;
const PIXELS_PER_LINE = 30;
const CLICK_REACH = 4;

const { viewport } = state;
/** @type {{x: number, y: number}|null} */
let pointer = null;

/** @param {number} pixels */
function scrollBy(pixels) {
    choose({ top: (state.layout.scrolled + pixels).toFixed() });
}

/** @param {number} factor */
function zoom(factor) {
    viewport.zoom(factor, pointer ? pointer.x / canvas.clientWidth : undefined);
}

function focus() {
    const { chosen, ruler } = state;

    if (chosen) jumpTo(chosen.start, chosen.length, chosen.process);
    else if (ruler) viewport.show(ruler.from, ruler.to - ruler.from);
}

function mark() {
    const { chosen } = state;

    if (chosen) state.ruler = { from: chosen.start, to: chosen.start + chosen.length };
}

function collect() {
    if (element("collect").hidden) return;
    get("collect", {}).catch((error) => showNotice(messageOf(error)));
}

/** @param {string} key */
function flip(key) {
    return () => choose({ [key]: state.choices[key] ? "" : "yes" });
}

/** @type {[string, string, () => unknown, string?][]} Keys, meaning, action and button. */
const COMMANDS = [
    ["w + =", "zoom in", () => zoom(0.6), "zoom-in"],
    ["s -", "zoom out", () => zoom(1 / 0.6), "zoom-out"],
    ["a ArrowLeft", "pan left", () => viewport.pan(-0.2)],
    ["d ArrowRight", "pan right", () => viewport.pan(0.2)],
    ["ArrowUp", "scroll up", () => scrollBy(-60)],
    ["ArrowDown", "scroll down", () => scrollBy(60)],
    ["0 Home", "the whole run", () => viewport.showAll(), "fit"],
    ["f", "go to the chosen item, or the ruler", focus],
    ["m", "put the ruler on the chosen item", mark],
    ["Escape", "choose nothing", () =>
        Object.assign(state, { chosen: undefined, ruler: undefined, target: -1 })],
    ["l", "follow the live edge", () => (viewport.following = !viewport.following), "follow"],
    ["c", "collect, in semi-on-line mode", collect, "collect"],
    ["r", "messages", flip("plain"), "arrows"],
    ["t", "tall rows", flip("tall"), "tall"],
    ["q", "hide the lower panel", () => choose({ tab: openTab() === "none" ? "" : "none" })],
    ["/", "search; Enter goes to the next match", () => element("search").focus()],
    ["?", "these keys", () => element("keys").togglePopover()],
];

function listenToCommands() {
    fillTable("keys", ["Key", "Does"], [...COMMANDS.map(([keys, meaning]) => [keys, meaning]),
        ["wheel, drag", "zoom, pan"], ["Shift and drag", "the ruler; or drag along the axis"]]);
    for (const [, , run, button] of COMMANDS) {
        if (button) element(button).addEventListener("click", () => (run(), changed()));
    }
    addEventListener("keydown", (event) => {
        const key = event.key.length > 1 ? event.key : event.key.toLowerCase();
        const command = COMMANDS.find(([keys]) => keys.split(" ").includes(key));
        const owner = `input, textarea, select${key.length > 1 ? ", footer *" : ""}`;

        if (!command || event.ctrlKey || event.metaKey || event.altKey) return;
        if (document.activeElement?.matches(owner) && key !== "Escape") return;
        if (key !== "Escape") event.preventDefault();
        command[2]();
        changed();
    });
    for (const id of ["search", "filter", "sort", "statistic"]) {
        element(id).addEventListener("input", () => choose({ [id]: control(id).value }));
    }
    element("search").addEventListener("keydown", ({ key }) => key === "Enter" && findNext());
    listenToTabs(element("tabs"), (tab) => choose({ tab: tab === openTab() ? "none" : tab }));
}

export function showPointed() {
    showTooltip(pointer ? itemAt(pointer.x, pointer.y) : undefined, pointer ?? { x: 0, y: 0 });
}

function listenToPointer() {
    let press = { x: 0, y: 0, time: 0, measures: false, moved: false };
    let last = { x: 0, y: 0 };

    canvas.addEventListener("pointerdown", ({ offsetX: x, offsetY: y, shiftKey, pointerId }) => {
        last = { x, y };
        press = { x, y, time: timeAt(x), measures: shiftKey || y < AXIS_HEIGHT, moved: false };
        canvas.setPointerCapture(pointerId);
    });
    canvas.addEventListener("pointermove", ({ offsetX: x, offsetY: y, pointerId }) => {
        const dragging = canvas.hasPointerCapture(pointerId);

        pointer = dragging ? null : { x, y };
        showPointed();
        press.moved ||= dragging && Math.hypot(x - press.x, y - press.y) > CLICK_REACH;
        if (!dragging || !press.moved) return;
        if (press.measures) {
            const ends = [press.time, timeAt(x)];

            state.ruler = { from: Math.min(...ends), to: Math.max(...ends) };
        } else {
            viewport.pan((last.x - x) / canvas.clientWidth);
            scrollBy(last.y - y);
        }
        last = { x, y };
        changed();
    });
    canvas.addEventListener("pointerup", ({ offsetX, offsetY }) => {
        if (press.moved) return;
        state.chosen = itemAt(offsetX, offsetY);
        if (state.chosen) showItem(state.chosen);
        choose(state.chosen ? { tab: "details" } : {});
    });
    canvas.addEventListener("pointerleave", () => ((pointer = null), showPointed()));
    canvas.addEventListener("wheel", (event) => {
        const scale = event.deltaMode ? PIXELS_PER_LINE : 1;

        event.preventDefault();
        if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
            viewport.pan((event.deltaX * scale) / canvas.clientWidth);
        } else {
            zoom(Math.exp(event.deltaY * scale * ZOOM_PER_PIXEL));
        }
        changed();
    }, { passive: false });
}

export function listen() {
    listenToCommands();
    listenToPointer();
    element("rows").addEventListener("scroll", () => {
        const moved = element("rows").scrollTop - state.layout.scrolled;

        if (Math.abs(moved) >= 1) scrollBy(moved);
    });
    new ResizeObserver(changed).observe(canvas);
}
