// Elements are built from nodes, never from markup, so users' text stays text.
function byId(id) {
  return document.getElementById(id);
}

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function swatch(fill) {
  return make("span", { className: "swatch", style: `background:${fill}` });
}

function formatBytes(bytes) {
  let unit = 0;
  for (; bytes >= 1023.5; unit++) bytes /= 1024;
  const figure = bytes >= 100 ? Math.round(bytes) : Number(bytes.toPrecision(3));
  return `${figure} ${["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"][unit]}`;
}

// Intl would do this too, but is slow to start.
function formatCount(count) {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

function formatShare(part, whole) {
  const share = (100 * part) / (whole || 1);
  return `${share.toFixed(share < 9.95 ? 1 : 0)}%`;
}

function formatLife(array) {
  return `${array.start}–${array.end - 1}`;
}

function formatMoment(moment) {
  return `${isBare ? "time" : "slot"} ${formatCount(moment)}`;
}

function baseName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}

function describe(array) {
  return [array.name, `${formatBytes(array.bytes)}  ${array.shape}`, array.source].join("\n").trim();
}

function showTip(event, text) {
  const tip = byId("tip");
  tip.hidden = !text;
  if (!text) return;
  tip.textContent = text;
  tip.style.left = "0";
  const beside = (at, size, limit) => (at + 14 + size < limit ? at + 14 : Math.max(at - 14 - size, 0));
  const { offsetWidth, offsetHeight } = tip;
  tip.style.left = `${beside(event.clientX, offsetWidth, innerWidth)}px`;
  tip.style.top = `${beside(event.clientY, offsetHeight, innerHeight)}px`;
}

// A canvas needs the color that a variable of the style sheet resolves to.
function themeColor(name) {
  const probe = byId("data");
  probe.style.color = `var(--${name})`;
  return getComputedStyle(probe).color;
}
