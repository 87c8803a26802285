// The real back end, on Chromium's software adapter. Only a browser checks WGSL's rules for
// barriers.

import { expect, test } from "./page.mjs";
import { randomProgram } from "./random-kernels.mjs";
import { embed, programs, read } from "./support.mjs";

const REAL = { backend: "webgpu" };
const REFUSED = {
  dot_product_shared: "double",
  doubles: "double",
  every_atomic: "32 bits",
  float_math_functions: "double",
  last_block_done: "fences",
  mandelbrot_ascii: "double",
  printf_formats: "double",
  recursion_depths: "recursion",
  shuffle_widths: "double",
  spin_lock_accounts: "fences",
  struct_particles: "double",
  wide_integers: "double",
};

/** One launch of `body`, with `out` printed afterwards. */
const program = (launch, body, type = "int", format = "%d") => `__managed__ ${type} out[64];
__global__ void k() {
  int t = threadIdx.x;
  ${body}
}
int main() { k<<<${launch}>>>(); cudaDeviceSynchronize();
  for (int i = 0; i < 64; i++) printf("${format} ", out[i]); }`;

for (const folder of ["tests/conformance/run/core", "tests/bench"]) {
  test(`${folder} prints what an H100 prints, or is refused with a reason`, async ({ page }) => {
    test.slow();
    const { load } = await embed(page);
    for (const { name, source, output } of programs(folder)) {
      const { backend, stdout, diagnostics } = await load(source, REAL);
      const located = diagnostics.filter((diagnostic) => diagnostic.line > 0);
      const reasons = located.map((diagnostic) => diagnostic.message);
      const expected = REFUSED[name]
        ? ["", [expect.stringContaining(REFUSED[name])]]
        : [output, []];
      expect
        .soft([backend, stdout, reasons], `${name}: ${diagnostics[0]?.message}`)
        .toEqual(["webgpu", ...expected]);
    }
  });
}

test("random kernels give the same on both back ends", async ({ page }) => {
  test.slow();
  const { load } = await embed(page);
  for (let seed = 1; seed <= 20; seed++) {
    const source = randomProgram(seed);
    const simulated = await load(source);
    const real = await load(source, REAL);
    const errors = simulated.findings.filter((finding) => finding.severity === "error");
    expect(errors, source).toEqual([]);
    expect(simulated.stdout, source).toMatch(/^[0-9a-f]+ /);
    expect([real.diagnostics, real.stdout], source).toEqual([[], simulated.stdout]);
  }
});

test("maths functions are accurate over a wide range", async ({ page }) => {
  const { load } = await embed(page);
  const calls = [
    ...[
      "sinf",
      "cosf",
      "tanf",
      "atanf",
      "expf",
      "expm1f",
      "sinhf",
      "coshf",
      "tanhf",
      "cbrtf",
      "roundf",
      "rintf",
    ].map((name) => `${name}(x)`),
    ...["logf", "log2f", "log10f", "log1pf", "sqrtf", "rsqrtf"].map((name) => `${name}(fabsf(x))`),
    ...[
      "asinf(x / 31)",
      "acosf(x / 31)",
      "atan2f(1.5f, x)",
      "powf(x, 3)",
      "powf(1.5f, x)",
      "fmodf(x, 0.7f)",
      "hypotf(x, 2)",
    ],
  ];
  const cases = calls.map((call, index) => `case ${index}: y = ${call}; break;`).join("\n");
  const source = `__managed__ float out[${calls.length}][64];
    __global__ void k() {
      float d = threadIdx.x - 31.5f, x = d * d * d / 1024, y = 0;
      switch (blockIdx.x) { ${cases} }
      out[blockIdx.x][threadIdx.x] = y;
    }
    int main() {
      k<<<${calls.length}, 64>>>(); cudaDeviceSynchronize();
      for (int i = 0; i < ${calls.length} * 64; i++) printf("%.9g ", out[i / 64][i % 64]);
    }`;
  const numbers = async (more) => (await load(source, more)).stdout.trim().split(" ").map(Number);
  const exact = await numbers();
  const real = await numbers(REAL);
  expect(real).toHaveLength(64 * calls.length);
  const wrong = exact.flatMap((value, index) =>
    Math.abs(real[index] - value) <= 2e-5 * Math.abs(value)
      ? []
      : [`${calls[index >> 6]}: ${real[index]} for ${value}`],
  );
  expect(wrong).toEqual([]);
});

