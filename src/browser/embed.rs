//! The page inside an iframe: its options, and the messages to and from its parent.

use gloo_utils::window;
use js_sys::{JSON, Reflect};
use strum::{VariantArray, VariantNames};
use warpscope_sim::config::Config;
use warpscope_sim::gpu::Preset;
use warpscope_sim::report::Report;
use wasm_bindgen::JsValue;
use web_sys::{MessageEvent, UrlSearchParams};

use crate::action::{Action, DocumentAction, PlaybackAction};
use crate::document::LoadRequest;
use crate::layout::Theme;

/// Up to this width, `layout.css` puts the panes in one column.
pub const ONE_COLUMN_WIDTH: u32 = 760;

/// A panel that an embed can show or leave out.
#[derive(Clone, Copy, PartialEq, strum::EnumString, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Pane {
    Code,
    View,
    Block,
    Output,
}

/// What an embed's address asks for.
#[derive(Clone, PartialEq)]
pub struct EmbedOptions {
    pub panes: Vec<Pane>,
    pub theme: Theme,
    pub is_read_only: bool,
    pub autoplay: bool,
    pub links_out: bool,
    /// Only in the Embed dialog: whether the link keeps the current moment.
    pub starts_here: bool,
    /// Only in the Embed dialog: whether the link leads to the open lesson, or just to its program.
    pub has_lesson: bool,
}

impl Default for EmbedOptions {
    fn default() -> Self {
        Self {
            panes: Pane::VARIANTS.to_vec(),
            theme: Theme::Auto,
            is_read_only: false,
            autoplay: true,
            links_out: true,
            starts_here: false,
            has_lesson: true,
        }
    }
}

impl EmbedOptions {
    /// `None` unless the page's address has `?embed`.
    pub fn of_page() -> Option<Self> {
        let search = window().location().search().ok()?;
        let query = UrlSearchParams::new_with_str(&search).ok()?;
        if !query.has("embed") {
            return None;
        }

        let listed = query.get("panes").unwrap_or_default();
        let panes: Vec<Pane> = listed.split(',').filter_map(|pane| pane.parse().ok()).collect();
        Some(Self {
            panes: if panes.is_empty() { Pane::VARIANTS.to_vec() } else { panes },
            theme: query.get("theme").and_then(|theme| theme.parse().ok()).unwrap_or_default(),
            is_read_only: query.has("readonly"),
            autoplay: !query.has("paused"),
            links_out: !query.has("nolink"),
            ..Self::default()
        })
    }

    pub fn query(&self) -> String {
        let mut query = String::from("embed");
        if self.panes.len() < Pane::VARIANTS.len() {
            let panes: Vec<_> = self.panes.iter().map(Pane::to_string).collect();
            query += &format!("&panes={}", panes.join(","));
        }
        if self.theme != Theme::Auto {
            query += &format!("&theme={}", self.theme);
        }
        if self.is_read_only {
            query += "&readonly";
        }
        if !self.autoplay {
            query += "&paused";
        }
        if !self.links_out {
            query += "&nolink";
        }
        query
    }

    /// The height at which everything fits. It depends on the width alone, so resizing settles.
    pub fn height(&self, width: u32) -> u32 {
        const REST_IN_TWO_COLUMNS: u32 = 120;
        const REST_IN_ONE_COLUMN: u32 = 200;

        let if_shown = |pane, height| if self.panes.contains(&pane) { height } else { 0 };
        let left = if_shown(Pane::Code, 330) + if_shown(Pane::Output, 170);
        let right = if_shown(Pane::View, 380) + if_shown(Pane::Block, 170);
        if width > ONE_COLUMN_WIDTH {
            left.max(right) + REST_IN_TWO_COLUMNS
        } else {
            left + right + REST_IN_ONE_COLUMN
        }
    }
}

fn post(message: &str) {
    if let Ok(Some(parent)) = window().parent()
        && let Ok(message) = JSON::parse(message)
    {
        _ = parent.post_message(&message, "*");
    }
}

pub fn post_ready() {
    post(r#"{"warpscope": "ready"}"#);
    post_height();
}

pub fn post_result(report: &Report) {
    let report = serde_json::to_string(report).unwrap_or_default();
    post(&format!(r#"{{"warpscope": "result", "report": {report}}}"#));
}

pub fn post_height() {
    let Some(options) = EmbedOptions::of_page() else { return };
    let (width, _) = super::window_size();
    let height = options.height(width);
    post(&format!(r#"{{"warpscope": "height", "height": {height}}}"#));
    post(&format!(r#"{{"subject": "lti.frameResize", "height": {height}}}"#));
}

/// What a message asks for. Senders are told apart by window, because a sandbox has no origin.
pub fn read_message(event: &MessageEvent) -> Option<Action> {
    let parent = JsValue::from(window().parent().ok()??);
    if JsValue::from(event.source()?) != parent {
        return None;
    }

    let data = event.data();
    // reveal.js sends this text when the embed's slide is left.
    if data.as_string().as_deref() == Some("slide:stop") {
        return Some(PlaybackAction::Pause.into());
    }
    match text_field(&data, "warpscope")?.as_str() {
        "measure" => {
            post_height();
            None
        }
        "load" => Some(DocumentAction::Load(read_load(&data)).into()),
        _ => None,
    }
}

fn text_field(data: &JsValue, name: &str) -> Option<String> {
    Reflect::get(data, &name.into()).ok()?.as_string()
}

fn read_load(data: &JsValue) -> Result<LoadRequest, String> {
    let source =
        text_field(data, "source").ok_or("a `load` message needs a `source` that is a string")?;
    let is_for_real = match text_field(data, "backend").as_deref() {
        None | Some("sim") => false,
        Some("webgpu") => true,
        Some(other) => {
            return Err(format!("there is no back end `{other}`; choose `sim` or `webgpu`"));
        }
    };
    let preset = match text_field(data, "gpu") {
        None => Preset::default(),
        Some(gpu) => gpu.parse().map_err(|_| {
            let known = <Preset as VariantNames>::VARIANTS.join(", ");
            format!("there is no GPU `{gpu}`; choose one of {known}")
        })?,
    };
    Ok(LoadRequest { source, config: Config { preset, ..Config::default() }, is_for_real })
}
