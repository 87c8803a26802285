// CodeMirror, as the Rust side sees it. Everything that it shows is decided there.

import { autocompletion } from "@codemirror/autocomplete";
import {
  defaultKeymap,
  history,
  historyKeymap,
  indentWithTab,
  isolateHistory,
} from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentUnit } from "@codemirror/language";
import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import { EditorState } from "@codemirror/state";
import { EditorView, keymap, type ViewUpdate } from "@codemirror/view";
import { type Builtin, builtinHelp, complete, cuda } from "./cuda";
import { breakpointLines, gutters, type Marks, setMarks, toggleBreakpoint } from "./gutters";

const HOUR_MS = 3_600_000;

/** Someone who arrives by Tab can leave by it. It indents only after another key, or a click. */
const passingThrough = EditorView.domEventObservers({
  focus: (event, view) => {
    if (event.relatedTarget) view.setTabFocusMode(HOUR_MS);
  },
  // CodeMirror's own Escape lasts two seconds, and not at all if it closed a completion.
  keyup: (event, view) => {
    if (event.key === "Escape") view.setTabFocusMode(HOUR_MS);
  },
  mouseup: (_, view) => view.setTabFocusMode(false),
});

class WarpscopeEditor {
  private readonly view: EditorView;
  private builtins = new Map<string, Builtin>();
  private currentLine: number | null = null;
  private lastEditAt = Number.NEGATIVE_INFINITY;

  constructor(
    parent: Element,
    private readonly onEdit: (text: string, isNew: boolean) => void,
    private readonly onBreakpoints: (lines: Uint32Array) => void,
    private readonly onRunToLine: (line: number) => void,
  ) {
    this.view = new EditorView({ parent });
  }

  open(text: string, isReadOnly: boolean): void {
    const cursorLine = () => this.view.state.doc.lineAt(this.view.state.selection.main.head);
    const runToCursor = () => {
      this.onRunToLine(cursorLine().number);
      return true;
    };
    const extensions = [
      gutters(this.onRunToLine),
      cuda,
      history(),
      indentOnInput(),
      indentUnit.of("    "),
      bracketMatching(),
      autocompletion({ override: [(context) => complete(context, this.builtins)], icons: false }),
      builtinHelp(() => this.builtins),
      keymap.of([
        { key: "F9", run: (view) => toggleBreakpoint(view, cursorLine().from) },
        { key: "Mod-Enter", run: runToCursor },
        ...defaultKeymap,
        ...historyKeymap,
        indentWithTab,
      ]),
      EditorState.readOnly.of(isReadOnly),
      EditorView.contentAttributes.of({
        "aria-label": "CUDA source",
        "aria-description": "Escape, then Tab, leaves the editor.",
        tabindex: "0",
      }),
      passingThrough,
      EditorView.updateListener.of((update) => this.changed(update)),
    ];
    this.view.setState(EditorState.create({ doc: text.replace(/^\ufeff/, ""), extensions }));
    this.view.scrollDOM.scrollTop = 0;
    this.currentLine = null;
  }

  /** One undo takes back just this, however soon it follows an edit. */
  rewrite(text: string): void {
    const changes = { from: 0, to: this.view.state.doc.length, insert: text };
    this.view.dispatch({ changes, annotations: isolateHistory.of("full") });
  }

  private changed(update: ViewUpdate): void {
    // The Rust side may be in the middle of drawing, so it hears of changes just afterwards.
    if (update.docChanged) {
      let inserted = 0;
      update.changes.iterChanges((_fromA, _toA, from, to) => {
        inserted += to - from;
      });
      const text = update.state.doc.toString();
      const isNew = inserted > 40 && inserted > 0.8 * text.length;
      this.lastEditAt = isNew ? Number.NEGATIVE_INFINITY : performance.now();
      queueMicrotask(() => this.onEdit(text, isNew));
    }
    const lines = breakpointLines(update.state);
    if (lines.join() !== breakpointLines(update.startState).join()) {
      queueMicrotask(() => this.onBreakpoints(Uint32Array.from(lines)));
    }
  }

  setBuiltins(json: string): void {
    const builtins: Builtin[] = JSON.parse(json);
    this.builtins = new Map(builtins.map((builtin) => [builtin.name, builtin]));
  }

  setProblems(json: string): void {
    const problems: Diagnostic[] = JSON.parse(json);
    const inText = problems.filter((problem) => problem.to <= this.view.state.doc.length);
    this.view.dispatch(setDiagnostics(this.view.state, inText));
  }

  setMarks(json: string): void {
    const marks: Marks = JSON.parse(json);
    this.view.dispatch({ effects: setMarks.of(marks) });
    // Someone who is editing must not have the text scroll away under them.
    const isEditing = this.view.hasFocus && performance.now() - this.lastEditAt < 60_000;
    if (marks.current !== null && marks.current !== this.currentLine && !isEditing) {
      this.reveal(marks.current);
    }
    this.currentLine = marks.current;
  }

  /** Scrolls only the editor: `scrollIntoView` would move the page around an embed too. */
  reveal(line: number): void {
    this.view.requestMeasure({
      read: (view) => {
        const { doc } = view.state;
        const block = view.lineBlockAt(doc.line(Math.max(1, Math.min(line, doc.lines))).from);
        const { scrollTop, clientHeight } = view.scrollDOM;
        const isVisible =
          block.top >= scrollTop && block.bottom + block.height <= scrollTop + clientHeight;
        return isVisible ? scrollTop : block.top - clientHeight / 3;
      },
      write: (top, view) => {
        view.scrollDOM.scrollTop = top;
      },
    });
  }

  destroy(): void {
    this.view.destroy();
  }
}

Object.assign(globalThis, { WarpscopeEditor });
