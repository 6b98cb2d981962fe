// Draws, zooms and searches the graphs of a report. Text reaches the page only through textContent.
//
// Each graph holds the JSON that core/report/html/graph_markup.cpp writes, with every figure already in words:
//   frames  [label, name, file, line], or only [label] for a box that is no frame
//   paints  the colours of a box in both schemes, as a style
//   lines   the lines of tooltips
//   boxes   in depth-first order: [depth, frame, weight, paint, last box of its chain or 0, lines, [[paint, share]]]
"use strict";

const ROW_HEIGHT = 20;
const NARROWEST_BOX = 3;
const NARROWEST_LABEL = 34;

function make(tag, className, text = "") {
  const element = document.createElement(tag);
  element.className = className;
  element.textContent = text;
  return element;
}

function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

// Like formatShare: 0% and 100% only when it is exactly that.
function shareText(part, whole) {
  const percent = (100 * part) / whole;
  if (part === whole) return "100%";
  if (percent < 0.05) return "<0.1%";
  return percent >= 99.95 ? ">99.9%" : `${percent.toFixed(1)}%`;
}

function readBoxes(data) {
  const frames = data.frames.map(([label, name, file, line]) => ({
    label,
    name: name ?? label,
    place: file && line ? `${file}:${line}` : file,
    searched: name === undefined ? "" : `${name}\n${file}`.toLowerCase(),
  }));
  const callers = [];
  const boxes = data.boxes.map(([depth, frame, weight, paint, chainEnd, lines, foot]) => {
    const parent = callers[depth - 1];
    const start = parent ? parent.start + parent.taken : 0;
    const box = { depth, frame: frames[frame], weight, paint, chainEnd, lines, foot, parent, start, taken: 0, children: [] };
    if (parent) {
      parent.taken += weight;
      parent.children.push(box);
    }
    callers[depth] = box;
    return box;
  });
  for (const box of boxes) box.chainEnd = box.chainEnd ? boxes[box.chainEnd] : null;
  return boxes;
}

// From a box up to one of its callers, both included.
function pathUp(box, top) {
  const path = [box];
  while (path.at(-1) !== top) path.push(path.at(-1).parent);
  return path;
}

class Graph {
  constructor(element) {
    this.data = JSON.parse(element.querySelector("script").textContent);
    this.boxes = readBoxes(this.data);
    this.root = this.zoomed = this.boxes[0];
    this.hits = [];
    this.hitPlace = -1;
    this.tileOf = new WeakMap();

    this.view = element.querySelector(".boxes");
    this.field = element.querySelector("input[type=search]");
    this.folding = element.querySelector("input[type=checkbox]");
    this.zoomOut = element.querySelector("button");
    this.found = element.querySelector(".hits");
    this.rows = this.view.appendChild(make("div", "rows"));
    this.tip = element.appendChild(make("div", "tip"));
    this.tip.hidden = true;
    this.folding.parentElement.hidden = !this.boxes.some((box) => box.chainEnd);

    this.field.addEventListener("input", () => this.search());
    this.field.addEventListener("keydown", (event) => {
      if (event.key === "Enter") this.stepThroughHits(event.shiftKey ? -1 : 1);
    });
    this.folding.addEventListener("change", () => this.draw());
    this.zoomOut.addEventListener("click", () => this.zoomTo(this.root));
    this.view.addEventListener("click", (event) => {
      const tile = this.tileAt(event);
      if (tile) this.zoomTo(tile.box);
    });
    this.view.addEventListener("mousemove", (event) => this.showTip(event));
    this.view.addEventListener("mouseleave", () => (this.tip.hidden = true));
    window.addEventListener("resize", () => this.draw());
    this.search();
  }

  tileAt(event) {
    return this.tileOf.get(event.target.closest(".box"));
  }

  zoomTo(box) {
    this.zoomed = box;
    this.tip.hidden = true;
    this.draw();
  }

  search() {
    const text = this.field.value.toLowerCase();
    const frames = new Set();
    this.hits = [];
    this.hitPlace = -1;
    for (const box of this.boxes) {
      box.isHit = text !== "" && box.frame.searched.includes(text);
      box.isUnderHit = Boolean(box.parent && (box.parent.isHit || box.parent.isUnderHit));
      box.holdsHit = box.isHit;
      if (box.isHit) frames.add(box.frame);
      // A stack with several hits counts once.
      if (box.isHit && !box.isUnderHit) this.hits.push(box);
    }
    for (const box of [...this.boxes].reverse()) {
      if (box.holdsHit && box.parent) box.parent.holdsHit = true;
    }
    this.hits.sort((a, b) => b.weight - a.weight);
    this.found.textContent = text === "" ? "" : this.describeHits(frames.size);
    this.draw();
  }

  describeHits(frameCount) {
    if (frameCount === 0) return this.data.isWhole ? "No frame matches" : "No frame matches among those kept";
    const weight = this.hits.reduce((sum, box) => sum + box.weight, 0);
    const share = this.data.tellsShare ? `, ${shareText(weight, this.root.weight)} of all` : "";
    return `${this.data.isWhole ? "" : "At least "}${counted(frameCount, "frame")}${share}`;
  }

  stepThroughHits(direction) {
    if (this.hits.length === 0) return;
    this.hitPlace = (Math.max(this.hitPlace, direction < 0 ? 0 : -1) + direction + this.hits.length) % this.hits.length;
    const hit = this.hits[this.hitPlace];
    this.zoomTo(hit);
    this.view.scrollTop = this.zoomedRow * ROW_HEIGHT - this.view.clientHeight / 2;
  }

