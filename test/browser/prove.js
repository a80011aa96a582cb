import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, test } from "node:test";
import { hostname } from "node:os";
import { launchBrowser, openPage, startGrm } from "../support/browser.js";

const { BUILD, TMPDIR } = process.env;
const [RECEIVING, SENDING, INK] = ["#d6402f", "#2470d4", "dark"];
const browser = await launchBrowser();
after(() => browser.close());

const grmOutput = (...args) => execFileSync("grm", args, { stdio: "pipe" });
const RING = `${TMPDIR}/ring.grm`;
grmOutput("run", "-o", RING, "--", "mpirun", "-np", "3", `${BUILD}/examples/ring`, "2000");

async function open(context, ...args) {
    const grm = await startGrm(...args);
    const page = await openPage(context, browser, grm.url);

    context.after(grm.stop);
    return { page, grm };
}

/** Waits until the diagram has this colour below its axis, or until it has not. */
async function findColour(page, colour, wanted = true) {
    const found = await page.waitForFunction(([colour, wanted]) => {
        const canvas = document.getElementById("diagram");
        const { data } = canvas.getContext("2d").getImageData(0, 30, canvas.width, canvas.height);

        for (let at = 0; at < data.length; at += 4) {
            const [r, g, b, alpha] = data.subarray(at, at + 4);
            const exact = ((r << 16) | (g << 8) | b) === parseInt(colour.slice(1), 16);
            const [x, y] = [(at / 4) % canvas.width, 30 + Math.floor(at / 4 / canvas.width)];

            if (alpha > 200 && (colour === "dark" ? r + g + b < 200 : exact)) {
                return wanted && { x, y };
            }
        }
        return !wanted;
    }, [colour, wanted]);

    return found.jsonValue();
}

async function rangeAfter(page, action) {
    const before = await page.textContent("#range");

    await action();
    await page.locator("#range").filter({ hasNotText: before }).waitFor();
    return (await page.textContent("#range")).split(" from ");
}

test("nothing is served without the token", async (context) => {
    const grm = await startGrm("view", RING);
    const wrong = grm.url.replace(/.\/$/, "x/");

    context.after(grm.stop);
    assert.match(grm.url, /^http:\/\/127\.0\.0\.1:\d+\/[0-9a-f]{32}\/$/);
    for (const url of [wrong, `${wrong}state`, new URL("/", wrong), new URL("/state", wrong)]) {
        assert.equal((await fetch(url)).status, 403);
    }
    assert.equal((await fetch(`${grm.url}state`)).status, 200);
    assert.equal((await fetch(`${grm.url}picture?from=9&to=1&pixels=9`)).status, 400);
});

test("a finished trace has labelled rows, and can be zoomed and panned", async (context) => {
    const { page } = await open(context, "view", RING);

    await page.getByText("finished").waitFor();
    await page.locator("#legend").getByText("MPI_Init").waitFor();
    assert.deepEqual(await page.locator("#labels li").allTextContents(),
        [0, 1, 2].map((rank) => `rank ${rank} ${hostname()}`));

    const whole = (await page.textContent("#range")).split(" from ");
    await page.mouse.move(700, 200);
    const zoomed = await rangeAfter(page, () => page.mouse.wheel(0, -500));
    assert.notEqual(zoomed[0], whole[0]);

    const panned = await rangeAfter(page, async () => {
        await page.mouse.down();
        await page.mouse.move(500, 200);
        await page.mouse.up();
    });
    assert.equal(panned[0], zoomed[0]);
    assert.ok(parseFloat(panned[1]) > parseFloat(zoomed[1]));
    assert.deepEqual(await rangeAfter(page, () => page.keyboard.press("0")), whole);
});

test("close up, calls have their colours and messages are arrows", async (context) => {
    const { page } = await open(context, "view", RING);
    const ask = (sql) => JSON.parse(grmOutput("sql", "--format", "json", RING, sql));
    const { middle } = ask(`SELECT SendNs - (SELECT min(TimeNs) FROM Event) AS middle
                            FROM Message ORDER BY SendNs LIMIT 1 OFFSET 3000`);

    await page.getByText("finished").waitFor();
    await page.goto(`${page.url()}#from=${middle - 1000}&span=10000`);
    await findColour(page, SENDING);
    await findColour(page, INK);
    await page.click("#arrows");
    await findColour(page, INK, false);

    const { x, y } = await findColour(page, RECEIVING);
    await page.hover("#diagram", { position: { x: x + 1, y: y + 2 } });
    await page.locator("#tooltip").getByText("MPI_Recv").waitFor();
    await page.click("#arrows");
});

test("a live job is followed, and its names stay text", async (context) => {
    const job = [`${BUILD}/test/programs/by_hand`, "echo"];
    const { page, grm } = await open(context, "run", "--view", "-o", "/dev/null", "--", ...job);
    const markup = "<img src=x onerror=alert(1)>";

    grm.stdin.write("first\n");
    await page.locator("#legend").getByText("first").waitFor();
    assert.equal(await page.textContent("#status"), "live");

    await page.click("#fit");
    await page.waitForSelector("#follow[aria-pressed=false]");
    grm.stdin.write(`${markup}\n`);
    await page.getByText("1 process, 4 events").waitFor();
    assert.equal(await page.locator("#legend").getByText(markup).count(), 0);

    await page.click("#follow");
    await page.locator("#legend").getByText(markup).waitFor();
    assert.equal(await page.locator("img").count(), 0);

    await grm.stop();
    await page.getByText(/disconnected|finished/).waitFor();
    assert.equal(await page.locator("#labels li").count(), 1);
});
