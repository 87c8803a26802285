//! The code editor: a thin component over CodeMirror, which `editor.ts` sets up. That is fetched
//! only after the first picture, and until then the text is shown plain.

mod marks;

use std::rc::Rc;

use gloo_events::EventListener;
use gloo_utils::{document, head};
use wasm_bindgen::prelude::*;
use web_sys::Element;
use yew::{Callback, Component, Context, Html, NodeRef, Properties, html};

use crate::action::{Dispatch, Document, Playback};
use crate::browser;
use crate::model::{Model, RunStatus};

#[wasm_bindgen]
extern "C" {
    type WarpscopeEditor;

    #[wasm_bindgen(constructor)]
    fn new(
        parent: &Element,
        on_edit: JsValue,
        on_breakpoints: JsValue,
        on_run_to_line: JsValue,
    ) -> WarpscopeEditor;
    #[wasm_bindgen(method)]
    fn open(this: &WarpscopeEditor, text: &str, is_read_only: bool);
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
struct Props {
    dispatch: Dispatch,
    /// Nothing more urgent is being fetched.
    may_load: bool,
    /// The text is read only when this changes. In between, the editor has the newer one.
    revision: u32,
    text: Rc<str>,
    rewrite: (Rc<str>, u32),
    is_read_only: bool,
    builtins: Rc<str>,
    /// `None` while a run is on its way, and the old underlines follow the typing.
    problems: Option<String>,
    marks: String,
    reveal: (u32, u32),
}

pub fn editor(model: &Model, dispatch: &Dispatch) -> Html {
    let props = Props {
        dispatch: dispatch.clone(),
        may_load: model.frame().is_some()
            || model.status != RunStatus::Starting && !model.is_loading_lesson,
        revision: model.revision,
        text: model.file().map_or("", |file| &file.text).into(),
        rewrite: model.rewrite.clone(),
        is_read_only: model.is_read_only(),
        builtins: model.builtins.clone(),
        problems: marks::problems(model),
        marks: marks::marks(model),
        reveal: model.reveal,
    };
    html! { <Editor ..props /> }
}

#[derive(Default)]
struct Editor {
    parent: NodeRef,
    /// Listens to the script, once that has been asked for, and whether it could be loaded.
    loading: Option<[EventListener; 2]>,
    has_loaded: Option<bool>,
    mounted: Option<WarpscopeEditor>,
    shown: Option<Props>,
}

impl Component for Editor {
    type Message = bool;
    type Properties = Props;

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
                    <p class="bad" role="alert">{"The editor could not be loaded. Reload the page."}</p>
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
        let (new, Some(parent), Some(true)) =
            (context.props(), self.parent.cast::<Element>(), self.has_loaded)
        else {
            return;
        };
        let editor = self.mounted.get_or_insert_with(|| mount(&parent, &new.dispatch));
        let is_rewritten = self.shown.as_ref().is_some_and(|old| old.rewrite.1 != new.rewrite.1);
        let old = self.shown.replace(new.clone()).filter(|old| old.revision == new.revision);
        let old = old.as_ref();
        if old.is_none() {
            editor.open(&new.text, new.is_read_only);
        }
        if is_rewritten {
            editor.rewrite(&new.rewrite.0);
        }
        if old.is_none_or(|old| !Rc::ptr_eq(&old.builtins, &new.builtins))
            && !new.builtins.is_empty()
        {
            editor.set_builtins(&new.builtins);
        }
        if let Some(problems) =
            new.problems.as_ref().filter(|_| old.is_none_or(|old| old.problems != new.problems))
        {
            editor.set_problems(problems);
        }
        if old.is_none_or(|old| old.marks != new.marks) {
            editor.set_marks(&new.marks);
        }
        if old.is_some_and(|old| old.reveal != new.reveal) {
            editor.reveal(new.reveal.0);
        }
    }

    fn destroy(&mut self, _: &Context<Self>) {
        self.mounted.iter().for_each(WarpscopeEditor::destroy);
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
    let [edits, breakpoints, runs] = [(); 3].map(|()| dispatch.clone());
    WarpscopeEditor::new(
        parent,
        Closure::<dyn Fn(String, bool)>::new(move |text, is_new| {
            edits.send(Document::Edit { text, is_new })
        })
        .into_js_value(),
        Closure::<dyn Fn(Vec<u32>)>::new(move |lines| {
            breakpoints.send(Playback::Breakpoints(lines))
        })
        .into_js_value(),
        Closure::<dyn Fn(u32)>::new(move |line| runs.send(Playback::RunToLine(line)))
            .into_js_value(),
    )
}
