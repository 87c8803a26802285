//! Events of the whole window. They last as long as the page.

use gloo_events::{EventListener, EventListenerOptions, EventListenerPhase};
use gloo_utils::{document, document_element, window};
use js_sys::Array;
use warpscope_watch::StepTarget;
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::{
    DragEvent, Element, Event, EventTarget, IntersectionObserver, IntersectionObserverEntry,
    KeyboardEvent,
};

use super::{drafts, embed, files};
use crate::action::{Action, Dispatch, DocumentAction, LayoutAction, PlaybackAction};
use crate::layout::Dialog;

pub fn install(dispatch: &Dispatch, is_embedded: bool) {
    let on = |target: &EventTarget, name: &'static str, handle: fn(&Event, &Dispatch)| {
        let dispatch = dispatch.clone();
        let options = EventListenerOptions { phase: EventListenerPhase::Capture, passive: false };
        let listener = move |event: &Event| handle(event, &dispatch);
        EventListener::new_with_options(target, name, options, listener).forget();
    };
    let redraw = |_: &Event, dispatch: &Dispatch| dispatch.send(LayoutAction::Redraw);

    on(&window(), "keydown", on_key);
    on(&window(), "click", close_menus);
    on(&window(), "hashchange", |_, dispatch| dispatch.send(DocumentAction::OpenLink));

    // Canvases take their colours and fonts from the page, and are drawn again when those change.
    on(&document().fonts(), "loadingdone", redraw);
    if let Ok(Some(query)) = window().match_media("(prefers-color-scheme: dark)") {
        on(&query, "change", redraw);
    }

    if is_embedded {
        on(&window(), "message", |event, dispatch| {
            if let Some(action) = embed::read_message(event.unchecked_ref()) {
                dispatch.send(action);
            }
        });
        on(&window(), "resize", |_, dispatch| {
            embed::post_height();
            dispatch.send(LayoutAction::Resized);
        });
        watch_visibility(dispatch.clone());
    } else {
        on(&window(), "pagehide", |_, _| drafts::clear_running());
        on(&window(), "dragover", on_drag);
        on(&window(), "drop", on_drag);
    }
}

fn watch_visibility(dispatch: Dispatch) {
    let on_change = Closure::<dyn Fn(Array)>::new(move |entries: Array| {
        let latest: IntersectionObserverEntry = entries.at(-1).unchecked_into();
        dispatch.send(PlaybackAction::Visible(latest.is_intersecting()));
    });
    if let Ok(observer) = IntersectionObserver::new(on_change.into_js_value().unchecked_ref()) {
        observer.observe(&document_element());
    }
}

fn on_drag(event: &Event, dispatch: &Dispatch) {
    let Some(transfer) = event.unchecked_ref::<DragEvent>().data_transfer() else { return };
    if !transfer.types().includes(&"Files".into(), 0) {
        return;
    }

    event.prevent_default();
    event.stop_propagation();
    if event.type_() == "drop"
        && let Some(list) = transfer.files()
    {
        files::open(&list, dispatch);
    }
}

fn within(event: &Event, selector: &str) -> Option<Element> {
    event.target()?.dyn_into::<Element>().ok()?.closest(selector).ok()?
}

/// A menu closes on a click elsewhere, or on one of its items.
fn close_menus(event: &Event, _: &Dispatch) {
    let may_stay_open = event.type_() == "click" && within(event, ".item").is_none();
    let kept = within(event, "details.menu").filter(|_| may_stay_open);
    for menu in super::select_all("details.menu[open]") {
        if Some(&menu) != kept.as_ref() {
            _ = menu.remove_attribute("open");
        }
    }
}

fn on_key(event: &Event, dispatch: &Dispatch) {
    let Some(key) = event.dyn_ref::<KeyboardEvent>() else { return };
    if key.alt_key() || within(event, "dialog").is_some() {
        return;
    }

    const FIELDS: &str = "input:not([type=range]), textarea, select, [contenteditable=true]";
    let is_typing = within(event, FIELDS).is_some();
    let is_presenting = document().query_selector(".presenting").ok().flatten().is_some();
    let is_command = key.ctrl_key() || key.meta_key();
    let has_shift = key.shift_key();

    let action: Action = match key.key().as_str() {
        "z" | "Z" if is_command && !is_typing && has_shift => DocumentAction::Redo.into(),
        "z" | "Z" if is_command && !is_typing => DocumentAction::Undo.into(),
        _ if is_command => return,
        "F8" => PlaybackAction::Toggle.into(),
        "F10" => PlaybackAction::Step { backwards: has_shift }.into(),
        "Escape" => {
            close_menus(event, dispatch);
            return dispatch.send(LayoutAction::Present(false));
        }
        // A presenter's remote control sends the page keys.
        name @ ("PageDown" | "PageUp") if is_presenting => {
            PlaybackAction::Step { backwards: name == "PageUp" }.into()
        }
        _ if is_typing => return,
        " " if within(event, "button, summary, a").is_none() => PlaybackAction::Toggle.into(),
        name @ ("ArrowRight" | "ArrowLeft") if has_shift => {
            PlaybackAction::NextEvent { backwards: name == "ArrowLeft" }.into()
        }
        name @ ("ArrowRight" | "ArrowLeft") => {
            PlaybackAction::Step { backwards: name == "ArrowLeft" }.into()
        }
        name @ ("ArrowDown" | "ArrowUp") if is_presenting => {
            PlaybackAction::Step { backwards: name == "ArrowUp" }.into()
        }
        "Home" => PlaybackAction::Seek(StepTarget::Step(0)).into(),
        "End" => PlaybackAction::Seek(StepTarget::Step(u32::MAX)).into(),
        "+" | "=" => PlaybackAction::Faster(1).into(),
        "-" => PlaybackAction::Faster(-1).into(),
        "?" => LayoutAction::Dialog(Some(Dialog::Help)).into(),
        _ => return,
    };
    event.prevent_default();
    dispatch.send(action);
}
