// Tabs, each of which has the id "NAME-tab" and shows the panel "NAME".

import { element } from "./dom.js";

/** @param {HTMLElement} list */
function tabsOf(list) {
    return Array.from(list.querySelectorAll("button"));
}

/** @param {HTMLElement} tab */
function nameOf(tab) {
    return tab.id.replace(/-tab$/, "");
}

/**
 * @param {HTMLElement} list
 * @param {string|undefined} name
 */
export function showTab(list, name) {
    const chosen = tabsOf(list).find((tab) => nameOf(tab) === name);

    for (const tab of tabsOf(list)) {
        tab.ariaSelected = String(tab === chosen);
        tab.tabIndex = tab === (chosen ?? list.firstElementChild) ? 0 : -1;
        tab.setAttribute("aria-controls", nameOf(tab));
        element(nameOf(tab)).hidden = tab !== chosen;
    }
}

/**
 * @param {HTMLElement} list
 * @param {(name: string) => void} choose
 */
export function listenToTabs(list, choose) {
    for (const tab of tabsOf(list)) {
        tab.addEventListener("click", () => choose(nameOf(tab)));
        tab.addEventListener("keydown", ({ key }) => {
            const tabs = tabsOf(list).filter(({ hidden }) => !hidden);
            const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
            const next = step && tabs.at((tabs.indexOf(tab) + step) % tabs.length);

            if (next) {
                next.focus();
                next.click();
            }
        });
    }
}
