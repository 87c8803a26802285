//! A canvas that scrolls over a picture of any height, animates it, and passes on clicks.
//! The canvas is drawn only when something has changed, so a paused page costs nothing.

pub mod painter;

use std::rc::Rc;

use gloo_render::{AnimationFrame, request_animation_frame};
use gloo_utils::window;
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::{Element, HtmlCanvasElement, HtmlElement, MouseEvent, ResizeObserver};
use yew::{AttrValue, Component, Context, Html, NodeRef, Properties, html};

use self::painter::{Click, Painter, Rect, mix};
use crate::action::Dispatch;
use crate::browser;

/// Draws a picture, as often as the canvas needs it.
pub type Draw = Rc<dyn Fn(&mut Painter)>;

/// A picture that does not move. `label` says what it shows, for those who cannot see it.
pub fn still_canvas(label: String, draw: Draw, dispatch: &Dispatch) -> Html {
    moving_canvas(label, draw, 0, 0.0, dispatch)
}

/// A picture that moves for `motion_ms` whenever `moment` changes.
pub fn moving_canvas(
    label: String,
    draw: Draw,
    moment: u64,
    motion_ms: f64,
    dispatch: &Dispatch,
) -> Html {
    html! { <Canvas dispatch={dispatch.clone()} {label} {draw} {moment} {motion_ms} /> }
}

#[derive(Properties)]
struct CanvasProps {
    dispatch: Dispatch,
    label: AttrValue,
    draw: Draw,
    moment: u64,
    motion_ms: f64,
}

impl PartialEq for CanvasProps {
    /// A closure cannot be compared, and drawing again is cheap.
    fn eq(&self, _: &Self) -> bool {
        false
    }
}

/// What the browser tells a canvas.
enum CanvasMessage {
    Redraw,
    Resized,
    /// An animation frame, with its time in milliseconds.
    Frame(f64),
    Hover(MouseEvent),
    Click(MouseEvent),
}

/// A canvas as large as its panel, above a spacer that makes the panel scroll.
#[derive(Default)]
struct Canvas {
    scroller: NodeRef,
    canvas: NodeRef,
    spacer: NodeRef,
    frame: Option<AnimationFrame>,
    observer: Option<ResizeObserver>,
    moment: Option<u64>,
    motion: Option<Motion>,
    has_resized: bool,
    clicks: Vec<(Rect, Click)>,
}

/// The move to a new moment, while it lasts.
struct Motion {
    start: f64,
    /// Where the view scrolls from and to, so that the picture's focus stays in sight.
    scroll: Option<(f64, f64)>,
}

impl Component for Canvas {
    type Message = CanvasMessage;
    type Properties = CanvasProps;

    fn create(_: &Context<Self>) -> Self {
        Self::default()
    }

    fn update(&mut self, context: &Context<Self>, message: CanvasMessage) -> bool {
        match message {
            CanvasMessage::Redraw => self.schedule(context),
            CanvasMessage::Resized => {
                self.has_resized = true;
                self.schedule(context);
            }
            CanvasMessage::Frame(now) => {
                self.frame = None;
                self.draw(context, now);
            }
            CanvasMessage::Hover(event) => self.update_cursor(&event),
            CanvasMessage::Click(event) => {
                self.update_cursor(&event);
                self.click(&event, &context.props().dispatch);
            }
        }
        false
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let link = context.link();
        html! {
            <div
                class="picture"
                ref={&self.scroller}
                tabindex="0"
                role="img"
                aria-label={&context.props().label}
                onscroll={link.callback(|_| CanvasMessage::Redraw)}
            >
                <canvas
                    ref={&self.canvas}
                    onclick={link.callback(CanvasMessage::Click)}
                    onmousemove={link.callback(CanvasMessage::Hover)}
                />
                <div ref={&self.spacer} />
            </div>
        }
    }

    fn rendered(&mut self, context: &Context<Self>, is_first: bool) {
        if is_first && let Some(scroller) = self.scroller.cast::<Element>() {
            let link = context.link().clone();
            let on_resize =
                Closure::<dyn Fn()>::new(move || link.send_message(CanvasMessage::Resized));
            if let Ok(observer) = ResizeObserver::new(on_resize.into_js_value().unchecked_ref()) {
                observer.observe(&scroller);
                self.observer = Some(observer);
            }
        }
        self.schedule(context);
    }

