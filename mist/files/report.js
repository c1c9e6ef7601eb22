"use strict";
const byId = id => document.getElementById(id);
// The first points.length texts are on the map. `ids` and `confidence` may be absent.
const {texts, copies, sets, points, ids, confidence} = JSON.parse(byId("content").textContent);
const {clusters} = sets, map = byId("map"), tip = byId("tip"), results = byId("results");
const PALETTE = ["#0173b2", "#de8f05", "#029e73", "#d55e00", "#cc78bc", "#ca9161", "#fbafe4", "#949494", "#d4c81c", "#56b4e9"];
const PAGE = 200, MOST_NAMED = 40, MARGIN = 24;
const cards = new Map([...byId("clusters").querySelectorAll("button")].map(card => [Number(card.dataset.part), card]));
const colour = cluster => PALETTE[cluster] ?? `hsl(${cluster * 137.5} 60% ${cluster % 2 ? 42 : 60}%)`;
const nameOf = cluster => cards.get(cluster).querySelector(".name").textContent;
const place = ([x, y]) => [MARGIN + x * (map.clientWidth - 2 * MARGIN), MARGIN + (1 - y) * (map.clientHeight - 2 * MARGIN)];
let folded, spots, matches, hits, touched = false;
let selected = null;  // the button whose texts are listed

// Users' text reaches the page only through textContent.
function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), {textContent: text, className, dir: "auto"});
}

// ---- The search

