// Turns each code block marked with the class `warpscope` into a live embed, and gives every
// Warpscope iframe on the page the height that it asks for.
// Load it from the folder that Warpscope is in: <script src="…/embed.js" defer></script>

const page = new URL("index.html", (document.currentScript as HTMLScriptElement).src);
const TALLEST_PX = 2000;

/** What each iframe that stands for a code block is to load. */
const programs = new Map<HTMLIFrameElement, { source: string; gpu: string | undefined }>();

function embed(block: HTMLElement): void {
  const source = (block.querySelector("pre") ?? block).textContent ?? "";
  const { gpu, options } = block.dataset;
  const frame = document.createElement("iframe");
  frame.src = `${page}?embed${options ? `&${options}` : ""}`;
  frame.title = "Warpscope";
  frame.loading = "lazy";
  frame.allow = "clipboard-write";
  frame.style.cssText = "width: 100%; height: 670px; border: 0";

  programs.set(frame, { source, gpu });
  (block.closest("pre") ?? block).replaceWith(frame);
}

function embeds(): HTMLIFrameElement[] {
  return [...document.querySelectorAll("iframe")].filter((frame) => /[?&]embed\b/.test(frame.src));
}

addEventListener("message", ({ source: sender, data }) => {
  const frame = embeds().find((candidate) => candidate.contentWindow === sender);
  if (!frame) {
    return;
  }

  const program = programs.get(frame);
  if (program && data?.warpscope === "ready") {
    frame.contentWindow?.postMessage({ warpscope: "load", ...program }, "*");
  }
  // A slide has no more room than it has given.
  if (data?.warpscope === "height" && !frame.closest(".reveal")) {
    frame.style.height = `${Math.min(Number(data.height), TALLEST_PX)}px`;
  }
});

function start(): void {
  for (const block of document.querySelectorAll<HTMLElement>(".warpscope:not(iframe)")) {
    embed(block);
  }
  // An iframe may have told its height before this script was there to hear it.
  for (const frame of embeds()) {
    frame.contentWindow?.postMessage({ warpscope: "measure" }, "*");
  }
}

if (document.readyState === "loading") {
  addEventListener("DOMContentLoaded", start);
} else {
  start();
}
