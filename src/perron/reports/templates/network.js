// Bokeh draws, pans and zooms. This fills its layers from the scene, and runs the side panel.
// Users' text reaches the page only through textContent, or as text on the canvas.
const ready = (async () => {
  const byId = (id) => document.getElementById(id);
  const { scene, settings, plot: item } = JSON.parse(byId("data").textContent);
  const { circles: c, lines: l, legend } = scene;
  const LINES_WHILE_MOVING = 2500, MOST_MATCHES = 12, MOST_NEIGHBOURS_NAMED = 25;

  const [view] = await Bokeh.embed.embed_item(JSON.parse(item), "plot");
  const plot = view.model, { x_range: xs, y_range: ys } = plot;
  const named = (name) => plot.document.get_model_by_name(name);
  const vertices = [...c.id.keys()], edges = [...l.src.keys()];
  const colorOf = (v) => legend[c.key[v]].color;
  let chosen = null, chosenKey = null, lit = null; // `lit` is the set of circles not faded

  const zoom = () => byId("plot").clientWidth / (xs.end - xs.start);
  const radius = (v, z) => c.radius[v] * Math.min(z, Math.sqrt(z));

  function fill(name, rows, columns) {
    const entries = Object.entries(columns).map(([column, of]) => [column, rows.map(of)]);
    named(name).data = Object.fromEntries(entries);
  }

  function drawLines() {
    const isShown = (e) =>
      chosen !== null ? l.src[e] === chosen || l.dst[e] === chosen
        : !lit || (lit.has(l.src[e]) && lit.has(l.dst[e]));
    const shown = edges.filter(isShown), weak = Math.max(0, shown.length - LINES_WHILE_MOVING);
    const least = lit ? Math.min(0.7, 12 / Math.sqrt(shown.length)) : 0;
    const x0 = (e) => c.x[l.src[e]], y0 = (e) => c.y[l.src[e]];
    const x1 = (e) => c.x[l.dst[e]], y1 = (e) => c.y[l.dst[e]];
    const cx = (e, bend) => (x0(e) + x1(e)) / 2 + bend * (y1(e) - y0(e));
    const cy = (e, bend) => (y0(e) + y1(e)) / 2 - bend * (x1(e) - x0(e));
    const color = (e) => colorOf(Math.max(l.src[e], l.dst[e]));
    const curve = {
      x0, y0, x1, y1, color,
      cx: (e) => cx(e, settings.bend),
      cy: (e) => cy(e, settings.bend),
      width: (e) => l.width[e],
      alpha: (e) => Math.max(l.opacity[e], least),
    };
    fill("weak lines", shown.slice(0, weak), curve);
    fill("lines", shown.slice(weak), curve);
    fill("arrows", settings.arrows || (scene.directed && chosen !== null) ? shown : [], {
      color,
      x: (e) => cx(e, settings.bend / 2),
      y: (e) => cy(e, settings.bend / 2),
      angle: (e) => Math.atan2(y0(e) - y1(e), x1(e) - x0(e)) - Math.PI / 2,
      size: (e) => 5 + 1.5 * l.width[e],
      alpha: () => 0.8,
    });
  }

  function drawCircles() {
    const z = zoom(), isRinged = (v) => v === (chosen ?? scene.centre);
    const place = { x: (v) => c.x[v], y: (v) => c.y[v] };
    fill("circles", vertices, {
      ...place,
      size: (v) => 2 * radius(v, z),
      color: colorOf,
      alpha: (v) => (!lit || lit.has(v) ? 1 : 0.13),
      rim: (v) => (isRinged(v) ? "#111827" : c.radius[v] * z > 3 ? "#fff" : null),
      width: (v) => (isRinged(v) ? 2.5 : 1),
    });
    fill("labels", labelled(z), {
      ...place,
      text: (v) => c.label[v],
      font: (v) => `${c.font[v] * textScale(z)}px`,
      lift: (v) => lift(v, z),
    });
  }

  // Text shrinks a little with the picture, so that a small window keeps most of its labels.
  const textScale = (z) => Math.max(0.85, Math.min(1, z));

  const lift = (v, z) => -c.label_above[v] * (radius(v, z) + 0.6 * c.font[v]);

  function labelled(z) {
    const [w, h] = [xs.end - xs.start, ys.start - ys.end];
    const isNear = (v) =>
      Math.abs(c.x[v] - xs.start - w / 2) < w && Math.abs(c.y[v] - ys.end - h / 2) < h;
    const room = z / textScale(z);
    if (!lit) return vertices.filter((v) => c.label_zoom[v] <= room && isNear(v));
    const top = (v) => c.y[v] * z + lift(v, z), kept = [];
    const clash = (u, v) =>
      Math.abs(c.x[u] - c.x[v]) * room < (c.label_width[u] + c.label_width[v]) / 2 &&
      Math.abs(top(u) - top(v)) < Math.max(c.font[u], c.font[v]) + 2;
    for (const v of lit)
      if (kept.length < MOST_NEIGHBOURS_NAMED * z * z + 1 && isNear(v) && !kept.some((u) => clash(u, v)))
        kept.push(v);
    return kept;
  }

  function look(x, y, z) {
    const { clientWidth: w, clientHeight: h } = byId("plot");
    xs.setv({ start: x - w / z / 2, end: x + w / z / 2 });
    ys.setv({ start: y + h / z / 2, end: y - h / z / 2 });
  }

  function fit() {
    const [left, top, right, bottom] = settings.box, { clientWidth: w, clientHeight: h } = byId("plot");
    if (!w || !h) return;
    look((left + right) / 2, (top + bottom) / 2, Math.min(w / (right - left), h / (bottom - top), 1.5));
    settle();
  }

  // While the view moves, only the strongest lines are drawn.
  let resting, drawnAt, isHeld = false;
  function moved() {
    named("weak lines layer").visible = false;
    if (Math.abs(Math.log(zoom() / drawnAt)) > 0.15) (drawnAt = zoom()), drawCircles();
    clearTimeout(resting);
    if (!isHeld) resting = setTimeout(settle, 250); // or one slow frame would bring on the next
  }

  function settle() {
    clearTimeout(resting);
    drawnAt = zoom();
    drawCircles();
    named("weak lines layer").visible = true;
  }

  function element(tag, text = "", ...children) {
    const made = Object.assign(document.createElement(tag), { textContent: text });
    made.append(...children);
    return made;
  }

  function entry(color, text, figure, onclick) {
    const dot = element("i");
    dot.style.background = color;
    const button = element("button", "", dot, element("span", text), element("small", figure));
    return Object.assign(button, { onclick });
  }

  const link = (v, figure = "") =>
    entry(colorOf(v), c.name[v], figure, () => {
      choose(v);
      const isInView = c.x[v] > xs.start && c.x[v] < xs.end && c.y[v] > ys.end && c.y[v] < ys.start;
      const z = Math.max(zoom(), 4 / c.radius[v]);
      if (!isInView || z > zoom()) look(c.x[v], c.y[v], z);
    });

  function choose(v, key = null) {
    [chosen, chosenKey] = [v, key];
    const parts = [], neighbours = [];
    if (v !== null) {
      const facts = [["id", c.id], ...scene.details].filter(([, values]) => values[v] !== "");
      const rows = facts.map(([name, values]) => element("tr", "", element("th", name), element("td", values[v])));
      parts.push(element("h2", c.name[v]), element("table", "", ...rows));
      const sides = scene.directed ? { To: [l.src], From: [l.dst] } : { Neighbours: [l.src, l.dst] };
      const far = (e) => l.src[e] + l.dst[e] - v, isWeighted = l.weight.some((w) => w !== 1);
      for (const [title, ends] of Object.entries(sides)) {
        const own = edges.filter((e) => ends.some((end) => end[e] === v));
        own.sort((a, b) => l.weight[b] - l.weight[a] || far(a) - far(b));
        neighbours.push(...own.map(far));
        const links = own.map((e) => link(far(e), isWeighted ? String(l.weight[e]) : ""));
        parts.push(element("h3", `${title}: ${own.length} drawn`), ...links);
      }
    }
    lit = v !== null ? new Set([v, ...neighbours.sort((a, b) => a - b)])
      : key !== null ? new Set(vertices.filter((u) => c.key[u] === key)) : null;
    byId("details").replaceChildren(...parts);
    byId("matches").replaceChildren();
    [...byId("legend").children].forEach((button, at) => (button.ariaPressed = at === key));
    drawLines();
    drawCircles();
  }

  function under(event) {
    const z = zoom(), box = byId("plot").getBoundingClientRect();
    const x = xs.start + (event.clientX - box.left) / z, y = ys.end + (event.clientY - box.top) / z;
    let nearest = null, least = 4;
    for (const v of vertices) {
      const gap = Math.hypot(c.x[v] - x, c.y[v] - y) * z - radius(v, z);
      if (gap < least) [nearest, least] = [v, gap];
    }
    return nearest;
  }

  let pressed = [0, 0];
  byId("plot").addEventListener("pointerdown", (event) => {
    [pressed, isHeld] = [[event.clientX, event.clientY], true];
  }, true);
  for (const release of ["pointerup", "pointercancel"])
    addEventListener(release, () => {
      isHeld = false;
      if (!named("weak lines layer").visible) moved();
    }, true);
  byId("plot").addEventListener("click", (event) => {
    if (Math.hypot(event.clientX - pressed[0], event.clientY - pressed[1]) < 5) choose(under(event));
  }, true);
  byId("plot").addEventListener("pointermove", (event) => {
    const v = event.buttons ? null : under(event), tip = byId("tip");
    Object.assign(tip, { hidden: v === null, textContent: c.name[v] ?? "" });
    Object.assign(tip.style, { left: `${event.clientX + 12}px`, top: `${event.clientY + 12}px` });
  }, true);
  byId("plot").onpointerleave = () => (byId("tip").hidden = true);

  const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const spellings = vertices.map((v) => [folded(c.name[v]), folded(c.id[v])]);
  byId("search").oninput = ({ target }) => {
    const wanted = folded(target.value.trim()), isExact = (v) => spellings[v].includes(wanted);
    const found = vertices.filter((v) => wanted && spellings[v].some((text) => text.includes(wanted)));
    const first = found.sort((a, b) => isExact(b) - isExact(a)).slice(0, MOST_MATCHES);
    const more = found.length - first.length;
    const note = more ? `And ${more} more.` : wanted && !found.length ? "Not in this picture." : "";
    byId("matches").replaceChildren(...first.map((v) => link(v)), element("p", note));
  };
  byId("search").onkeydown = ({ key }) => key === "Enter" && byId("matches").querySelector("button")?.click();
  document.onkeydown = ({ key }) => key === "Escape" && choose(null);

  const zoomBy = (factor) => look((xs.start + xs.end) / 2, (ys.start + ys.end) / 2, zoom() * factor);
  byId("in").onclick = () => zoomBy(1.6);
  byId("out").onclick = () => zoomBy(1 / 1.6);
  byId("fit").onclick = fit;
  byId("legend").append(...legend.map((key, at) =>
    entry(key.color, key.text, key.count.toLocaleString("en"), () => choose(null, at === chosenKey ? null : at))));

  xs.change.connect(moved);
  ys.change.connect(moved);
  drawLines();
  fit();
  new ResizeObserver(fit).observe(byId("plot"));
  return view;
})();
