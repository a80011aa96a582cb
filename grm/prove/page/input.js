// The mouse, the keyboard and the buttons.

import { element } from "./dom.js";

/** @import { Viewport } from "./viewport.js" */

const ZOOM_PER_PIXEL = 0.003;
const PIXELS_PER_LINE = 30;

/**
 * @param {Viewport} viewport
 * @param {() => void} changed
 */
function listenToCommands(viewport, changed) {
    const toggleFollowing = () => (viewport.following = !viewport.following);
    const toggleArrows = () => (element("arrows").ariaPressed = String(!showsArrows()));
    /** @type {{keys: string[], button?: string, run: () => unknown}[]} */
    const commands = [
        { keys: ["+", "="], button: "zoom-in", run: () => viewport.zoom(0.5) },
        { keys: ["-"], button: "zoom-out", run: () => viewport.zoom(2) },
        { keys: ["0", "Home"], button: "fit", run: () => viewport.showAll() },
        { keys: ["f", "F"], button: "follow", run: toggleFollowing },
        { keys: ["m", "M"], button: "arrows", run: toggleArrows },
        { keys: ["ArrowLeft"], run: () => viewport.pan(-0.2) },
        { keys: ["ArrowRight"], run: () => viewport.pan(0.2) },
        { keys: ["ArrowUp"], run: () => element("rows").scrollBy(0, -60) },
        { keys: ["ArrowDown"], run: () => element("rows").scrollBy(0, 60) },
    ];

    for (const { keys, button, run } of commands) {
        const obey = () => {
            run();
            changed();
        };

        if (button) element(button).addEventListener("click", obey);
        addEventListener("keydown", (event) => {
            const forBrowser = event.ctrlKey || event.metaKey || event.altKey;

            if (keys.includes(event.key) && !forBrowser) obey();
        });
    }
}

/**
 * Browsers limit how often the address may change, so it waits for the view to rest.
 * @param {Viewport} viewport
 * @param {() => void} changed
 * @returns {() => void}  to call instead of `changed`
 */
function keepInAddress(viewport, changed) {
    const read = () => {
        viewport.bookmark = location.hash.slice(1);
        changed();
    };
    let timer = 0;

    addEventListener("hashchange", read);
    read();
    return () => {
        clearTimeout(timer);
        timer = setTimeout(() => history.replaceState(null, "", `#${viewport.bookmark}`), 300);
        changed();
    };
}

export function showsArrows() {
    return element("arrows").ariaPressed === "true";
}

/**
 * @param {Viewport} viewport
 * @param {() => void} redraw
 * @param {(at: {x: number, y: number}|null) => void} pointed
 */
export function listen(viewport, redraw, pointed) {
    const changed = keepInAddress(viewport, redraw);
    const canvas = element("diagram");
    let last = { x: 0, y: 0 };

    listenToCommands(viewport, changed);
    canvas.addEventListener("wheel", (event) => {
        const scale = event.deltaMode ? PIXELS_PER_LINE : 1;

        event.preventDefault();
        if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
            viewport.pan((event.deltaX * scale) / canvas.clientWidth);
        } else {
            const anchor = event.offsetX / canvas.clientWidth;

            viewport.zoom(Math.exp(event.deltaY * scale * ZOOM_PER_PIXEL), anchor);
        }
        changed();
    }, { passive: false });
    canvas.addEventListener("pointerdown", (event) => {
        last = { x: event.offsetX, y: event.offsetY };
        canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
        const at = { x: event.offsetX, y: event.offsetY };
        const dragging = canvas.hasPointerCapture(event.pointerId);

        if (dragging) {
            viewport.pan((last.x - at.x) / canvas.clientWidth);
            element("rows").scrollBy(0, last.y - at.y);
            changed();
        }
        last = at;
        pointed(dragging ? null : at);
    });
    canvas.addEventListener("pointerleave", () => pointed(null));
    element("rows").addEventListener("scroll", redraw);
    new ResizeObserver(redraw).observe(canvas);
}
