// The report, and the selection that all views share.
const [report, strings] = JSON.parse(document.getElementById("data").textContent);
const isBare = report.spaces.length === 0;

const KINDS = ["parameter", "output", "constant", "temp"];
const ROLES = Object.keys(report.role_labels);
const ROLE_FILLS = {
  argument: "#7ea6e0", output: "#6cc3a0", constant: "#a9b1bd", residual: "#e88a8a",
  gradient: "#b79ae0", stacked: "#e3cb62", working: "#f0a860", gathered: "#6cc0d0",
};
const KIND_FILLS = { parameter: "#7ea6e0", output: "#6cc3a0", constant: "#a9b1bd", temp: "#f0a860" };
const TEMP_FILLS = ["#f0a860", "#e88a8a", "#b79ae0", "#e3cb62", "#6cc0d0", "#e59bc6", "#a8c873", "#c9a486"];

// An array holds its bytes from `start` up to, but not including, `end`.
const arrays = report.arrays
  .map(([name, kind, role, allocation, offset, bytes, unpadded, start, end, frame, ...texts]) => {
    const [shape, opName, source, scope] = texts.map((number) => strings[number]);
    const { color } = report.allocations[allocation];
    return {
      name, kind: KINDS[kind], role: ROLES[role], allocation, color, offset, bytes, unpadded, start, end, frame,
      shape, opName, source: isBare ? "" : source, scope,
    };
  })
  .filter((array) => array.bytes > 0 && array.start < array.end);

const state = {
  space: null, // See spaceOf().
  moment: 0,
  selected: null,
  query: "",
  showsAllAllocations: false,
  view: null, // The part of the map on screen: {t0, t1, y0, y1}.
  theme: null, // Replaced whenever the colors change.
};

const watchers = [];

// Calls `draw` whenever one of these parts of the state changes.
function watch(keys, draw) {
  watchers.push({ keys, draw });
}

function update(changes) {
  const changed = Object.keys(changes).filter((key) => state[key] !== changes[key]);
  Object.assign(state, changes);
  for (const { keys, draw } of watchers) {
    if (keys.some((key) => changed.includes(key))) draw();
  }
}

function isLive(array, moment = state.moment) {
  return array.start <= moment && moment < array.end;
}

function matchesQuery(array) {
  array.text ??= [array.name, array.kind, array.role, array.shape, array.source, array.opName].join(" ").toLowerCase();
  return state.query.split(" ").every((word) => array.text.includes(word));
}

// The bytes in use, by kind, from each moment at which they change.
function loadOf(members) {
  const changes = new Map();
  const add = (time, kind, bytes) => {
    if (!changes.has(time)) changes.set(time, { parameter: 0, output: 0, constant: 0, temp: 0 });
    changes.get(time)[kind] += bytes;
  };
  for (const array of members) {
    add(array.start, array.kind, array.bytes);
    add(array.end, array.kind, -array.bytes);
  }
  if (members.length === 0) [0, 1].forEach((time) => add(time, "temp", 0));
  let previous = null;
  return [...changes].sort((a, b) => a[0] - b[0]).map(([time, step]) => {
    if (previous) for (const kind of KINDS) step[kind] += previous[kind];
    const total = step.parameter + step.output + step.constant + step.temp;
    return (previous = Object.assign(step, { time, total }));
  });
}

// Temporaries of one source line share a color, or of one shape if lines are few.
function paint(members, peak) {
  const weights = new Map();
  const lines = new Set(members.filter((array) => array.kind === "temp").map((array) => array.source));
  const keyOf = (array) => (isBare ? array.name : lines.size > 2 ? array.source : array.shape);
  for (const array of members) {
    if (array.kind !== "temp") continue;
    weights.set(keyOf(array), (weights.get(keyOf(array)) ?? 0) + (isLive(array, peak) ? array.bytes : 0));
  }
  const ranks = new Map([...weights].sort((a, b) => b[1] - a[1]).map(([key], rank) => [key, rank]));
  for (const array of members) {
    array.fill = array.kind === "temp" ? TEMP_FILLS[ranks.get(keyOf(array)) % TEMP_FILLS.length] : KIND_FILLS[array.kind];
  }
}

// Stacks a color's allocations on one axis, temp lowest, and places its arrays.
function stack(members, color) {
  const rank = ({ kind }) => ["temp", "output", "parameter", "constant"].findIndex((k) => kind.startsWith(k));
  const own = report.allocations.filter((a) => a.color === color && rank(a) >= 0);
  let height = 0;
  let tempHeight = 0;
  for (const allocation of own.sort((a, b) => rank(a) - rank(b))) {
    allocation.base = height;
    height += allocation.bytes;
    if (allocation.kind === "temp") tempHeight = height;
  }
  for (const array of members) array.y = report.allocations[array.allocation].base + array.offset;
  return { height, tempHeight };
}

const spaces = new Map();

function spaceOf(color) {
  if (!spaces.has(color)) {
    const members = arrays.filter((array) => array.color === color);
    const load = loadOf(members);
    const peak = report.spaces.find((space) => space.color === color)?.peak.slot ??
      load.reduce((a, b) => (b.total > a.total ? b : a)).time;
    paint(members, peak);
    spaces.set(color, { color, members, load, peak, ...stack(members, color) });
  }
  return spaces.get(color);
}

// The index of the step of the load that holds at `time`.
function stepAt(time) {
  const { load } = state.space;
  let low = 0;
  for (let high = load.length; high - low > 1; ) {
    const middle = (low + high) >> 1;
    if (load[middle].time <= time) low = middle;
    else high = middle;
  }
  return low;
}

function bytesAt(time) {
  return state.space.load[stepAt(time)].total;
}

// Innermost first.
function framesOf(array) {
  const frames = [];
  for (let id = array.frame; id !== null && id >= 0; id = report.frames[id].parent) frames.push(report.frames[id]);
  return frames;
}

function wholeView(space = state.space, showsAll = state.showsAllAllocations) {
  const y1 = Math.max(showsAll ? space.height : space.tempHeight, 1);
  return { t0: space.load[0].time, t1: space.load.at(-1).time, y0: 0, y1 };
}

function showSpace(color) {
  const space = spaceOf(color);
  const showsAllAllocations = space.tempHeight < space.height / 50;
  const largest = (list) => list.reduce((a, b) => (a && a.bytes >= b.bytes ? a : b), null);
  const live = space.members.filter((array) => isLive(array, space.peak));
  update({
    space, showsAllAllocations, moment: space.peak, view: wholeView(space, showsAllAllocations),
    selected: largest(live.filter((array) => array.y < space.tempHeight)) ?? largest(live),
  });
}

// Moves the moment and the map, if that is what it takes to show the array.
function select(array) {
  if (array.color !== state.space.color) showSpace(array.color);
  const showsAllAllocations = state.showsAllAllocations || array.y >= state.space.tempHeight;
  const { t0, t1, y0, y1 } = state.view;
  const isOnScreen = array.start < t1 && array.end > t0 && array.y < y1 && array.y + array.bytes > y0;
  update({
    selected: array, showsAllAllocations,
    moment: isLive(array) ? state.moment : array.start,
    view: isOnScreen ? state.view : wholeView(state.space, showsAllAllocations),
  });
}
