// Shrinks a slide that is too large until it fits. A plot keeps its size: under CSS `zoom`, Plotly
// takes the pointer to be somewhere else.
function fit() {
  const slide = Reveal.getCurrentSlide();
  const parts = slide.querySelectorAll(":scope > :not(h2, .mist-plot, :has(.mist-plot))");
  const boxes = [slide, ...slide.querySelectorAll(".mist-table > div")];
  const tooLarge = () =>
    slide.scrollHeight > 720 || boxes.some((box) => box.scrollWidth > box.clientWidth + 1);
  for (let zoom = 1; zoom > 0.3; zoom -= 0.05) {
    parts.forEach((part) => (part.style.zoom = zoom));
    if (!tooLarge()) break;
  }
  // A plot measures itself, so it is drawn again once its slide is in view.
  slide.querySelectorAll(".js-plotly-plot").forEach((plot) => Plotly.Plots.resize(plot));
}

Reveal.on("ready", () => MathJax.startup.promise.then(fit));
Reveal.on("slidechanged", fit);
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
