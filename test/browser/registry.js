// The page of rgmad, through `rgma browse` and over HTTPS.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { after, test } from "node:test";
import { launchBrowser, openPage, startAndFind } from "../support/browser.js";

const home = mkdtempSync(`${process.env.TMPDIR}/home`);
Object.assign(process.env, { XDG_DATA_HOME: home, XDG_RUNTIME_DIR: home, LC_ALL: "C.UTF-8" });

const rgma = (...commands) =>
    execFileSync("rgma", ["--format", "csv", ...commands.flatMap((text) => ["-c", text])],
        { encoding: "utf8", stdio: "pipe", maxBuffer: 1e9 });
const server = await startAndFind(/listening/, "rgmad");
const browse = await startAndFind(/http:\S+/, "rgma", "browse");
const browser = await launchBrowser();
after(async () => {
    await browser.close();
    await browse.stop();
    await server.stop();
});

const MARKUP = "<img src=x onerror=alert(1)>";
const open = (context, address, options) =>
    openPage(context, browser, `${browse.found}#${new URLSearchParams(address)}`, options);
const cells = (page, id) => page.locator(`#${id} tbody td`).allTextContents();
const seeCell = (page, name) => page.getByRole("cell", { name, exact: true }).first().waitFor();

rgma("create table Load (Host varchar(40) primary key, Jobs bigint, Note text)",
    `insert into Load values ('a', 3, NULL), ('b', 9007199254740993, '${MARKUP}'), ('a', 4, '')`);

test("a table is found and queried by keyboard; the address brings it back", async (context) => {
    const page = await open(context, {});

    await page.getByRole("link", { name: "Clock" }).waitFor();
    await page.keyboard.type("/loa\n");
    await page.getByRole("heading", { name: "default.Load" }).waitFor();
    await page.keyboard.press("Control+a");
    await page.keyboard.type("SELECT * FROM Load ORDER BY Host");
    await page.keyboard.press("Control+Enter");
    await seeCell(page, MARKUP);

    const rows = ["a", "4", "", "b", "9007199254740993", MARKUP];
    assert.deepEqual(await cells(page, "rows"), rows);
    assert.equal(await page.locator("img").count(), 0);
    await page.selectOption("#type", "history");
    await page.click("#run");
    await seeCell(page, "NULL");
    await page.reload();
    await page.getByText(/^3 rows in/).waitFor();

    await page.fill("#sql", "SELECT Jbos FROM Load");
    await page.click("#run");
    await page.getByRole("alert").getByText("Jbos").waitFor();
    await page.focus("#query-tab");
    await page.keyboard.press("ArrowRight");
    await seeCell(page, "VARCHAR(40)");
    await seeCell(page, "PRIMARY KEY");
});

test("a continuous query streams, is plotted, and is listed until it stops", async (context) => {
    rgma("create table Heat (Room text, Celsius real)");

    const sql = "SELECT *, RgmaTimestamp FROM Heat";
    const page = await open(context, { table: "Heat", sql, type: "continuous", plot: "yes" },
        { colorScheme: "dark" });
    await page.getByText("0 rows so far").waitFor();
    for (let i = 0; i < 20; i++) {
        rgma(`insert into Heat values ('hall', ${20 + Math.sin(i / 3)}), ('lab', ${18 + i / 10})`);
    }
    await page.getByText("40 rows so far").waitFor();
    await seeCell(page, "19.9");
    assert.deepEqual(await page.locator("#series li").allTextContents(), ["hall", "lab"]);
    assert.equal(await page.inputValue("#x"), "RgmaTimestamp");
    assert.ok(await page.$eval("#chart", (canvas) => new Uint32Array(canvas.getContext("2d")
        .getImageData(0, 0, canvas.width, canvas.height).data.buffer).includes(0xff009fe6)));
    assert.equal(await page.getAttribute("html", "data-theme"), "dark");

    await page.click("#consumers-tab");
    await seeCell(page, sql);
    await page.click("#producers-tab");
    await page.locator("#producers").getByRole("cell", { name: "40", exact: true }).waitFor();
    await page.click("#query-tab");
    await page.click("#stop");
    await page.click("#consumers-tab");
    await page.getByText("0 consumers").waitFor();
    await page.click("#health-tab");
    await seeCell(page, "Open consumers");
    await page.click("#query-tab");
});

