// CodeMirror, as the Rust side sees it. Everything that it shows is decided there.

import { autocompletion } from "@codemirror/autocomplete";
import {
  defaultKeymap,
  history,
  historyKeymap,
  indentWithTab,
  invertedEffects,
  isolateHistory,
  redo,
  redoDepth,
  undo,
  undoDepth,
} from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentUnit } from "@codemirror/language";
import { type Diagnostic, diagnosticCount, setDiagnostics } from "@codemirror/lint";
import { EditorState, type Extension, StateEffect, type Transaction } from "@codemirror/state";
import { EditorView, keymap, type ViewUpdate } from "@codemirror/view";
import { type Builtin, builtinHelp, complete, cuda, prose } from "./cuda";
import {
  breakpointLines,
  breakpointsAt,
  gutters,
  type Marks,
  setMarks,
  toggleBreakpoint,
} from "./gutters";

const HOUR_MS = 3_600_000;
/** Fewer characters than this are no program, however large a share of the text they are. */
const SHORTEST_PROGRAM = 16;
/** An edit adds most of the text, or removes most of it, beyond these shares. */
const ADDS_MOST_SHARE = 0.8;
const REMOVES_MOST_SHARE = 0.5;
/** The editor does not scroll to the current step for this long after an edit. */
const EDITING_LASTS_MS = 60_000;

/** Marks a change that the page has made, and stays on it through undo and redo. */
const rewritten = StateEffect.define();
const rewriteMarks = (transaction: Transaction) =>
  transaction.effects.filter((effect) => effect.is(rewritten));

/** A diagnostic whose message is in parts, of which every other one is code. */
type Problem = Omit<Diagnostic, "message"> & { message: string[] };
type OnEdit = (text: string, addsMost: boolean, removesMost: boolean, isRewrite: boolean) => void;

/** Someone who arrives by Tab can leave by it. Tab indents only after another key, or a click. */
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

/** The editor that `mod.rs` drives. It keeps a state, with its undo history, for each file. */
class WarpscopeEditor {
  private readonly view: EditorView;
  private builtins = new Map<string, Builtin>();
  /** The files that are not on show, each with its undo history. */
  private readonly otherFiles = new Map<number, EditorState>();
  private file: number | null = null;
  private currentLine: number | null = null;
  private lastEditAt = Number.NEGATIVE_INFINITY;

  constructor(
    parent: Element,
    private readonly onEdit: OnEdit,
    private readonly onBreakpoints: (lines: Uint32Array) => void,
    private readonly onRunToLine: (line: number) => void,
    private readonly onHistory: (canUndo: boolean, canRedo: boolean) => void,
  ) {
    this.view = new EditorView({ parent });
  }

  /** Drops every file, for when another program is opened. */
  forget(): void {
    this.otherFiles.clear();
    this.file = null;
  }

  /** The text and the breakpoints count only for a file that has not been shown yet. */
  show(file: number, text: string, isReadOnly: boolean, breakpoints: Uint32Array): void {
    if (this.file !== null) {
      this.otherFiles.set(this.file, this.view.state);
    }

    const doc = text.replace(/^\ufeff/, "");
    const extensions = [this.extensions(isReadOnly), breakpointsAt([...breakpoints])];
    this.view.setState(this.otherFiles.get(file) ?? EditorState.create({ doc, extensions }));
    this.file = file;

    this.view.scrollDOM.scrollTop = 0;
    this.currentLine = null;
    this.follow();
    this.tellHistory();
  }

  private extensions(isReadOnly: boolean): Extension {
    const cursorLine = () => this.view.state.doc.lineAt(this.view.state.selection.main.head);
    const runToCursor = () => {
      this.onRunToLine(cursorLine().number);
      return true;
    };
    return [
      gutters(this.onRunToLine),
      cuda,
      history(),
      invertedEffects.of(rewriteMarks),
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
  }

  /** Replaces the whole text. One undo takes back just that, however soon it follows an edit. */
  rewrite(text: string): void {
    const changes = { from: 0, to: this.view.state.doc.length, insert: text };
    const annotations = isolateHistory.of("full");
    this.view.dispatch({ changes, annotations, effects: rewritten.of(null) });
    this.focus();
  }

  undo(): void {
    undo(this.view);
  }

  redo(): void {
    redo(this.view);
  }

  /** On a touch screen, the focus would bring up a keyboard over the picture. */
  focus(): void {
    if (!matchMedia("(pointer: coarse)").matches) {
      this.view.focus();
    }
  }

  /** Lets the editor scroll to the current step again, even just after an edit. */
  follow(): void {
    this.lastEditAt = Number.NEGATIVE_INFINITY;
  }

  // The Rust side may be in the middle of drawing, so it hears of changes just afterwards.
  private tellHistory(): void {
    queueMicrotask(() => {
      const { state } = this.view;
      this.onHistory(undoDepth(state) > 0, redoDepth(state) > 0);
    });
  }

  private tellEdit(update: ViewUpdate): void {
    let removed = 0;
    let added = 0;
    update.changes.iterChanges((oldFrom, oldTo, newFrom, newTo) => {
      removed += oldTo - oldFrom;
      added += newTo - newFrom;
    });

    const text = update.state.doc.toString();
    const oldLength = update.startState.doc.length;
    const addsMost = added >= SHORTEST_PROGRAM && added > ADDS_MOST_SHARE * text.length;
    const removesMost = removed >= SHORTEST_PROGRAM && removed > REMOVES_MOST_SHARE * oldLength;
    const isRewrite = update.transactions.flatMap(rewriteMarks).length > 0;
    this.lastEditAt = addsMost ? Number.NEGATIVE_INFINITY : performance.now();
    queueMicrotask(() => this.onEdit(text, addsMost, removesMost, isRewrite));
  }

  private changed(update: ViewUpdate): void {
    if (update.docChanged) {
      this.tellEdit(update);
    }

    const historyState = (state: EditorState) => `${undoDepth(state) > 0} ${redoDepth(state) > 0}`;
    if (historyState(update.state) !== historyState(update.startState)) {
      this.tellHistory();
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
    const problems: Problem[] = JSON.parse(json);
    // The first list makes CodeMirror set itself up anew, which most programs never need.
    if (problems.length === 0 && diagnosticCount(this.view.state) === 0) return;

    const inText = problems.filter((problem) => problem.to <= this.view.state.doc.length);
    const diagnostics = inText.map((problem) => ({
      ...problem,
      message: problem.message.join(""),
      renderMessage: () => prose(problem.message),
    }));
    this.view.dispatch(setDiagnostics(this.view.state, diagnostics));
  }

  setMarks(json: string): void {
    const marks: Marks = JSON.parse(json);
    this.view.dispatch({ effects: setMarks.of(marks) });

    // Someone who is editing must not have the text scroll away under them.
    const isEditing = this.view.hasFocus && performance.now() - this.lastEditAt < EDITING_LASTS_MS;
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
        const lineInText = Math.max(1, Math.min(line, doc.lines));
        const block = view.lineBlockAt(doc.line(lineInText).from);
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
