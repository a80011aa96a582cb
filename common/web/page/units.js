// Numbers as people read them.

/** @type {[number, string][]} */
const TIME_UNITS = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"], [1, "ns"]];

/** @param {number} ns */
function unitFor(ns) {
    return TIME_UNITS.find(([size]) => Math.abs(ns) >= size) ?? TIME_UNITS[3];
}

/** @param {number} ns */
export function duration(ns) {
    const [size, unit] = unitFor(ns);
    const number = ns / size;

    return `${number < 1000 ? Number(number.toPrecision(3)) : Math.round(number)} ${unit}`;
}

/**
 * @param {number} ns
 * @param {number} precision  the least difference that must show
 * @param {number} [largest]  of the times that should share a unit
 */
export function moment(ns, precision, largest = ns) {
    const [size, unit] = unitFor(largest);
    const digits = Math.ceil(Math.log10(size / Math.max(precision, 1)) - 1e-9);

    return `${(ns / size).toFixed(Math.max(digits, 0))} ${unit}`;
}

/**
 * @param {number} number
 * @param {string} one
 * @param {string} [many]
 */
export function counted(number, one, many = `${one}s`) {
    return `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
}

/** @param {number} size */
export function bytes(size) {
    const power = Math.min(Math.floor(Math.log10(size + 0.5) / 3), 4);

    if (power < 1) return counted(size, "byte");
    return `${Number((size / 1000 ** power).toPrecision(3))} ${" kMGT"[power]}B`;
}

/**
 * The shortest step of 1, 2 or 5 times a power of ten that is at least `least`.
 * @param {number} least
 */
export function roundStep(least) {
    const power = 10 ** Math.floor(Math.log10(least));

    return power * ([1, 2, 5].find((factor) => power * factor >= least) ?? 10);
}