test("double literals work where float gives the same result", async ({ page }) => {
  const { load } = await embed(page);
  const source = program(
    "1, 64",
    "float d = t / 10.0f; d *= 0.5; out[t] = (d < 0.5) + 2 * (d <= 0.1) + 4 * (d == 0.3);",
  );
  expect((await load(source, REAL)).stdout).toBe((await load(source)).stdout);
});

test("a pointer to before its array can be indexed back into it", async ({ page }) => {
  const { load } = await embed(page);
  const body = `__shared__ int cells[64]; int own[2] = {t, 1};
    int *global = out - 3, *shared = cells - 64, *local = own - 1;
    int *any = t % 2 ? shared + 63 : local;
    shared[64 + t] = local[1] + 5; __syncthreads();
    global[t + 3] = 100 * any[1] + shared[127 - t];`;
  const expected = Array.from({ length: 64 }, (_, t) => `${100 * (t % 2 ? 5 : t) + 68 - t} `);
  expect((await load(program("1, 64", body), REAL)).stdout).toBe(expected.join(""));
});

test("conversions and scaling are exact", async ({ page }) => {
  const { load } = await embed(page);
  const body = `int n; unsigned u = t * 123456789u; float f = frexpf(ldexpf(t - 9.5f, t - 40), &n);
    double all[] = {(float)u, (float)(u * -3001ll), (double)u, (double)(int)u,
                    f, (double)n, (double)signbit(f)};
    out[t] = all[t % 7];`;
  const source = program("1, 64", body, "double", "%a");
  expect((await load(source, REAL)).stdout).toBe((await load(source)).stdout);
});

test("pointers in memory, aliasing and 8-bit data work", async ({ page }) => {
  const { load } = await embed(page);
  const source = `struct Node { Node *next; char *text; uchar3 colour; };
    __global__ void k(Node *head, char *same, char **last) {
      Node *n = head;
      for (int i = 0; i < threadIdx.x; i++) n = n->next;
      for (char *p = n->text + 2; p >= n->text; p--) *p += n->colour.z;
      n->colour = make_uchar3(n->colour.z, n->text - same, 9);
      if (!n->next) *last = n->text + 1;
    }
    int main() {
      Node *nodes; char *text, **last;
      cudaMallocManaged(&nodes, 3 * sizeof(Node));
      cudaMallocManaged(&text, 10);
      cudaMallocManaged(&last, 8);
      strcpy(text, "aaaaaaaaa");
      for (int i = 0; i < 3; i++)
        nodes[i] = {i < 2 ? nodes + i + 1 : NULL, text + 3 * i, make_uchar3(0, 0, i)};
      k<<<1, 3>>>(nodes, text, last); cudaDeviceSynchronize();
      printf("%s %s %d %d", text, *last, nodes[2].colour.x, nodes[2].colour.y);
    }`;
  expect((await load(source, REAL)).stdout).toBe("aaabbbccc cc 2 6");
});

test("what could hang or go wrong is refused with its line", async ({ page }) => {
  const { load } = await embed(page);
  for (const [launch, body, line, words] of [
    ["1, 64", "out[t + 1] = 1;", 4, "out-of-bounds"],
    ["1, 32", "while (atomicAdd(out, 0) == 0) {}", 4, "deadlock"],
    ["1, 1", "for (size_t i = 1; i; i++) out[0] = i;", 4, "ran for so long"],
    [
      "1, 32",
      "if (t % 2) out[t] = __shfl_sync(~0u, t, 0); else out[t] = __shfl_sync(~0u, t, 1);",
      4,
      "same call",
    ],
    ["1, 1024", "out[0] + t;", 6, "1,024 threads in a block"],
  ]) {
    const { stdout, diagnostics } = await load(program(launch, body), REAL);
    expect({ stdout, diagnostics }).toMatchObject({
      stdout: "",
      diagnostics: [{ line, message: expect.stringContaining(words) }],
    });
  }
});

test("a kernel that relies on lockstep is refused", async ({ page }) => {
  const { load } = await embed(page);
  const source = read("tests/conformance/findings/last_warp_sum_without_syncwarp.cu");
  const { diagnostics } = await load(source, { ...REAL, gpu: "gtx1080" });
  expect(diagnostics[0].message).toContain("lockstep");
});

