// What the benchmark's tables share.

import { setTimeout } from "node:timers/promises";

export const ms = (time) => `${Math.round(time)} ms`;
export const megabytes = (bytes) => `${(bytes / 2 ** 20).toFixed(1)} MiB`;

/** Runs in the page before its own code: notes requests to workers, answers, and long tasks. */
export function instrument() {
  window.noted = { longest: 0 };
  const { postMessage } = Worker.prototype;
  Worker.prototype.postMessage = function (...message) {
    window.noted.asked ??= performance.now();
    // Adding the same listener again does nothing.
    this.addEventListener("message", noteAnswer);
    postMessage.apply(this, message);
  };
  const noteAnswer = () =>
    requestAnimationFrame(() => {
      window.noted.drawn = performance.now();
    });

  new PerformanceObserver((list) => {
    const durations = list.getEntries().map((task) => task.duration);
    window.noted.longest = Math.max(window.noted.longest, ...durations);
  }).observe({ type: "longtask" });

  new MutationObserver(() => {
    if (document.querySelector(".stage canvas")) window.firstPicture ??= performance.now();
  }).observe(document, { childList: true, subtree: true });

  const { instantiateStreaming } = WebAssembly;
  WebAssembly.instantiateStreaming = async (...source) => {
    const result = await instantiateStreaming(...source);
    window.memory = result.instance.exports.memory;
    return result;
  };
}

/** The time from the request that `act` causes to the frame after the worker's last answer. */
export async function response(page, act, quiet = 400) {
  await page.evaluate(() => Object.assign(window.noted, { asked: null, drawn: null }));
  await act();
  const settled = await page.waitForFunction((quiet) => {
    const { asked, drawn } = window.noted;
    return drawn > asked && performance.now() > drawn + quiet && { time: drawn - asked };
  }, quiet);
  return (await settled.jsonValue()).time;
}

/** A pasted program plays, which would count as response, so this pauses it. */
export async function paste(page, app, source, quiet) {
  await response(page, () => app.type(source), quiet);
  await app.key("Home");
  await setTimeout(100);
}

export const workerBytes = (page) =>
  page.workers()[0].evaluate("wasm_bindgen().then((exports) => exports.memory.buffer.byteLength)");
