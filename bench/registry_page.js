// How smooth the server's page stays with a million rows in Sample, and with 10,000 producers.

import { launchBrowser, startAndFind } from "../test/support/browser.js";

const browse = await startAndFind(/http:\S+/, "rgma", "browse");
const browser = await launchBrowser();
const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });

async function call(path, fields) {
    const body = new URLSearchParams(fields);
    const reply = await (await fetch(browse.found + path, { method: "POST", body })).text();

    if (!reply.startsWith("<r")) throw new Error(reply);
    return reply.match(/<v>(.*?)</)[1];
}

async function measure(work, action) {
    const start = performance.now();

    await page.evaluate(() => {
        const frames = (window.times = []);
        const note = (time) => (frames.push(time), requestAnimationFrame(note));

        requestAnimationFrame(note);
    });
    await action();

    const times = await page.evaluate(() => window.times);
    const gaps = times.slice(1).map((time, i) => time - times[i]).sort((a, b) => a - b);
    console.log(`${work}: ${((performance.now() - start) / 1000).toFixed(1)} s; between frames`,
        `${gaps[gaps.length >> 1].toFixed()} ms, and ${gaps.at(-1).toFixed()} at most`);
}

const scroll = (id) => page.$eval(id, async (grid) => {
    for (let step = 1; step <= 300; step++) {
        grid.scrollTop = (grid.scrollHeight * step) / 300;
        await new Promise(requestAnimationFrame);
    }
});

await page.goto(`${browse.found}#table=Sample`);
await page.waitForFunction(() => document.getElementById("type").value === "history");
await measure("Fetching a million rows", async () => {
    await page.click("#run");
    await page.locator("#progress", { hasText: "1,000,000 rows in" }).waitFor();
});
await measure("Scrolling through them", () => scroll("#rows"));

for (let i = 0; i < 10000; i++) {
    const connectionId = await call("PrimaryProducerServlet/createPrimaryProducer",
        { type: "memory", isHistory: true, isLatest: true });

    await call("PrimaryProducerServlet/declareTable",
        { connectionId, tableName: "default.Small", predicate: `WHERE n = ${i}`, lrpSec: 600 });
}
await page.goto(`${browse.found}#table=Small&tab=producers`);
await page.getByText("10,001 producers").waitFor();
await measure("Scrolling through 10,000 live producers", () => scroll("#producers-rows"));
await browser.close();
await browse.stop();
