// The arrays live at the chosen moment, as a flame graph that hangs downwards.
const FLAME_ROW = 22;

// The labels from the root to an array, under each grouping.
const FLAME_PATHS = {
  stack(array) {
    const frames = framesOf(array).reverse();
    if (frames.length === 0 || array.kind === "parameter") return [array.source];
    return frames.map((frame) => `${baseName(frame.file)}:${frame.line} in ${frame.function.replaceAll(".<locals>", "")}`);
  },
  source: (array) => [array.source, array.shape],
  scope: (array) => array.scope.split(/\/(?![^(]*\))/),
  role: (array) => [report.role_labels[array.role], array.source],
  shape: (array) => [array.shape, array.source],
};

function flameTree() {
  const pathOf = FLAME_PATHS[byId("grouping").value];
  const node = (label, parent) => ({ label, parent, bytes: 0, count: 0, children: new Map() });
  const root = node("all", null);
  for (const array of state.space.members) {
    if (!isLive(array)) continue;
    let at = root;
    for (const key of [...pathOf(array), array]) {
      if (!at.children.has(key)) at.children.set(key, node(key.name ?? key, at));
      at = at.children.get(key);
    }
    at.array = array;
    for (; at; at = at.parent) {
      at.bytes += array.bytes;
      at.count++;
      at.fill = (at.fill ?? array.fill) === array.fill ? array.fill : "#c5ccd6";
    }
  }
  return root;
}

function flameBar(node, root, depth, left, width) {
  const tip = node.array ? describe(node.array)
    : `${node.label}\n${formatBytes(node.bytes)}, ${formatShare(node.bytes, root.bytes)}, buffers: ${formatCount(node.count)}`;
  return make("div", {
    style: `top:${depth * FLAME_ROW}px;left:${left}%;width:${width}%;background:${node.fill ?? "#c5ccd6"}`,
    onclick: () => (node.array ? select(node.array) : drawFlame(root, node)),
    onpointermove: (event) => showTip(event, tip),
    node,
  }, width > 2.5 ? `${node.label} · ${formatBytes(node.bytes)}` : "");
}

// `focus` and the bars above it take the full width.
function drawFlame(root, focus = root) {
  const bars = [];
  const above = [];
  for (let node = focus.parent; node; node = node.parent) above.unshift(node);
  above.forEach((node, depth) => bars.push(flameBar(node, root, depth, 0, 100)));
  let rows = 0;
  const place = (node, depth, left, width) => {
    bars.push(flameBar(node, root, depth, left, width));
    rows = Math.max(rows, depth + 1);
    for (const child of [...node.children.values()].sort((a, b) => b.bytes - a.bytes)) {
      const share = (100 * child.bytes) / focus.bytes;
      if (share < 0.25) break;
      place(child, depth + 1, left, share);
      left += share;
    }
  };
  place(focus, above.length, 0, 100);
  byId("flame").replaceChildren(...bars);
  byId("flame").style.height = `${rows * FLAME_ROW}px`;
  markFlame();
}

// Outlines the narrowest bar that holds the selected array.
function markFlame() {
  const { selected } = state;
  const holders = new Set();
  if (selected) {
    let node = byId("flame").firstChild.node;
    for (const key of [...FLAME_PATHS[byId("grouping").value](selected), selected]) {
      holders.add((node = node?.children.get(key)));
    }
  }
  const bars = [...byId("flame").children];
  const deepest = bars.findLast((bar) => holders.has(bar.node) && isLive(selected));
  for (const bar of bars) bar.classList.toggle("chosen", bar === deepest);
}

function startFlame() {
  const rebuild = () => {
    const where = state.moment === state.space.peak ? "The peak" : "In use";
    byId("flame-title").textContent = `${where}: ${formatBytes(bytesAt(state.moment))} at ${formatMoment(state.moment)}`;
    drawFlame(flameTree());
  };
  if (report.frames.length === 0) byId("grouping").value = "scope";
  byId("grouping").onchange = rebuild;
  byId("flame").onpointerleave = (event) => showTip(event, "");
  watch(["space", "moment"], rebuild);
  watch(["selected"], markFlame);
}
