//! The page inside an iframe: its options, and the messages to and from its parent.

use gloo_utils::window;
use js_sys::{JSON, Reflect};
use strum::{VariantArray, VariantNames};
use warpscope_sim::config::Config;
use warpscope_sim::gpu::Preset;
use warpscope_sim::report::Report;
use wasm_bindgen::JsValue;
use web_sys::{MessageEvent, UrlSearchParams};

use crate::action::{Action, Document, Load, Playback};
use crate::layout::Theme;

/// Up to this width, `layout.css` puts the panes in one column.
pub const ONE_COLUMN_WIDTH: u32 = 760;

#[derive(Clone, Copy, PartialEq, strum::EnumString, strum::Display, strum::VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Pane {
    Code,
    View,
    Block,
    Output,
}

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
        let query = UrlSearchParams::new_with_str(&window().location().search().ok()?)
            .ok()
            .filter(|query| query.has("embed"))?;
        let panes = query
            .get("panes")
            .map(|list| list.split(',').filter_map(|pane| pane.parse().ok()).collect::<Vec<_>>());
        Some(Self {
            panes: panes.filter(|panes| !panes.is_empty()).unwrap_or(Pane::VARIANTS.to_vec()),
            theme: query.get("theme").and_then(|theme| theme.parse().ok()).unwrap_or_default(),
            is_read_only: query.has("readonly"),
            autoplay: !query.has("paused"),
            links_out: !query.has("nolink"),
            ..Self::default()
        })
    }

    pub fn query(&self) -> String {
        let panes: Vec<_> = self.panes.iter().map(Pane::to_string).collect();
        let parts = [
            (true, "embed".into()),
            (self.panes.len() < Pane::VARIANTS.len(), format!("panes={}", panes.join(","))),
            (self.theme != Theme::Auto, format!("theme={}", self.theme)),
            (self.is_read_only, "readonly".into()),
            (!self.autoplay, "paused".into()),
            (!self.links_out, "nolink".into()),
        ];
        parts.into_iter().filter(|part| part.0).map(|part| part.1).collect::<Vec<_>>().join("&")
    }

    /// The height at which everything fits. It depends on the width alone, so resizing settles.
    pub fn height(&self, width: u32) -> u32 {
        let height = |panes: [(Pane, u32); 2]| {
            panes.iter().filter(|pane| self.panes.contains(&pane.0)).map(|pane| pane.1).sum::<u32>()
        };
        let (left, right) = (
            height([(Pane::Code, 330), (Pane::Output, 170)]),
            height([(Pane::View, 380), (Pane::Block, 170)]),
        );
        if width > ONE_COLUMN_WIDTH { left.max(right) + 120 } else { left + right + 200 }
    }
}

fn post(message: &str) {
    if let (Ok(Some(parent)), Ok(message)) = (window().parent(), JSON::parse(message)) {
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
    if let Some(height) =
        EmbedOptions::of_page().map(|options| options.height(super::window_size().0))
    {
        post(&format!(r#"{{"warpscope": "height", "height": {height}}}"#));
        post(&format!(r#"{{"subject": "lti.frameResize", "height": {height}}}"#));
    }
}

/// What a message asks for. Senders are told apart by window, because a sandbox has no origin.
pub fn read_message(event: &MessageEvent) -> Option<Action> {
    let (parent, data) = (JsValue::from(window().parent().ok()??), event.data());
    event.source().filter(|source| JsValue::from(source) == parent)?;
    if data.as_string().as_deref() == Some("slide:stop") {
        return Some(Playback::Pause.into());
    }
    let field = |name: &str| Reflect::get(&data, &name.into()).ok()?.as_string();
    if field("warpscope").is_some_and(|kind| kind == "measure") {
        post_height();
    }
    field("warpscope").filter(|kind| kind == "load")?;
    let load = || {
        let source = field("source").ok_or("a `load` message needs a `source` that is a string")?;
        let is_for_real = match field("backend").as_deref() {
            None | Some("sim") => false,
            Some("webgpu") => true,
            Some(other) => {
                return Err(format!("there is no back end `{other}`; choose `sim` or `webgpu`"));
            }
        };
        let unknown = |gpu: &str| {
            format!(
                "there is no GPU `{gpu}`; choose one of {}",
                <Preset as VariantNames>::VARIANTS.join(", ")
            )
        };
        let preset = field("gpu").map(|gpu| gpu.parse().map_err(|_| unknown(&gpu))).transpose()?;
        Ok(Load {
            source,
            config: Config { preset: preset.unwrap_or_default(), ..Config::default() },
            is_for_real,
        })
    };
    Some(Document::Load(load()).into())
}
