// CUDA in the editor: highlighting, completion and hover help.

import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { StreamLanguage, syntaxHighlighting, syntaxTree } from "@codemirror/language";
import { clike } from "@codemirror/legacy-modes/mode/clike";
import type { Extension } from "@codemirror/state";
import { hoverTooltip } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";

export interface Builtin {
  name: string;
  declaration: string;
  summary: string;
}

const KEYWORDS = `break case const constexpr continue default do else enum extern for goto if inline
  return sizeof static struct switch template typedef typename union using volatile while
  __global__ __device__ __host__ __shared__ __constant__ __managed__ __restrict__`;
const TYPES = `auto bool char double float int long short signed unsigned void size_t dim3 uint
  int2 int3 int4 float2 float3 float4 uchar4 int64_t uint8_t uint32_t uint64_t
  cudaError_t cudaEvent_t`;
const VALUES = "true false nullptr NULL threadIdx blockIdx blockDim gridDim warpSize";

/** A shorter word gets completions only on request. */
const SHORTEST_TO_COMPLETE = 3;

const words = (text: string) => text.split(/\s+/);
const lookup = (text: string) => Object.fromEntries(words(text).map((word) => [word, true]));

const language = clike({
  name: "cuda",
  keywords: lookup(KEYWORDS),
  types: lookup(TYPES),
  atoms: lookup(VALUES),
  blockKeywords: lookup("case do else for if switch while struct enum union"),
  hooks: {
    "#": (stream: { eatWhile(pattern: RegExp): boolean }) => {
      stream.eatWhile(/\w/);
      return "meta";
    },
  },
});

export const cuda: Extension = [
  StreamLanguage.define(language),
  syntaxHighlighting(classHighlighter),
];

function textElement(tag: "code" | "span", text: string): HTMLElement {
  const element = document.createElement(tag);
  element.textContent = text;
  return element;
}

/** A paragraph in which every other part is code. */
export function prose(parts: string[]): HTMLElement {
  const paragraph = document.createElement("p");
  for (const [index, part] of parts.entries()) {
    paragraph.append(textElement(index % 2 ? "code" : "span", part));
  }
  return paragraph;
}

function helpCard(builtin: Builtin): HTMLElement {
  const element = document.createElement("div");
  element.className = "builtin-help";
  element.append(textElement("code", builtin.declaration));
  element.append(prose(builtin.summary.split("`")));
  return element;
}

export function complete(
  context: CompletionContext,
  builtins: Map<string, Builtin>,
): CompletionResult | null {
  const word = context.matchBefore(/\.?[A-Za-z_]\w*/);
  const token = syntaxTree(context.state).resolveInner(context.pos, -1);
  const isInProse = /comment|string/i.test(token.name);
  if (!word || isInProse || word.text.startsWith(".")) {
    return null;
  }

  const names = new Set([...words(KEYWORDS), ...words(TYPES), ...builtins.keys()]);
  // A short or finished word gets no list, so that Enter after it stays a new line.
  if (!context.explicit && (word.text.length < SHORTEST_TO_COMPLETE || names.has(word.text))) {
    return null;
  }

  const plain = (name: string) => name.replace(/^_+/, "").toLowerCase();
  const fitting = [...names].filter((name) => plain(name).startsWith(plain(word.text)));
  const options = fitting
    .sort((left, right) => left.length - right.length)
    .map((label): Completion => {
      const builtin = builtins.get(label);
      return builtin ? { label, info: () => helpCard(builtin) } : { label };
    });
  return { from: word.from, options, filter: false };
}

export function builtinHelp(builtins: () => Map<string, Builtin>): Extension {
  return hoverTooltip((view, position) => {
    const word = view.state.wordAt(position);
    const builtin = word && builtins().get(view.state.sliceDoc(word.from, word.to));
    return builtin
      ? { pos: word.from, end: word.to, above: true, create: () => ({ dom: helpCard(builtin) }) }
      : null;
  });
}
