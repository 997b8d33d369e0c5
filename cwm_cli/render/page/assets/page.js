// The page's behaviour: playing, pointing, selecting a cluster, and sorting tables.

function element(name, parent, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(name), properties));
}

// A film's legend and panels, showing one frame.
class Figure {
  constructor(root) {
    this.root = root;
    this.film = payload.films[root.dataset.film];
    this.plots = [];
    this.film.legend.forEach((key) => this.addKey(key));
    const { rows, panels } = this.film;
    const stage = root.querySelector(".stage");
    const total = rows.reduce((sum, [height]) => sum + height, 0);
    const neighbours = rows.flatMap(([, , indices]) => indices.map((index) => panels[index]));
    stage.style.setProperty("--rows", rows.length);
    for (const [height, columns, indices] of rows) {
      const line = element("div", stage, { className: "row" });
      line.style.setProperty("--share", height / total);
      line.style.setProperty("--columns", columns);
      const beside = indices.map((index) => panels[index]);
      for (const index of indices) this.plots[index] = new Plot(panels[index], line, neighbours, beside);
      for (let spare = indices.length; spare < columns; spare++) element("div", line, { className: "plot" });
    }
    this.index = this.film.frames.length - 1;
  }

  addKey({ label, sample, width, cluster }) {
    const key = element(cluster === null ? "span" : "button", this.root.querySelector(".legend"));
    if (cluster !== null) key.dataset.cluster = cluster;
    if (width) {
      const canvas = element("canvas", key, { style: `width:${width}px;height:14px` });
      new Surface(canvas, width, 14).paint(sample);
    } else key.className = "heading";
    key.append(label);
  }

  draw() {
    const { marks } = this.film.frames[this.index];
    this.plots.forEach((plot, index) => plot.draw(marks[index]));
  }
}

class Player extends Figure {
  constructor(root) {
    super(root);
    const find = (selector) => root.querySelector(selector);
    Object.assign(this, { button: find(".play"), slider: find("input"), caption: find(".caption") });
    this.last = this.slider.max = this.index;
    this.timer = null;
    const { inset, panels } = this.film;
    if (inset !== null) this.plots[inset] = new Plot(panels[inset], find("aside"));
    if (payload.readout) this.readout = new Readout(find(".readout"), this);
    this.button.onclick = () => this.toggle();
    find(".back").onclick = () => this.seek(this.index - 1);
    find(".forward").onclick = () => this.seek(this.index + 1);
    this.slider.oninput = () => this.seek(this.slider.valueAsNumber);
    addEventListener("keydown", (event) => this.press(event));
  }

  draw() {
    super.draw();
    this.slider.value = this.index;
    this.slider.ariaValueText = this.caption.textContent = this.film.frames[this.index].caption;
    this.readout?.draw();
  }

  press(event) {
    const actions = {
      " ": () => this.toggle(),
      ArrowLeft: () => this.seek(this.index - 1),
      ArrowRight: () => this.seek(this.index + 1),
      Home: () => this.seek(0),
      End: () => this.seek(this.last),
    };
    const { top, bottom } = this.root.getBoundingClientRect();
    const isInSight = bottom > 0 && top < innerHeight;
    const pressesButton = event.key === " " && event.target.matches("button, summary");
    const isShortcut = event.altKey || event.ctrlKey || event.metaKey;
    if (!actions[event.key] || !isInSight || pressesButton || isShortcut) return;
    event.preventDefault();
    actions[event.key]();
  }

  seek(index) {
    this.pause();
    this.index = Math.min(Math.max(index, 0), this.last);
    this.draw();
  }

  toggle() {
    if (this.timer !== null) this.pause();
    else this.playFrom(this.index === this.last ? 0 : this.index);
  }

  playFrom(index) {
    this.seek(index);
    if (index === this.last) return;
    this.timer = setTimeout(() => this.playFrom(index + 1), this.film.durations[index]);
    this.button.textContent = "Pause";
  }

  pause() {
    clearTimeout(this.timer);
    this.timer = null;
    this.button.textContent = "Play";
  }
}

// The prediction at the probe nearest to the pointer.
class Readout {
  constructor(root, player) {
    this.root = root;
    this.curve = new Plot(payload.readout, root.querySelector(".curve"));
    new ResizeObserver(() => player.draw()).observe(root); // a resized plot loses what is drawn over it
    player.plots.forEach((plot) => {
      plot.canvas.onpointermove = plot.canvas.onpointerdown = (event) => {
        if (this.point(plot, event)) player.draw();
      };
    });
  }

  static probesOf(plot) {
    return plot.marks.find((mark) => mark.type === "Probes");
  }

