// Draws the panels and marks that Python packed. Positions arrive as shares of their axes.

const payload = JSON.parse(document.getElementById("payload").textContent);
const block = await inflate(payload.block);
const theme = Object.fromEntries(
  ["ink", "muted", "faint", "grid", "accent"].map((name) => [
    name,
    getComputedStyle(document.body).getPropertyValue(`--${name}`),
  ]),
);
const ARRAY_TYPES = { uint8: Uint8Array, int16: Int16Array, float32: Float32Array, float64: Float64Array };
const DIMMED = 0.12;
const selection = { cluster: null };

function inflate(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).arrayBuffer();
}

// One row of a packed array. An array of a single row serves for every row.
function row([type, offset, rows, columns], index = 0) {
  const Type = ARRAY_TYPES[type];
  return new Type(block, offset + (index % rows) * columns * Type.BYTES_PER_ELEMENT, columns);
}

function whole([type, offset, rows, columns]) {
  return new ARRAY_TYPES[type](block, offset, rows * columns);
}

function shares(array, index) {
  return Array.from(row(array, index), (step) => (step === payload.gap ? NaN : step / payload.steps));
}

function emphasis(cluster) {
  return selection.cluster === null || selection.cluster === cluster ? 1 : DIMMED;
}

// A canvas, and the rectangle on it that the unit square maps to.
class Surface {
  constructor(canvas, width, height) {
    canvas.width = Math.round(width * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    this.pen = canvas.getContext("2d");
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    this.pen.lineJoin = "round";
    Object.assign(this, { left: 0, top: 0, right: width, bottom: height, weight: 0.85 });
  }

  x(share) {
    return this.left + share * (this.right - this.left);
  }

  y(share) {
    return this.bottom - share * (this.bottom - this.top);
  }

  trace(xs, ys) {
    let isDown = false;
    this.pen.beginPath();
    xs.forEach((x, index) => {
      const isPoint = !Number.isNaN(x + ys[index]);
      if (isPoint) this.pen[isDown ? "lineTo" : "moveTo"](this.x(x), this.y(ys[index]));
      isDown = isPoint;
    });
  }

  stroke(xs, ys, color, width) {
    this.trace(xs, ys);
    Object.assign(this.pen, { strokeStyle: color, lineWidth: width }).stroke();
  }

  fill(xs, ys, color) {
    this.trace(xs, ys);
    Object.assign(this.pen, { fillStyle: color }).fill();
  }

  measure(text, font = "12px") {
    this.pen.font = `${font} system-ui, sans-serif`;
    return this.pen.measureText(text).width;
  }

  write(text, x, y, { font = "12px", color = theme.muted, align = "center", room = Infinity } = {}) {
    let shown = text;
    for (let keep = text.length - 1; this.measure(shown, font) > room && keep > 0; keep--) {
      shown = `${text.slice(0, keep)}…`;
    }
    Object.assign(this.pen, { fillStyle: color, textAlign: align, textBaseline: "middle" });
    this.pen.fillText(shown, x, y);
  }

  paint(marks) {
    for (const mark of marks) {
      this.pen.save();
      this.pen.beginPath();
      this.pen.rect(this.left, this.top, this.right - this.left, this.bottom - this.top);
      this.pen.clip();
      PAINTERS[mark.type]?.(this, mark);
      this.pen.restore();
    }
  }
}

// Sets the opacity for a mark's part that belongs to a cluster, and gives its colour.
function colorOf(surface, mark, cluster) {
  surface.pen.globalAlpha = mark.alpha * (mark.color ? 1 : emphasis(cluster));
  return mark.color ?? payload.colors[cluster % payload.colors.length];
}

function eachRun(mark, draw) {
  const runs = mark.x[2] && Math.max(mark.x[2], mark.y[2]);
  for (let run = 0; run < runs; run++) draw(shares(mark.x, run), shares(mark.y, run), run);
}

function picture(pixels, width, height) {
  const canvas = new OffscreenCanvas(width, height);
  canvas.getContext("2d").putImageData(new ImageData(pixels, width, height), 0, 0);
  return canvas;
}

// Cells enlarged smoothly, by way of a grey picture.
function enlarged(cells, columns, rows, width, height) {
  const greys = new Uint8ClampedArray(4 * cells.length).fill(255);
  cells.forEach((cell, index) => (greys[4 * index] = cell));
  const pen = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  pen.drawImage(picture(greys, columns, rows), 0, 0, width, height);
  return new Uint8Array(new Uint32Array(pen.getImageData(0, 0, width, height).data.buffer));
}

const PAINTERS = {
  Lines(surface, mark) {
    surface.pen.setLineDash(mark.dashed ? [6, 4] : []);
    eachRun(mark, (xs, ys, run) => surface.stroke(xs, ys, colorOf(surface, mark, run), surface.weight * mark.width));
  },

  Areas(surface, mark) {
    eachRun(mark, (xs, ys, run) => surface.fill(xs, ys, colorOf(surface, mark, run)));
  },

  Dots(surface, mark) {
    const [xs, ys, owners] = [shares(mark.x), shares(mark.y), mark.owners && row(mark.owners)];
    const pen = Object.assign(surface.pen, { strokeStyle: "white", lineWidth: 0.7 });
    xs.forEach((x, index) => {
      pen.fillStyle = colorOf(surface, mark, owners?.[index]);
      pen.beginPath();
      pen.arc(surface.x(x), surface.y(ys[index]), surface.weight * mark.radius, 0, 2 * Math.PI);
      pen.fill();
      if (mark.radius >= 3) pen.stroke();
    });
  },

  Image(surface, mark) {
    const [left, right] = mark.x.map((share) => surface.x(share));
    const [bottom, top] = mark.y.map((share) => surface.y(share));
    let [, , rows, columns] = mark.cells;
    let cells = whole(mark.cells);
    if (mark.smooth) {
      const size = [right - left, bottom - top].map((length) => Math.max(1, Math.round(length)));
      cells = enlarged(cells, columns, rows, ...size);
      [columns, rows] = size;
    }
    const table = whole(mark.table).slice();
    if (mark.owners) row(mark.owners).forEach((owner, entry) => (table[4 * entry + 3] *= emphasis(owner)));
    const colors = new Uint32Array(table.buffer);
    const pixels = new Uint8ClampedArray(new Uint32Array(cells).map((cell) => colors[cell]).buffer);
    surface.pen.imageSmoothingEnabled = mark.smooth;
    surface.pen.scale(1, -1);
    surface.pen.drawImage(picture(pixels, columns, rows), left, -bottom, right - left, bottom - top);
  },
};

// A panel with its axes, in an element that the style sheet sizes.
// It lines up at the left with its `neighbours`, and at the top and bottom with its `line`.
class Plot {
  constructor(panel, parent, neighbours = [panel], line = [panel]) {
    Object.assign(this, { panel, neighbours, marks: [] });
    this.above = 8 + Math.max(...line.map(({ title, scale }) => (title ? 20 : 0) + (scale ? 32 : 0)));
    this.below = line.some(({ x }) => x.shown) ? 44 : 6;
    this.element = parent.appendChild(document.createElement("div"));
    this.element.className = panel.y.shown ? "plot has-y-axis" : "plot";
    this.element.style.setProperty("--margins", `${this.above + this.below}px`);
    this.canvas = this.element.appendChild(document.createElement("canvas"));
    this.canvas.role = "img";
    this.canvas.ariaLabel = panel.title || `${panel.y.label} against ${panel.x.label}`;
    new ResizeObserver(() => this.draw()).observe(this.element);
  }

