// Bytes in use over time, stacked by kind.
class LoadPlot extends Plot {
  constructor(canvas) {
    super(canvas, () => [0, Math.max(state.space.height, bytesAt(state.space.peak), 1) * 1.04], false);
  }

  // The highest step under the pixel column at `x`, so that no spike is lost.
  highestStep(x) {
    const { load } = state.space;
    const steps = load.slice(stepAt(this.timeAt(x)), stepAt(this.timeAt(x + 0.999)) + 1);
    return steps.reduce((a, b) => (b.total > a.total ? b : a));
  }

  drawData() {
    const { context, left, width } = this;
    const columns = Array.from({ length: Math.max(width, 0) }, (_, i) => this.highestStep(left + i));
    const layers = ["constant", "parameter", "output", "temp"];
    for (; layers.length > 0; layers.pop()) {
      context.beginPath();
      context.moveTo(left, this.y(0));
      columns.forEach((step, i) => {
        const y = this.y(layers.reduce((sum, kind) => sum + step[kind], 0));
        context.lineTo(left + i, y);
        context.lineTo(left + i + 1, y);
      });
      context.lineTo(left + width, this.y(0));
      context.fillStyle = KIND_FILLS[layers.at(-1)];
      context.fill();
    }
    context.fillStyle = themeColor("quiet");
    const allocated = Math.round(this.y(state.space.height));
    for (let x = left; x < left + width; x += 8) context.fillRect(x, allocated, 4, 1);
    context.textAlign = "left";
    context.fillStyle = themeColor("ink");
    context.fillText(`allocated: ${formatBytes(state.space.height)}`, left + 6, allocated + 10);
    if (state.selected) {
      const { start, end } = state.selected;
      context.fillRect(this.x(start), this.y(0) - 4, Math.max(this.x(end) - this.x(start), 3), 4);
    }
  }

  tipAt(event) {
    const moment = this.momentAt(event);
    const step = state.space.load[stepAt(moment)];
    const parts = isBare ? [] : KINDS.filter((kind) => step[kind] > 0);
    return [`${formatMoment(moment)}: ${formatBytes(step.total)}`,
      ...parts.map((kind) => `${kind}: ${formatBytes(step[kind])}`)].join("\n");
  }

  click(event) {
    update({ moment: this.momentAt(event) });
  }
}

// Each array as a rectangle of time and addresses.
class MapPlot extends Plot {
  constructor(canvas) {
    super(canvas, () => [state.view.y0, state.view.y1], true);
  }

  // Cut to just beyond the view, since a deep zoom would overflow the canvas.
  boxOf(array) {
    const x = Math.max(this.x(array.start), this.left - 4);
    const y = Math.max(this.y(array.y + array.bytes), this.top - 4);
    const right = Math.min(this.x(array.end), this.left + this.width + 4);
    return [x, y, right - x, Math.min(this.y(array.y), this.top + this.height + 4) - y];
  }

  drawData() {
    const { context } = this;
    // Whole pixels keep thin arrays from blending, and a gap parts thick ones.
    const ratio = devicePixelRatio;
    const snap = (from, length) => {
      const first = Math.round(from * ratio);
      const pixels = Math.max(Math.round((from + length) * ratio) - first, 1);
      return [first / ratio, pixels / ratio - (length > 4 ? 1 : 0)];
    };
    context.textAlign = "left";
    for (const array of state.space.members) {
      const [x, y, width, height] = this.boxOf(array);
      if (width <= 0 || height <= 0) continue;
      context.globalAlpha = !state.query || matchesQuery(array) ? 1 : 0.15;
      context.fillStyle = array.fill;
      const [left, across] = snap(x, width);
      const [top, down] = snap(y, height);
      context.fillRect(left, top, across, down);
      if (height < 15 || width < 50) continue;
      const label = [`${array.name}  ${array.shape}`, array.name].find(
        (text) => context.measureText(text).width < width - 14);
      context.fillStyle = "#10151c";
      if (label) context.fillText(label, x + 8, y + height / 2);
    }
    context.globalAlpha = 1;
    if (!state.selected) return;
    const [x, y, width, height] = this.boxOf(state.selected);
    context.strokeStyle = themeColor("ink");
    context.lineWidth = 2;
    if (width > 0 && height > 0) context.strokeRect(x, y, Math.max(width - 1, 2), Math.max(height - 1, 2));
  }

  arrayAt(event) {
    const [moment, bytes] = [this.momentAt(event), this.bytesAt(event.offsetY)];
    return state.space.members.find((a) => isLive(a, moment) && a.y <= bytes && bytes < a.y + a.bytes);
  }

  tipAt(event) {
    const array = this.arrayAt(event);
    return array ? describe(array) : "";
  }

  click(event) {
    update({ moment: this.momentAt(event), selected: this.arrayAt(event) ?? null });
  }
}

function startPlots() {
  const plots = [new LoadPlot(byId("load")), new MapPlot(byId("map"))];
  let isPending = false;
  const redraw = () => {
    if (isPending) return;
    isPending = true;
    requestAnimationFrame(() => {
      isPending = false;
      plots.forEach((plot) => plot.draw());
      performance.mark("drawn");
    });
  };
  watch(["view", "moment", "selected", "query", "theme"], redraw);
  addEventListener("resize", redraw);

  byId("kind-legend").append(...KINDS.map((kind) => make("span", {}, swatch(KIND_FILLS[kind]), kind)));
  byId("to-peak").onclick = () => update({ moment: state.space.peak, view: wholeView() });
  byId("reset").onclick = () => update({ view: wholeView() });
  const region = byId("region");
  region.append(new Option("temp only"), new Option("all allocations"));
  region.onchange = () => {
    const showsAllAllocations = region.selectedIndex === 1;
    update({ showsAllAllocations, view: wholeView(state.space, showsAllAllocations) });
  };
  watch(["showsAllAllocations"], () => (region.selectedIndex = Number(state.showsAllAllocations)));
}
