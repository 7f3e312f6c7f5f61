// What tells the reader where they are, with or without a network.

const DEGREE_STEPS = [60, 30, 20, 10, 5, 2, 1, 0.5, 0.2, 0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001, 0.0005, 0.0002];
// Closer in, the coarse coastline would put coastal samples in the sea.
const LAST_LAND_ZOOM = 6;

function paneNamed(map, name, zIndex) {
  Object.assign((map.getPane(name) ?? map.createPane(name)).style, { zIndex, pointerEvents: "none" });
  return name;
}

function degreesText(value, sides) {
  const rounded = Number(value.toFixed(4));
  return `${Math.abs(rounded)}°${rounded % 180 === 0 ? "" : sides[Number(rounded < 0)]}`;
}

function graticule(map) {
  const pane = paneNamed(map, "geoml-graticule", 250);
  const layer = L.layerGroup();
  const line = (ends) => L.polyline(ends, { pane, color: "#667", weight: 0.6, opacity: 0.4, interactive: false }).addTo(layer);
  const label = (at, text, iconAnchor) => {
    const icon = L.divIcon({ className: "geoml-degrees", html: text, iconSize: [64, 14], iconAnchor });
    L.marker(at, { pane, icon, interactive: false, keyboard: false }).addTo(layer);
  };
  function ticks(from, to, most) {
    const step = DEGREE_STEPS.findLast((size) => (to - from) / size <= most) ?? DEGREE_STEPS[0];
    const first = Math.ceil(from / step);
    return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, count) => (first + count) * step);
  }
  function draw() {
    const [west, south, east, north] = map.getBounds().toBBoxString().split(",").map(Number);
    layer.clearLayers();
    for (const longitude of ticks(west, east, map.getSize().x / 130)) {
      line([[-90, longitude], [90, longitude]]);
      label([north, longitude], degreesText(L.Util.wrapNum(longitude, [-180, 180]), "EW"), [32, -2]);
    }
    for (const latitude of ticks(south, north, map.getSize().y / 110).filter((value) => Math.abs(value) < 90)) {
      line([[latitude, west - 360], [latitude, east + 360]]);
      label([latitude, east], degreesText(latitude, "NS"), [60, 14]);
    }
  }
  map.on("moveend", draw);
  draw();
  return layer;
}

// The land lies under the base map, so it shows only where no tiles arrive.
function addLand(map, polygons) {
  const pane = paneNamed(map, "geoml-land", 150);
  const copies = [-360, 0, 360].flatMap((turn) => polygons.map((rings) => rings.map((ring) => ring.map(([x, y]) => [y, x + turn]))));
  const style = { color: "#b4b8bb", weight: 0.7, fillColor: "#efede7", fillOpacity: 1, interactive: false };
  const land = L.polygon(copies, { ...style, renderer: L.canvas({ pane, padding: 0.5 }), attribution: "Natural Earth" });
  const update = () => (map.getZoom() <= LAST_LAND_ZOOM ? land.addTo(map) : land.remove());
  map.on("zoomend", update);
  update();
}

// Credited from its first tile on, so that a map with no network names only what it shows.
function baseMap(map, { url, attribution, ...options }) {
  const layer = L.tileLayer(url, { maxZoom: map.getMaxZoom(), ...options });
  const credit = L.layerGroup([], { attribution });
  return layer.on({ tileload: () => credit.addTo(map), remove: () => credit.remove() });
}

// Returns the base maps and the overlays, by name.
function addBackdrop(map, { land, baseMaps }) {
  map.getContainer().style.background = "#fff";
  addLand(map, land);
  L.control.scale({ imperial: false, maxWidth: 160, position: "bottomright" }).addTo(map);
  const bases = baseMaps.map(({ name, ...source }) => [name, baseMap(map, source)]);
  bases[0][1].addTo(map);
  return [Object.fromEntries([...bases, ["No base map", L.layerGroup()]]), { Graticule: graticule(map).addTo(map) }];
}
