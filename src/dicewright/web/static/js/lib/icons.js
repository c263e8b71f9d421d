import { h } from "./dom.js";

const PATHS = {
  check: "M5 12.5l4.5 4.5L19 7.5",
  close: "M6 6l12 12M18 6L6 18",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  undo: "M9 5L4 10l5 5M4 10h10a5 5 0 010 10h-3",
  redo: "M15 5l5 5-5 5M20 10H10a5 5 0 000 10h3",
  theme: "M12 3a9 9 0 100 18 9 9 0 000-18zM12 3v18M12 8h7.5M12 12h9M12 16h7.5",
  die: "M7 4h10a3 3 0 013 3v10a3 3 0 01-3 3H7a3 3 0 01-3-3V7a3 3 0 013-3zM8.5 8.5h.01M12 12h.01M15.5 15.5h.01",
  bolt: "M13 3L5 13.5h6L10 21l9-11h-6z",
  sheet: "M6 3h9l4 4v14H6zM9.5 12h6M9.5 16h6M9.5 8h2",
  people: "M9 11a3.5 3.5 0 100-7 3.5 3.5 0 000 7zM2.5 20a6.5 6.5 0 0113 0M16 4.5a3.5 3.5 0 010 6.5M18.5 14.5a6.5 6.5 0 013 5.5",
  call: "M4 5h16v11h-8l-4.5 4v-4H4z",
  clock: "M12 3a9 9 0 100 18 9 9 0 000-18zM12 7v5l3.5 2",
  hidden: "M3 10c2.5 3.5 5.5 5 9 5s6.5-1.5 9-5M12 15v3.5M6.5 13.5l-2 3M17.5 13.5l2 3",
  link: "M10 14l4-4M8.5 10.5L6 13a3.5 3.5 0 005 5l2.5-2.5M15.5 13.5L18 11a3.5 3.5 0 00-5-5l-2.5 2.5",
  download: "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 20h14",
  upload: "M12 16V5M7.5 9L12 4.5 16.5 9M5 20h14",
  more: "M4 7h16M4 12h16M4 17h16",
};

export function icon(name) {
  return h("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": true }, h("path", { d: PATHS[name] }));
}
