// Prints, for each of a live job's blocks, the milliseconds from its start until Chromium has
// painted a frame with it. The legend is made from the blocks that were drawn.

import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { launchBrowser, startGrm } from "../test/support/browser.js";

const TICKS = 30;
const job = [`${process.env.BUILD}/test/programs/by_hand`, "echo"];
const grm = await startGrm("run", "--view", "-o", "t.grm", "--", ...job);
const browser = await launchBrowser();
const page = await browser.newPage();

await page.goto(grm.url);
await page.evaluate(() => {
    const legend = document.getElementById("legend");

    window.seen = {};
    new MutationObserver(() => {
        const names = [...legend.children].map((entry) => entry.textContent);

        // The next frame begins once this one is painted.
        requestAnimationFrame(() => names.forEach((name) => (window.seen[name] ??= Date.now())));
    }).observe(legend, { childList: true });
});
for (let tick = 0; tick < TICKS; tick++) {
    grm.stdin.write(`tick ${tick}\n`);
    await sleep(300 + 7 * tick);
}

const seen = await page.evaluate(() => window.seen);
await browser.close();
await grm.stop();

const sql = "SELECT Name, StartNs / 1e6 AS Ms FROM Block";
const rows = execFileSync("grm", ["sql", "--format", "json", "t.grm", sql]).toString().trim();
for (const { Name, Ms } of rows.split("\n").map((row) => JSON.parse(row))) {
    if (!seen[Name]) throw new Error(`${Name} was never drawn`);
    console.log(seen[Name] - Ms);
}
