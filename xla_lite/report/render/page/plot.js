// A canvas with time across and bytes up, which the user can zoom and pan.
class Plot {
  static MARGIN = { left: 66, right: 8, top: 18, bottom: 22 };

  // `rangeOf()` gives the bytes shown, as [low, high].
  constructor(canvas, rangeOf, zoomsBytes) {
    Object.assign(this, { canvas, rangeOf, zoomsBytes, context: canvas.getContext("2d") });
    canvas.addEventListener("wheel", (event) => this.zoom(event), { passive: false });
    canvas.ondblclick = () => update({ view: wholeView() });
    canvas.onpointerleave = (event) => showTip(event, "");
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.drag = { x: event.offsetX, y: event.offsetY, view: state.view, hasMoved: false };
    };
    canvas.onpointermove = (event) => (this.drag ? this.pan(event) : showTip(event, this.tipAt(event)));
    canvas.onpointercancel = () => (this.drag = null);
    canvas.onpointerup = (event) => {
      if (this.drag && !this.drag.hasMoved) this.click(event);
      this.drag = null;
    };
  }

  x(time) {
    return this.left + ((time - state.view.t0) / (state.view.t1 - state.view.t0)) * this.width;
  }

  y(bytes) {
    return this.top + this.height * (1 - (bytes - this.low) / (this.high - this.low));
  }

  timeAt(x) {
    return state.view.t0 + ((x - this.left) / this.width) * (state.view.t1 - state.view.t0);
  }

  bytesAt(y) {
    return this.low + (1 - (y - this.top) / this.height) * (this.high - this.low);
  }

  momentAt(event) {
    const { t0, t1 } = state.view;
    return Math.floor(Math.min(Math.max(this.timeAt(event.offsetX), t0), Math.ceil(t1) - 1));
  }

  // Shows `view`, pushed back inside the whole.
  moveTo(view) {
    const whole = wholeView();
    const fit = (from, to, low, high) => {
      const length = Math.min(to - from, high - low);
      const start = Math.min(Math.max(from, low), high - length);
      return [start, start + length];
    };
    const [t0, t1] = fit(view.t0, view.t1, whole.t0, whole.t1);
    const [y0, y1] = fit(view.y0, view.y1, whole.y0, whole.y1);
    update({ view: { t0, t1, y0, y1 } });
  }

  zoom(event) {
    event.preventDefault();
    const pixels = (event.deltaY || event.deltaX) * (event.deltaMode ? 30 : 1);
    const scale = (from, to, pivot, least) => {
      const factor = Math.max(Math.exp(pixels / 400), least / (to - from));
      return [pivot + (from - pivot) * factor, pivot + (to - pivot) * factor];
    };
    const view = { ...state.view };
    [view.t0, view.t1] = scale(view.t0, view.t1, this.timeAt(event.offsetX), 4);
    if (this.zoomsBytes && !event.shiftKey) {
      [view.y0, view.y1] = scale(view.y0, view.y1, this.bytesAt(event.offsetY), 16);
    }
    this.moveTo(view);
  }

  pan(event) {
    const { x, y, view } = this.drag;
    this.drag.hasMoved ||= Math.hypot(event.offsetX - x, event.offsetY - y) > 3;
    if (!this.drag.hasMoved) return;
    showTip(event, "");
    const dt = this.timeAt(x) - this.timeAt(event.offsetX);
    const dy = this.zoomsBytes ? this.bytesAt(y) - this.bytesAt(event.offsetY) : 0;
    this.moveTo({ t0: view.t0 + dt, t1: view.t1 + dt, y0: view.y0 + dy, y1: view.y1 + dy });
  }

  draw() {
    const { canvas, context } = this;
    const { left, right, top, bottom } = Plot.MARGIN;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.font = `11px ${getComputedStyle(canvas).fontFamily}`;
    context.textBaseline = "middle";
    const width = canvas.clientWidth - left - right;
    Object.assign(this, { left, top, width, height: canvas.clientHeight - top - bottom });
    [this.low, this.high] = this.rangeOf();

    this.drawAxes();
    context.save();
    context.beginPath();
    context.rect(left, top, this.width, this.height);
    context.clip();
    this.drawData();
    context.restore();
    this.drawMoments();
  }

  drawAxes() {
    const { context, left, top, width, height, low, high } = this;
    const [rule, quiet] = [themeColor("rule"), themeColor("quiet")];
    const ticks = (from, to, step) => {
      const first = Math.ceil(from / step);
      return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, i) => (first + i) * step);
    };
    // Zoomed far in, labels count from the lowest tick, or all would read alike.
    const bytes = ticks(low, high, 2 ** Math.max(Math.ceil(Math.log2(((high - low) * 28) / height)), 0));
    const base = high - low < low / 20 ? bytes[0] : 0;
    context.textAlign = "right";
    for (const tick of bytes) {
      context.fillStyle = rule;
      context.fillRect(left, Math.round(this.y(tick)), width, 1);
      context.fillStyle = quiet;
      context.fillText(base && tick > base ? `+${formatBytes(tick - base)}` : formatBytes(tick), left - 6, this.y(tick));
    }
    const { t0, t1 } = state.view;
    const least = Math.max(((t1 - t0) * 80) / width, 1);
    const step = [1, 2, 5, 10].map((n) => n * 10 ** Math.floor(Math.log10(least))).find((n) => n >= least);
    context.textAlign = "center";
    for (const tick of ticks(t0, t1, step)) {
      if (this.x(tick) > left + width - 16) continue;
      context.fillRect(Math.round(this.x(tick)), top + height, 1, 4);
      context.fillText(formatCount(tick), this.x(tick), top + height + 13);
    }
  }

  drawMoments() {
    const { context, left, top, width, height } = this;
    const mark = (moment, color) => {
      const x = this.x(moment + 0.5);
      if (x < left || x > left + width) return;
      context.fillStyle = themeColor(color);
      context.fillRect(x - 0.75, top - 3, 1.5, height + 3);
      if (this.zoomsBytes) return;
      const label = `${moment === state.space.peak ? "peak" : formatMoment(moment)}: ${formatBytes(bytesAt(moment))}`;
      const half = context.measureText(label).width / 2 + 4;
      const centre = Math.min(Math.max(x, left + half), left + width - half);
      context.clearRect(centre - half, 0, 2 * half, top - 4);
      context.textAlign = "center";
      context.fillText(label, centre, top - 10);
    };
    mark(state.space.peak, "alert");
    if (state.moment !== state.space.peak) mark(state.moment, "accent");
  }
}
