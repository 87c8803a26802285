// Data, Flow, Speed and Timeline, against figures that are worked out here.

import { expect, secondTab, test } from "./page.mjs";
import { read } from "./support.mjs";

test.use({ reducedMotion: "reduce" });

const program = (name) => read(`tests/views/${name}.cu`);
const sentence = (page) => page.locator(".stage .sentence").first();
const range = (length) => Array.from({ length }, (_, index) => index);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

async function open(app, source, view) {
  await app.type(source);
  await expect(app.output).toContainText("done");
  await app.press(view);
}

async function choose(app, array, index) {
  await app.page.getByLabel("Array", { exact: true }).selectOption(array);
  await app.field("Index", index);
}

test("Data finds a product's shapes, and what each block reads", async ({ app, page }) => {
  await open(app, program("naive_matmul"), "Data");
  await expect(app.picture).toHaveAccessibleName(
    /A: float, 64 rows × 48.*B: float, 48 rows × 80.*C: float, 64 rows × 80/,
  );
  await expect(sentence(page)).toContainText(
    "Block (0, 0) reads 16 × 48 of A and 48 × 16 of B, each cell 16 times, " +
      "and writes 16 × 16 of C.",
  );
  await page.getByLabel("Colour by").selectOption("times read");
  await expect(sentence(page)).toContainText("of A 80 times and of B 64 times");
  await page.getByLabel("Colour by").selectOption("writing block");
  await expect(sentence(page)).toContainText("C is written by 20 blocks, 16 × 16 each");

  const row = 37;
  const column = 53;
  const product = sum(range(48).map((k) => ((row * 48 + k) % 7) * ((k * 80 + column) % 11)));
  await choose(app, "C", row * 80 + column);
  await expect(sentence(page)).toContainText("holds no value");
  await app.press("End of launch");
  await expect(sentence(page)).toContainText(
    `Row 37, column 53: C[3013] is ${product}, ` +
      "last written by thread (5, 5) of block (3, 2) at line 11",
  );
  await app.press("Go there");
  await expect(page.getByLabel("Block y")).toHaveValue("2");
  await expect(app.narration).toContainText("C[row * N + col] = sum");
});

test("Data shows a halo, and a missing guard", async ({ app, page }) => {
  await open(app, program("blur"), "Data");
  await app.field("Block", 2);
  await app.field("Block y", 1);
  await expect(sentence(page)).toContainText("reads 20 × 20 of in, each cell once");
  await expect(page.locator(".key")).toContainText("inside the halo");

  // With 100 columns, a grid that is rounded down misses four in each of the 64 rows.
  await app.type(program("blur").replace("w = 96", "w = 100"));
  await expect(sentence(page)).toContainText(
    "never writes 256 cells of out; the first is out[96], in row 0 and column 96",
  );
  // Rounded up and without a guard, 12 threads write past the end of the last row.
  await app.type(program("blur").replace("w = 96", "w = 100").replace("w / TILE", "7"));
  await expect(sentence(page)).toContainText("Threads reach outside out 12 times");
});

test("Data zooms from a picture to its numbers, which a link keeps", async ({ app, page }) => {
  await open(app, program("mandelbrot"), "Data");
  await expect(app.picture).toHaveAccessibleName(/rounds: int, 240 rows × 320; from 1 to 64/);
  await app.press("End of launch");
  // The point 0 + 0i never escapes, and nor do its neighbours.
  await choose(app, "rounds", 120 * 320 + 224);
  for (let zoom = 0; zoom < 5; zoom++) await app.press("Zoom in");
  const numbers = /row 11\d from column 2[12]\d: 64 64 64/;
  await expect(app.picture).toHaveAccessibleName(numbers);
  const visitor = await secondTab(page, await app.share());
  await expect(visitor.picture).toHaveAccessibleName(numbers);

  await app.field("Row width", 160);
  await expect(app.picture).toHaveAccessibleName(/480 rows × 160/);
});

test("Data counts a histogram's bins", async ({ app }) => {
  await open(app, program("histogram"), "Data");
  await app.press("End of launch");
  const bins = range(64).fill(0);
  for (const i of range(20000)) {
    const value = ((i * 7) % 83) + ((i * 11) % 89) + ((i * 13) % 79);
    bins[value >> 2]++;
  }
  const scale = `from 0 to ${Math.max(...bins)}`;
  const firstBins = `row 0 from column 0: ${bins.slice(0, 16).join(" ")}`;
  await expect(app.picture).toHaveAccessibleName(
    new RegExp(`bins: unsigned, 64; ${scale}; ${firstBins}`),
  );
});

