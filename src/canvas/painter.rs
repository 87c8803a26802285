//! Drawing on a canvas in the page's own colours and fonts, and noting what can be clicked.

use std::collections::HashMap;

use gloo_utils::{document, window};
use js_sys::Array;
use wasm_bindgen::{Clamped, JsCast, JsValue};
use web_sys::{
    CanvasRenderingContext2d, CssStyleDeclaration, Element, HtmlCanvasElement, ImageData,
};

use crate::action::Action;

/// The name of a path's colour in the stylesheet. Zero is the undivided warp.
pub fn path_colour(colour: u8) -> &'static str {
    const PATHS: [&str; 6] = ["path-1", "path-2", "path-3", "path-4", "path-5", "path-6"];
    colour.checked_sub(1).map_or("path-0", |index| PATHS[usize::from(index) % PATHS.len()])
}

/// The value that is `progress` of the way from one to another.
pub fn mix(from: f64, to: f64, progress: f64) -> f64 {
    from + (to - from) * progress
}

/// A rectangle in CSS pixels, with `y` growing downwards.
#[derive(Clone, Copy, PartialEq)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Rect {
    pub fn new(x: f64, y: f64, width: f64, height: f64) -> Self {
        Self { x, y, width, height }
    }

    /// The square around a circle.
    pub fn around((x, y): (f64, f64), radius: f64) -> Self {
        Self::new(x - radius, y - radius, 2.0 * radius, 2.0 * radius)
    }

    /// Grows the rectangle about its centre until no side is shorter than `least`.
    pub fn at_least(self, least: f64) -> Self {
        self.inset((self.width - least).min(0.0) / 2.0, (self.height - least).min(0.0) / 2.0)
    }

    /// Takes `x` off the left and the right, and `y` off the top and the bottom.
    pub fn inset(self, x: f64, y: f64) -> Self {
        Self::new(self.x + x, self.y + y, self.width - 2.0 * x, self.height - 2.0 * y)
    }

    pub fn centre(self) -> (f64, f64) {
        (self.x + self.width / 2.0, self.y + self.height / 2.0)
    }

    pub fn right(self) -> f64 {
        self.x + self.width
    }

    pub fn bottom(self) -> f64 {
        self.y + self.height
    }

    pub fn contains(self, (x, y): (f64, f64)) -> bool {
        (self.x..self.x + self.width).contains(&x) && (self.y..self.y + self.height).contains(&y)
    }

    pub fn towards(self, to: Self, progress: f64) -> Self {
        let at = |from, to| mix(from, to, progress);
        Self::new(
            at(self.x, to.x),
            at(self.y, to.y),
            at(self.width, to.width),
            at(self.height, to.height),
        )
    }
}

/// Which part of a text stands at the position that is given for it.
#[derive(Clone, Copy)]
pub enum Align {
    Left,
    Centre,
    Right,
}

/// A style of text, whose family and size come from the style sheet.
#[derive(Clone, Copy, PartialEq)]
pub enum Font {
    Normal,
    Strong,
    Small,
    Code,
    SmallCode,
}

/// What a click does, given how far across and down its region it is, from 0 to 1.
pub type Click = Box<dyn Fn(f64, f64) -> Action>;

/// A straight line from one point to another.
pub type LineSegment = ((f64, f64), (f64, f64));

/// Draws one frame of a picture. Colours are given by the names of the style sheet's variables.
pub struct Painter {
    pub context: CanvasRenderingContext2d,
    style: CssStyleDeclaration,
    variables: HashMap<&'static str, String>,
    /// The names of the current fill and font. Setting either costs more than drawing a box.
    fill: &'static str,
    font: Option<Font>,
    pub width: f64,
    pub height: f64,
    /// The size of normal text, which every other size follows.
    pub em: f64,
    /// How far the view is scrolled, and how far the current motion has got, from 0 to 1.
    pub scroll: f64,
    pub progress: f64,
    /// Set by the picture: its whole height, and a stretch of it to keep in view.
    pub content_height: f64,
    pub focus: Option<(f64, f64)>,
    pub clicks: Vec<(Rect, Click)>,
    /// An action that fetches data which the picture lacks. It is sent once the motion has ended.
    pub request: Option<Action>,
}

