// The headline, the totals and the findings; and what starts the page.
const PLAN_NAMES = { xla: "XLA's plan", stored: "the stored plan", ours: "our plan" };

function drawHeader() {
  document.title = `${report.module} · xla-lite`;
  const needs = `${report.module} needs ${report.estimate ? "about " : ""}`;
  const where = report.devices > 1 ? `per device on ${formatCount(report.devices)} devices` : "of device memory";
  byId("headline").textContent = isBare
    ? `${report.module}, packed into ${formatBytes(report.allocations[0].bytes)}`
    : `${needs}${formatBytes(report.device_bytes)} ${where}`;
  byId("subtitle").textContent = isBare ? report.notes.join(" ") : [
    ...report.host_memory.map((amount) => `and ${amount}`),
    `under ${PLAN_NAMES[report.plan]}`, `backend ${report.backend}`,
    `${formatCount(report.instructions)} instructions`, baseName(report.file),
  ].filter(Boolean).join(" · ");

  const note = (text, className = "") => byId("notes").append(make("p", { className }, text));
  if (report.unsafe) note(`The plan in the file is unsafe: ${report.unsafe}`, "alert");
  if (report.budget) {
    const { fits, bytes } = report.budget;
    note(`${fits ? "Within" : "Over"} the budget of ${formatBytes(bytes)}.`, fits ? "" : "alert");
  }
  if (!isBare) report.notes.forEach((text) => note(text));
}

// Each part is its bytes, its color and its label.
function drawBar(bar, legend, parts) {
  for (const [bytes, fill, label] of parts) {
    if (bytes === 0) continue;
    const title = `${label}: ${formatShare(bytes, report.device_bytes)}`;
    bar.append(make("div", { style: `flex:${bytes} 0 2px;background:${fill}`, title }));
    legend.append(make("span", {}, swatch(fill), make("b", {}, formatBytes(bytes)), ` ${label}`));
  }
}

function drawRoles() {
  const parts = ROLES.map((role) => [report.roles[role], ROLE_FILLS[role], report.role_labels[role]]);
  drawBar(byId("roles"), byId("role-legend"), parts.sort((a, b) => b[0] - a[0]));
}

function drawCauses() {
  const { fixed, needed, order, packing, padding, any_order: anyOrder } = report.breakdown;
  const floor = anyOrder === undefined ? "" : ` (any order: ${formatBytes(anyOrder)})`;
  drawBar(byId("causes"), byId("cause-legend"), [
    [fixed, KIND_FILLS.parameter, "arguments, outputs and constants"],
    [needed, KIND_FILLS.temp, `temporary arrays needed at the same time${floor}`],
    [order, "#e2656b", "lost to the order of operations"],
    [packing, "#b79ae0", "lost to gaps between arrays"],
  ]);
  if (padding > 0) byId("cause-legend").append(`${formatBytes(padding)} of all that is tile padding`);
}

function drawPlans() {
  const parts = ["parameters", "outputs", "aliased", "constants", "temp", "total"];
  const row = (tag, cells, className = "") => make("tr", { className }, ...cells.map((cell) => make(tag, {}, cell)));
  byId("plans").append(row("th", ["", ...parts]));
  for (const [plan, name] of Object.entries(PLAN_NAMES)) {
    const bytes = plan === "ours" ? report.device : report[plan]?.device;
    if (!bytes) continue;
    const cells = [name, ...parts.map((part) => formatBytes(bytes[part]))];
    byId("plans").append(row("td", cells, plan === report.plan ? "judged" : ""));
  }
  byId("floor").textContent = report.floor_sentence;
}

function showFinding(finding) {
  const names = new Set(finding.arrays);
  const array = arrays.find((a) => a.name === finding.instruction) ?? arrays.find((a) => names.has(a.name));
  if (finding.kind === "order") showSpace(0);
  else if (array) select(array);
}

function drawFindings() {
  byId("findings").append(...report.findings.map((finding) =>
    make("div", {
      className: "finding",
      tabIndex: 0,
      onclick: () => showFinding(finding),
      onkeydown: (event) => event.key === "Enter" && showFinding(finding),
    },
    make("div", {},
      make("b", { className: finding.saves ? "saves" : "" }, (finding.saves ? "−" : "") + formatBytes(finding.bytes)),
      make("p", { className: "quiet" }, finding.kind)),
    make("div", {},
      make("p", {}, finding.message),
      make("p", { className: "quiet" }, `${finding.advice} `, make("code", {}, baseName(finding.source ?? "")))))));
  if (report.findings.length === 0) byId("findings").append(make("p", { className: "quiet" }, "None."));
}

function drawAdvice() {
  byId("advice").append(make("p", {}, make("b", {}, "To do: "), report.to_do));
  if (!report.steps_sentence) return;
  const step = ({ finding, device_bytes: bytes }) =>
    make("li", {}, make("b", {}, `Down to about ${formatBytes(bytes)}: `), `${finding.message} ${finding.advice}`);
  byId("advice").append(make("p", {}, report.steps_sentence), make("ol", {}, ...report.steps.map(step)));
}

function startControls() {
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  prefersDark.onchange = () => update({ theme: {} });
  byId("theme").onclick = () => {
    const { style } = document.documentElement;
    const isDark = style.colorScheme ? style.colorScheme === "dark" : prefersDark.matches;
    style.colorScheme = isDark ? "light" : "dark";
    update({ theme: {} });
  };
  const space = byId("space");
  space.hidden = report.spaces.length < 2;
  space.append(...report.spaces.map(({ name, color }) => new Option(name, color)));
  space.onchange = () => showSpace(Number(space.value));
  watch(["space"], () => (space.value = state.space.color));
}

function start() {
  document.body.classList.toggle("bare", isBare);
  drawHeader();
  if (!isBare) {
    drawAdvice();
    drawRoles();
    if (report.breakdown) drawCauses();
    else byId("causes").hidden = true;
    drawPlans();
    drawFindings();
    startFlame();
  }
  startControls();
  startPlots();
  startTable();
  showSpace(0);
}
