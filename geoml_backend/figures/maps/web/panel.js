// The title, selector, legend and notes.

function keyLine(label, draw, side = 18) {
  const canvas = html("canvas", { width: side * devicePixelRatio, height: side * devicePixelRatio, style: `width:${side}px` });
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  draw(pen, side / 2, side / 2);
  return html("li", {}, canvas, label);
}

// `codes` are those of the samples and regions that are shown.
function mobilityLegend({ scheme, samples }, codes, hasAreas) {
  const present = new Set(codes.flatMap((part) => [...new Set(part)]));
  const has = (test) => [...present].some(test);
  const symbols = scheme.styles;
  const step = ({ colour, label, upper }) => html("span", { style: `background:${colour}`, title: label }, upper && html("b", {}, String(upper)));
  const mixed = [[symbols[7].fill, 2], [symbols[STYLE.none].fill, 1], [symbols[2].fill, 1]];
  return [
    html("div", { class: "geoml-ends" }, html("span", {}, "Loss"), html("span", {}, "now ÷ protolith"), html("span", {}, "Gain")),
    html("div", { class: "geoml-scale" }, scheme.mobility.map(step)),
    html(
      "ul",
      {},
      [STYLE.none, STYLE.assumed, STYLE.unjudged]
        .filter((style) => style === STYLE.none || has((code) => (code & STYLE.mask) === style))
        .map((style) => keyLine(symbols[style].label, (pen, x, y) => drawSymbol(pen, x, y, RADIUS, symbols[style]))),
      ["gain", "loss"].map(
        (call, place) =>
          has((code) => code >> 4 === place + 1) &&
          keyLine(`Hot spot of ${call}`, (pen, x, y) => drawDisc(pen, x, y, 9, `${scheme.hot_spots[call]}55`)),
      ),
      hasAreas && keyLine("Area within uncertainty", (pen) => Object.assign(pen, { fillStyle: scheme.fills[STYLE.none] }).fillRect(1, 3, 16, 12)),
      (samples || !hasAreas) && keyLine("Several samples, a sector each", (pen, x, y) => drawPie(pen, x, y, 8, mixed)),
    ),
  ];
}

function sharesLegend({ pies }, view) {
  const size = (count) => keyLine(String(count), (pen, x, y) => drawDisc(pen, x, y, pieRadius(count, pies.most), null, "#222"), 2 * pieRadius(count, pies.most) + 2);
  return [
    html(
      "ul",
      {},
      view.sectors.map(({ label, colour }) => keyLine(label, (pen, x, y) => drawDisc(pen, x, y, 7, colour, "#222"))),
      view.counts.includes(0) && keyLine("None here", (pen, x, y) => drawDisc(pen, x, y, 2.5, "#fff", "#636363")),
    ),
    html("ul", { class: "geoml-sizes" }, html("li", {}, "Analyses"), pies.keyCounts.map(size)),
  ];
}

// Returns the panel, its selector and the place for the legend.
function addPanel(map, { title, caption, notes, views, first }) {
  const selector = html("select", { "aria-label": "What the map shows" }, views.map(({ label }) => html("option", {}, label)));
  selector.selectedIndex = views.findIndex(({ key }) => key === first);
  const legend = html("div", { class: "geoml-legend" });
  const panel = html(
    "div",
    { class: "geoml-panel" },
    html("h1", {}, title),
    caption && html("p", { class: "geoml-caption" }, caption),
    html("label", {}, views[0].element ? "Element" : "Show", selector),
    legend,
    html("details", map.getSize().x > 700 ? { open: "" } : {}, html("summary", {}, "Model and settings"), html("p", {}, notes)),
  );
  L.DomEvent.disableClickPropagation(panel).disableScrollPropagation(panel);
  Object.assign(L.control({ position: "topleft" }), { onAdd: () => panel }).addTo(map);
  return { panel, selector, legend };
}
