// What the other scripts share. They are joined in the order of render/rules.mk. None of them ever
// makes markup from text.
"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function element(tag, className, text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function button(text, onClick) {
  const made = element("button", "button", text);
  made.addEventListener("click", onClick);
  return made;
}

// To three digits, as the rest of the page spells times, or to as many as `precisionNs` needs.
function duration(ns, precisionNs = 0) {
  const size = Math.abs(ns);
  const [scale, unit] = size >= 1e9 ? [1e9, "s"] : size >= 1e6 ? [1e6, "ms"] : [1e3, "µs"];
  const digits = precisionNs ? Math.floor(Math.log10(size / precisionNs)) + 1 : 3;
  return `${Number((ns / scale).toPrecision(Math.min(Math.max(digits, 3), 15)))} ${unit}`;
}
