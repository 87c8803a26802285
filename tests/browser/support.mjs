// What the browser tests and the benchmark share.

import { readdirSync, readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const PORT = Number(process.env.WARPSCOPE_TEST_PORT ?? 8731);
export const SITE = `http://127.0.0.1:${PORT}/course/warpscope/`;
/** An empty page on another origin. */
export const COURSE = `http://localhost:${PORT + 1}/`;

export const DIST = fileURLToPath(new URL("../../dist", import.meta.url));

export const launchOptions = {
  executablePath: process.env.CHROMIUM,
  args: [
    "--disable-background-networking",
    "--disable-component-update",
    "--enable-unsafe-webgpu",
    "--use-webgpu-adapter=swiftshader",
  ],
};

export const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");

/** A file to give to a file input. `content` is text or bytes. */
export function upload(name, content) {
  return { name, mimeType: "text/plain", buffer: Buffer.from(content) };
}

/** The programs in a folder of the repository, each with its recorded output. */
export function programs(folder) {
  const names = readdirSync(new URL(`../../${folder}`, import.meta.url)).filter((name) =>
    name.endsWith(".cu"),
  );
  return names.map((file) => {
    const name = file.slice(0, -3);
    return { name, source: read(`${folder}/${file}`), output: read(`${folder}/${name}.out`) };
  });
}

/** Puts an embed in a page of another origin. `load` sends it a program and gives the report. */
export async function embed(
  page,
  { url = `${SITE}index.html?embed`, sandbox, width = 1100, height = 680 } = {},
) {
  await page.goto(COURSE);
  await page.evaluate(
    ({ url, sandbox, width, height }) => {
      const frame = Object.assign(document.createElement("iframe"), {
        src: url,
        width,
        height,
      });
      if (sandbox) frame.sandbox = sandbox;
      window.messages = [];
      addEventListener("message", ({ data }) => window.messages.push(data));
      window.next = (kind) =>
        new Promise((resolve) =>
          addEventListener("message", ({ data }) => data.warpscope === kind && resolve(data)),
        );
      window.send = (message) => frame.contentWindow.postMessage(message, "*");
      document.body.append(frame);
      return window.next("ready");
    },
    { url, sandbox, width, height },
  );
  const load = (source, more = {}) =>
    page.evaluate(
      async (message) => {
        const started = performance.now();
        window.send({ warpscope: "load", ...message });
        const { report } = await window.next("result");
        return { ...report, milliseconds: performance.now() - started };
      },
      { source, ...more },
    );
  return { load, frame: page.frameLocator("iframe") };
}

const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".wasm": "application/wasm",
  ".svg": "image/svg+xml",
};

/** A plain static host for a folder, under the path `base`. */
export function staticHost(folder, base, headers = {}) {
  return createServer(async (request, response) => {
    const path = new URL(request.url, "http://host").pathname.replace(/\/$/, "/index.html");
    const file = path.startsWith(base) ? join(folder, path.slice(base.length)) : "";
    const body = await readFile(file).catch(() => null);
    const type = TYPES[extname(file)] ?? "application/octet-stream";
    response.writeHead(body ? 200 : 404, { "Content-Type": type, ...headers }).end(body);
  });
}

/** Starts a server on a free port, and gives its address. */
export async function listen(server) {
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  server.unref();
  return `http://127.0.0.1:${server.address().port}/`;
}
