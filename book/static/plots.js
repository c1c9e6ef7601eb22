// Draws each figure that `show_plot` left on the page, from the JSON beside it.
for (const figure of document.querySelectorAll(".mist-plot")) {
  const plot = JSON.parse(figure.querySelector("script").textContent);
  Plotly.newPlot(figure.firstElementChild, plot);
}
