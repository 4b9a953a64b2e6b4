// Moves a cut-off along a ROC curve, by a slider or by pointing at the curve. The address holds it.

import { addressed, follow, remember } from "./address.js";
import { find } from "./dom.js";

/** @typedef {{cutoff: number, recall: number, alarms: number, benign: number | null, xs: (number | null)[]}} Stop */

/** Browsers refuse to change the address at every step of a drag. */
const PAUSE_MS = 150;

/** @param {Element} figure */
function addSlider(figure) {
  /** @type {{stops: Stop[], start: number, scored: boolean}} */
  const { stops, start: first, scored } = JSON.parse(find("script", HTMLScriptElement, figure).text);
  const slider = find("input", HTMLInputElement, figure);
  const plot = find("svg", SVGSVGElement, figure);
  const percent = new Intl.NumberFormat("en", { style: "percent", maximumFractionDigits: 1 });
  const id = figure.closest("section")?.id ?? "";
  const name = id.replace("suite", "cutoff");
  let pause = 0;
  const move = () => {
    const stop = stops[slider.valueAsNumber];
    if (!stop) return;
    const benign = stop.benign === null ? "" : ` (${percent.format(stop.benign)} of the benign messages)`;
    const remark = scored && stop.cutoff === first ? " The report is scored at this cut-off." : "";
    const text = `--cutoff ${stop.cutoff} catches ${percent.format(stop.recall)} and flags ${percent.format(stop.alarms)} of the harmless cases${benign}.${remark}`;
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
  const rememberStop = () => {
    const cutoff = stops[slider.valueAsNumber]?.cutoff;
    clearTimeout(pause);
    pause = setTimeout(() => remember(id, { [name]: cutoff === first ? "" : String(cutoff) }, "replace"), PAUSE_MS);
  };
  /** @param {PointerEvent} event */
  const point = (event) => {
    if (event.buttons !== 1) return;
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(plot.getScreenCTM()?.inverse());
    goToLeast((stop) => Math.min(...stop.xs.map((at) => Math.hypot(100 * (at ?? 0) - x, 100 * (1 - stop.recall) - y))));
    rememberStop();
  };
  slider.max = String(stops.length - 1);
  find("label", HTMLElement, figure).hidden = false;
  slider.addEventListener("input", move);
  slider.addEventListener("input", rememberStop);
  plot.addEventListener("pointerdown", point);
  plot.addEventListener("pointermove", point);
  follow(() => {
    const wanted = Number(addressed().get(name)) || first;
    goToLeast((stop) => Math.abs(stop.cutoff - wanted));
  });
}

for (const figure of document.querySelectorAll(".roc:has(script)")) addSlider(figure);
