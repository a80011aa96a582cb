// MPI calls are coloured by what they do. The program's own blocks get calmer colours, by name.

/** @type {[RegExp, string][]} The first that matches counts. */
const MPI_COLOURS = [
    [/^MPI_(Test|Iprobe|Improbe)/, "#f0a92e"],
    [/^MPI_(Wait|Recv$|Mrecv|Probe|Mprobe|Sendrecv)/, "#d6402f"],
    [/^MPI_(I?[bsr]?send$|Start)/i, "#2470d4"],
    [/^MPI_(Irecv|Imrecv)/, "#e98b9d"],
    [/^MPI_I?(barrier|bcast|reduce|all|scan|exscan|gather|scatter)/i, "#8a4fc7"],
    [/^MPI_/, "#8792a2"],
];

/** @type {Map<string, string>} */
const known = new Map();

/** @param {string} name */
function ownColour(name) {
    let hash = 2166136261;

    for (let i = 0; i < name.length; i++) hash = Math.imul(hash ^ name.charCodeAt(i), 16777619);
    hash = (hash ^ (hash >>> 15)) >>> 0;
    return `hsl(${65 + (hash % 131)} ${35 + ((hash >>> 8) % 25)}% ${28 + ((hash >>> 16) % 22)}%)`;
}

/** @param {string} name */
export function colourOf(name) {
    let colour = known.get(name);

    if (!colour) {
        colour = MPI_COLOURS.find(([pattern]) => pattern.test(name))?.[1] ?? ownColour(name);
        known.set(name, colour);
    }
    return colour;
}
