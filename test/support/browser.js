// Chromium, and jobs for it to look at.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

export function launchBrowser() {
    return chromium.launch({
        executablePath: execFileSync("sh", ["-c", "command -v chromium"]).toString().trim(),
        args: ["--disable-gpu",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"],
    });
}

/** Starts a program, and waits until it prints something that matches. */
export async function startAndFind(pattern, program, ...args) {
    const child = spawn(program, args);
    const ended = once(child, "exit");
    const found = await new Promise((resolve, reject) => {
        for (const output of [child.stdout, child.stderr]) {
            createInterface(output).on("line", (line) => {
                if (pattern.test(line)) resolve(line.match(pattern)[0]);
            });
        }
        ended.then(() => reject(new Error(`${program} ended without printing ${pattern}`)));
    });

    return { found, pid: child.pid, stdin: child.stdin, stop: () => (child.kill(), ended) };
}

/** Starts grm, and waits for the address of its view. */
export async function startGrm(...args) {
    const grm = await startAndFind(/(?<=^grm: view ).*/, "grm", ...args);

    return { ...grm, url: grm.found };
}

/** The test ends with a screenshot, and fails if the page has thrown anything. */
export async function openPage(context, browser, url, options) {
    const page = await browser.newPage({ viewport: { width: 1200, height: 700 }, ...options });
    const errors = [];

    page.on("pageerror", (error) => errors.push(error));
    context.after(async () => {
        await page.screenshot({ path: `${process.env.BUILD}/screenshots/${context.name}.png` });
        await page.close();
        assert.deepEqual(errors, []);
    });
    await page.goto(url);
    return page;
}
