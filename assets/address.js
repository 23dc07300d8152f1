// The address holds the view. See app/address.py.
(() => {
  // What follows the operator from page to page. The rest of a query belongs to its own page.
  const CARRIED = ["dataset", "from", "to"];
  let shown = null;
  let lastRedraw;

  function carriedQuery() {
    const all = [...new URLSearchParams(location.search)];
    return new URLSearchParams(all.filter(([key]) => CARRIED.includes(key)));
  }

  function open(query, isShown) {
    const address = `${location.pathname}?${query}`;
    if (address === location.pathname + location.search) return;
    if (isShown) shown = address;
    history.pushState({}, "", address);
    // dcc.Location hears of a new address only through this event.
    window.dispatchEvent(new CustomEvent("_dashprivate_pushstate"));
  }

  function pointMenu() {
    const carried = carriedQuery();
    const point = ({ id, pathname }) =>
      window.dash_clientside.set_props(id, { href: pathname + (carried.size ? `?${carried}` : "") });
    document.querySelectorAll("[id^=onward-]").forEach(point);
    for (const link of document.querySelectorAll("#menu a")) {
      const isCurrent = link.pathname === location.pathname;
      point(link);
      if (isCurrent) document.title = `${link.textContent} · GridLens`;
      link.ariaCurrent = isCurrent ? "page" : null;
    }
  }

  window.dash_clientside = Object.assign(window.dash_clientside || {}, {
    address: {
      follow(_path, _search, redraw) {
        const { pathname: path, search } = location;
        const isNew = shown !== path + search || redraw !== lastRedraw;
        [shown, lastRedraw] = [path + search, redraw];
        pointMenu();
        return isNew ? { path, search, redraw } : window.dash_clientside.no_update;
      },

      change({ changes, isShown }, datasetId) {
        const query = new URLSearchParams(location.search);
        for (const [key, value] of Object.entries({ dataset: datasetId, ...changes })) {
          if (value == null) query.delete(key);
          else query.set(key, value);
        }
        open(query, isShown);
      },

      chooseDataset(chosenId, shownId) {
        if (chosenId === shownId) return;
        const query = carriedQuery();
        query.set("dataset", chosenId);
        open(query, false);
      },
    },
  });

  // A report covers what the page shows at the moment of the click.
  document.addEventListener("click", (event) => {
    const link = event.target.closest("#report");
    if (link) link.search = location.search;
  });
})();