impl Painter {
    /// Sizes and clears `canvas`. Colours and fonts come from `styled`.
    pub fn new(
        canvas: &HtmlCanvasElement,
        styled: &Element,
        (width, height): (f64, f64),
        scale: f64,
    ) -> Option<Self> {
        let pixel_width = (width * scale).round() as u32;
        let pixel_height = (height * scale).round() as u32;
        if canvas.width() != pixel_width || canvas.height() != pixel_height {
            canvas.set_width(pixel_width);
            canvas.set_height(pixel_height);
        }

        let context: CanvasRenderingContext2d = canvas.get_context("2d").ok()??.unchecked_into();
        context.set_transform(scale, 0.0, 0.0, scale, 0.0, 0.0).ok()?;
        context.clear_rect(0.0, 0.0, width, height);
        context.set_text_baseline("middle");
        context.set_global_alpha(1.0);
        // This turns off ligatures, which would draw `!=` as one sign.
        js_sys::Reflect::set(&context, &"textRendering".into(), &"optimizeSpeed".into()).ok()?;

        let style = window().get_computed_style(styled).ok()??;
        let em = js_sys::parse_float(&style.get_property_value("font-size").ok()?);
        let mut painter = Self {
            context,
            style,
            variables: HashMap::new(),
            fill: "",
            font: None,
            width,
            height,
            em,
            scroll: 0.0,
            progress: 1.0,
            content_height: 0.0,
            focus: None,
            clicks: Vec::new(),
            request: None,
        };
        painter.font(Font::Normal);
        Some(painter)
    }

    fn variable(&mut self, name: &'static str) -> String {
        let style = &self.style;
        self.variables
            .entry(name)
            .or_insert_with(|| style.get_property_value(&format!("--{name}")).unwrap_or_default())
            .clone()
    }

    /// A colour of the style sheet, which writes each as `#rrggbb`.
    pub fn rgb(&mut self, name: &'static str) -> [u8; 3] {
        let code = u32::from_str_radix(self.variable(name).trim().trim_start_matches('#'), 16);
        let [_, red, green, blue] = code.unwrap_or(0).to_be_bytes();
        [red, green, blue]
    }

    pub fn fill_rgb(&mut self, rect: Rect, [red, green, blue]: [u8; 3]) {
        self.fill = "";
        self.context.set_fill_style_str(&format!("rgb({red} {green} {blue})"));
        self.context.fill_rect(rect.x, rect.y, rect.width, rect.height);
    }

    /// Stretches rows of RGBA pixels over a rectangle. Enlarged pixels keep their edges.
    pub fn image(&mut self, pixels: &[u8], columns: u32, rect: Rect) -> Result<(), JsValue> {
        let data = ImageData::new_with_u8_clamped_array(Clamped(pixels), columns)?;
        let source: HtmlCanvasElement = document().create_element("canvas")?.unchecked_into();
        source.set_width(data.width());
        source.set_height(data.height());
        let context = source.get_context("2d")?.ok_or(JsValue::NULL)?;
        context.unchecked_into::<CanvasRenderingContext2d>().put_image_data(&data, 0.0, 0.0)?;

        let is_dense = f64::from(columns) > 0.6 * rect.width * window().device_pixel_ratio();
        self.context.set_image_smoothing_enabled(is_dense);
        self.context.draw_image_with_html_canvas_element_and_dw_and_dh(
            &source,
            rect.x,
            rect.y,
            rect.width,
            rect.height,
        )
    }

    /// Lines that are drawn meanwhile are dashed.
    pub fn dashed(&mut self, draw: impl FnOnce(&mut Self)) {
        _ = self.context.set_line_dash(&Array::of2(&4.into(), &3.into()));
        draw(self);
        _ = self.context.set_line_dash(&Array::new());
    }

    pub fn line(&mut self, from: (f64, f64), to: (f64, f64), width: f64, colour: &'static str) {
        self.lines(&[(from, to)], width, colour);
    }

    pub fn lines(&mut self, lines: &[LineSegment], width: f64, colour: &'static str) {
        self.stroke(width, colour, |path| {
            for (from, to) in lines {
                path.move_to(from.0, from.1);
                path.line_to(to.0, to.1);
            }
        });
    }

    fn use_fill(&mut self, colour: &'static str) {
        if std::mem::replace(&mut self.fill, colour) != colour {
            let value = self.variable(colour);
            self.context.set_fill_style_str(&value);
        }
    }

