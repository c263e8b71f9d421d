// @ts-check
// On every page of the site: what Python is doing, working offline, updates, and the safety of storage.

import { element, h, render } from "../lib/dom.js";
import { load, save } from "../lib/saved.js";
import { listeners, start } from "./python.js";

// Shorter work is over before a note of it could be read.
const QUIET_MS = 500;
const MOVES_BETWEEN_REMINDERS = 100;
const EVICTED = "This browser has not promised to keep your campaigns, and may clear them if it runs short of space or you stay away for long. Export after each session.";

const release = document.querySelector("meta[name=release]")?.getAttribute("content");
const bar = document.body.appendChild(element(h("aside.device", { "aria-label": "This device" })));

/** @type {import("./python.js").Activity} */
let activity = null;
let busySince = 0;
/** @type {Map<string, { text: string, action?: [string, () => void] }>} */
const notes = new Map();

function draw() {
  const shown = activity && performance.now() - busySince >= QUIET_MS ? activity : null;
  const dismiss = (/** @type {string} */ key) => {
    notes.delete(key);
    draw();
  };
  render(
    bar,
    shown && h("p", { key: "activity" }, h("span", `${shown.doing}…`), h("progress", { "aria-label": shown.doing, max: 1, ...(shown.done && shown.done < 1 ? { key: "known", value: shown.done } : { key: "unknown" }) }), shown.stop && h("button", { onclick: shown.stop }, "Stop")),
    [...notes].map(([key, { text, action }]) =>
      h("p", { key, role: "status" }, h("span", text), action && h("button", { onclick: action[1] }, action[0]), h("button", { onclick: () => dismiss(key) }, "Dismiss")),
    ),
  );
}

/**
 * @param {string} key
 * @param {string} text
 * @param {[string, () => void]} [action]
 */
function note(key, text, action) {
  notes.set(key, { text, action });
  draw();
}

listeners.activity = (now) => {
  if (!activity) busySince = performance.now();
  if (!activity && now) setTimeout(draw, QUIET_MS);
  activity = now;
  draw();
};

listeners.failed = (message) => note("failed", message);

let answers = 0;
listeners.answered = ({ method, path, body }, status) => {
  answers += 1;
  // Not before, so that a first answer shares the network with nothing.
  if (answers === 1) setTimeout(keepOffline, 1500);
  if (notes.delete("failed")) draw();
  if (status === 507) note("storage", "The last change could not be stored. Export your campaigns now, from each one's log.");
  if (status >= 300) return;
  const [, campaign, part] = /^\/campaigns\/([^/?]+)\/(commands|export)\b/.exec(path) ?? [];
  if (part === "export") countMoves(campaign, () => 0);
  if (part === "commands" && method === "POST") {
    askToPersist();
    const moves = countMoves(campaign, (before) => before + 1);
    const due = moves % MOVES_BETWEEN_REMINDERS === 0 || JSON.parse(String(body)).command === "end-session";
    if (due) note("export", "This campaign's latest moves are in this browser only. Export it, from the log.");
  }
};

/**
 * Moves since the last export, by campaign.
 * @returns {Record<string, number>}
 */
const unexported = () => load("unexported", {});

/**
 * @param {string} campaign
 * @param {(before: number) => number} count
 */
function countMoves(campaign, count) {
  const id = decodeURIComponent(campaign);
  const moves = count(unexported()[id] ?? 0);
  save("unexported", { ...unexported(), [id]: moves });
  return moves;
}

let askedToPersist = false;
async function askToPersist() {
  if (askedToPersist) return;
  askedToPersist = true;
  const today = new Date().toDateString();
  if ((await navigator.storage?.persist?.()) || load("warned", "") === today) return;
  save("warned", today);
  note("evicted", EVICTED);
}

async function keepOffline() {
  const { serviceWorker } = navigator;
  if (!serviceWorker) return;
  serviceWorker.onmessage = ({ data }) => {
    if (data === release) document.documentElement.dataset.offline = "ready";
    else note("update", "This site has been updated.", ["Reload", () => location.reload()]);
  };
  serviceWorker.oncontrollerchange = () => serviceWorker.controller?.postMessage("Which release?");
  serviceWorker.controller?.postMessage("Which release?");
  // Offline, or in a frame that may not have one, the site goes on as it is.
  await serviceWorker
    .register(new URL("../../../offline.js", import.meta.url))
    .then((registration) => registration.update())
    .catch(() => {});
}

start();
