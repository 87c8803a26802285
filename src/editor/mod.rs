//! The code editor: a thin component over CodeMirror, which `editor.ts` sets up. That is fetched
//! only after the first picture, and until then the text is shown plain.

mod marks;
mod state;

use std::rc::Rc;

use gloo_events::EventListener;
use gloo_utils::{document, head};
use wasm_bindgen::prelude::*;
use web_sys::Element;
use yew::{Callback, Component, Context, Html, NodeRef, Properties, html};

pub use self::state::{EditorCommand, EditorState};
use crate::action::{Dispatch, DocumentAction, LayoutAction, PlaybackAction};
use crate::browser;
use crate::document::EditorChange;
use crate::model::Model;
use crate::run::RunStatus;

#[wasm_bindgen]
extern "C" {
    /// The class of that name in `editor.ts`.
    type WarpscopeEditor;

    #[wasm_bindgen(constructor)]
    fn new(
        parent: &Element,
        on_edit: JsValue,
        on_breakpoints: JsValue,
        on_run_to_line: JsValue,
        on_history: JsValue,
    ) -> WarpscopeEditor;
    #[wasm_bindgen(method)]
    fn forget(this: &WarpscopeEditor);
    #[wasm_bindgen(method)]
    fn show(this: &WarpscopeEditor, file: usize, text: &str, is_read_only: bool, stops: &[u32]);
    #[wasm_bindgen(method)]
    fn follow(this: &WarpscopeEditor);
    #[wasm_bindgen(method)]
    fn focus(this: &WarpscopeEditor);
    #[wasm_bindgen(method)]
    fn undo(this: &WarpscopeEditor);
    #[wasm_bindgen(method)]
    fn redo(this: &WarpscopeEditor);
    #[wasm_bindgen(method)]
    fn rewrite(this: &WarpscopeEditor, text: &str);
    #[wasm_bindgen(method, js_name = setBuiltins)]
    fn set_builtins(this: &WarpscopeEditor, json: &str);
    #[wasm_bindgen(method, js_name = setProblems)]
    fn set_problems(this: &WarpscopeEditor, json: &str);
    #[wasm_bindgen(method, js_name = setMarks)]
    fn set_marks(this: &WarpscopeEditor, json: &str);
    #[wasm_bindgen(method)]
    fn reveal(this: &WarpscopeEditor, line: u32);
    #[wasm_bindgen(method)]
    fn destroy(this: &WarpscopeEditor);
}

#[derive(Clone, PartialEq, Properties)]
struct EditorProps {
    dispatch: Dispatch,
    /// Nothing more urgent is being fetched.
    may_load: bool,
    /// A file's text and breakpoints are read once in a revision. Then the editor has newer ones.
    revision: u32,
    file: usize,
    text: Rc<str>,
    breakpoints: Vec<u32>,
    command: Option<EditorCommand>,
    command_count: u32,
    is_read_only: bool,
    builtins: Rc<str>,
    /// `None` while a run is on its way, and the old underlines follow the typing.
    problems: Option<String>,
    marks: String,
}

pub fn editor(model: &Model, dispatch: &Dispatch) -> Html {
    let open_file = model.scenario.open_file;
    let breakpoints = model.program.breakpoints.iter().filter(|stop| stop.file == open_file);
    let is_awaiting_picture = model.status == RunStatus::Starting || model.is_loading_lesson;
    let props = EditorProps {
        dispatch: dispatch.clone(),
        may_load: model.frame().is_some() || !is_awaiting_picture,
        revision: model.editor.revision,
        file: open_file,
        text: model.file().map_or("", |file| &file.text).into(),
        breakpoints: breakpoints.map(|stop| stop.line).collect(),
        command: model.editor.command.clone(),
        command_count: model.editor.command_count,
        is_read_only: model.is_read_only(),
        builtins: model.editor.builtins.clone(),
        problems: marks::problems(model),
        marks: marks::marks(model),
    };
    html! { <Editor ..props /> }
}

/// Loads CodeMirror, and tells it of each change in the properties.
#[derive(Default)]
struct Editor {
    parent: NodeRef,
    /// The listeners for the script's arrival, once it has been asked for.
    loading: Option<[EventListener; 2]>,
    /// Whether the script could be loaded, once that is known.
    has_loaded: Option<bool>,
    mounted: Option<WarpscopeEditor>,
    shown: Option<EditorProps>,
}

impl Component for Editor {
    type Message = bool;
    type Properties = EditorProps;

    fn create(_: &Context<Self>) -> Self {
        let is_there =
            js_sys::Reflect::has(&js_sys::global(), &"WarpscopeEditor".into()) == Ok(true);
        Self { has_loaded: is_there.then_some(true), ..Self::default() }
    }

