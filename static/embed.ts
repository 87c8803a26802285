// Turns each code block marked with the class `warpscope` into a live embed.
// Load it from the folder that Warpscope is in: <script src="…/embed.js" defer></script>

const page = new URL("index.html", (document.currentScript as HTMLScriptElement).src);

function embed(block: HTMLElement): void {
  const source = (block.querySelector("pre") ?? block).textContent ?? "";
  const { gpu, options } = block.dataset;
  const frame = document.createElement("iframe");
  frame.src = `${page}?embed${options ? `&${options}` : ""}`;
  frame.title = "Warpscope";
  frame.loading = "lazy";
  frame.style.cssText = "width: 100%; height: 670px; border: 0";
  addEventListener("message", ({ source: sender, data }) => {
    if (sender !== frame.contentWindow) {
      return;
    }
    if (data?.warpscope === "ready") {
      frame.contentWindow?.postMessage({ warpscope: "load", source, gpu }, "*");
    } else if (data?.warpscope === "height") {
      frame.style.height = `${Number(data.height)}px`;
    }
  });
  (block.closest("pre") ?? block).replaceWith(frame);
}

function embedAll(): void {
  document.querySelectorAll<HTMLElement>(".warpscope").forEach(embed);
}

if (document.readyState === "loading") {
  addEventListener("DOMContentLoaded", embedAll);
} else {
  embedAll();
}
