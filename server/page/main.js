// Shows the table and the tab that the address names, and keeps them up to date.

import { noteInAddress, readAddress } from "./address.js";
import { element, messageOf, setText, showNotice, showStatus } from "./dom.js";
import * as plot from "./plot.js";
import { publish } from "./publish.js";
import * as query from "./query.js";
import { consumers, definition, health, learnTables, producers, showTables } from "./registry.js";
import { fetchStatus, list } from "./server.js";
import { listenToTabs, showTab } from "./tabs.js";
import { followTheme } from "./theme.js";

/** @import { Fields, Table } from "./server.js" */

const REFRESH_MS = 2000;

/**
 * Each fetches, and gives a function that shows, which is not called if the user has moved on.
 * @type {Record<string, (table: Table, status: Fields) => Promise<() => void>>}
 */
const PANELS = { definition, producers, consumers, publish, health };
const OF_A_TABLE = ["definition", "producers", "consumers", "publish"];

let table = { vdbName: "", tableName: "" };
let tab = "query";
let turn = 0;
let timer = 0;

/** @param {number} mine */
async function refreshAll(mine) {
    const status = await fetchStatus();

    showStatus(status.StatusCode === "OK" ? "live" : "busy");
    setText(element("server"), status.ServiceURL);
    element("subject").textContent ||= (await list("RGMAService/getSubject"))[0];
    await learnTables();
    showTables(table);

    const show = await PANELS[tab]?.(table, status);
    if (mine !== turn) return;
    show?.();
    element(tab).hidden = false;
    showNotice(null);
}

async function refresh() {
    const mine = ++turn;

    clearTimeout(timer);
    try {
        if (!document.hidden) await refreshAll(mine);
    } catch (error) {
        const unreachable = error instanceof TypeError;

        if (mine !== turn) return;
        if (unreachable || !element("server").textContent) showStatus("disconnected");
        showNotice(unreachable ? "The server cannot be reached." : messageOf(error));
    }
    if (mine === turn) timer = setTimeout(refresh, REFRESH_MS);
}

/** @param {string} name */
function chooseTab(name) {
    tab = Object.hasOwn(PANELS, name) && (table.tableName || name === "health") ? name : "query";
    showTab(element("tabs"), tab);
    element(tab).hidden = tab !== "query"; // it may still show another table
    noteInAddress({ tab: tab === "query" ? "" : tab });
    refresh();
}

function open() {
    const address = readAddress();

    table = { vdbName: address.vdb ?? "default", tableName: address.table ?? "" };
    element("title").textContent = [table.vdbName, table.tableName].filter(Boolean).join(".");
    document.title = `R-GMA: ${element("title").textContent}`;
    element("published").textContent = "";
    for (const name of OF_A_TABLE) element(`${name}-tab`).hidden = !table.tableName;
    showTables(table);
    chooseTab(address.tab ?? (address.sql || tab === "health" ? "query" : tab));
    query.open(table, address);
}

followTheme(plot.drawSoon);
listenToTabs(element("tabs"), chooseTab);
element("filter").addEventListener("input", () => showTables(table));
element("filter").addEventListener("keydown", ({ key }) => {
    if (key !== "Enter") return;
    element("tree").querySelector("a")?.click();
    element("sql").focus();
});
addEventListener("keydown", (event) => {
    if (event.key !== "/" || document.activeElement?.matches("input, textarea")) return;
    event.preventDefault();
    element("filter").focus();
});
addEventListener("hashchange", open);
document.addEventListener("visibilitychange", refresh);
open();
