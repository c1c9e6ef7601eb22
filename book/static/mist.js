// What a page needs on a small screen.

// A figure's text is tiny on a phone. A tap opens it at a size to read, to be panned.
function enlargeFigures() {
  const dialog = Object.assign(document.createElement("dialog"), { className: "mist-enlarged" });
  const close = Object.assign(document.createElement("button"), { textContent: "Close" });
  dialog.onclick = () => dialog.close();
  document.body.append(dialog);
  for (const image of document.querySelectorAll(".mist-figure img")) {
    const button = Object.assign(document.createElement("button"), { className: "mist-enlarge" });
    button.title = "Enlarge";
    button.onclick = () => (dialog.replaceChildren(close, image.cloneNode()), dialog.showModal());
    image.replaceWith(button);
    button.append(image);
  }
}

// What is wider than the page scrolls by itself, and says so. A table's row names stay in view.
function markWideParts() {
  const watch = new ResizeObserver((seen) => {
    for (const box of seen.map(({ target }) => target.closest(".mist-scroll"))) {
      const wide = box.scrollWidth > box.clientWidth + 1;
      box.previousElementSibling.hidden = !wide;
      box.tabIndex = wide ? 0 : -1;
    }
  });
  const boxes = ".mist-table > div, .pst-scrollable-table-container, div.math";
  for (const box of document.querySelectorAll(boxes)) {
    const table = box.querySelector("table");
    const hint = Object.assign(document.createElement("div"), { className: "mist-more" });
    hint.textContent = `Scroll for ${table ? "more columns" : "the rest"} →`;
    hint.hidden = true;
    box.classList.add("mist-scroll");
    box.before(hint);
    watch.observe(box);
    if (table) markRowNames(table);
  }
  for (const cell of document.querySelectorAll(".mist-table td")) {
    cell.classList.toggle("mist-long", cell.textContent.length > 40);
  }
}

// The first column. A row's first cell is not in it while a cell above spans that row.
function markRowNames(table) {
  let spanned = 0;
  for (const [first] of [...table.rows].map((row) => row.cells)) {
    if (spanned === 0) {
      first.classList.add("mist-row-name");
      spanned = first.rowSpan;
    }
    spanned -= 1;
  }
}

function closeDrawersOnATap() {
  for (const drawer of document.querySelectorAll("dialog[id$='sidebar-modal']")) {
    drawer.addEventListener("click", ({ target }) => target.closest("a[href]") && drawer.close());
  }
}

enlargeFigures();
markWideParts();
closeDrawersOnATap();