  // The boxes that share a box's row. A chain opens for the zoom, and for a hit that it would hide.
  chainFrom(box, zoomPath) {
    if (!box.chainEnd || !this.folding.checked) return [box];
    const chain = pathUp(box.chainEnd, box).reverse();
    const hidesZoom = zoomPath.has(box) && (!zoomPath.has(box.chainEnd) || box.chainEnd === this.zoomed);
    const hidesHit = chain
      .slice(0, -1)
      .some((link, at) => link.children.some((child) => child.isHit || (child.holdsHit && child !== chain[at + 1])));
    return hidesZoom || hidesHit ? [box] : chain;
  }

  // A tile is a box, a folded chain, or a run of siblings that are each too narrow to see.
  layOut(width) {
    const zoomPath = new Set(pathUp(this.zoomed, this.root));
    const narrowest = (NARROWEST_BOX * this.zoomed.weight) / width;
    const tiles = [];
    const waiting = [[this.root, 0]];
    while (waiting.length > 0) {
      const [box, row] = waiting.pop();
      const chain = this.chainFrom(box, zoomPath);
      const isAbove = box.depth < this.zoomed.depth;
      const { start, weight } = isAbove ? this.zoomed : box;
      tiles.push({ box, chain, row, start, weight, isAbove, isHit: box.isHit });
      if (box === this.zoomed) this.zoomedRow = row;
      let run = null;
      for (const child of chain.at(-1).children) {
        if (isAbove && !zoomPath.has(child)) continue;
        if (child.weight >= narrowest) {
          waiting.push([child, row + 1]);
          run = null;
        } else if (run) {
          run.merged += 1;
          run.weight += child.weight;
          run.isHit ||= child.holdsHit;
          if (child.paint !== run.box.paint) run.isMixed = true;
        } else {
          run = { box: child, chain: [child], row: row + 1, start: child.start, weight: child.weight, merged: 1 };
          run.isHit = child.holdsHit;
          tiles.push(run);
        }
      }
    }
    return tiles;
  }

  labelOf({ box, chain, merged }) {
    if (merged > 1) return `${merged.toLocaleString("en")} narrow boxes`;
    if (chain.length > 1) return `▸ ${box.frame.label} … ${chain.at(-1).frame.label}`;
    return box === this.root ? `${box.frame.label}  ${this.data.lines[box.lines[0]]}` : box.frame.label;
  }

  drawTile(tile, width) {
    const share = tile.weight / this.zoomed.weight;
    const pixels = share * width;
    const element = make("div", "box", pixels >= NARROWEST_LABEL ? this.labelOf(tile) : "");
    element.style.cssText = tile.isMixed ? "background:var(--neutral)" : this.data.paints[tile.box.paint];
    element.style.top = `${tile.row * ROW_HEIGHT}px`;
    element.style.left = `${(100 * (tile.start - this.zoomed.start)) / this.zoomed.weight}%`;
    element.style.width = `max(${50 * share}%, ${100 * share}% - 1px)`;
    element.classList.toggle("paint", !tile.isMixed);
    element.classList.toggle("above", Boolean(tile.isAbove));
    element.classList.toggle("hit", tile.isHit);
    element.classList.toggle("missed", this.field.value !== "" && !tile.isHit);
    if (tile.box.foot.length > 0 && !(tile.merged > 1)) {
      const foot = element.appendChild(make("div", "foot"));
      for (const [paint, part] of tile.box.foot) {
        foot.appendChild(make("i", "paint")).style.cssText = `${this.data.paints[paint]}width:${100 * part}%`;
      }
    }
    this.tileOf.set(element, tile);
    return element;
  }

  draw() {
    const width = this.rows.clientWidth || 1000;
    const drawn = document.createDocumentFragment();
    let rowCount = 0;
    for (const tile of this.layOut(width)) {
      drawn.appendChild(this.drawTile(tile, width));
      rowCount = Math.max(rowCount, tile.row + 1);
    }
    this.rows.replaceChildren(drawn);
    this.rows.style.height = `${rowCount * ROW_HEIGHT}px`;
    this.zoomOut.disabled = this.zoomed === this.root;
  }

  tipLinesOf(tile) {
    if (tile.merged > 1) return [make("b", "", this.labelOf(tile)), make("div", "dim", "Zoom in to see them.")];
    const { frame, lines } = tile.box;
    const parts = [make("b", "name", frame.name), make("div", "dim", frame.place ?? "")];
    parts.push(...lines.map((line) => make("div", "", this.data.lines[line])));
    if (tile.chain.length > 1) {
      parts.push(make("div", "dim", `The first of a chain of ${tile.chain.length} frames. Click to open it.`));
    }
    return parts;
  }

  showTip(event) {
    const gap = 14;
    const tile = this.tileAt(event);
    this.tip.hidden = !tile;
    if (!tile) return;
    this.tip.replaceChildren(...this.tipLinesOf(tile));
    this.tip.style.left = "0";
    const { offsetWidth, offsetHeight } = this.tip;
    const fitsBelow = event.clientY + gap + offsetHeight < window.innerHeight;
    this.tip.style.left = `${Math.max(0, Math.min(event.clientX + gap, window.innerWidth - offsetWidth - 2 * gap))}px`;
    this.tip.style.top = `${Math.max(0, fitsBelow ? event.clientY + gap : event.clientY - gap - offsetHeight)}px`;
  }
}

for (const element of document.querySelectorAll(".graph")) new Graph(element);

// Paper cannot be clicked.
window.addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll("details:not([open])");
  for (const details of closed) details.open = true;
  window.addEventListener("afterprint", () => closed.forEach((details) => (details.open = false)), { once: true });
});
