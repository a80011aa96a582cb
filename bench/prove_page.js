// prove_page.js FILE: how long PROVE takes for the whole run, and then for each zoom or pan.

import { readFileSync } from "node:fs";
import { launchBrowser, startGrm } from "../test/support/browser.js";

const browser = await launchBrowser();
const page = await browser.newPage({ viewport: { width: 1400, height: 800 } });

async function open() {
    const start = performance.now();
    const grm = await startGrm("view", process.argv[2]);

    await page.goto(`${grm.url}#tab=none`);
    await page.waitForFunction(() => document.querySelector("#legend li"), null, { polling: 5 });

    const since = () => ((performance.now() - start) / 1000).toFixed(2);
    const seconds = since();
    await page.getByText("finished").waitFor({ timeout: 600e3 });

    const exact = since();
    const [, peak] = readFileSync(`/proc/${grm.pid}/status`, "utf8").match(/VmHWM:\s*(\d+)/);
    return { grm, seconds, exact, peak };
}

const cold = await open();
await cold.grm.stop();

const { grm, seconds } = await open();
const { times, heap } = await page.evaluate(async () => {
    const times = [];

    for (const key of "wwdwwawwdwwawwdwwawwdwwawwdssdssassdssassdss") {
        const drawn = new Promise((resolve) =>
            document.getElementById("diagram").addEventListener("drawn", resolve, { once: true }));
        const start = performance.now();

        dispatchEvent(new KeyboardEvent("keydown", { key }));
        await drawn;
        await new Promise((resolve) => setTimeout(resolve)); // which runs after the paint
        times.push(performance.now() - start);
        await new Promise((resolve) => setTimeout(resolve, 100));
    }
    return { times: times.sort((a, b) => a - b), heap: performance.memory.totalJSHeapSize };
});

console.log(`  PROVE: the whole run after ${cold.seconds} s (exact after ${cold.exact} s),`,
    `and ${seconds} s with its index;`,
    `a zoom or pan in ${times[times.length >> 1].toFixed()} ms, ${times.at(-1).toFixed()} at most;`,
    `${(cold.peak / 1024).toFixed()} MB in the server, ${(heap / 2 ** 20).toFixed()} of page heap`);
await browser.close();
await grm.stop();
