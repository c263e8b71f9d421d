// A plain script, run before the first paint, so that a chosen theme never flashes.
try {
  const theme = JSON.parse(localStorage.getItem("dicewright.theme"));
  if (theme) document.documentElement.dataset.theme = theme;
} catch {
  // Storage is blocked: the system's theme stands.
}