    fn update(&mut self, _: &Context<Self>, has_loaded: bool) -> bool {
        self.has_loaded = Some(has_loaded);
        true
    }

    fn view(&self, context: &Context<Self>) -> Html {
        html! {
            <div class="editor" ref={&self.parent}>
                if self.has_loaded == Some(false) {
                    <p class="bad" role="alert">
                        {"The editor could not be loaded. Reload the page."}
                    </p>
                }
                if self.has_loaded != Some(true) {
                    <pre>{context.props().text.clone()}</pre>
                }
            </div>
        }
    }

    fn rendered(&mut self, context: &Context<Self>, _: bool) {
        if self.has_loaded.is_none() && self.loading.is_none() && context.props().may_load {
            self.loading = load_script(context.link().callback(|has_loaded| has_loaded)).ok();
        }
        if self.has_loaded != Some(true) {
            return;
        }
        let Some(parent) = self.parent.cast::<Element>() else { return };

        let new = context.props();
        let editor = self.mounted.get_or_insert_with(|| mount(&parent, &new.dispatch));
        let old = self.shown.replace(new.clone());
        let has_new_command =
            old.as_ref().is_some_and(|old| old.command_count != new.command_count);
        show_changes(editor, old.as_ref(), new);
        if has_new_command && let Some(command) = &new.command {
            carry_out(editor, command);
        }
    }

    fn destroy(&mut self, _: &Context<Self>) {
        if let Some(editor) = &self.mounted {
            editor.destroy();
        }
    }
}

/// Tells the editor what differs from the properties that it was last given.
fn show_changes(editor: &WarpscopeEditor, old: Option<&EditorProps>, new: &EditorProps) {
    let old = old.filter(|old| old.revision == new.revision);
    if old.is_none() {
        editor.forget();
    }
    let old = old.filter(|old| old.file == new.file);
    if old.is_none() {
        editor.show(new.file, &new.text, new.is_read_only, &new.breakpoints);
    }

    let has_new_builtins = old.is_none_or(|old| !Rc::ptr_eq(&old.builtins, &new.builtins));
    if has_new_builtins && !new.builtins.is_empty() {
        editor.set_builtins(&new.builtins);
    }
    if let Some(problems) = &new.problems
        && old.is_none_or(|old| old.problems != new.problems)
    {
        editor.set_problems(problems);
    }
    if old.is_none_or(|old| old.marks != new.marks) {
        editor.set_marks(&new.marks);
    }
}

fn carry_out(editor: &WarpscopeEditor, command: &EditorCommand) {
    match command {
        EditorCommand::Rewrite(text) => editor.rewrite(text),
        EditorCommand::Reveal(line) => editor.reveal(*line),
        EditorCommand::Follow => editor.follow(),
        EditorCommand::Focus => editor.focus(),
        EditorCommand::Undo => editor.undo(),
        EditorCommand::Redo => editor.redo(),
    }
}

fn load_script(done: Callback<bool>) -> Result<[EventListener; 2], JsValue> {
    let script = document().create_element("script")?;
    script.set_attribute("src", &browser::address_in_build("editor.js")?)?;
    head().append_child(&script)?;
    Ok([("load", true), ("error", false)].map(|(event, has_loaded)| {
        let done = done.clone();
        EventListener::once(&script, event, move |_| done.emit(has_loaded))
    }))
}

fn mount(parent: &Element, dispatch: &Dispatch) -> WarpscopeEditor {
    let sender = dispatch.clone();
    let on_edit = move |text, adds_most, removes_most, is_rewrite| {
        sender.send(DocumentAction::Edit(EditorChange {
            text,
            adds_most,
            removes_most,
            is_rewrite,
        }))
    };
    let sender = dispatch.clone();
    let on_breakpoints = move |lines| sender.send(PlaybackAction::Breakpoints(lines));
    let sender = dispatch.clone();
    let on_run_to_line = move |line| sender.send(PlaybackAction::RunToLine(line));
    let sender = dispatch.clone();
    let on_history =
        move |can_undo, can_redo| sender.send(LayoutAction::History { can_undo, can_redo });

    WarpscopeEditor::new(
        parent,
        Closure::<dyn Fn(String, bool, bool, bool)>::new(on_edit).into_js_value(),
        Closure::<dyn Fn(Vec<u32>)>::new(on_breakpoints).into_js_value(),
        Closure::<dyn Fn(u32)>::new(on_run_to_line).into_js_value(),
        Closure::<dyn Fn(bool, bool)>::new(on_history).into_js_value(),
    )
}
