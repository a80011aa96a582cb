// Draws the time-space diagram, and finds what lies under the pointer.

import { drawArrows, isNear } from "./arrows.js";
import { element } from "./dom.js";
import { AXIS_HEIGHT } from "./layout.js";
import { LANE } from "./server.js";
import { state } from "./state.js";
import { freshPen, themeColour } from "./theme.js";
import { duration, moment, roundStep } from "./units.js";

/** @import { Item } from "./server.js" */
/** @typedef {{item: Item, x: number, y: number, width: number, height: number}} Shape */
/** @typedef {CanvasRenderingContext2D} Pen */

const TICK_SPACING = 130;
const LIGHT_COLOURS = ["#e69f00", "#56b4e9", "#c9b800", "#cc79a7"];

export const canvas = /** @type {HTMLCanvasElement} */ (element("diagram"));
const { viewport, layout } = state;
/** @type {Shape[]} */
let boxes = [];
/** @type {Shape[]} */
let arrows = [];
let [width, height] = [0, 0];
/** The pen's, while it draws blocks, since setting one takes long. */
let colour = "";

/** @param {number} time */
function xOf(time) {
    return ((time - viewport.from) / viewport.span) * width;
}

/** @param {number} x */
export function timeAt(x) {
    return viewport.from + (x / width) * viewport.span;
}

/** @param {Item} item */
function isInView({ start, length }) {
    return Math.max(start, start + length) >= viewport.from &&
        Math.min(start, start + length) <= viewport.to;
}

/**
 * A canvas loses precision far outside itself.
 * @param {number} from
 * @param {number} to
 */
function clipped(from, to) {
    const x = Math.max(xOf(from), -1);

    return { x, width: Math.max(Math.min(xOf(to), width + 1) - x, 0) };
}

/**
 * A block lies over the one around it, whose top edge still shows.
 * @param {Item} item
 * @returns {Shape}
 */
function boxOf(item) {
    const thread = item.depth === LANE.counter ? 0 : item.other;
    const band = layout.band(layout.rows[item.process], thread);
    const isWhole = item.depth <= 0 || band.height < 8;
    const tall = isWhole ? band.height : Math.max(Math.round(band.height * 0.75 ** item.depth), 3);
    const { x, width: wide } = clipped(item.start, item.start + item.length);

    return { item, x, y: band.top + band.height - tall, width: wide, height: tall };
}

/**
 * Joined blocks, and folded polls, are as strong as the share of the time that they took.
 * @param {Pen} pen
 * @param {Shape} box
 * @param {string} search
 */
function drawBlock(pen, { item, x, y, width: wide, height: tall }, search) {
    // Whole pixels are sharper, and several times faster to fill.
    const left = Math.round(x);
    const drawn = Math.max(Math.round(x + wide) - left, 1);
    const share = (item.length ? item.amount / item.length : 1) * Math.min(wide, 1);
    const dimmed = search && !`${item.name} ${item.site}`.toLowerCase().includes(search);

    if (item.colour !== colour) pen.fillStyle = colour = item.colour;
    pen.globalAlpha = dimmed ? 0.12 : search ? 1 : Math.min(0.2 + share, 1);
    pen.fillRect(left, y, drawn - (wide > 12 ? 0.5 : 0), tall);
    if (wide > 30 && tall > 12 && pen.measureText(item.name).width < wide - 8) {
        pen.fillStyle = colour = LIGHT_COLOURS.includes(item.colour) ? "black" : "white";
        pen.fillText(item.name, x + 4, y + Math.min(tall / 2, 8));
    }
}

/**
 * Each counter is scaled to its least and greatest value in the picture.
 * @param {Pen} pen
 * @param {Shape[]} points  which it moves to their heights
 */
