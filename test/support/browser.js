// Chromium, and jobs for it to look at.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

export function launchBrowser() {
    return chromium.launch({
        executablePath: execFileSync("sh", ["-c", "command -v chromium"]).toString().trim(),
        args: ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    });
}

/** Starts grm, and waits for the address of its view. */
export async function startGrm(...args) {
    const child = spawn("grm", args, { stdio: ["pipe", "ignore", "pipe"] });
    const ended = once(child, "exit");
    const url = await new Promise((resolve, reject) => {
        createInterface(child.stderr).on("line", (line) => {
            if (line.startsWith("grm: view ")) resolve(line.split(" ")[2]);
        });
        ended.then(() => reject(new Error("grm ended without a view")));
    });

    return { url, stdin: child.stdin, stop: () => (child.kill(), ended) };
}
