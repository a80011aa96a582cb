// Draws lines. Each column of pixels gets the least and greatest of its points, so their number
// and their order do not matter.

import { freshPen, themeColour } from "./theme.js";
import { roundStep } from "./units.js";

/** @import { Line, Points } from "./points.js" */
/** @typedef {(value: number) => number} Scale */

/** Those of Okabe and Ito, which the colour-blind can tell apart, with grey for black. */
export const COLOURS =
    ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#c9b800", "#888888"];

const MARGIN = { left: 72, right: 24, top: 10, bottom: 24 };
const IN_FULL = new Intl.NumberFormat("en", { maximumSignificantDigits: 7 });
const BRIEFLY = new Intl.NumberFormat("en", { maximumSignificantDigits: 7, notation: "compact" });
const [SECOND, MINUTE, HOUR, DAY] = [1e3, 60e3, 3600e3, 86400e3];
const CLOCK_STEPS = [15 * SECOND, 30 * SECOND, ...[1, 2, 5, 15, 30].map((n) => n * MINUTE),
    ...[1, 3, 6, 12].map((n) => n * HOUR)];

/** @param {number} least  milliseconds */
function timeStep(least) {
    if (least <= 10 * SECOND) return roundStep(Math.max(least, 1));
    return CLOCK_STEPS.find((step) => step >= least) ?? DAY * Math.ceil(roundStep(least / DAY));
}

/**
 * In UTC, as the result has it.
 * @param {number} time
 * @param {number} step
 */
function spellTime(time, step) {
    const text = new Date(time).toJSON()?.replace("T", " ") ?? "";

    if (step >= HOUR) return step >= DAY ? text.slice(0, 10) : text.slice(5, 16);
    return text.slice(11, step >= MINUTE ? 16 : step >= SECOND ? 19 : 23);
}

/** @param {number} value */
function spellNumber(value) {
    return (Math.abs(value) >= 1e7 ? BRIEFLY : IN_FULL).format(value);
}

/**
 * @param {number} low
 * @param {number} high
 * @param {number} step
 */
function ticks(low, high, step) {
    const first = Math.ceil(low / step);
    const length = Math.min(Math.floor(high / step) - first + 1, 50);

    return Array.from({ length }, (_, i) => (first + i) * step);
}

/**
 * @param {number} low
 * @param {number} high
 */
function widened(low, high) {
    const room = (high - low) / 40 || Math.abs(low) / 1e9 + 1;

    return [low - room, high + room];
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Line} line
 * @param {Scale} toX
 * @param {Scale} toY
 */
function drawLine(pen, { xs, ys }, toX, toY) {
    const lows = new Float64Array(pen.canvas.clientWidth).fill(Infinity);
    const highs = new Float64Array(lows.length).fill(-Infinity);

    for (let i = 0; i < xs.length; i++) {
        const x = Math.floor(toX(xs[i]));

        if (ys[i] < lows[x]) lows[x] = ys[i];
        if (ys[i] > highs[x]) highs[x] = ys[i];
    }

    let before = { x: -Infinity, y: 0 };
    lows.forEach((low, x) => {
        if (low === Infinity) return;

        const [top, bottom] = [toY(highs[x]), toY(low)];
        if (x - before.x === 1) { // strokes are slow, and not needed between neighbours
            const from = Math.min(top, before.y);

            pen.fillRect(x, from - 0.75, 1, Math.max(bottom, before.y) - from + 1.5);
        } else {
            pen.beginPath();
            pen.lineTo(before.x + 0.5, before.y);
            pen.lineTo(x + 0.5, (top + bottom) / 2);
            pen.stroke();
            pen.fillRect(x, top, 1, bottom - top);
        }
        if (xs.length < 200) pen.fillRect(x - 1.5, bottom - 2, 4, 4);
        before = { x, y: (top + bottom) / 2 };
    });
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Points} points
 */
export function drawChart(canvas, { lines, bounds, overTime }) {
    const pen = freshPen(canvas);
    const width = canvas.clientWidth - MARGIN.left - MARGIN.right;
    const height = canvas.clientHeight - MARGIN.top - MARGIN.bottom;
    const [left, right] = widened(bounds.left, bounds.right);
    const [bottom, top] = widened(bounds.bottom, bounds.top);
    const toX = (/** @type {number} */ x) => MARGIN.left + ((x - left) / (right - left)) * width;
    const toY = (/** @type {number} */ y) => MARGIN.top + ((top - y) / (top - bottom)) * height;
    const step = (overTime ? timeStep : roundStep)(((right - left) * 110) / width);
    const [faint, rule] = [themeColour("faint"), themeColour("line")];

    pen.fillStyle = faint;
    if (!lines.size) return pen.fillText("There are no numbers to plot.", MARGIN.left, height / 2);
    pen.textAlign = "right";
    for (const y of ticks(bottom, top, roundStep(((top - bottom) * 32) / height))) {
        pen.fillStyle = rule;
        pen.fillRect(MARGIN.left, Math.round(toY(y)), width, 1);
        pen.fillStyle = faint;
        pen.fillText(spellNumber(y), MARGIN.left - 8, toY(y));
    }
    pen.textAlign = "center";
    for (const x of ticks(left, right, step)) {
        pen.fillRect(Math.round(toX(x)), MARGIN.top + height, 1, 4);
        pen.fillText(overTime ? spellTime(x, step) : spellNumber(x), toX(x), toY(bottom) + 14);
    }
    pen.lineWidth = 1.5;
    [...lines.values()].forEach((line, index) => {
        pen.strokeStyle = pen.fillStyle = COLOURS[index];
        drawLine(pen, line, toX, toY);
    });
}
