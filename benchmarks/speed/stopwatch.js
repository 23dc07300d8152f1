// Runs `action`, and reports the seconds until the last paint of the whole page, and of the window.
const [action, done] = arguments;
const QUIET_MS = 400;
if (!window.pendingCallbacks) {
  const pending = (window.pendingCallbacks = new Set());
  const send = window.fetch;
  window.fetch = (address, options) => {
    const response = send(address, options);
    if (String(address).includes("_dash-update-component")) {
      pending.add(response);
      const read = (answer) => answer.clone().arrayBuffer();
      response.then(read).finally(() => pending.delete(response));
    }
    return response;
  };
}

function menu(name) {
  scrollTo(0, 0);
  document.getElementById(`menu-${name}`).click();
}
// What an operator acts on is in the window.
const reach = (element) => element?.scrollIntoView({ block: "center" });
function set(id, props) {
  reach(document.getElementById(typeof id === "string" ? id : JSON.stringify(id)));
  window.dash_clientside.set_props(id, props);
}
// To a tenth of the axis, at another place in each round.
function zoom(chart, round) {
  const plot = document.querySelector(`#chart-${chart} .js-plotly-plot`);
  reach(plot);
  const axis = plot._fullLayout.xaxis;
  const [start, end] = (plot.wholeRange ??= axis.range.map((edge) => axis.r2l(edge)));
  const at = (share) => axis.l2r(start + (share + round / 10) * (end - start));
  Plotly.relayout(plot, { "xaxis.range[0]": at(0.1), "xaxis.range[1]": at(0.2) });
}

function isInWindow(node) {
  const { top, bottom } = node.getBoundingClientRect?.() ?? {};
  return bottom > 0 && top < innerHeight;
}

const started = performance.now();
let painted = started;
let paintedInWindow = started;
let frames = 0;
let quietChecks = 0;
const observer = new MutationObserver((changes) => {
  frames += 1;
  quietChecks = 0;
  // A timer set within a frame's callback runs once that frame is painted.
  requestAnimationFrame(() =>
    setTimeout(() => {
      painted = performance.now();
      const cards = new Set(changes.map(({ target }) => target.closest?.(".card") ?? target));
      if ([...cards].some(isInWindow)) paintedInWindow = painted;
      frames -= 1;
    }),
  );
});
const watched = { subtree: true, childList: true, characterData: true, attributeFilter: ["d", "href"] };
observer.observe(document.getElementById("page"), watched);
eval(action);
const timer = setInterval(() => {
  quietChecks = frames || window.pendingCallbacks.size ? 0 : quietChecks + 1;
  if (quietChecks * 50 < QUIET_MS) return;
  clearInterval(timer);
  observer.disconnect();
  done([painted, paintedInWindow].map((time) => (time - started) / 1000));
}, 50);
