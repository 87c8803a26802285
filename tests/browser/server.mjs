// A plain static host for the tests: dist/ under a sub-path, and an empty page on a second origin.

import { createServer } from "node:http";
import { DIST, staticHost } from "./support.mjs";

const port = Number(process.argv[2]);
const headers = { "Access-Control-Allow-Origin": "*" };
staticHost(DIST, "/course/warpscope/", headers).listen(port, "127.0.0.1");

createServer((_, response) => {
  response
    .writeHead(200, { "Content-Type": "text/html" })
    .end("<!doctype html><title>Course</title><body>");
}).listen(port + 1, "127.0.0.1");
