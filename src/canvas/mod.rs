//! A canvas that scrolls over a picture of any height, animates it, and passes on clicks.
//! It draws only when something has changed, so a paused page costs nothing.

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

pub type Draw = Rc<dyn Fn(&mut Painter)>;

#[derive(Properties)]
pub struct Props {
    pub dispatch: Dispatch,
    /// What the picture shows, for those who cannot see it.
    pub label: AttrValue,
    pub draw: Draw,
    /// A motion of `motion_ms` starts whenever `moment` changes.
    #[prop_or_default]
    pub moment: u64,
    #[prop_or_default]
    pub motion_ms: f64,
}

impl PartialEq for Props {
    /// A closure cannot be compared, and drawing again is cheap.
    fn eq(&self, _: &Self) -> bool {
        false
    }
}

pub enum Message {
    Redraw,
    Resized,
    Frame(f64),
    Pointer(MouseEvent, bool),
}

#[derive(Default)]
pub struct Canvas {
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

struct Motion {
    start: f64,
    /// Where the view scrolls from and to, so that the picture's focus stays in sight.
    scroll: Option<(f64, f64)>,
}

impl Component for Canvas {
    type Message = Message;
    type Properties = Props;

    fn create(_: &Context<Self>) -> Self {
        Self::default()
    }

    fn update(&mut self, context: &Context<Self>, message: Message) -> bool {
        match message {
            Message::Redraw => self.schedule(context),
            Message::Resized => {
                self.has_resized = true;
                self.schedule(context);
            }
            Message::Frame(now) => {
                self.frame = None;
                self.draw(context, now);
            }
            Message::Pointer(event, clicks) => self.point(context, &event, clicks),
        }
        false
    }

    fn view(&self, context: &Context<Self>) -> Html {
        let link = context.link();
        let pointer = |clicks| link.callback(move |event| Message::Pointer(event, clicks));
        html! {
            <div class="picture" ref={&self.scroller} tabindex="0" role="img" aria-label={&context.props().label}
                onscroll={link.callback(|_| Message::Redraw)}>
                <canvas ref={&self.canvas} onclick={pointer(true)} onmousemove={pointer(false)} />
                <div ref={&self.spacer} />
            </div>
        }
    }

    fn rendered(&mut self, context: &Context<Self>, is_first: bool) {
        if let (true, Some(scroller)) = (is_first, self.scroller.cast::<Element>()) {
            let link = context.link().clone();
            let on_resize = Closure::<dyn Fn()>::new(move || link.send_message(Message::Resized))
                .into_js_value();
            self.observer = ResizeObserver::new(on_resize.unchecked_ref())
                .ok()
                .inspect(|observer| observer.observe(&scroller));
        }
        self.schedule(context);
    }

    fn destroy(&mut self, _: &Context<Self>) {
        self.observer.iter().for_each(ResizeObserver::disconnect);
    }
}

impl Canvas {
    fn schedule(&mut self, context: &Context<Self>) {
        let link = context.link().clone();
        self.frame.get_or_insert_with(|| {
            request_animation_frame(move |now| link.send_message(Message::Frame(now)))
        });
    }

    fn draw(&mut self, context: &Context<Self>, now: f64) -> Option<()> {
        let (props, scroller, canvas) = (
            context.props(),
            self.scroller.cast::<Element>()?,
            self.canvas.cast::<HtmlCanvasElement>()?,
        );
        let is_new = self.moment.replace(props.moment) != Some(props.moment);
        if is_new {
            self.motion = Some(Motion { start: now, scroll: None });
        }
        let duration = if browser::prefers_still() { 0.0 } else { props.motion_ms };
        let time = self
            .motion
            .as_ref()
            .filter(|_| duration > 0.0)
            .map_or(1.0, |motion| ((now - motion.start) / duration).min(1.0));
        let progress = time * time * (3.0 - 2.0 * time);
        if let Some((from, to)) = self.motion.as_ref().and_then(|motion| motion.scroll) {
            scroller.set_scroll_top(mix(from, to, progress).round() as i32);
        }

        let size = (scroller.client_width().into(), scroller.client_height().into());
        let mut painter = Painter::new(&canvas, &scroller, size, window().device_pixel_ratio())?;
        (painter.scroll, painter.progress) = (scroller.scroll_top().into(), progress);
        (props.draw)(&mut painter);
        let beyond = (painter.content_height - painter.height).max(0.0).floor();
        self.spacer
            .cast::<HtmlElement>()?
            .style()
            .set_property("height", &format!("{beyond}px"))
            .ok()?;

        let focus = painter.focus.filter(|_| is_new | std::mem::take(&mut self.has_resized));
        let target = focus.map(|(top, bottom)| {
            painter.scroll.max(bottom - painter.height).min(top).clamp(0.0, beyond)
        });
        if let Some(target) = target.filter(|target| (target - painter.scroll).abs() >= 1.0) {
            // A far jump is made at once, because the rows on the way are not there to be shown.
            let from = if (target - painter.scroll).abs() > painter.height {
                target
            } else {
                painter.scroll
            };
            self.motion.get_or_insert(Motion { start: now - duration, scroll: None }).scroll =
                Some((from, target));
        } else if time >= 1.0 {
            self.motion = None;
            painter.request.into_iter().for_each(|action| props.dispatch.send(action));
        }
        if self.motion.is_some() {
            self.schedule(context);
        }
        self.clicks = painter.clicks;
        Some(())
    }

    fn point(&self, context: &Context<Self>, event: &MouseEvent, clicks: bool) {
        let at = (event.offset_x().into(), event.offset_y().into());
        let hit = self.clicks.iter().rfind(|(rect, _)| rect.contains(at));
        if let Some(canvas) = self.canvas.cast::<HtmlElement>() {
            _ = canvas.style().set_property("cursor", if hit.is_some() { "pointer" } else { "" });
        }
        if let Some((rect, click)) = hit.filter(|_| clicks) {
            context
                .props()
                .dispatch
                .send(click((at.0 - rect.x) / rect.width, (at.1 - rect.y) / rect.height));
        }
    }
}
