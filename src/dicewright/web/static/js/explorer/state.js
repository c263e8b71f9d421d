// All that the explorer shows is in the address, after the #, so a link shares it.

const USUAL = {
  ruleset: "peoples-die",
  text: null,
  pool: null,
  versus: null,
  where: null,
  view: "exactly",
  tab: "odds",
  pools: null,
  against: null,
};
const PARAMETER = "set.";

export function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const own = Object.entries(USUAL).map(([key, usual]) => [key, given.get(key) ?? usual]);
  const parameters = [...given]
    .filter(([key]) => key.startsWith(PARAMETER))
    .map(([key, value]) => [key.slice(PARAMETER.length), value]);
  return { ...Object.fromEntries(own), parameters: Object.fromEntries(parameters) };
}

/** A new ruleset is a step in the history, so Back brings an edited file back. */
export function writeAddress(state, { step = false } = {}) {
  const changed = Object.keys(USUAL).filter((key) => key === "ruleset" || state[key] !== USUAL[key]);
  const pairs = [
    ...changed.filter((key) => key !== "text").map((key) => [key, state[key]]),
    ...Object.entries(state.parameters).map(([name, value]) => [PARAMETER + name, value]),
    ...(state.text === null ? [] : [["text", state.text]]),
  ];
  history[step ? "pushState" : "replaceState"](null, "", `#${new URLSearchParams(pairs)}`);
}

export const freshState = (ruleset, { view, tab }) => ({ ...USUAL, ruleset, view, tab, parameters: {} });