  draw(marks = this.marks) {
    const { x, y, title, scale, backdrop } = this.panel;
    const { clientWidth: width, clientHeight: height, offsetLeft, parentElement } = this.element;
    const surface = new Surface(this.canvas, width, height);
    Object.assign(this, { surface, marks });
    // On a narrow page a panel can lose the neighbour whose y axis it shares.
    const showsY = y.shown || offsetLeft <= parentElement.firstChild.offsetLeft;
    const labels = this.neighbours.flatMap((panel) => panel.y.choices[0].map(([, label]) => label));
    const gutter = Math.min(width / 3, Math.max(0, ...labels.map((label) => surface.measure(label))));
    surface.left = showsY ? gutter + 28 : 6;
    surface.right -= 6;
    surface.top = this.above;
    surface.bottom -= this.below;
    const [across, up] = [surface.right - surface.left, surface.bottom - surface.top];
    const xTicks = fitting(x, across, (label) => surface.measure(label) + 12);
    const yTicks = fitting(y, up, () => 24);

    for (const [share] of xTicks) surface.stroke([share, share], [0, 1], theme.grid, 1);
    for (const [share] of yTicks) surface.stroke([0, 1], [share, share], theme.grid, 1);
    surface.stroke([0, 0, 1], [1, 0, 0], theme.faint, 1);
    const name = { font: "13px", color: theme.ink, room: across };
    surface.write(title, surface.left, 14, { ...name, font: "600 13px", align: "left" });
    if (scale) this.drawScale(scale, across);
    if (x.shown) {
      this.writeTicks(xTicks, surface.bottom + 12);
      surface.write(x.label, surface.x(0.5), surface.bottom + 31, name);
    }
    if (showsY) {
      for (const [share, label] of yTicks) {
        surface.write(label, surface.left - 6, surface.y(share), { align: "right", room: gutter + 1 });
      }
      surface.pen.rotate(-Math.PI / 2);
      surface.write(y.label, -surface.y(0.5), 9, { ...name, room: up + 10 });
      surface.pen.rotate(Math.PI / 2);
    }
    surface.weight = Math.min(surface.weight, Math.max(0.5, Math.sqrt(across / 560)));
    surface.paint([...backdrop, ...marks]);
  }

  writeTicks(ticks, y) {
    const { surface } = this;
    for (const [share, label] of ticks) {
      const half = surface.measure(label) / 2;
      surface.write(label, Math.min(Math.max(surface.x(share), half), surface.right + 6 - half), y);
    }
  }

  drawScale(scale, length) {
    const [surface, step] = [this.surface, length / scale.palette.length];
    scale.palette.forEach((color, index) => {
      surface.pen.fillStyle = color;
      surface.pen.fillRect(surface.left + index * step, surface.top - 15, step + 0.5, 9);
    });
    this.writeTicks(fitting(scale, length, (label) => surface.measure(label) + 12), surface.top - 24);
  }
}

// The fullest of an axis's choices of ticks whose labels keep apart.
function fitting(axis, length, sizeOf) {
  const keepsApart = ([share, label], index, ticks) =>
    !index || (share - ticks[index - 1][0]) * length >= Math.max(sizeOf(label), sizeOf(ticks[index - 1][1]));
  return axis.choices.find((ticks) => ticks.every(keepsApart));
}