function drawCounters(pen, points) {
    for (const same of Map.groupBy(points, ({ item }) => item.name).values()) {
        const low = same.reduce((least, { item }) => Math.min(least, item.detail), Infinity);
        const high = same.reduce((most, { item }) => Math.max(most, item.detail), -Infinity);

        for (const line of Map.groupBy(same, ({ item }) => item.process).values()) {
            pen.beginPath();
            line.forEach((point, i) => {
                point.y += (point.height - 4) * ((high - point.item.detail) / (high - low) || 0);
                point.height = 4;
                pen.lineTo(point.x, line[Math.max(i - 1, 0)].y + 2);
                pen.lineTo(point.x, point.y + 2);
                if (line.length < 100) pen.fillRect(point.x - 2, point.y, 4, 4);
            });
            pen.stroke();
        }
    }
}

/**
 * @param {Pen} pen
 * @param {Shape[]} events
 */
function drawEvents(pen, events) {
    const [ink, bad] = [themeColour("ink"), themeColour("bad")];

    pen.strokeStyle = pen.fillStyle = ink;
    drawCounters(pen, events.filter(({ item }) => item.depth === LANE.counter));
    for (const { item, x, y, height: tall } of events) {
        if (item.depth === LANE.counter) continue;
        pen.fillStyle = item.depth === LANE.marks ? ink : bad;
        pen.fill(new Path2D(`M${x - 4} ${y - 3}h8l-4 7z`));
        pen.fillRect(x - 0.5, y, item.depth === LANE.losses ? 3 : 1, tall);
    }
}

/**
 * @param {Pen} pen
 * @param {boolean} pinned  which rows, since those lie over the others
 */
function drawRows(pen, pinned) {
    const shown = layout.rows.map((row) => row.pinned === pinned && layout.isInView(row));
    const isShown = (/** @type {Item} */ item) => shown[item.process] && isInView(item) &&
        (!layout.rows[item.process].folded || item.depth < 0 ||
            item.other === layout.rows[item.process].threads[0]);
    const blocks = state.picture.blocks.filter(isShown).map(boxOf);
    const events = state.picture.events.filter(isShown).map(boxOf);
    const [idle, chosen] = [themeColour("idle"), themeColour("chosen")];
    const search = state.choices.search.toLowerCase();

    if (pinned) pen.clearRect(0, AXIS_HEIGHT, width, layout.pinnedHeight);
    for (const row of layout.ordered.filter(({ index }) => shown[index])) {
        const life = clipped(row.process.start ?? 0, row.process.end ?? viewport.edge);

        pen.fillStyle = chosen;
        if (row.index === state.target) {
            pen.fillRect(0, AXIS_HEIGHT + layout.topOf(row), width, row.height);
        }
        pen.fillStyle = idle;
        for (const band of row.threads.map((thread) => layout.band(row, thread))) {
            pen.fillRect(life.x, band.top, life.width, band.height);
        }
    }
    colour = "";
    blocks.forEach((box) => drawBlock(pen, box, search));
    pen.globalAlpha = 1;
    drawEvents(pen, events);
    return blocks.concat(events);
}

/**
 * An end that is out of sight points past the edge.
 * @param {Item} item
 * @returns {Shape}
 */
function arrowOf(item) {
    const [from, to] = [layout.rows[item.process], layout.rows[item.other]].map((row) =>
        AXIS_HEIGHT + layout.topOf(row) + row.height / row.threads.length / 2);
    const x = xOf(item.start);

    return { item, x, y: from, width: xOf(item.start + item.length) - x, height: to - from };
}

/** @param {Pen} pen */
function drawAxis(pen) {
    const { from, to, span } = viewport;
    const step = roundStep(Math.max((span * TICK_SPACING) / width, 1));
    const [ink, faint] = [themeColour("ink"), themeColour("faint")];

    pen.clearRect(0, 0, width, AXIS_HEIGHT);
    for (let time = Math.ceil(from / step) * step; time <= to; time += step) {
        pen.fillStyle = `${ink}18`;
        pen.fillRect(Math.round(xOf(time)), 6, 1, height);
        pen.fillStyle = faint;
        pen.fillText(moment(time, step, to), xOf(time) + 4, AXIS_HEIGHT / 2);
    }
}