test("events read the measured time", async ({ page }) => {
  const { load } = await embed(page);
  const launch = "saxpy<<<(n + 255) / 256, 256>>>(n, 2.0f, x, y);";
  const timed = `cudaEvent_t a, b; cudaEventCreate(&a); cudaEventCreate(&b);
    cudaEventRecord(a); ${launch} cudaEventRecord(b); cudaEventSynchronize(b);
    float ms; cudaEventElapsedTime(&ms, a, b); printf("%f ", ms);`;
  const { stdout, webgpu } = await load(
    read("static/examples/saxpy.cu").replace(launch, timed),
    REAL,
  );
  expect(Number.parseFloat(stdout)).toBeCloseTo(webgpu.timings[0].median_ms, 3);
  // The repetitions must not add up in `y`.
  expect(stdout).toContain("last: 11");
});

test("the page runs only on a click, and compares with the simulator", async ({ app, page }) => {
  await app.press("My GPU");
  await page.waitForTimeout(500);
  await expect(page.locator(".adapter")).toHaveCount(0);
  await app.press("Run on my GPU");
  await expect(page.locator(".adapter")).toContainText(/a software renderer.*swiftshader/);
  await expect(page.locator(".buffers")).toHaveText(
    "out is the same as in the simulator (128 values).",
  );
  await expect(page.locator(".wgsl")).toContainText("workgroupBarrier()");
  const median = await page.locator(".times b").textContent();
  expect(median).toMatch(/\d (µs|ms)$/);

  await page.locator(".cm-line", { hasText: "v += t;" }).click();
  await page.keyboard.press("End");
  await page.keyboard.press("ArrowLeft");
  await page.keyboard.type(" * 0.1");
  await app.press("Run on my GPU");
  await expect(page.locator(".refusal")).toContainText("Line 9 WebGPU has no arithmetic in double");
  await app.press("Run it in float");
  await expect(page.locator(".adapter")).toContainText("with doubles computed in float");
  await expect(page.locator(".times td").last()).toHaveText(median);
});

test("a difference is named with its likely cause", async ({ page }) => {
  const { load } = await embed(page);
  const { webgpu } = await load(program("1, 64", "out[t] = tanf(t);", "float", "%g"), REAL);
  expect(webgpu.buffers[0].first).toMatch(/^`out\[\d+\]` is .* The likely cause is float accuracy/);
});

test("without WebGPU there is a plain message, and the rest works", async ({ page }) => {
  await page.route("**/errands.js*", async (route) => {
    const script = await (await route.fetch()).text();
    await route.fulfill({
      contentType: "text/javascript",
      body: `delete WorkerNavigator.prototype.gpu;\n${script}`,
    });
  });
  const { load } = await embed(page);
  const source = program("1, 64", "out[t] = 1;");
  expect((await load(source, REAL)).diagnostics[0].message).toContain("WebGPU finds no GPU here");
  expect((await load(source)).stdout).toContain("1 1 1");
});

test("sine and cosine are accurate for large angles and near their zeros", async ({ page }) => {
  const { load } = await embed(page);
  const body = `float x = t % 4 < 2 ? 1.5707964f * (t / 4 + 1) : ldexpf(-1.2345f, 2 * t - 4);
    out[t] = t % 2 ? sinf(x) : cosf(x);`;
  const source = program("1, 64", body, "float", "%.9g");
  const numbers = async (more) => (await load(source, more)).stdout.trim().split(" ").map(Number);
  const exact = await numbers();
  const real = await numbers(REAL);
  const errors = exact.map((value, index) => Math.abs(real[index] / value - 1));
  expect(errors).toHaveLength(64);
  expect(Math.max(...errors)).toBeLessThan(1e-6);
});

test("a program of many launches needs one query set", async ({ page }) => {
  await page.route("**/errands.js*", async (route) => {
    const script = await (await route.fetch()).text();
    const likeMetal = `{ let made = 0; const make = GPUDevice.prototype.createQuerySet;
      GPUDevice.prototype.createQuerySet = function (options) {
        return make.call(this, ++made > 32 ? { ...options, count: 1e6 } : options);
      }; }`;
    await route.fulfill({ contentType: "text/javascript", body: `${likeMetal}\n${script}` });
  });
  const { load } = await embed(page);
  const source = program("1, 64", "out[t]++;").replace("k<<<", "for (int i = 0; i < 50; i++) k<<<");
  const { stdout, webgpu } = await load(source, REAL);
  expect([stdout.slice(0, 6), webgpu.has_timestamps]).toEqual(["50 50 ", true]);
});