    pub fn font(&mut self, font: Font) {
        if self.font.replace(font) == Some(font) {
            return;
        }

        let is_code = matches!(font, Font::Code | Font::SmallCode);
        let is_small = matches!(font, Font::Small | Font::SmallCode);
        let family = self.variable(if is_code { "mono" } else { "sans" });
        let scale = if is_small { js_sys::parse_float(&self.variable("small")) } else { 1.0 };
        let size = self.em * scale;
        let weight = if font == Font::Strong { 600 } else { 400 };
        self.context.set_font(&format!("{weight} {size}px {family}"));
    }

    pub fn alpha(&self, alpha: f64) {
        self.context.set_global_alpha(alpha);
    }

    pub fn fill(&mut self, rect: Rect, radius: f64, colour: &'static str) {
        self.use_fill(colour);
        if radius <= 0.0 || rect.width.min(rect.height) < 5.0 {
            return self.context.fill_rect(rect.x, rect.y, rect.width, rect.height);
        }
        self.context.begin_path();
        _ = self.context.round_rect_with_f64(rect.x, rect.y, rect.width, rect.height, radius);
        self.context.fill();
    }

    pub fn outline(&mut self, rect: Rect, radius: f64, width: f64, colour: &'static str) {
        self.stroke(width, colour, |path| {
            _ = path.round_rect_with_f64(rect.x, rect.y, rect.width, rect.height, radius)
        });
    }

    pub fn dot(&mut self, centre: (f64, f64), radius: f64, colour: &'static str) {
        self.fill(Rect::around(centre, radius), radius, colour);
    }

    pub fn stroke(
        &mut self,
        width: f64,
        colour: &'static str,
        trace: impl FnOnce(&CanvasRenderingContext2d),
    ) {
        let value = self.variable(colour);
        self.context.set_stroke_style_str(&value);
        self.context.set_line_width(width);
        self.context.begin_path();
        trace(&self.context);
        self.context.stroke();
    }

    /// A line that leaves and arrives vertically.
    pub fn link(&mut self, from: (f64, f64), to: (f64, f64), width: f64, colour: &'static str) {
        let middle = (from.1 + to.1) / 2.0;
        self.stroke(width, colour, |path| {
            path.move_to(from.0, from.1);
            path.bezier_curve_to(from.0, middle, to.0, middle, to.0, to.1);
        });
    }

    /// Draws only within `rect`.
    pub fn clipped(&mut self, rect: Rect, draw: impl FnOnce(&mut Self)) {
        self.context.save();
        self.context.begin_path();
        self.context.rect(rect.x, rect.y, rect.width, rect.height);
        self.context.clip();
        draw(self);
        self.context.restore();
        // Restoring has undone any fill or font that was set meanwhile.
        self.fill = "";
        self.font = None;
    }

    pub fn text(&mut self, text: &str, (x, y): (f64, f64), align: Align, colour: &'static str) {
        self.use_fill(colour);
        self.context.set_text_align(match align {
            Align::Left => "left",
            Align::Centre => "center",
            Align::Right => "right",
        });
        _ = self.context.fill_text(text, x, y);
    }

    pub fn measure(&self, text: &str) -> f64 {
        self.context.measure_text(text).map_or(0.0, |metrics| metrics.width())
    }

    /// Text cut to fit, going by the width of a digit.
    pub fn shortened(&self, text: &str, width: f64) -> String {
        let room = (width / self.measure("0")) as usize;
        if text.chars().count() <= room || self.measure(text) <= width {
            text.into()
        } else {
            text.chars().take(room.saturating_sub(1)).chain(['…']).collect()
        }
    }

    pub fn wrap(&self, text: &str, width: f64) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        for word in text.split(' ') {
            match lines.last_mut().filter(|line| self.measure(&format!("{line} {word}")) <= width) {
                Some(line) => line.extend([" ", word]),
                None => lines.push(word.into()),
            }
        }
        lines
    }

    /// Writes wrapped text from `y` down, and gives the `y` below it.
    pub fn paragraph(&mut self, text: &str, (x, mut y): (f64, f64), colour: &'static str) -> f64 {
        for line in self.wrap(text, self.width - 2.0 * x) {
            self.text(&line, (x, y + 0.75 * self.em), Align::Left, colour);
            y += 1.45 * self.em;
        }
        y
    }

    pub fn on_click(&mut self, rect: Rect, action: impl Into<Action> + Clone + 'static) {
        self.on_click_at(rect, move |_, _| action.clone());
    }

    pub fn on_click_at<A: Into<Action>>(
        &mut self,
        rect: Rect,
        click: impl Fn(f64, f64) -> A + 'static,
    ) {
        self.clicks.push((rect, Box::new(move |x, y| click(x, y).into())));
    }
}
