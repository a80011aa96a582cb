import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after, test } from "node:test";
import { hostname } from "node:os";
import { launchBrowser, openPage, startGrm } from "../support/browser.js";

const { BUILD, TMPDIR } = process.env;
const [RECEIVING, SENDING, INK] = ["#d55e00", "#0072b2", "dark"];
const browser = await launchBrowser();
after(() => browser.close());

const grmOutput = (...args) => execFileSync("grm", args, { stdio: "pipe" });
const RING = `${TMPDIR}/ring.grm`;
grmOutput("run", "-o", RING, "--", "mpirun", "-np", "3", `${BUILD}/examples/ring`, "2000");

async function open(context, ...args) {
    const grm = await startGrm(...args);
    const page = await openPage(context, browser, grm.url,
        { viewport: { width: 1400, height: 800 } });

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
    await page.goto(`${page.url().split("#")[0]}#from=${middle - 1000}&span=10000`);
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

test("in semi-on-line mode, the button fetches the events", async (context) => {
    const { page, grm } = await open(context, "run", "--view", "--semi-online", "-o",
        `${TMPDIR}/semi.grm`, "--", `${BUILD}/test/programs/by_hand`, "echo");

    grm.stdin.write("first\n");
    await page.locator("#collect").waitFor();
    await page.waitForTimeout(1500);
    assert.equal(await page.locator("#legend").getByText("first").count(), 0);
    await page.click("#collect");
    await page.locator("#legend").getByText("first").waitFor();
});

const HALO = `${TMPDIR}/halo.grm`;
execFileSync("sh", ["-c", `mpicc -g -I"$BUILD/include" examples/halo.c -L"$BUILD/lib" \
    -Wl,-rpath,"$BUILD/lib" -lgrmtrace -lm -o "$TMPDIR/halo"`]);
grmOutput("run", "-o", HALO, "--", "mpirun", "-np", "4", `${TMPDIR}/halo`);

const labels = (page) => page.locator("#labels li b").allTextContents();
const drawn = (page) => page.$eval("#diagram", (canvas) => new Promise((resolve) => {
    canvas.addEventListener("drawn", () => resolve(), { once: true });
    document.getElementById("filter").dispatchEvent(new Event("input"));
}));

test("4 ranks: a finding leads to its evidence and its source", async (context) => {
    const { page } = await open(context, "view", HALO);

    await page.locator("#finding-list li", { hasText: "relax" }).getByText("Show").first().click();
    await page.locator("#sources mark", { hasText: 'GRM_BEGIN("relax")' }).waitFor();
    await page.waitForURL(/ruler=/);
});

test("a row of SQL leads to its message, whose arrow shows both ends", async (context) => {
    const { page } = await open(context, "view", HALO);

    await page.click("#query-tab");
    await page.fill("#sql", `SELECT * FROM Message WHERE Sender = 0 AND Receiver = 1
                             ORDER BY ReceiveNs - SendNs DESC`);
    await page.press("#sql", "Control+Enter");
    await page.locator("#result tbody tr").first().click();
    await page.fill("#filter", "0-1");
    await drawn(page);
    assert.deepEqual(await labels(page), ["rank 0", "rank 1"]);

    // The arrow runs over the middle half, so it crosses between the two rows in the very middle.
    const { width } = await page.locator("#diagram").boundingBox();
    await page.click("#diagram", { position: { x: width / 2, y: 28 + 80 } });
    await page.locator("#facts").getByText("rank 0 → rank 1").waitFor();
    await page.locator("#sources mark").nth(1).waitFor();
    for (const line of await page.locator("#sources mark").allTextContents()) {
        assert.match(line, /MPI_/);
    }

    await page.waitForURL(/tab=details/);
    const range = await page.textContent("#range");
    await page.reload();
    await page.getByText("finished").waitFor();
    await drawn(page);
    assert.equal(await page.textContent("#range"), range);
    assert.deepEqual(await labels(page), ["rank 0", "rank 1"]);
});

test("only source files that the trace names are served", async (context) => {
    const secret = `${TMPDIR}/secret.txt`;
    execFileSync("sh", ["-c", `echo secret >"${secret}"; cd "$TMPDIR"; ln -s secret.txt link.c
        printf '#line 1 "link.c"\\nvoid f(void) {}\\n#line 1 "secret.txt"\\nint main() { f(); }' |
        cc -x c - -g -finstrument-functions -o liar; grm run -o liar.grm -- ./liar 2>&1`]);

    const grm = await startGrm("view", `${TMPDIR}/liar.grm`);
    const answer = async (site) => (await fetch(`${grm.url}source?site=${site}`)).text();
    context.after(grm.stop);
    assert.match(await answer("secret.txt:1"), /is not a source file/);
    assert.match(await answer("link.c:1"), /is not a source file/);
    assert.match(await answer(`${process.cwd()}/examples/halo.c:1`), /no debug information/);
});

function simulated(ranks, events = ranks * 400) {
    execFileSync(`${BUILD}/test/tools/simulate`, [`${TMPDIR}/${ranks}.grm`, ranks, events]);
    return `${TMPDIR}/${ranks}.grm`;
}

test("64 ranks: statistics, search, and the order of rows", async (context) => {
    const { page } = await open(context, "view", simulated(64));

    await page.getByText("finished").waitFor();
    await page.selectOption("#sort", "busy");
    await drawn(page);
    await drawn(page);
    assert.match((await labels(page))[0], /^rank 5?2$/);
    await page.selectOption("#sort", "");

    await page.click("#statistics-tab");
    await page.locator("#bars button").first().getByText("relax  stencil.c:12").waitFor();
    await page.selectOption("#statistic", "sizes");
    await page.locator("#bars").getByText("2,560 messages, 1.31 MB").waitFor();
    await page.selectOption("#statistic", "computing");
    await rangeAfter(page, () => page.click("#picture"));
    await page.keyboard.press("Escape");
    await page.click("#fit");
    await page.keyboard.type("/allreduce");
    await rangeAfter(page, () => page.keyboard.press("Enter"));
    await page.fill("#search", "");
    await page.click("#fit");
    await page.keyboard.press("Escape");
    await page.selectOption("#statistic", "pairs");
    await page.getByText(/^for 3.* ms from 0/).waitFor();
});

test("statistics wait for a search, which they would cancel", async (context) => {
    const { page } = await open(context, "view", simulated(4));
    const asked = [];

    await page.getByText("finished").waitFor();
    await page.route("**/statistics", (route) => (asked.push("statistics"), route.continue()));
    await page.route("**/sql", async (route) => {
        if (route.request().postData().includes("allreduce")) {
            await page.click("#statistics-tab");
            await page.waitForTimeout(600);
            asked.push("search");
        }
        await route.continue();
    });
    await page.keyboard.type("/allreduce");
    await rangeAfter(page, () => page.keyboard.press("Enter"));
    await page.locator("#bars button").first().waitFor();
    assert.equal(asked[0], "search");
});

test("1,000 ranks: hosts fold, and a pinned row stays in view", async (context) => {
    const { page } = await open(context, "view", simulated(1000));

    await page.locator("#finding-list li").first().waitFor();
    await page.click("#theme");
    await page.selectOption("#sort", "host");
    await page.getByLabel("Pin rank 0", { exact: true }).click();
    await page.getByLabel("Fold node00").click();
    await page.getByLabel("Fold node01").click();
    await drawn(page);
    assert.deepEqual((await labels(page)).slice(0, 5),
        ["rank 0", "node00", "node01", "node02", "rank 64"]);
    await page.$eval("#rows", (rows) => (rows.scrollTop = 1e6));
    await page.getByText(/^rank 99\d$/).first().waitFor();
    assert.ok((await labels(page)).includes("rank 0"));
    await page.$eval("#rows", (rows) => (rows.scrollTop = 0));
    await page.getByText("rank 64").waitFor();
    await drawn(page);
});

/** The share of the overview's height that is filled, in its middle. */
function overviewShare(page) {
    return page.waitForFunction(() => {
        const canvas = document.getElementById("overview");
        const { data } = canvas.getContext("2d").getImageData(600, 0, 1, canvas.height);

        return data.filter((blue, at) => at % 4 === 2 && blue < 40).length / canvas.height;
    }).then((share) => share.jsonValue());
}

test("a large trace is whole at once, and joined blocks show their calls", async (context) => {
    process.env.XDG_CACHE_HOME = TMPDIR;

    const { page, grm } = await open(context, "view", simulated(8, 2e7));
    const early = await (await fetch(`${grm.url}state`)).json();
    await page.locator("#legend").getByText("relax").waitFor();
    assert.ok(early.sketchedFrom < early.edge);
    assert.match(await page.textContent("#range"), /^21.3 s from 0/);
    assert.ok(Math.abs((await overviewShare(page)) - 0.29) < 0.1);
    await page.screenshot({ path: `${BUILD}/screenshots/a sketch.png` });

    await page.getByText("finished").waitFor({ timeout: 120e3 });
    const late = await (await fetch(`${grm.url}state`)).json();
    assert.deepEqual([late.origin, late.edge, late.sketchedFrom], [early.origin, early.edge, null]);
    assert.ok(Math.abs((await overviewShare(page)) - 0.29) < 0.1);
});

test("a counter, a mark and a loss are drawn, and can be pointed at", async (context) => {
    const { page } = await open(context, "view", simulated(3, 0));

    await page.getByText("finished").waitFor();
    await drawn(page);

    const { width } = await page.locator("#diagram").boundingBox();
    const texts = [/^residual = 41/, /^residualrank 0, at 2/, /^43 events lost/];
    for (const [i, text] of texts.entries()) {
        await page.hover("#diagram", { position: { x: (width * (i + 1)) / 4, y: 28 + 16 } });
        assert.match(await page.textContent("#tooltip"), text);
    }
});