test("My GPU tells what did not run, what differs and how the program ended", async ({
  app,
  page,
}) => {
  const run = async (launches) => {
    await app.type(`__global__ void k() {}
      int main() {
        cudaEvent_t start, end; cudaEventCreate(&start); cudaEventCreate(&end);
        cudaEventRecord(start);
        ${launches}
        cudaEventRecord(end); cudaEventSynchronize(end);
        float ms; cudaEventElapsedTime(&ms, start, end); printf("sum 3\\ntook %f ms\\n", ms);
        fprintf(stderr, "oh dear"); return 3;
      }`);
    await app.press("Run on my GPU");
  };
  const real = page.locator(".real");
  await app.press("My GPU");
  await run("k<<<1, 2000>>>();");
  await expect(real).toContainText(/No kernel ran on your GPU\.\s*k never runs/);
  await expect(real).toContainText(/oh dear.*exits with code 3/);

  await run("k<<<2, 32>>>();");
  await expect(real).toContainText("the same as the simulator's, but for its times");
  await expect(page.locator(".differences tbody tr")).toHaveText([/^2took .* mstook .* ms$/]);
  const median = await page.locator(".times b").textContent();
  await run("k<<<4, 64>>>(); k<<<2, 32>>>();");
  await expect(page.locator(".times tbody th")).toHaveText([/k<<<4, 64>>>/, /k<<<2, 32>>>/]);
  await expect(page.locator(".times td:last-child")).toHaveText(["–", median]);
});

test("halves, bit-fields and packed bytes give the simulator's bits", async ({ page }) => {
  const { load } = await embed(page);
  const narrow = (type, pair) => `
    ${type} a = (t - 30) * 0.37f, b = t * t * 19, tiny = 3e-6f * t;
    ${pair} both(a, b);
    both = __hfma2(both, ${pair}(a, tiny), both) - ${pair}(tiny, a) * both;
    ${type} all[] = {a * b + tiny, a / (b + ${type}(1)), tiny * a,
                     both.x, both.y, __hmax(-a, tiny)};
    for (${type} each : all) out[t] = out[t] * 31 + (each == each ? *(unsigned short *)&each : 0);
    out[t] += (a < tiny) + int(a);`;
  const bodies = [
    narrow("half", "half2"),
    narrow("nv_bfloat16", "nv_bfloat162"),
    `struct { int low : 5; unsigned long wide : 40; } bits = {t, 3};
     bits.wide <<= t % 40;
     out[t] = bits.low + (bits.wide >> 9);`,
    `int word = t * 0x1f3d5b79u;
     asm("xor.b32 %0, %0, 5;" : "+r"(word));
     out[t] = __dp4a(word, ~word, t) + __dp4a(word + 0u, 0x80ff0102, 1u) + __vaddss4(word, word);`,
  ];
  for (const body of bodies) {
    const source = `#include <cuda_bf16.h>\n${program("1, 64", body, "unsigned", "%x")}`;
    const simulated = await load(source);
    expect(simulated.stdout, body).toMatch(/^[0-9a-f]+ /);
    const real = await load(source, REAL);
    expect([real.diagnostics, real.stdout], body).toEqual([[], simulated.stdout]);
  }
});

test("today's features run, or are refused with their line", async ({ page }) => {
  const { load } = await embed(page);
  const refused = {
    copies_in_flight: "asynchronous copies",
    kernels_launch_kernels: "cannot launch",
    tensor_cores: "tensor cores",
    texture_lookup: "texture objects",
  };
  for (const name of ["half_precision", "small_ptx", ...Object.keys(refused)]) {
    const path = `tests/conformance/run/modern/${name}`;
    const { stdout, diagnostics } = await load(read(`${path}.cu`), REAL);
    if (refused[name]) {
      expect.soft(diagnostics[0].message).toContain(refused[name]);
      expect.soft(diagnostics[0].line).toBeGreaterThan(1);
    } else {
      expect.soft([diagnostics, stdout], name).toEqual([[], read(`${path}.out`)]);
    }
  }
});
