//! The bar at the top: the menus, the GPU, and the ways to pass a scenario on.

use strum::VariantArray;

use warpscope_sim::config::{Config, Knob};
use warpscope_sim::gpu::Preset;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use yew::{Callback, Event, Html, KeyboardEvent, MouseEvent, TargetCast, classes, html};

use crate::action::{Dispatch, Document, Layout, Learn};
use crate::layout::{Dialog, Theme};
use crate::lesson::course::course;
use crate::model::Model;
use crate::widgets::{number, optional_number, select};

pub fn header(model: &Model, dispatch: &Dispatch) -> Html {
    let config = &model.scenario.config;
    // Lockstep against independent threads is the comparison with most to show.
    let other = Config {
        preset: if config.preset == Preset::Gtx1080 { Preset::H100 } else { Preset::Gtx1080 },
        ..config.clone()
    };
    let themes = Theme::VARIANTS
        .iter()
        .map(|&theme| (format!("Theme: {theme}"), Layout::Theme(theme)))
        .collect();
    html! {
        <header>
            <h1>{"Warpscope"}</h1>
            {crate::lesson::menu::lessons(model, dispatch)}
            {crate::document::menu::examples(model, dispatch)}
            if let Some(first) = course().next().filter(|_| model.marks.is_empty() && model.lesson.is_none()) {
                <button class="primary" onclick={dispatch.on(Learn::Open(first.folder.into()))}>{"Start lesson 1"}</button>
            }
            <span class="spacer" />
            <label class="gpu"><span>{"Simulated GPU"}</span>{gpu_list(config, dispatch, Document::Configure)}</label>
            {settings(config, dispatch, Document::Configure)}
            <button aria-pressed={model.is_comparing().to_string()}
                onclick={dispatch.on(Document::Compare((!model.is_comparing()).then_some(other)))}>{"Compare"}</button>
            {menu("More", "to-left", html! {
                <>
                    <button class="item" onclick={dispatch.on(Layout::Present(true))}>{"Present"}</button>
                    <button class="item" onclick={dispatch.on(Layout::Dialog(Some(Dialog::Embed)))}>{"Embed…"}</button>
                    <button class="item" onclick={dispatch.on(Document::Download)}>{"Download the source"}</button>
                    <button class="item" onclick={dispatch.on(Layout::ExportPicture)}
                        disabled={model.frame().is_none() || !model.view_kind().has_picture}>{"Save the picture as PNG"}</button>
                    <button class="item" onclick={dispatch.on(Layout::Dialog(Some(Dialog::Help)))}>{"Keys and terms"}</button>
                    {select("Theme", themes, model.layout.theme as usize, dispatch)}
                </>
            }, None)}
            <button class="primary" onclick={dispatch.on(Layout::Dialog(Some(Dialog::Share)))}>{"Share"}</button>
        </header>
    }
}

/// When a key closes a menu, the focus goes back to its title instead of being hidden with it.
/// A clicked item gives the focus up, so that Space then plays.
pub fn menu(
    title: &'static str,
    class: &'static str,
    items: Html,
    onpress: Option<Callback<MouseEvent>>,
) -> Html {
    fn refocus(event: &Event) -> Option<()> {
        let menu = event.target_dyn_into::<Element>()?.closest(".menu:not([open])").ok()??;
        menu.first_element_child()?.unchecked_into::<HtmlElement>().focus().ok()
    }
    let onkeydown = |event: KeyboardEvent| _ = refocus(&event);
    let onclick = |event: MouseEvent| _ = (event.detail() == 0).then(|| refocus(&event));
    html! {
        <details class={classes!("menu", class)}>
            <summary onclick={onpress}>{title}</summary>
            <div class="sheet" {onkeydown} {onclick}>{items}</div>
        </details>
    }
}

pub fn gpu_list(config: &Config, dispatch: &Dispatch, action: fn(Config) -> Document) -> Html {
    let option = |&preset: &Preset| {
        let gpu = preset.gpu();
        let remark = match preset {
            Preset::Mini => " (4 SMs)",
            _ if gpu.is_lockstep() => " (lockstep)",
            _ => "",
        };
        (
            format!("{}{remark}", gpu.title),
            action(Config { preset, edits: Vec::new(), ..config.clone() }),
        )
    };
    select(
        "Simulated GPU",
        Preset::VARIANTS.iter().map(option).collect(),
        config.preset as usize,
        dispatch,
    )
}

pub fn seed_field(config: &Config, dispatch: &Dispatch, action: fn(Config) -> Document) -> Html {
    let edited = config.clone();
    number("Seed", config.seed, 0..=999_999, dispatch, move |seed| {
        action(Config { seed, ..edited.clone() })
    })
}

pub fn settings(config: &Config, dispatch: &Dispatch, configure: fn(Config) -> Document) -> Html {
    let field = |&knob: &Knob| {
        let name = match knob {
            Knob::Sms => "SMs",
            Knob::WarpsPerSm => "Warps per SM",
            Knob::BlocksPerSm => "Blocks per SM",
            Knob::GlobalLatency => "Memory latency, in cycles",
            Knob::Registers => "Registers per thread",
        };
        let (edited, range) =
            (config.clone(), (*knob.range().start()).into()..=(*knob.range().end()).into());
        let action = move |value| configure(edited.with(knob, value as u32));
        let value = config.get(knob).into();
        let field = match knob {
            Knob::Registers => optional_number(name, value, range, "estimated", dispatch, action),
            _ => number(name, value, range, dispatch, action),
        };
        html! { <label class="field">{name}{field}</label> }
    };
    let plain = Config { preset: config.preset, input: config.input.clone(), ..Config::default() };
    let items = html! {
        <>
            <label class="field">{"Seed"}{seed_field(config, dispatch, configure)}</label>
            <p class="hint">{"A run is one legal schedule. Each seed picks another order of blocks, warps and paths."}</p>
            <hr />
            {for Knob::VARIANTS.iter().map(field)}
            <p class="hint">{"Unless you give them, registers are estimated for each kernel: only the real compiler knows how many it needs."}</p>
            <button class="item" disabled={*config == plain} onclick={dispatch.on(configure(plain.clone()))}>{"Reset"}</button>
        </>
    };
    menu(if *config == plain { "Settings" } else { "Settings, changed" }, "to-left", items, None)
}