test("Flow draws both scans, and traces a cell to its inputs", async ({ app, page }) => {
  await open(app, read("static/examples/hillis_steele.cu"), "Flow");
  let row = [3, 1, 7, 0, 4, 1, 6, 3, 2, 5, 1, 1, 0, 4, 2, 2];
  for (const gap of [1, 2, 4, 8]) {
    const before = row;
    row = before.map((value, index) => value + (before[index - gap] ?? 0));
    await expect(app.picture).toHaveAccessibleName(
      new RegExp(`s, gap = ${gap}: ${16 - gap} written; ${row.join(" ")}\\.`),
    );
  }
  await choose(app, "s", 11);
  await expect(sentence(page)).toContainText(`s[11] = ${row[11]} is made of in[0] to in[11].`);

  await app.type(program("blelloch"));
  const inputs = range(16).map((index) => (index % 5) + 1);
  const exclusive = range(16).map((index) => sum(inputs.slice(0, index)));
  await expect(app.picture).toHaveAccessibleName(new RegExp(`${exclusive.join(" ")}\\.$`));
  await choose(app, "out", 6);
  await expect(sentence(page)).toContainText(`out[6] = ${exclusive[6]} is made of in[0] to in[5].`);
});

test("Flow follows a key through the launches of a sort", async ({ app, page }) => {
  await open(app, program("bitonic"), "Flow");
  await expect(app.picture).toHaveAccessibleName(new RegExp(`${range(16).join(" ")}\\.$`));
  await choose(app, "keys", 15);
  await expect(sentence(page)).toContainText("keys[15] = 15 is made of keys[8].");
});

test("Speed counts operations and bytes, and tells what was compiled", async ({ app, page }) => {
  await open(app, read("static/examples/tiled_matmul.cu"), "Speed");
  const figure = (name) => page.locator(".speed dl div", { hasText: name }).locator("b");
  const microseconds = Number.parseFloat(await figure("Time").textContent());
  const gigaflops = Number.parseFloat(await figure("Arithmetic").textContent());
  expect((gigaflops * microseconds * 1000) / (2 * 48 ** 3)).toBeCloseTo(1, 1);

  // Each thread loads two floats for each of 6 tiles and stores one. In shared memory it stores
  // those twelve, and loads two for each of 48 products.
  const roofline = page.locator(".speed .picture").nth(0);
  const traffic = page.locator(".speed .picture").nth(1);
  const kilobytes = (floats) => Math.round((48 * 48 * floats * 4) / 1000);
  await expect(traffic).toHaveAccessibleName(
    new RegExp(`Shared: ${kilobytes(12 + 96)} kB, no conflicts; L1: ${kilobytes(13)} kB`),
  );
  // 132 SMs of 128 lanes do two operations a cycle at 1.98 GHz.
  await expect(roofline).toHaveAccessibleName(/The peak is 66.9 TFLOP\/s. tiled: /);
  await expect(page.locator(".speed table")).toContainText("loop unrolled fully, into 8 rounds");
  await expect(page.locator(".speed .hint").first()).toContainText("Moving managed memory");

  await app.press("Pin this run");
  await app.type(read("static/examples/tiled_matmul.cu").replace("N 48", "N 64"));
  await expect(roofline).toHaveAccessibleName(/tiled: .* pin 1: tiled: /);
});

test("Timeline overlaps four streams, and not one", async ({ app, page }) => {
  const source = read("static/examples/pipeline.cu");
  await open(app, source, "Timeline");
  await expect(sentence(page)).toContainText(/Streams overlap them, which saves [34]\d%/);
  const label = await app.picture.getAttribute("aria-label");
  const copies = [
    ...label.matchAll(/Stream (\d): copy to the GPU, 1.05 MB, from \S+ ms for (\S+) µs/g),
  ];
  expect(copies.map((copy) => copy[1])).toEqual(["1", "2", "3", "4"]);
  // A mebibyte at 55 GB/s, after 2.8 µs to start.
  expect(Number(copies[0][2])).toBeCloseTo(2 ** 20 / 55e3 + 2.8, 0);

  await app.type(
    source.replaceAll("streams[s]>", "streams[0]>").replaceAll(", streams[s])", ", streams[0])"),
  );
  await expect(app.picture).not.toHaveAccessibleName(/Stream 2/);
  await expect(sentence(page)).not.toContainText("overlap");
});

test("Compare has every view", async ({ app, page }) => {
  await app.example("A scan", "int t = threadIdx.x");
  await app.press("Compare");
  for (const view of ["Data", "Flow", "Memory", "Timeline"]) {
    await app.press(view);
    for (const name of ["First run", "Second run"]) {
      const picture = page.getByRole("group", { name }).getByRole("img");
      await expect(picture).toHaveAccessibleName(new RegExp(`^${view}\\.`));
    }
  }
  await app.press("Speed");
  const second = page.getByRole("group", { name: "Second run" }).getByRole("img").first();
  // 20 SMs of 128 lanes, at 1.733 GHz.
  await expect(second).toHaveAccessibleName(/The peak is 8.87 TFLOP/);
});
