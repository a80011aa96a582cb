// Draws the time-space diagram, and finds what lies under the pointer.

import { colourOf } from "./colours.js";
import { AXIS_HEIGHT } from "./layout.js";
import { themeColour } from "./theme.js";
import { moment, roundStep } from "./units.js";

/** @import { Layout } from "./layout.js" */
/** @import { Item, Picture } from "./server.js" */
/** @import { Viewport } from "./viewport.js" */
/** @typedef {{item: Item, x: number, y: number, width: number, height: number}} Shape */

const TICK_SPACING = 130;
/** More arrows than this would hide the blocks. */
const MAX_ARROWS = 400;
const ARROW_REACH = 3;

/**
 * @param {Shape} arrow
 * @param {number} x
 * @param {number} y
 */
function distanceTo({ x: x0, y: y0, width, height }, x, y) {
    const along = ((x - x0) * width + (y - y0) * height) / (width ** 2 + height ** 2 || 1);
    const nearest = Math.min(Math.max(along, 0), 1);

    return Math.hypot(x0 + nearest * width - x, y0 + nearest * height - y);
}

export class Diagram {
    /** @type {Shape[]} */
    #boxes = [];
    /** @type {Shape[]} */
    #arrows = [];
    #width = 0;
    #height = 0;
    /** What to add to a height in the layout. */
    #shift = 0;

    /**
     * @param {HTMLCanvasElement} canvas
     * @param {Viewport} viewport
     * @param {Layout} layout
     */
    constructor(canvas, viewport, layout) {
        this.canvas = canvas;
        this.viewport = viewport;
        this.layout = layout;
        this.pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    }

    /**
     * @param {Picture} picture  which may be of another stretch of time
     * @param {number} scrolled
     */
    draw({ blocks, messages }, scrolled) {
        const inView = (/** @type {Item} */ { start, length }) =>
            Math.max(start, start + length) >= this.viewport.from &&
            Math.min(start, start + length) <= this.viewport.to;

        this.#shift = AXIS_HEIGHT - scrolled;
        this.#clear();
        this.#drawRows();
        this.#boxes = blocks.filter(inView).flatMap((block) => this.#boxOf(block));
        this.#boxes.forEach((box) => this.#drawBlock(box));
        this.#drawMessages(messages.filter(inView));
        this.#drawAxis();
    }

    /** The names of the blocks in view, those that take most time first. */
    namesInView() {
        /** @type {Map<string, number>} */
        const times = new Map();

        for (const { item } of this.#boxes) {
            times.set(item.name, (times.get(item.name) ?? 0) + item.amount);
        }
        return [...times].sort((a, b) => b[1] - a[1]).map(([name]) => name);
    }

    /**
     * @param {number} x
     * @param {number} y
     */
    itemAt(x, y) {
        const arrow = this.#arrows.find((shape) => distanceTo(shape, x, y) <= ARROW_REACH);
        const box = this.#boxes.findLast(
            (shape) => x >= shape.x - 1 && x <= shape.x + shape.width + 1 &&
                y >= shape.y && y <= shape.y + shape.height,
        );

