// The odds explorer. It keeps the question in the address, and asks the server for every answer.

import { checkAnswer, compareAnswer, glance, oddsAnswer } from "./explorer/answers.js";
import { editorCard, fileStem, rollCard, rulesetCard, textField } from "./explorer/controls.js";
import { freshState, readAddress, writeAddress } from "./explorer/state.js";
import { api, download, pause, request } from "./lib/api.js";
import { h, render } from "./lib/dom.js";
import { announce, openDialog, segmented, select, toast, topbar } from "./lib/ui.js";

const TABS = { odds: "One pool", compare: "Across pools", check: "Findings" };
// Long enough that a word half typed is not reported as a fault, and a drag is not a flood.
const [TYPING, MOVING] = [350, 40];

let state = readAddress();
let rulesets = [];
let read = {}; // The rules as the server last read them: { key, rules, original }.
let answer = {}; // { tab, data }
let fault = null;
let busy = true;
let wide = false;
let asking = new AbortController();

const tab = () => (Object.hasOwn(TABS, state.tab) ? state.tab : "odds");
const usualPool = (usual) => usual[Math.floor((usual.length - 1) / 2.5)];
const pool = () => (read.rules?.pool ? (state.pool ?? usualPool(read.rules.pool.usual)) : null);
const against = () => state.against ?? (state.text === null ? null : state.ruleset);

function question(route) {
  const { ruleset, text, parameters, versus, where, view } = state;
  const pools = read.rules?.pool ? state.pools : null;
  const rest = {
    odds: { pool: pool(), versus, where: where ? [where] : [], at_least: view === "at-least" },
    compare: { pools, against: against() || null },
    check: { pools },
  };
  return { ruleset, text, parameters, ...rest[route] };
}

/** A setting that an edit has taken away has no control left to clear it, so it is dropped. */
async function readRules(signal) {
  const { ruleset, text } = state;
  const key = JSON.stringify([ruleset, text]);
  if (key === read.key) return;
  const ask = (body) => api("/explorer/rules", { body, signal });
  if (read.ruleset !== ruleset) {
    const rules = await ask({ ruleset });
    read = { ruleset, rules, original: rules.text };
  }
  try {
    read = { ...read, key, rules: text === null && !read.key ? read.rules : await ask({ ruleset, text }) };
  } catch (error) {
    throw Object.assign(error, { inFile: text !== null && error.status === 422 });
  }
  const known = new Set(read.rules.parameters.map(({ name }) => name));
  const parameters = Object.entries(state.parameters).filter(([name]) => known.has(name));
  state = { ...state, parameters: Object.fromEntries(parameters), versus: read.rules.contest && state.versus };
}

async function refresh(delay = 0) {
  asking.abort();
  const { signal } = (asking = new AbortController());
  busy = true;
  draw();
  await pause(delay);
  if (signal.aborted) return;
  writeAddress(state);
  try {
    await readRules(signal);
    draw();
    const data = await api(`/explorer/${tab()}`, { body: question(tab()), signal });
    [answer, fault] = [{ tab: tab(), data }, null];
    announce(data.title ?? data.summary ?? "The curves are ready.");
  } catch (error) {
    if (signal.aborted) return;
    if (error.status === undefined) throw error;
    fault = error;
  }
  busy = false;
  draw();
}

function change(changes, { typing = false, step = false } = {}) {
  state = { ...state, ...changes };
  if (step) writeAddress(state, { step });
  refresh(typing ? TYPING : MOVING);
}

function pick(ruleset) {
  [read, answer, fault] = [{}, {}, null];
  change(freshState(ruleset, state), { step: true, typing: !rulesets.some(({ id }) => id === ruleset) });
}

async function save(route, form, body) {
  try {
    const response = await request(`/explorer/${route}.${form}`, { body });
    download(`${fileStem(state)}-${route}.${form}`, await response.blob());
  } catch (error) {
    toast(error.message, { bad: true });
  }
}

async function share() {
  try {
    await navigator.clipboard.writeText(location.href);
    toast("The link is copied.");
  } catch {
    // Browsers keep the clipboard from a page on plain HTTP.
    const onfocus = ({ target }) => target.select();
    openDialog("Link", () => h("input", { readonly: true, "aria-label": "Link", value: location.href, onfocus }));
  }
}

function toolbar() {
  const showing = tab();
  const pooled = read.rules?.pool;
  const view = (next) => {
    state = { ...state, view: next };
    writeAddress(state);
    draw();
  };
  const others = rulesets.map(({ id, name }) => [id, id === state.ruleset ? "The original" : name]);
  const typed = (key) => (text) => change({ [key]: text }, { typing: true });
  const button = (label, ...file) => h("button", { onclick: () => save(...file), disabled: Boolean(fault) }, label);
  return h(
    ".row.fields.toolbar",
    segmented("Show", Object.entries(TABS), showing, (next) => change({ tab: next })),
    showing === "odds" && segmented("Chances", ["exactly", "at-least"], state.view, view),
    showing !== "odds" && pooled && textField("Pools", state.pools, typed("pools"), { placeholder: "Usual, or 2..8" }),
    showing === "compare" &&
      (pooled
        ? select("Against", [["", "Nothing"], ...others], against() ?? "", (id) => change({ against: id }))
        : textField("Against", state.against, typed("against"), { placeholder: "3d6" })),
    h(
      ".row.downloads",
      { role: "group", "aria-label": "Download" },
      showing !== "check" && ["csv", "png", "svg"].map((f) => button(f.toUpperCase(), showing, f, question(showing))),
      pooled && against() && button("Report", "report", "html", question("compare")),
    ),
  );
}

function draw() {
  const inFile = fault && state.text !== null && (fault.inFile || fault.line) ? fault : null;
  const views = { odds: (data) => oddsAnswer(data, state.view), compare: compareAnswer, check: checkAnswer };
  const derived = answer.tab === "odds" ? answer.data.rows[0].parameters : {};
  const context = { state, rulesets, ...read, pool: pool(), derived, fault: inFile, pick, change };
  const widen = () => {
    wide = !wide;
    draw();
  };
  const compare = () => change({ tab: "compare", against: null });
  const message = inFile ? "The rule file has a fault. The figures wait until it is mended." : fault?.message;
  render(
    document.getElementById("app"),
    topbar("Odds explorer", h("button.quiet", { onclick: share }, "Copy link")),
    h(
      "main.page.explorer",
      { class: wide && "wide" },
      h(
        ".stack.asking",
        rulesetCard(context),
        rollCard({ ...context, onePool: tab() === "odds" }),
        !fault && tab() === "odds" && answer.tab === "odds" && glance(answer.data),
      ),
      h(
        ".stack.answering",
        toolbar(),
        fault && h("p.notice.bad", { key: "fault", role: "alert", class: message.includes("\n") && "mono" }, message),
        h(
          ".stack.answer",
          { key: "answer", "aria-busy": busy, class: fault && "stale" },
          answer.tab === tab() ? views[tab()](answer.data) : busy && h("p.muted", "Working it out..."),
        ),
      ),
      editorCard({ ...context, compare, wide, widen }),
    ),
  );
}

addEventListener("hashchange", () => {
  state = readAddress();
  refresh();
});
refresh();
api("/explorer/rulesets").then(
  (listing) => {
    rulesets = listing.rulesets;
    draw();
  },
  (error) => toast(error.message, { bad: true }),
);
