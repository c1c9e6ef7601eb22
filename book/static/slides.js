// Shrinks a slide that is too tall, such as one with a long table, until it fits.
function fit() {
  const slide = Reveal.getCurrentSlide();
  const parts = [...slide.children].filter((part) => part.tagName !== "H2");
  const tooLarge = () =>
    slide.scrollHeight > 720 ||
    [...slide.querySelectorAll(".mist-table > div")].some((box) => box.scrollWidth > box.clientWidth + 1);
  for (let zoom = 1; zoom > 0.3; zoom -= 0.05) {
    parts.forEach((part) => (part.style.zoom = zoom));
    if (!tooLarge()) break;
  }
}

// A plot measures itself, so it is drawn again once its slide is in view.
function redraw() {
  const plots = Reveal.getCurrentSlide().querySelectorAll(".js-plotly-plot");
  plots.forEach((plot) => Plotly.Plots.resize(plot));
}

Reveal.on("ready", () => (fit(), redraw()));
Reveal.on("slidechanged", () => (fit(), redraw()));
Reveal.initialize({
  width: 1280,
  height: 720,
  center: false,
  hash: true,
  slideNumber: "c/t",
  transition: "none",
  scrollActivationWidth: null,
  plugins: [RevealNotes],
});
