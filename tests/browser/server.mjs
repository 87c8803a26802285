// A plain static host for the tests: dist/ under a sub-path, and an empty page on a second origin.

import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname } from "node:path";

const port = Number(process.argv[2]);
const dist = new URL("../../dist/", import.meta.url);
const types = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".wasm": "application/wasm",
  ".svg": "image/svg+xml",
};

createServer(async (request, response) => {
  const file = new URL(request.url, "http://host").pathname
    .replace(/\/$/, "/index.html")
    .split("/course/warpscope/")[1];
  const body = file && (await readFile(new URL(`./${file}`, dist)).catch(() => null));
  const type = types[extname(file ?? "")] ?? "application/octet-stream";
  response
    .writeHead(body ? 200 : 404, { "Content-Type": type, "Access-Control-Allow-Origin": "*" })
    .end(body);
}).listen(port, "127.0.0.1");

createServer((_, response) => {
  response
    .writeHead(200, { "Content-Type": "text/html" })
    .end("<!doctype html><title>Course</title><body>");
}).listen(port + 1, "127.0.0.1");
