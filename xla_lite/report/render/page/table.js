// The searchable, sortable list of buffers, and the details of the selected one.
const PAGE_ROWS = 25;

// Each sorts by the array's `key`.
const COLUMNS = [
  { title: "Name", key: "name", width: 22, mono: true },
  { title: "Size", key: "bytes", width: 7, text: (a) => formatBytes(a.bytes), number: true },
  { title: "Unpadded", key: "unpadded", width: 7, text: (a) => formatBytes(a.unpadded), number: true,
    isShown: () => arrays.some((a) => a.unpadded !== a.bytes) },
  { title: "Offset", key: "offset", width: 9, text: (a) => formatCount(a.offset), number: true, isShown: () => isBare },
  { title: "Live", key: "start", width: 9, text: formatLife, number: true },
  ...[
    { title: "Role", key: "role", width: 7 },
    { title: "Shape", key: "shape", width: 14, mono: true },
    { title: "Source", key: "source", width: 18 },
    { title: "Op name", key: "opName", width: 26 },
  ].map((column) => ({ ...column, isShown: () => !isBare })),
];

function startTable() {
  const columns = COLUMNS.filter((column) => column.isShown?.() ?? true);
  const sum = columns.reduce((total, column) => total + column.width, 0);
  const order = { key: "bytes", sign: -1 };
  let shown = PAGE_ROWS;

  const row = (array) => {
    const cells = columns.map(({ key, text, number, mono }) => {
      const content = text?.(array) ?? array[key];
      return make("td", { className: number ? "number" : mono ? "mono" : "", title: content }, content);
    });
    cells[0].prepend(swatch(array.fill));
    return make("tr", {
      className: array === state.selected ? "chosen" : "",
      tabIndex: 0,
      onclick: () => select(array),
      onkeydown: (event) => event.key === "Enter" && select(array),
    }, ...cells);
  };

  const header = (column) => {
    const sort = () => {
      order.sign = order.key === column.key ? -order.sign : column.key === "bytes" ? -1 : 1;
      order.key = column.key;
      draw();
    };
    return make("th", {
      className: column.number ? "number" : "",
      style: `width:${(100 * column.width) / sum}%`,
      ariaSort: order.key !== column.key ? null : order.sign > 0 ? "ascending" : "descending",
    }, make("button", { type: "button", onclick: sort }, column.title));
  };

  const draw = () => {
    const { key, sign } = order;
    const onlyLive = byId("only-live").checked;
    const found = state.space.members
      .filter((array) => (!onlyLive || isLive(array)) && (!state.query || matchesQuery(array)))
      .sort((a, b) => sign * ((a[key] > b[key]) - (a[key] < b[key])));
    const rows = found.slice(0, shown);
    // One from further down is shown on top, rather than not at all.
    if (found.indexOf(state.selected) >= shown) rows.unshift(state.selected);
    const bytes = found.reduce((total, array) => total + array.bytes, 0);
    byId("count").textContent =
      `${formatCount(found.length)} of ${formatCount(state.space.members.length)}, ${formatBytes(bytes)} together`;
    byId("buffers").tHead.replaceChildren(make("tr", {}, ...columns.map(header)));
    byId("buffers").tBodies[0].replaceChildren(...rows.map(row));
    byId("more").hidden = found.length <= shown;
  };

  byId("more").onclick = () => {
    shown *= 4;
    draw();
  };
  byId("only-live").onchange = draw;
  byId("search").oninput = (event) => {
    const query = event.target.value.trim().toLowerCase();
    if (!query !== !state.query) byId("only-live").checked = !query;
    update({ query });
  };
  watch(["space", "moment", "selected", "query"], draw);
  watch(["space", "selected"], drawDetails);
}

function drawDetails() {
  const array = state.selected;
  if (!array) {
    byId("details").replaceChildren(make("p", { className: "quiet" }, "Click a buffer in the map or the table."));
    return;
  }
  const allocation = report.allocations[array.allocation];
  const padding = array.unpadded === array.bytes ? "" : `, ${formatBytes(array.unpadded)} without padding`;
  const fact = (title, ...lines) =>
    lines[0] ? [make("dt", {}, title), ...lines.map((line) => make("dd", {}, line))] : [];
  byId("details").replaceChildren(
    make("p", { className: "mono" }, swatch(array.fill), make("b", {}, array.name)),
    make("p", { className: "mono" }, array.shape),
    make("dl", {},
      ...fact("Size", `${formatBytes(array.bytes)} (${formatCount(array.bytes)} bytes)${padding}`),
      ...fact("Role", isBare ? "" : report.role_labels[array.role]),
      ...fact("Live", `${formatLife(array)}, ${isLive(array, state.space.peak) ? "" : "not "}at the peak`),
      ...fact("Lies at", `offset ${formatCount(array.offset)}`,
        isBare ? "" : `of allocation ${array.allocation} (${allocation.kind})`),
      ...fact("Op name", array.opName),
      ...fact("Source", array.source),
      ...fact("Stack, innermost first", ...framesOf(array).map((frame) =>
        make("code", { title: frame.file }, `${baseName(frame.file)}:${frame.line} `,
          make("span", { className: "quiet" }, frame.function))))));
}
