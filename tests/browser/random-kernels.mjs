// Random programs that are free of races by construction, and print a digest of all that they do.

const TYPES = ["int", "unsigned", "long long", "size_t", "short", "unsigned char", "signed char"];
const EDGES = [
  "0",
  "1",
  "-1",
  "7",
  "31",
  "255",
  "0x7fffffff",
  "0x80000000u",
  "0x123456789abll",
  "-5000000000ll",
];

export function randomProgram(seed) {
  let state = seed;
  const below = (count) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * count);
  };
  const pick = (...options) => {
    const option = options[below(options.length)];
    return typeof option === "function" ? option() : option;
  };
  const threads = pick(32, 64, 96, 128);
  const variable = () => pick("a", "b", "c", "s.small", "s.wide", `own[t % ${1 + below(3)}]`);

  function value(depth = 3) {
    const inner = () => value(depth - 1);
    if (depth === 0) return pick(variable, variable, "t", "blockIdx.y", () => pick(...EDGES));
    return pick(
      () => `(${inner()} ${pick("+", "-", "*", "&", "|", "^")} ${inner()})`,
      () => `(${inner()} ${pick("+", "-", "*", "^")} ${inner()})`,
      () => `(${inner()} ${pick("<", "<=", "==", "!=", "&&", "||")} ${inner()})`,
      () => `(${inner()} ${pick("/", "%")} (${inner()} | 1))`,
      () => `(${inner()} ${pick("<<", ">>")} (${inner()} & 127))`,
      () => `(${pick(...TYPES)})${inner()}`,
      () => `(${inner()} & 1 ? ${inner()} : ${inner()})`,
      () => `${pick("__popcll", "__clzll", "__ffsll", "__brevll", "~", "digits")}(${inner()})`,
      () =>
        `${pick("__mul64hi", "__umul64hi", "__mulhi", "llmin", "ullmax")}(${inner()}, ${inner()})`,
      () => `__float_as_int((short)${inner()} / (float)((short)${inner()} | 1))`,
    );
  }

  const several = (make) => Array.from({ length: 1 + below(3) }, make).join("\n");

  /** A statement that any thread may or may not reach. */
  function own(depth) {
    const inner = () => several(() => own(depth - 1));
    const update = () => `${variable()} ${pick("=", "+=", "^=")} ${value()};`;
    if (depth === 0) return update();
    return pick(
      update,
      () => `if (${value(2)} & 1) { ${inner()} } else { ${inner()} }`,
      () =>
        `for (int i = 0; i < t % 4; i++) {
          if (${value(1)} & 1) ${pick("break", "continue")};
          ${inner()}
        }`,
      () =>
        `switch (${value(2)} & 3) {
          case 0: ${update()}
          case 1: if (t & 2) break; ${inner()} break;
          default: ${update()}
        }`,
      () =>
        `${pick("atomicAdd(sums", "atomicMax(sums + 1", "atomicXor(sums + 2")}, (int)${value(2)});`,
      () => `bump(${pick("own + 1", "&mine[t]", "&out[id].small2")}, ${value(1)});`,
    );
  }

  /** A statement that all the live threads of a block reach together. */
  function common(depth) {
    const inner = () => several(() => common(depth - 1));
    const lanes = (mask) =>
      pick(
        () =>
          `${variable()} += __shfl_xor_sync(${mask},
            ${pick("(int)", "(long long)")}${value(1)}, ${below(16)});`,
        () =>
          `${variable()} += __shfl_${pick("up", "down")}_sync(${mask},
            (int)${value(1)}, ${below(9)}, ${pick(8, 16)});`,
        () =>
          `${variable()} ^= ${pick("__ballot_sync", "__any_sync", "__all_sync")}(${mask},
            ${value(2)} & 1);`,
      );
    const exchange = (cells) =>
      `${cells}[t] = ${value(2)}; __syncthreads();
      ${variable()} += ${cells}[(t + ${below(99)}) % ${threads}]; __syncthreads();`;
    const leaves = [
      () => own(2),
      () => exchange(pick("cells", "(pool + block * blockDim.x)")),
      () => lanes("~0u"),
      () => `if (t < 32) { ${lanes("~0u")} }`,
      () => `if (t % 32 < 16) { ${lanes("0xffff")} } else { ${own(1)} }`,
    ];
    if (depth === 0) return pick(...leaves);
    return pick(
      ...leaves,
      () => `for (int k = 0; k < n; k++) { ${inner()} }`,
      () =>
        `for (int k = t; k < 2 * ${threads}; k += ${threads}) {
          ${inner()}
          if (__syncthreads_or(${value(1)} == 1)) break;
        }`,
      () => `if (__syncthreads_count(${value(2)} & 1) % 3) { ${inner()} } else { ${inner()} }`,
    );
  }

  const cell = pick(...TYPES);
  return `#include <stdio.h>
struct Result { signed char small; short small2; long long wide; };
__managed__ Result out[6 * ${threads}];
__managed__ int sums[3];
__device__ int digits(size_t x) { int n = 0; while (true) { if (x < 10) return n; x /= 10; n++; } }
__device__ void bump(short *p, int by) { *p += by; }
__global__ void k(${cell} *pool, Result s, int n) {
  extern __shared__ short mine[];
  __shared__ ${pick(...TYPES)} cells[${threads}];
  int t = threadIdx.x, block = blockIdx.y * gridDim.x + blockIdx.x, id = block * blockDim.x + t;
  ${pick(...TYPES)} a = t * 2654435761u; ${pick(...TYPES)} b = id; ${pick(...TYPES)} c = -t;
  short own[3] = {1, 2};
  mine[t] = t;
  ${Array.from({ length: 5 }, () => common(2)).join("\n")}
  out[id].small = s.small;
  out[id].wide = s.wide + a * 3 + b * 5 + c * 7 + own[0] + own[1] * 11 + own[2] * 13 + mine[t];
  if (t >= ${below(threads)}) return;
  __syncthreads();
  out[id].wide += __ballot_sync(~0u, t & 1);
}
int main() {
  ${cell} *pool;
  cudaMalloc(&pool, 6 * ${threads} * sizeof *pool);
  k<<<dim3(2, 3), ${threads}, 2 * ${threads}>>>(pool, Result{-3, 4, 1ll << 40}, 2);
  cudaDeviceSynchronize();
  size_t digest = 0;
  for (int i = 0; i < 6 * ${threads}; i++)
    digest = (digest * 31 + out[i].wide) * 31 + out[i].small + out[i].small2;
  printf("%zx %d %d %d\\n", digest, sums[0], sums[1], sums[2]);
}`;
}