    fn destroy(&mut self, _: &Context<Self>) {
        if let Some(observer) = &self.observer {
            observer.disconnect();
        }
    }
}

impl Canvas {
    fn schedule(&mut self, context: &Context<Self>) {
        if self.frame.is_none() {
            let link = context.link().clone();
            let on_frame = move |now| link.send_message(CanvasMessage::Frame(now));
            self.frame = Some(request_animation_frame(on_frame));
        }
    }

    fn draw(&mut self, context: &Context<Self>, now: f64) -> Option<()> {
        let props = context.props();
        let scroller = self.scroller.cast::<Element>()?;
        let canvas = self.canvas.cast::<HtmlCanvasElement>()?;

        let is_new = self.moment.replace(props.moment) != Some(props.moment);
        if is_new {
            self.motion = Some(Motion { start: now, scroll: None });
        }
        let duration = if browser::prefers_still() { 0.0 } else { props.motion_ms };
        let time = match &self.motion {
            Some(motion) if duration > 0.0 => ((now - motion.start) / duration).min(1.0),
            _ => 1.0,
        };
        let progress = ease_in_and_out(time);
        if let Some((from, to)) = self.motion.as_ref().and_then(|motion| motion.scroll) {
            scroller.set_scroll_top(mix(from, to, progress).round() as i32);
        }

        let size = (scroller.client_width().into(), scroller.client_height().into());
        let mut painter = Painter::new(&canvas, &scroller, size, window().device_pixel_ratio())?;
        painter.scroll = scroller.scroll_top().into();
        painter.progress = progress;
        (props.draw)(&mut painter);
        let overflow = (painter.content_height - painter.height).max(0.0).floor();
        let spacer = self.spacer.cast::<HtmlElement>()?;
        spacer.style().set_property("height", &format!("{overflow}px")).ok()?;

        let has_resized = painter.focus.is_some() && std::mem::take(&mut self.has_resized);
        if (is_new || has_resized)
            && let Some(scroll) = scroll_to_focus(&painter, overflow)
        {
            let motion = self.motion.get_or_insert(Motion { start: now - duration, scroll: None });
            motion.scroll = Some(scroll);
        } else if time >= 1.0 {
            self.motion = None;
            if let Some(action) = painter.request {
                props.dispatch.send(action);
            }
        }

        if self.motion.is_some() {
            self.schedule(context);
        }
        self.clicks = painter.clicks;
        Some(())
    }

    /// The topmost clickable region under the pointer.
    fn region_at(&self, event: &MouseEvent) -> Option<&(Rect, Click)> {
        let pointer = (event.offset_x().into(), event.offset_y().into());
        self.clicks.iter().rfind(|(rect, _)| rect.contains(pointer))
    }

    fn update_cursor(&self, event: &MouseEvent) {
        let cursor = if self.region_at(event).is_some() { "pointer" } else { "" };
        if let Some(canvas) = self.canvas.cast::<HtmlElement>() {
            _ = canvas.style().set_property("cursor", cursor);
        }
    }

    fn click(&self, event: &MouseEvent, dispatch: &Dispatch) {
        let Some((rect, click)) = self.region_at(event) else { return };
        let across = (f64::from(event.offset_x()) - rect.x) / rect.width;
        let down = (f64::from(event.offset_y()) - rect.y) / rect.height;
        dispatch.send(click(across, down));
    }
}

fn ease_in_and_out(time: f64) -> f64 {
    time * time * (3.0 - 2.0 * time)
}

/// Where to scroll from and to, if the picture's focus is out of sight.
fn scroll_to_focus(painter: &Painter, overflow: f64) -> Option<(f64, f64)> {
    let (top, bottom) = painter.focus?;
    let target = painter.scroll.max(bottom - painter.height).min(top).clamp(0.0, overflow);
    let distance = (target - painter.scroll).abs();
    // A far jump is made at once, because the rows on the way are not there to be shown.
    let from = if distance > painter.height { target } else { painter.scroll };
    (distance >= 1.0).then_some((from, target))
}