test("the form publishes text as text, and says why a row is refused", async (context) => {
    rgma("create table Form (Name varchar(30) primary key, Size integer, Note text, Day date)");

    const page = await open(context, { table: "Form", tab: "publish" });
    await page.getByLabel("Name").fill("x'), ('y");
    await page.getByLabel("Size").fill("1), (2");
    assert.equal(await page.$eval("#publish-form", (form) => form.checkValidity()), false);
    await page.getByLabel("Size").fill("9999999999");
    await page.keyboard.press("Enter");
    await page.getByText("cannot hold 9999999999").waitFor();
    await page.getByLabel("Size").fill("-7");
    await page.keyboard.press("Enter");
    await page.getByText("Published 1 row.").waitFor();
    assert.equal(rgma("select * from Form"), "Name,Size,Note,Day\n\"x'), ('y\",-7,,\n");
});

test("a saved result is what rgma prints", async (context) => {
    const texts = ["", "=1+1", "'=x", "''@", "-", "-5", "+1e3", "-1e", "-x", "'-5", "-0x10", "-inf",
        "a,b", 'a"b', "a;b", "\ta", "two\nlines", "-\n", "日本 😀", "\u0001", "+.", "-.5", "-5."];
    rgma("create table Odd (Text text, Real real)", `insert into Odd values (NULL, -1e999), ${
        texts.map((text, i) => `('${text.replaceAll("'", "''")}', ${-i / 7})`)}`);

    const sql = "SELECT *, -1 AS \"=sum\" FROM Odd";
    const page = await open(context, { sql, type: "history" });
    await page.getByText(/ rows in/).waitFor();

    const [download] = await Promise.all([page.waitForEvent("download"), page.click("#save")]);
    assert.equal(readFileSync(await download.path(), "utf8"), rgma(sql));
});

test("every one of a million rows can be reached", async (context) => {
    const sql = `WITH RECURSIVE N (i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM N LIMIT 1000000)
        SELECT i % 1000 * i AS Value, i FROM N`;
    const page = await open(context, { sql, type: "history", plot: "yes" });

    await page.getByText("1,000,000 rows in").waitFor();
    await seeCell(page, "1");
    await page.press("#rows", "End");
    await seeCell(page, "1000000");
    assert.ok((await cells(page, "rows")).length < 100);
});

test("the address of rgma browse is the only way in, and gives no lasting one", async () => {
    const ask = async (url) => (await fetch(url, { method: "POST" })).status;

    assert.equal(await ask(`${browse.found}RGMAService/getSubject`), 200);
    assert.equal(await ask(`${browse.found.replace(/.\/$/, "x/")}RGMAService/getSubject`), 403);
    assert.equal(await ask(new URL("/R-GMA/RGMAService/getSubject", browse.found)), 403);
    assert.equal(await ask(`${browse.found}RGMAService/createToken`), 502);
    assert.equal(await ask(`${browse.found}RGMAService/create%2554oken`), 502);
});

test("over HTTPS, our page can publish with a certificate, and another cannot", async (context) => {
    const pki = `${home}/pki`;
    execFileSync("bash", ["-c", `. test/support/pki.bash; cd "$0"; make_pki`, home]);

    const site = await startAndFind(/https:\S+/, "rgmad", "--data", `${home}/site`, "--listen",
        "localhost:0", "--cert", `${pki}/host.crt`, "--key", `${pki}/host.key`, "--ca-dir",
        `${pki}/trusted`);
    const other = createServer((_, reply) => reply.end("another site")).listen(0, "127.0.0.1");
    await once(other, "listening");
    context.after(() => (other.close(), other.closeAllConnections(), site.stop()));

    const { origin } = new URL(site.found);
    const certificate = { origin, certPath: `${pki}/first.crt`, keyPath: `${pki}/first.key` };
    const page = await openPage(context, browser, origin,
        { ignoreHTTPSErrors: true, clientCertificates: [certificate] });
    const create = (name) => `${site.found}/SchemaServlet/createTable?${new URLSearchParams({
        vdbName: "default", createTableStatement: `CREATE TABLE ${name} (n INTEGER)`,
        tableAuthz: "::RW" })}`;
    const attempt = (url) => page.evaluate(async (url) => {
        const sent = await fetch(url, { method: "POST", credentials: "include", mode: "no-cors" });

        return sent.text();
    }, url);

    await page.getByText("CN=First User").waitFor();
    assert.match(await attempt(create("Ours")), /true/);
    await page.goto(`http://127.0.0.1:${other.address().port}/`);
    assert.equal(await attempt(create("Theirs")), "");
    assert.match(await (await page.goto(create("Linked"))).text(), /a link may not/);

    await page.goto(`${site.found}/#table=Ours&tab=publish`);
    await page.getByLabel("n", { exact: true }).fill("5");
    await page.keyboard.press("Enter");
    await page.getByText("Published 1 row.").waitFor();
    await page.click("#query-tab");
    await page.click("#run");
    await seeCell(page, "5");
    assert.equal(await page.getByRole("link", { name: /Ours|Theirs|Linked/ }).count(), 1);
});
