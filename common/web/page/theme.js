// Light or dark: as the system has it, until the button says otherwise.

import { element } from "./dom.js";

const system = matchMedia("(prefers-color-scheme: dark)");
const root = document.documentElement;

/** @param {() => void} changed */
export function followTheme(changed) {
    const apply = () => {
        root.dataset.theme = localStorage.getItem("theme") ?? (system.matches ? "dark" : "light");
        changed();
    };

    element("theme").addEventListener("click", () => {
        localStorage.setItem("theme", root.dataset.theme === "dark" ? "light" : "dark");
        apply();
    });
    system.addEventListener("change", apply);
    apply();
}

/** @param {string} name  of a colour in base.css */
export function themeColour(name) {
    return getComputedStyle(root).getPropertyValue(`--${name}`);
}

/**
 * Clears a canvas, and gives a pen that draws on it in the page's pixels.
 * @param {HTMLCanvasElement} canvas
 */
export function freshPen(canvas) {
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    const width = Math.floor(canvas.clientWidth * devicePixelRatio);
    const height = Math.floor(canvas.clientHeight * devicePixelRatio);

    if (canvas.width === width && canvas.height === height) pen.reset();
    else Object.assign(canvas, { width, height });
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "12px system-ui, sans-serif";
    pen.textBaseline = "middle";
    return pen;
}
