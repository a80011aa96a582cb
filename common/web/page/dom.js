// Building pages. Data only ever becomes a text node, never markup.

/** @param {string} id */
export function element(id) {
    return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * An element that has a value: a field, a list or a button.
 * @param {string} id
 */
export function control(id) {
    return /** @type {HTMLInputElement} */ (element(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, unknown>} [properties]
 * @param {...(string|Node)} children
 */
export function make(tag, properties = {}, ...children) {
    const made = document.createElement(tag);

    Object.assign(made, properties);
    made.append(...children);
    return made;
}

/**
 * Leaves the same text alone, so that it can be selected and is not announced again.
 * @param {Node} node
 * @param {string} text
 */
export function setText(node, text) {
    if (node.textContent !== text) node.textContent = text;
}

/** @type {Map<string, string>} */
const shown = new Map();

/**
 * Rebuilds a list only if its content has changed, for the same reasons.
 * @template Entry
 * @param {string} id
 * @param {Entry[]} entries
 * @param {(entry: Entry, index: number) => HTMLElement} build
 */
export function fill(id, entries, build) {
    const content = JSON.stringify(entries);

    if (shown.get(id) !== content) element(id).replaceChildren(...entries.map(build));
    shown.set(id, content);
}

/**
 * @param {string} id  of a table
 * @param {string[]} headings
 * @param {string[][]} rows
 */
export function fillTable(id, headings, rows) {
    fill(id, [headings, ...rows], (cells, index) =>
        make("tr", {}, ...cells.map((cell) => make(index ? "td" : "th", {}, cell))));
}

/**
 * @param {string} id
 * @param {string[][]} entries  each a name and a colour
 */
export function fillLegend(id, entries) {
    fill(id, entries, ([name, colour]) => {
        const swatch = make("i");

        swatch.style.background = colour;
        return make("li", {}, swatch, name);
    });
}

/** @param {string|null} text */
export function showNotice(text) {
    setText(element("notice"), text ?? "");
    element("notice").hidden = !text;
}

/** @param {string} status */
export function showStatus(status) {
    setText(element("status"), status);
    element("status").className = status;
}

/**
 * Gives a function that has `work` done once before the next paint, however often it is called.
 * @param {() => void} work
 */
export function beforePaint(work) {
    let due = false;

    return () => {
        if (!due) requestAnimationFrame(() => ((due = false), work()));
        due = true;
    };
}

/** @param {unknown} error */
export function messageOf(error) {
    return error instanceof Error ? error.message : String(error);
}
