// Hands a table to app/table_export.py, sorted and filtered as it is shown.
(() => {
  function gridCells(grid) {
    const api = window.dash_ag_grid.getApi(grid.id);
    const columns = api
      .getAllDisplayedColumns()
      .map((column) => column.getColDef())
      .filter((column) => column.field && !column.cellRenderer);
    const data = [];
    api.forEachNodeAfterFilterAndSort((row) => data.push(columns.map((c) => row.data[c.field] ?? null)));
    return { columns: columns.map((column) => column.headerName), data };
  }

  function plainCells(table) {
    const [head, ...rows] = [...table.rows].map((row) => [...row.cells].map((cell) => cell.textContent));
    const asNumber = (text) => (/^[-+]?(0|[1-9][\d,]*)(\.\d+)?$/.test(text) ? Number(text.replaceAll(",", "")) : text);
    return { columns: head, data: rows.map((row) => [row[0], ...row.slice(1).map(asNumber)]) };
  }

  document.addEventListener("click", (event) => {
    const button = event.target.closest(".save-csv, .save-xlsx");
    if (!button) return;
    const holder = button.closest(".savable");
    const table = holder.firstElementChild;
    const { saved, caveat } = holder.dataset;
    const cells = saved ? JSON.parse(saved) : (table.rows ? plainCells : gridCells)(table);
    const source = window.gridlens.source();
    const about = {
      Table: holder.closest(".card")?.querySelector("h2, summary")?.textContent ?? "Table",
      Dataset: source.name,
      Period: source.period,
      Note: [source.note, caveat].filter(Boolean).join(". "),
    };
    const format = button.matches(".save-csv") ? "csv" : "xlsx";
    window.dash_clientside.set_props("table-to-save", { data: { ...cells, about, format, at: Date.now() } });
  });
})();