function fold(text) {
  const plain = text.replace(/[‘’ʼ`´]/g, "'").replace(/[“”„«»]/g, '"');
  return plain.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
}

// What would make `letter` the middle of a word or number. Scripts without spaces have no such rule.
function neighbour(letter) {
  const spaced = "[\\p{sc=Latin}\\p{sc=Cyrillic}\\p{sc=Greek}]";
  return /\d/.test(letter) ? "\\d" : new RegExp(spaced, "u").test(letter) ? spaced : "[]";
}

// A bare term matches the start of a word, and a quoted one whole words. Apostrophes are optional.
function patterns(query) {
  return [...fold(query).matchAll(/"([^"]*)("?)|[^\s"]+/g)].flatMap(([bare, phrase, closed]) => {
    const term = (phrase ?? bare.replace(/^#(?=.)/, "")).replaceAll("'", "").trim();
    if (!term) return [];
    const spell = word => [...word].map(letter => letter.replace(/[\\^$.*+?()[\]{}|/]/, "\\$&")).join("'?");
    const body = term.split(/\s+/).map(spell).join("[^\\p{L}\\p{N}]+");
    const end = closed ? `(?!${neighbour(term.at(-1))})` : "";
    return new RegExp(`(?<!${neighbour(term[0])})${body}${end}`, "u");
  });
}

function filter() {
  const terms = patterns(byId("search").value);
  if (terms.length) folded ??= texts.map((text, i) => fold([text, ...ids?.[i] ?? []].join(" ")));
  const inside = i => !selected || sets[selected.dataset.set][i] === Number(selected.dataset.part);
  matches = texts.map((_, i) => inside(i) && terms.every(term => term.test(folded[i])));
  results.hidden = byId("reset").hidden = !terms.length && !selected;
  hits = results.hidden ? [] : [...matches.keys()].filter(i => matches[i]);
  if (confidence) hits.sort((a, b) => confidence[b] - confidence[a]);
  byId("status").textContent = `${hits.length.toLocaleString("en")} distinct text${hits.length === 1 ? "" : "s"}` +
    (selected && terms.length ? " here match the search" : "") + (confidence && hits.length > 1 ? ", the surest first" : "");
  byId("found").replaceChildren();
  listMore(terms);
  byId("more").onclick = () => listMore(terms);
  if (selected) selected.after(results);
  else byId("right").prepend(results);
  // On a phone the keyboard covers the lower half.
  results.scrollIntoView({block: matchMedia("(max-width: 50rem)").matches ? "start" : "nearest"});
  draw();
}

function listMore(terms) {
  const found = byId("found"), start = found.children.length;
  found.append(...hits.slice(start, start + PAGE).map(i => hit(i, terms)));
  const left = hits.length - found.children.length;
  byId("more").hidden = !left;
  byId("more").textContent = `List more (${left.toLocaleString("en")} left)`;
}

function hit(i, terms) {
  const item = document.createElement("li"), number = element("button", clusters[i], "number");
  number.style.borderColor = colour(clusters[i]);
  number.title = `Go to cluster ${clusters[i]}: ${nameOf(clusters[i])}`;
  number.addEventListener("click", () => reset(cards.get(clusters[i])));
  const asked = ids?.[i].filter(id => terms.some(term => term.test(fold(id))));
  const about = [
    selected?.dataset.set !== "clusters" && nameOf(clusters[i]),
    (asked?.length ? asked : ids?.[i])?.slice(0, 3).join(", "),
    confidence && `confidence ${confidence[i].toFixed(2)}`,
  ];
  const body = document.createElement("div");
  body.append(element("span", texts[i] + (copies[i] > 1 ? ` (×${copies[i]})` : "")));
  body.append(element("small", about.filter(Boolean).join(" · ")));
  item.append(number, body);
  return item;
}

function select(button) {
  selected?.setAttribute("aria-pressed", false);
  selected = button;
  selected?.setAttribute("aria-pressed", true);
  tip.hidden = true;
  filter();
}

function reset(button = null) {
  byId("search").value = "";
  select(button);
  button?.focus({preventScroll: true});
}

// ---- The map

function draw() {
  const pen = map.getContext("2d"), style = getComputedStyle(document.body);
  map.width = map.clientWidth * devicePixelRatio;
  map.height = map.clientHeight * devicePixelRatio;
  pen.scale(devicePixelRatio, devicePixelRatio);
  spots = points.map(place);
  const radius = points.length > 1500 ? 2.5 : 4, members = new Map();
  for (const lit of [false, true]) spots.forEach((spot, i) => {
    if (matches[i] !== lit) return;
    pen.globalAlpha = lit ? .85 : .1;
    pen.fillStyle = colour(clusters[i]);
    pen.beginPath();
    pen.arc(...spot, radius, 0, 2 * Math.PI);
    pen.fill();
    if (lit && !members.get(clusters[i])?.push(spot)) members.set(clusters[i], [spot]);
  });

  // Name the largest clusters at their middles, unless a name would cover another.
  Object.assign(pen, {globalAlpha: 1, font: "600 13px system-ui, sans-serif", textAlign: "center", lineWidth: 4,
                      lineJoin: "round", strokeStyle: style.backgroundColor, fillStyle: style.color});
  const named = [];
  for (const [cluster, own] of [...members].sort((a, b) => b[1].length - a[1].length).slice(0, MOST_NAMED)) {
    const middle = axis => own.map(spot => spot[axis]).sort((a, b) => a - b)[own.length >> 1];
    const name = `${cluster} ${nameOf(cluster).split(", ").slice(0, 2).join(", ")}`, half = pen.measureText(name).width / 2 + 4;
    const x = Math.min(Math.max(middle(0), half), map.clientWidth - half), y = middle(1) - 8;
    if (named.some(other => Math.abs(other.x - x) < other.half + half && Math.abs(other.y - y) < 16)) continue;
    named.push({x, y, half});
    pen.strokeText(name, x, y);
    pen.fillText(name, x, y);
  }
}

function nearest(event) {
  let best = null, least = touched ? 28 : 14;
  spots.forEach(([x, y], i) => {
    const distance = Math.hypot(x - event.offsetX, y - event.offsetY);
    if (matches[i] && distance < least) [best, least] = [i, distance];
  });
  return best;
}

function showTip(event) {
  const i = nearest(event);
  tip.hidden = i === null;
  if (i === null) return;
  const about = `Cluster ${clusters[i]}: ${nameOf(clusters[i])}` + (copies[i] > 1 ? ` · ${copies[i]} rows` : "");
  tip.replaceChildren(element("div", texts[i]), element("small", about));
  if (touched) {  // A finger cannot hover, so a tap reads the dot, and this button does what a click does.
    const button = tip.appendChild(element("button", "List this cluster", "plain"));
    button.addEventListener("click", () => reset(cards.get(clusters[i])));
  }
  tip.style.left = `${Math.max(0, Math.min(event.clientX + 12, innerWidth - tip.offsetWidth - 8))}px`;
  tip.style.top = `${Math.max(0, Math.min(event.clientY + 12, innerHeight - tip.offsetHeight - 8))}px`;
}

const toggle = button => select(button === selected ? null : button);
for (const kind of ["pointerdown", "pointermove"]) map.addEventListener(kind, event => {
  touched = event.pointerType === "touch";
  if (!touched) showTip(event);
});
map.addEventListener("pointerleave", () => { if (!touched) tip.hidden = true; });
map.addEventListener("click", event => touched ? showTip(event) : toggle(cards.get(clusters[nearest(event)]) ?? null));
for (const button of document.querySelectorAll("button[data-set]")) button.addEventListener("click", () => toggle(button));
for (const number of document.querySelectorAll(".number")) number.style.borderColor = colour(Number(number.textContent));
byId("search").addEventListener("input", filter);
byId("reset").addEventListener("click", () => reset());
addEventListener("keydown", event => { if (event.key === "Escape") reset(); });
addEventListener("scroll", () => { tip.hidden = true; });
addEventListener("resize", draw);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
filter();
