// What grm report finds. Each leads to the longest wait of its kind, and to the source.

import { showDetails } from "./details.js";
import { element, fill, make, messageOf, setText } from "./dom.js";
import { jumpToRecord } from "./query.js";
import { records } from "./server.js";
import { choose } from "./state.js";

/** @param {Record<string, string|null>} finding */
function showEvidence(finding) {
    const { Text, Name, Site, CauseSite } = finding;

    if (!jumpToRecord(finding)) choose({ search: Site ?? Name ?? "" });
    showDetails(["Finding", `${Text}`],
        [["Caused at", CauseSite === Site ? "" : (CauseSite ?? "")], [`${Name} at`, Site ?? ""]]);
    choose({ tab: "details" });
}

export async function showFindings() {
    const percent = (/** @type {string|null} */ share) => `${(Number(share) * 100).toFixed()}%`;

    if (!element("efficiency").textContent) setText(element("efficiency"), "Analysing…");
    try {
        const findings = await records("SELECT * FROM Finding");
        const worlds = (await records("SELECT * FROM Efficiency")).map((world) =>
            `Load balance ${percent(world.LoadBalance)}, communication efficiency ` +
            `${percent(world.Communication)}, parallel efficiency ${percent(world.Parallel)}.`);

        setText(element("efficiency"), [...worlds, findings.length ? "" : "No finding."].join(" "));
        fill("finding-list", findings, (finding) => make("li", {},
            make("span", {}, `${finding.Text}`),
            make("button", { onclick: () => showEvidence(finding) }, "Show")));
    } catch (error) {
        setText(element("efficiency"), messageOf(error));
    }
}
