// What stands beside the text: breakpoints, line numbers, lane masks and heat.

import {
  type EditorState,
  type Extension,
  RangeSet,
  StateEffect,
  StateField,
} from "@codemirror/state";
import {
  Decoration,
  EditorView,
  GutterMarker,
  gutter,
  gutterLineClass,
  lineNumbers,
} from "@codemirror/view";

const WARP_SIZE = 32;

/** Lanes that are at the same line. */
interface LaneGroup {
  line: number;
  mask: number;
  colour: string;
  isRunning: boolean;
}

/** All that the page shows beside the text at one moment. */
export interface Marks {
  current: number | null;
  groups: LaneGroup[];
  heat: { line: number; share: number }[];
}

export const setMarks = StateEffect.define<Marks>();

const marks = StateField.define<Marks>({
  create: () => ({ current: null, groups: [], heat: [] }),
  update: (value, transaction) =>
    transaction.effects.find((effect) => effect.is(setMarks))?.value ?? value,
});

class LineClass extends GutterMarker {
  constructor(override readonly elementClass: string) {
    super();
  }
}

class LaneMask extends GutterMarker {
  constructor(private readonly groups: LaneGroup[]) {
    super();
  }

  override eq(other: LaneMask): boolean {
    return JSON.stringify(other.groups) === JSON.stringify(this.groups);
  }

  override toDOM(): Node {
    const element = document.createElement("div");
    element.className = "gutter-mask";
    element.dataset.line = String(this.groups[0]?.line);
    for (let lane = 0; lane < WARP_SIZE; lane++) {
      const group = this.groups.find(({ mask }) => (mask >>> lane) & 1);
      const cell = element.appendChild(document.createElement("i"));
      if (group) {
        cell.className = group.isRunning ? "running" : "waiting";
        cell.style.background = `var(--${group.colour})`;
      }
    }
    return element;
  }
}

class Heat extends GutterMarker {
  constructor(private readonly share: number) {
    super();
  }

  override eq(other: Heat): boolean {
    return other.share === this.share;
  }

  override toDOM(): Node {
    const element = document.createElement("div");
    element.className = "gutter-heat";
    element.textContent = `${Math.round(100 * this.share)}%`;
    element.style.setProperty("--share", `${100 * this.share}%`);
    return element;
  }
}

const BREAKPOINT = new LineClass("breakpoint");
const flipBreakpoint = StateEffect.define<number>();

const breakpoints = StateField.define<RangeSet<GutterMarker>>({
  create: () => RangeSet.empty,
  update(set, transaction) {
    const moved = set.map(transaction.changes);
    const from = transaction.effects.find((effect) => effect.is(flipBreakpoint))?.value;
    if (from === undefined) {
      return moved;
    }
    const others = moved.update({ filter: (at) => transaction.newDoc.lineAt(at).from !== from });
    return others.size < moved.size ? others : moved.update({ add: [BREAKPOINT.range(from)] });
  },
  provide: (field) => gutterLineClass.from(field),
});

/** Starts a text with breakpoints on these lines, which are in order. */
export function breakpointsAt(lines: number[]): Extension {
  return breakpoints.init(({ doc }) => {
    const inText = lines.filter((line) => line <= doc.lines);
    return RangeSet.of(inText.map((line) => BREAKPOINT.range(doc.line(line).from)));
  });
}

export function toggleBreakpoint(view: EditorView, lineStart: number): boolean {
  view.dispatch({ effects: flipBreakpoint.of(lineStart) });
  return true;
}

export function breakpointLines(state: EditorState): number[] {
  const lines = [];
  for (const cursor = state.field(breakpoints).iter(); cursor.value; cursor.next()) {
    lines.push(state.doc.lineAt(cursor.from).number);
  }
  return lines;
}

/** The start of the current line, as a list of none or one. */
function currentLineStart(state: EditorState): number[] {
  const line = state.field(marks).current;
  return line !== null && line <= state.doc.lines ? [state.doc.line(line).from] : [];
}

/** Shows a line's heat, or else its lanes. A click runs to the line. */
function laneGutter(onRunToLine: (line: number) => void): Extension {
  return gutter({
    class: "lane-gutter",
    renderEmptyElements: true,
    lineMarker(view, block) {
      const { number } = view.state.doc.lineAt(block.from);
      const { groups, heat } = view.state.field(marks);
      const here = groups.filter(({ line }) => line === number);
      const share = heat.find(({ line }) => line === number)?.share;
      if (share !== undefined) {
        return new Heat(share);
      }
      return here.length > 0 ? new LaneMask(here) : null;
    },
    lineMarkerChange: (update) => update.state.field(marks) !== update.startState.field(marks),
    domEventHandlers: {
      mousedown(view, block) {
        onRunToLine(view.state.doc.lineAt(block.from).number);
        return true;
      },
    },
  });
}

export function gutters(onRunToLine: (line: number) => void): Extension {
  const currentText = Decoration.line({ class: "current-line" });
  const currentGutter = new LineClass("current-line");
  return [
    marks,
    breakpoints,
    EditorView.decorations.compute([marks, "doc"], (state) =>
      Decoration.set(currentLineStart(state).map((at) => currentText.range(at))),
    ),
    gutterLineClass.compute([marks, "doc"], (state) =>
      RangeSet.of(currentLineStart(state).map((at) => currentGutter.range(at))),
    ),
    lineNumbers({
      domEventHandlers: { mousedown: (view, line) => toggleBreakpoint(view, line.from) },
    }),
    laneGutter(onRunToLine),
  ];
}
