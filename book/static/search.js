// Readable snippets for the search's results, and the way from a result to its words.

// Search matches words by their stems, so the same stems are looked for on the page.
function stemsOf(query) {
  const words = splitQuery(query.toLowerCase()).filter((word) => !stopwords.includes(word));
  return words.map((word) => {
    const stem = new Stemmer().stemWord(word);
    return word.startsWith(stem) ? stem : stem.slice(0, -1); // The stem of "copy" is "copi".
  });
}

// The first paragraph, cell or line of code with the most of these stems. Prose comes before code.
function bestPassage(root, stems) {
  const passages = [...root.querySelectorAll("p, dt, td, th, figcaption, h2, h3, pre")];
  const worth = (passage) =>
    stems.filter((stem) => passage.textContent.toLowerCase().includes(stem)).length -
    (passage.matches("pre, td, th") ? 0.5 : 0);
  return passages.reduce((best, next) => (worth(next) > worth(best) ? next : best), passages[0]);
}

// A snippet cannot be typeset. Symbols are spelled out, and a formula is left out.
function withoutTex(tex) {
  const greek = { alpha: "α", beta: "β", eta: "η", lambda: "λ", mu: "μ", epsilon: "ε" };
  const plain = tex.slice(2, -2).replace(/\\([a-z]+)/g, (all, name) => greek[name] ?? all);
  return /[\\{^_]/.test(plain) ? "…" : plain;
}

function improveResults(query) {
  Search.makeSearchSummary = (html, _, anchor) => {
    const page = new DOMParser().parseFromString(html, "text/html").querySelector("article");
    page.querySelectorAll("h1, h2, h3").forEach((heading) => heading.remove());
    page.querySelectorAll(".math").forEach((m) => m.replaceWith(withoutTex(m.textContent.trim())));
    const target = anchor ? page.querySelector(`#${CSS.escape(anchor.slice(1))}`) : null;
    const part = target?.matches("dt") ? target.nextElementSibling : target || page;
    const stems = stemsOf(query);
    const text = bestPassage(part, stems)?.textContent ?? "";
    const places = stems.map((stem) => text.toLowerCase().indexOf(stem));
    const start = text.lastIndexOf(" ", (places.find((place) => place >= 0) ?? 0) - 100) + 1;
    const snippet = Object.assign(document.createElement("p"), { className: "context" });
    snippet.append(start ? "… " : "", text.slice(start).replace(/^(.{240}\S*)\s.*/s, "$1 …"));
    return snippet;
  };
  const results = document.getElementById("search-results");
  new MutationObserver(() => {
    for (const link of results.querySelectorAll("li > a")) link.search = new URLSearchParams({ find: query });
  }).observe(results, { childList: true, subtree: true });
}

async function showFound(query) {
  const [article, stems] = [document.querySelector("article"), stemsOf(query)];
  const passage = location.hash ? null : bestPassage(article, stems);
  await window.MathJax?.startup?.promise; // A mark inside TeX would break it.
  for (const part of article.querySelectorAll("h1, h2, h3, p, dt, td, th, figcaption, pre")) {
    stems.forEach((stem) => _highlightText(part, stem, "highlighted"));
  }
  const mark = passage?.querySelector(".highlighted");
  for (let fold = mark; (fold = fold?.parentElement.closest("details")); ) fold.open = true;
  mark?.scrollIntoView({ block: "center", behavior: "instant" });
}

const asked = new URLSearchParams(location.search);
if (asked.get("q") && document.getElementById("search-results")) improveResults(asked.get("q"));
if (asked.get("find")) addEventListener("load", () => showFound(asked.get("find")));
