// What a page shows is kept after the # of its address, which no server sees.

export function readAddress() {
    return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

/** @param {Record<string, string>} values  of which the empty ones are left out */
export function addressOf(values) {
    return `#${new URLSearchParams(Object.entries(values).filter(([, value]) => value))}`;
}

/** @param {Record<string, string>} changes */
export function noteInAddress(changes) {
    history.replaceState(null, "", addressOf({ ...readAddress(), ...changes }));
}