/** @param {Pen} pen */
function drawMarks(pen) {
    const { ruler, chosen } = state;
    const isChosen = (/** @type {Shape} */ { item }) => item.start === chosen?.start &&
        item.process === chosen.process && item.other === chosen.other &&
        item.depth === chosen.depth;
    const [box, arrow] = chosen ? [boxes.find(isChosen), arrows.find(isChosen)] : [];

    pen.lineWidth = 2.5;
    pen.strokeStyle = themeColour("ink");
    if (box) pen.strokeRect(box.x, box.y, box.width, box.height);
    if (arrow) pen.stroke(new Path2D(`M${arrow.x} ${arrow.y}l${arrow.width} ${arrow.height}`));
    if (!ruler || ruler.to < viewport.from || ruler.from > viewport.to) return;

    const { x, width: wide } = clipped(ruler.from, ruler.to);
    const text = duration(ruler.to - ruler.from);
    const room = Math.max(wide, pen.measureText(text).width + 10);
    pen.fillStyle = themeColour("accent");
    pen.fillRect(x + (wide - room) / 2, 5, room, AXIS_HEIGHT - 10);
    [x, x + wide].forEach((edge) => pen.fillRect(edge - 0.5, 5, 1, height));
    pen.fillStyle = themeColour("on-accent");
    pen.textAlign = "center";
    pen.fillText(text, x + wide / 2, AXIS_HEIGHT / 2);
}

/** Where the estimate begins, which is past the edge when there is none. */
function sketchX() {
    return Math.max(xOf(state.job?.sketchedFrom ?? Infinity), 0);
}

/** @param {Pen} pen */
function veilSketch(pen) {
    const x = sketchX();

    if (x >= width) return;
    pen.fillStyle = `${themeColour("paper")}66`;
    pen.fillRect(x, AXIS_HEIGHT, width, height);
    pen.fillStyle = themeColour("paper");
    pen.fillRect(x, height - 22, width, 22);
    pen.fillStyle = themeColour("ink");
    pen.fillRect(x, AXIS_HEIGHT, 1, height);
    pen.fillText("Estimated from a sample, until it has been read", x + 8, height - 11);
}

export function drawDiagram() {
    const pen = freshPen(canvas);
    const messages = state.choices.plain ? [] : state.picture.messages.filter((item) =>
        isInView(item) && layout.rows[item.process].height && layout.rows[item.other].height);

    [width, height] = [canvas.clientWidth, canvas.clientHeight];
    boxes = drawRows(pen, false).concat(layout.pinnedHeight ? drawRows(pen, true) : []);
    arrows = drawArrows(pen, messages.map(arrowOf), xOf(0));
    veilSketch(pen);
    drawAxis(pen);
    drawMarks(pen);
}

/** The names and colours of the blocks in view, those that take most time first. */
export function namesInView() {
    /** @type {Map<string, {colour: string, time: number}>} */
    const names = new Map();

    for (const { item } of boxes) {
        const entry = names.get(item.name);

        if (entry) entry.time += item.amount;
        else if (item.depth >= 0) names.set(item.name, { colour: item.colour, time: item.amount });
    }
    return [...names].sort((a, b) => b[1].time - a[1].time).map(([name, it]) => [name, it.colour]);
}

/**
 * @param {number} x
 * @param {number} y
 */
export function itemAt(x, y) {
    const arrow = arrows.find((shape) => isNear(shape, x, y));
    const box = boxes.findLast((shape) => {
        const reach = shape.item.depth < 0 ? 4 : 1;

        return x >= shape.x - reach && x <= shape.x + shape.width + reach &&
            y >= shape.y && y <= shape.y + shape.height;
    });

    return y < AXIS_HEIGHT || x > sketchX() ? undefined : (box ?? arrow)?.item;
}
