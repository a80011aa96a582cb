// Messages. Where there are too many, those that run alike are drawn as one heavier arrow.

import { themeColour } from "./theme.js";

/** @import { Shape } from "./diagram.js" */

/** More than this would hide the blocks. */
const MAX_ARROWS = 300;
const REACH = 3;

/**
 * @param {Shape} arrow
 * @param {number} x
 * @param {number} y
 */
export function isNear({ x: x0, y: y0, width, height }, x, y) {
    const along = ((x - x0) * width + (y - y0) * height) / (width ** 2 + height ** 2 || 1);
    const nearest = Math.min(Math.max(along, 0), 1);

    return Math.hypot(x0 + nearest * width - x, y0 + nearest * height - y) <= REACH;
}

/**
 * Joins those whose ends share a cell, for ever larger cells. These are tied to the job's time, so
 * that the choice does not flicker as the view moves.
 * @param {Shape[]} arrows
 * @param {number} zero  where the job's start would be drawn
 */
function bundle(arrows, zero) {
    let bundles = arrows.map((arrow) => ({ arrow, count: 1 }));

    for (let cell = 4; bundles.length > MAX_ARROWS && cell < 1e5; cell *= 1.5) {
        /** @type {Map<number, {arrow: Shape, count: number}>} */
        const cells = new Map();
        const row = (/** @type {number} */ y) => Math.floor((y * 2) / cell) & 1023;

        for (const one of bundles) {
            const { x, y, height } = one.arrow;
            const key = ((Math.floor((x - zero) / cell) & 1023) << 20) | (row(y) << 10) |
                row(y + height);
            const first = cells.get(key);

            if (first) first.count += one.count;
            else cells.set(key, one);
        }
        bundles = [...cells.values()];
    }
    return bundles;
}

/**
 * Returns those that it drew.
 * @param {CanvasRenderingContext2D} pen
 * @param {Shape[]} arrows
 * @param {number} zero
 */
export function drawArrows(pen, arrows, zero) {
    const bundles = bundle(arrows, zero);
    const most = bundles.reduce((count, one) => Math.max(count, one.count), 1);

    pen.globalAlpha = bundles.length > MAX_ARROWS / 4 ? 0.45 : 0.85;
    pen.strokeStyle = pen.fillStyle = themeColour("ink");
    for (const { arrow: { x, y, width, height }, count } of bundles) {
        const angle = Math.atan2(height, width);
        const tip = Math.min(7, 2 + Math.hypot(width, height) / 4);
        const [tipX, tipY] = [x + width, y + height];

        pen.lineWidth = most > 1 ? 0.6 + count / most : 1;
        pen.beginPath();
        pen.moveTo(x, y);
        pen.lineTo(tipX, tipY);
        pen.stroke();
        pen.beginPath();
        pen.moveTo(tipX, tipY);
        for (const side of [angle - 0.4, angle + 0.4]) {
            pen.lineTo(tipX - tip * Math.cos(side), tipY - tip * Math.sin(side));
        }
        pen.fill();
    }
    pen.globalAlpha = pen.lineWidth = 1;
    return bundles.map(({ arrow }) => arrow);
}
