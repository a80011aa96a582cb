// A table of any length, of which only the rows in view are elements.

import { beforePaint, make, setText } from "./dom.js";
import { isNumber, rowsOf } from "./result.js";

/** @import { Row, Rows } from "./result.js" */

const ROW_HEIGHT = 24;
const MAX_HEIGHT = 8e6; // browsers limit an element's, so a longer table scrolls faster
const MAX_SHOWN = 300;

/** @param {string} value */
function oneLine(value) {
    return value.slice(0, MAX_SHOWN).replace(/\p{Cc}/gu, (control) =>
        `\\x${control.charCodeAt(0).toString(16).padStart(2, "0")}`);
}

export class Grid {
    #head = make("tr");
    #body = make("tbody");
    #table = make("table", {}, make("thead", {}, this.#head), this.#body);
    #sheet = make("div", {}, this.#table);
    #rows = rowsOf([], []);
    #first = 0;
    #chosen = -1;
    #frame;
    #follows = false;
    drawSoon = beforePaint(() => this.#draw());

    /**
     * @param {HTMLElement} frame
     * @param {(row: Row, names: string[]) => void} [choose]  called on a click, or an arrow key
     */
    constructor(frame, choose) {
        this.#frame = frame;
        frame.append(this.#sheet);
        frame.tabIndex = 0;
        frame.addEventListener("scroll", this.drawSoon);
        new ResizeObserver(this.drawSoon).observe(frame);
        if (choose) this.#listen(choose);
    }

    /**
     * @param {Rows} rows
     * @param {boolean} [follows]  whether to stay at the end as rows come
     */
    show(rows, follows = false) {
        if (rows.names !== this.#rows.names) {
            this.#head.replaceChildren(...rows.names.map((name) => make("th", {}, name)));
            this.#body.replaceChildren();
            this.#sheet.style.height = "0";
            this.#chosen = -1;
        }
        this.#rows = rows;
        this.#follows = follows;
        this.drawSoon();
    }

    /** @param {(row: Row, names: string[]) => void} choose */
    #listen(choose) {
        const pick = (/** @type {number} */ index) => {
            if (index < 0 || index >= this.#rows.count) return;

            const fitting = this.#fitting();
            const first = Math.min(Math.max(this.#first, index - fitting + 1), index);
            if (first !== this.#first) {
                this.#frame.scrollTop = (first / (this.#rows.count - fitting)) * this.#range();
            }
            this.#chosen = index;
            this.drawSoon();
            choose(this.#rows.row(index), this.#rows.names);
        };

        this.#body.style.cursor = "pointer";
        this.#body.addEventListener("click", ({ target }) =>
            pick(this.#first + (/** @type {Element} */ (target).closest("tr")?.rowIndex ?? 0) - 1));
        this.#frame.addEventListener("keydown", (event) => {
            const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];

            if (!step) return;
            event.preventDefault();
            pick(this.#chosen < 0 ? this.#first : this.#chosen + step);
        });
    }

    #fitting() {
        return Math.max(Math.floor((this.#frame.clientHeight - 1) / ROW_HEIGHT) - 1, 1);
    }

    #range() {
        return this.#frame.scrollHeight - this.#frame.clientHeight;
    }

    #draw() {
        const { count } = this.#rows;
        const [frame, fitting] = [this.#frame, this.#fitting()];
        const beyond = Math.max(count - fitting, 0);
        const atEnd = frame.scrollTop >= this.#range() - 1;
        const range = Math.min(beyond * ROW_HEIGHT, MAX_HEIGHT);

        this.#sheet.style.height = `${frame.clientHeight + range}px`;
        if (this.#follows && atEnd) frame.scrollTop = range;
        this.#first = range && Math.round(Math.min(frame.scrollTop / range, 1) * beyond);
        this.#table.ariaRowCount = String(count + 1);
        while (this.#body.rows.length > Math.min(count, fitting)) this.#body.deleteRow(-1);
        for (let i = 0; i < Math.min(count, fitting); i++) {
            this.#drawRow(this.#body.rows[i] ?? this.#body.insertRow(), this.#first + i);
        }
        // Columns only widen, or they would jump about during a scroll.
        Array.from(this.#head.cells, (cell) => /** @type {const} */ ([cell, cell.offsetWidth]))
            .forEach(([cell, width]) => (cell.style.minWidth = `${width}px`));
    }

    /**
     * @param {HTMLTableRowElement} line
     * @param {number} index
     */
    #drawRow(line, index) {
        line.ariaRowIndex = String(index + 2);
        line.ariaSelected = index === this.#chosen ? "true" : null;
        this.#rows.row(index).forEach((value, column) => {
            const cell = line.cells[column] ?? line.insertCell();

            setText(cell, value === null ? "NULL" : oneLine(value));
            cell.title = value && value.length > 60 ? value : "";
            cell.className = value === null ? "null" : isNumber(value) ? "number" : "";
            if (value && index === this.#first) {
                this.#head.cells[column]?.classList.toggle("number", isNumber(value));
            }
        });
    }
}