  // Whether the pointer has reached another probe.
  point(plot, { offsetX, offsetY }) {
    const probes = Readout.probesOf(plot);
    if (!probes) return false;
    const ys = probes.y && shares(probes.y);
    const distances = shares(probes.x).map((x, index) =>
      Math.hypot(plot.surface.x(x) - offsetX, ys ? plot.surface.y(ys[index]) - offsetY : 0),
    );
    const index = distances.indexOf(Math.min(...distances.filter(Number.isFinite)));
    if (index < 0 || (plot === this.plot && index === this.index)) return false;
    Object.assign(this, { plot, index });
    return true;
  }

  draw() {
    if (!this.plot) return;
    const probes = Readout.probesOf(this.plot);
    const numbers = Array.from(row(probes.numbers, this.index));
    this.root.querySelector(".place").textContent = payload.lists[probes.captions][this.index];
    this.root.classList.add("active");
    this.curve.draw();
    this.markPlace(probes);
    const facts = probes.heights ? this.drawDensity(probes, numbers) : this.drawClasses(numbers);
    const list = this.root.querySelector("dl");
    list.replaceChildren();
    for (const [name, value] of facts) {
      element("dt", list, { textContent: name });
      element("dd", list, { textContent: value });
    }
  }

  markPlace(probes) {
    const { surface } = this.plot;
    const x = shares(probes.x)[this.index];
    surface.stroke([x, x], [0, 1], theme.accent, 1);
    if (probes.y) surface.stroke([0, 1], Array(2).fill(shares(probes.y)[this.index]), theme.accent, 1);
  }

  drawClasses(probabilities) {
    const width = 1 / probabilities.length;
    probabilities.forEach((height, index) => {
      const [left, right] = [(index + 0.15) * width, (index + 0.85) * width];
      this.curve.surface.fill([left, left, right, right], [0, height, height, 0], theme.accent);
    });
    return payload.readout.classes.map((name, index) => [name, `${(100 * probabilities[index]).toFixed(1)}%`]);
  }

  drawDensity(probes, numbers) {
    const [start, end, lower, upper] = row(probes.span, this.index);
    const heights = [0, ...row(probes.heights, this.index), 0].map((height) => height / 270);
    const steps = heights.length - 3;
    const places = heights.map((_, index) => start + ((end - start) * Math.min(Math.max(index - 1, 0), steps)) / steps);
    const shade = (surface, xs, ys) => {
      surface.fill(xs, ys, `${theme.accent}40`);
      surface.stroke(xs, ys, theme.accent, 1.5);
    };
    shade(this.curve.surface, places, heights);
    this.curve.surface.stroke([Math.max(lower, 0), Math.min(upper, 1)], [0, 0], theme.ink, 3);
    if (!probes.y && this.plot.panel.y.label === payload.readout.x.label) {
      const x = shares(probes.x)[this.index];
      const reach = x > 0.85 ? -0.12 : 0.12;
      shade(this.plot.surface, heights.map((height) => x + reach * height), places);
    }
    const options = { maximumSignificantDigits: Math.min(payload.readout.digits, 17) };
    const [forecast, low, high] = numbers.map((value) => value.toLocaleString("en", options).replace("-", "−"));
    return [["Forecast", forecast], [payload.readout.band, `${low} to ${high}`]];
  }
}

function select(cluster) {
  selection.cluster = cluster;
  for (const button of document.querySelectorAll("[data-cluster]")) {
    button.ariaPressed = Number(button.dataset.cluster) === cluster;
  }
  figures.forEach((figure) => figure.draw());
}

function sortBy(heading) {
  const table = heading.closest("table");
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  const compare = (...lines) => {
    const [a, b] = lines.map((line) => line.cells[heading.cellIndex]);
    if (!a.textContent || !b.textContent) return !a.textContent - !b.textContent; // blanks go last
    const difference = a.dataset.value - b.dataset.value;
    if (!Number.isNaN(difference)) return sign * difference;
    return sign * a.textContent.localeCompare(b.textContent, "en", { numeric: true });
  };
  table.tBodies[0].append(...[...table.tBodies[0].rows].sort(compare));
  table.querySelectorAll("th").forEach((other) => (other.ariaSort = null));
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
}

const figures = [...document.querySelectorAll("[data-film]")].map((root) =>
  root.matches(".player") ? new Player(root) : new Figure(root),
);
for (const button of document.querySelectorAll("[data-cluster]")) {
  const cluster = Number(button.dataset.cluster);
  button.onclick = () => select(selection.cluster === cluster ? null : cluster);
}
for (const heading of document.querySelectorAll(".sortable th")) heading.onclick = () => sortBy(heading);
addEventListener("keydown", (event) => event.key === "Escape" && select(null));
select(null);
document.body.classList.add("ready");
