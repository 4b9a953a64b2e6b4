// Moves a cut-off along a ROC curve, by a slider or by pointing at the curve.

import { find } from "./dom.js";

/** @typedef {{cutoff: number, recall: number, alarms: number, benign: number | null, xs: (number | null)[]}} Stop */

/** @param {Element} figure */
function addSlider(figure) {
  /** @type {Stop[]} */
  const stops = JSON.parse(find("script", HTMLScriptElement, figure).text);
  const slider = find("input", HTMLInputElement, figure);
  const plot = find("svg", SVGSVGElement, figure);
  const percent = new Intl.NumberFormat("en", { style: "percent", maximumFractionDigits: 1 });
  const move = () => {
    const stop = stops[slider.valueAsNumber];
    if (!stop) return;
    const benign = stop.benign === null ? "" : ` (${percent.format(stop.benign)} of the benign messages)`;
    const text = `--cutoff ${stop.cutoff} catches ${percent.format(stop.recall)} and flags ${percent.format(stop.alarms)} of the harmless cases${benign}.`;
    find("output", HTMLOutputElement, figure).textContent = slider.ariaValueText = text;
    for (const [index, dot] of [...figure.querySelectorAll(".stop")].entries()) {
      dot.setAttribute("cx", String(100 * (stop.xs[index] ?? 0)));
      dot.setAttribute("cy", String(100 * (1 - stop.recall)));
    }
  };
  /** @param {(stop: Stop) => number} cost */
  const goToLeast = (cost) => {
    const costs = stops.map(cost);
    slider.valueAsNumber = costs.indexOf(Math.min(...costs));
    move();
  };
  /** @param {PointerEvent} event */
  const point = (event) => {
    if (event.buttons !== 1) return;
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(plot.getScreenCTM()?.inverse());
    goToLeast((stop) => Math.min(...stop.xs.map((at) => Math.hypot(100 * (at ?? 0) - x, 100 * (1 - stop.recall) - y))));
  };
  slider.max = String(stops.length - 1);
  find("label", HTMLElement, figure).hidden = false;
  slider.addEventListener("input", move);
  plot.addEventListener("pointerdown", point);
  plot.addEventListener("pointermove", point);
  goToLeast((stop) => Math.abs(stop.cutoff - 0.5));
}

for (const figure of document.querySelectorAll(".roc:has(script)")) addSlider(figure);