        return y < AXIS_HEIGHT ? undefined : (box ?? arrow)?.item;
    }

    /** @param {number} time */
    #x(time) {
        return ((time - this.viewport.from) / this.viewport.span) * this.#width;
    }

    /**
     * A canvas loses precision far outside itself.
     * @param {number} from
     * @param {number} to
     */
    #clippedSpan(from, to) {
        const x = Math.max(this.#x(from), -1);

        return { x, width: Math.min(this.#x(to), this.#width + 1) - x };
    }

    #clear() {
        this.#width = this.canvas.clientWidth;
        this.#height = this.canvas.clientHeight;
        this.canvas.width = this.#width * devicePixelRatio;
        this.canvas.height = this.#height * devicePixelRatio;
        this.pen.scale(devicePixelRatio, devicePixelRatio);
        this.pen.font = "12px system-ui, sans-serif";
        this.pen.textBaseline = "middle";
    }

    #drawRows() {
        for (const row of this.layout.ordered) {
            const { start, end } = row.process;
            const life = this.#clippedSpan(start ?? 0, end ?? this.viewport.edge);

            this.pen.fillStyle = themeColour("line");
            this.pen.fillRect(0, row.top + this.#shift, this.#width, 1);
            this.pen.fillStyle = themeColour("idle");
            for (const { top, height } of row.threads.map((id) => this.layout.band(row, id))) {
                this.pen.fillRect(life.x, top + this.#shift, Math.max(life.width, 0), height);
            }
        }
    }

    /**
     * A block lies over the one around it, whose top edge still shows.
     * @param {Item} item
     * @returns {Shape[]}  none if it is scrolled out of view
     */
    #boxOf(item) {
        const row = this.layout.rows[item.process];
        const band = this.layout.band(row, item.other);
        const height = Math.max(band.height * 0.72 ** item.depth, 2);
        const y = band.top + band.height - height + this.#shift;

        if (y > this.#height || y + height < AXIS_HEIGHT) return [];
        return [{ item, y, height, ...this.#clippedSpan(item.start, item.start + item.length) }];
    }

    /**
     * Joined blocks, and folded polls, are as strong as the share of the time that they took.
     * @param {Shape} box
     */
    #drawBlock({ item, x, y, width, height }) {
        const drawnWidth = Math.max(width, 1);
        const share = (item.length ? item.amount / item.length : 1) * (width / drawnWidth);

        this.pen.fillStyle = colourOf(item.name);
        this.pen.globalAlpha = Math.min(0.2 + share, 1);
        this.pen.fillRect(x, y, drawnWidth - (width > 6 ? 0.5 : 0), height);
        this.pen.globalAlpha = 1;
        if (width > 30 && height > 12 && this.pen.measureText(item.name).width < width - 8) {
            this.pen.fillStyle = share > 0.5 ? "white" : themeColour("ink");
            this.pen.fillText(item.name, x + 4, y + Math.min(height / 2, 9));
        }
    }

    /**
     * Keeps each pair of processes to one arrow in a cell of time, for ever longer cells. Cells
     * are tied to the job's time, so that the choice does not flicker as the view moves.
     * @param {Item[]} messages
     */
    #thin(messages) {
        let cell = 2 ** Math.floor(Math.log2(this.viewport.span / this.#width));

        for (; messages.length > MAX_ARROWS && cell < this.viewport.span; cell *= 2) {
            const key = (/** @type {Item} */ { process, other, start }) =>
                `${process} ${other} ${Math.floor(start / cell)}`;

            messages = [...new Map(messages.map((item) => [key(item), item])).values()];
        }
        return messages;
    }

    /** @param {Item[]} messages */
    #drawMessages(messages) {
        const middle = (/** @type {number} */ process) =>
            this.layout.rows[process].top + this.layout.rows[process].height / 2 + this.#shift;

        this.#arrows = this.#thin(messages).map((item) => ({
            item,
            x: this.#x(item.start),
            y: middle(item.process),
            width: this.#x(item.start + item.length) - this.#x(item.start),
            height: middle(item.other) - middle(item.process),
        }));
        this.pen.globalAlpha = this.#arrows.length > MAX_ARROWS / 4 ? 0.35 : 0.85;
        this.pen.strokeStyle = this.pen.fillStyle = themeColour("ink");
        for (const { x, y, width, height } of this.#arrows) {
            const angle = Math.atan2(height, width);
            const [tipX, tipY] = [x + width, y + height];

            this.pen.beginPath();
            this.pen.moveTo(x, y);
            this.pen.lineTo(tipX, tipY);
            this.pen.stroke();
            this.pen.beginPath();
            this.pen.moveTo(tipX, tipY);
            for (const side of [angle - 0.4, angle + 0.4]) {
                this.pen.lineTo(tipX - 7 * Math.cos(side), tipY - 7 * Math.sin(side));
            }
            this.pen.fill();
        }
        this.pen.globalAlpha = 1;
    }

    #drawAxis() {
        const { from, to, span } = this.viewport;
        const step = roundStep(Math.max((span * TICK_SPACING) / this.#width, 1));

        this.pen.clearRect(0, 0, this.#width, AXIS_HEIGHT);
        for (let time = Math.ceil(from / step) * step; time <= to; time += step) {
            const x = Math.round(this.#x(time));

            this.pen.fillStyle = `${themeColour("ink")}18`;
            this.pen.fillRect(x, 6, 1, this.#height);
            this.pen.fillStyle = themeColour("faint");
            this.pen.fillText(moment(time, step, to), x + 4, AXIS_HEIGHT / 2);
        }
    }
}
