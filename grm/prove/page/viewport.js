// Which stretch of time is in view.

const SHORTEST_SPAN = 50;
const LIVE_SPAN = 10e9;

export class Viewport {
    from = 0;
    span = 1e9;
    edge = 0;
    following = true;
    /** Whether the user has zoomed. Until then, following chooses the span too. */
    spanChosen = false;

    get to() {
        return this.from + this.span;
    }

    /**
     * @param {number} edge
     * @param {boolean} running
     */
    advance(edge, running) {
        this.edge = edge;
        if (!this.following) return;
        if (!this.spanChosen) {
            this.span = Math.max(running ? Math.min(edge, LIVE_SPAN) : edge, SHORTEST_SPAN);
        }
        this.from = Math.max(edge - this.span, 0);
    }

    /**
     * @param {number} factor  above 1 zooms out
     * @param {number} [anchor]  the fraction of the width that stays in place
     */
    zoom(factor, anchor = this.following ? 1 : 0.5) {
        const span = Math.max(Math.min(this.span * factor, this.edge), SHORTEST_SPAN);
        const from = this.from + (this.span - span) * anchor;

        this.span = span;
        this.spanChosen = true;
        this.following &&= anchor === 1;
        this.#moveTo(from);
    }

    /** @param {number} fraction  of the width */
    pan(fraction) {
        this.following = false;
        this.spanChosen = true;
        this.#moveTo(this.from + this.span * fraction);
    }

    showAll() {
        this.following = this.spanChosen = false;
        this.from = 0;
        this.span = Math.max(this.edge, SHORTEST_SPAN);
    }

    /**
     * @param {number} from
     * @param {number} span
     */
    show(from, span) {
        this.following = false;
        this.spanChosen = true;
        this.from = Math.max(from, 0);
        this.span = Math.max(span, SHORTEST_SPAN);
    }

    /** @param {number} from */
    #moveTo(from) {
        this.from = Math.max(Math.min(from, this.edge - this.span), 0);
    }
}
