// What every page shares. Users' text only ever enters the page through `element`.
"use strict";

const ROOT = document.documentElement.dataset.root;
const AS_OF = document.documentElement.dataset.asOf;
const DAY_MS = 86400000;
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function day(iso) {
  return iso ? `${+iso.slice(8, 10)} ${MONTHS[iso.slice(5, 7) - 1]} ${iso.slice(0, 4)}` : "no date";
}

function dataIn(holder) {
  return JSON.parse(holder.querySelector("script").textContent);
}

// A nightly job that has stopped cannot say so itself, so the reader's clock does.
{
  const days = Math.floor((Date.now() - Date.parse(AS_OF)) / DAY_MS);
  const notice = document.getElementById("old-report");
  notice.firstChild.textContent = `This report is ${days.toLocaleString("en")} days old.`;
  notice.hidden = days < 2;
}
