//! The Timeline view: the host, the copies and the kernels of the whole program, by stream.

mod picture;

use std::rc::Rc;

use warpscope_sim::span::SpanTask;
use warpscope_sim::speed::time_text;
use warpscope_watch::Question;
use warpscope_watch::view::{Schedule, ScheduleBar};
use yew::{Html, html};

use self::picture::{BarStyle, TimelinePicture};
use crate::action::Dispatch;
use crate::canvas::{Draw, still_canvas};
use crate::layout::stage::nothing_to_show;
use crate::speed::lessons;
use crate::view::{ShownSide, ViewKind};
use crate::widgets::{button, swatch, symbol_button};

pub const VIEW: ViewKind = ViewKind {
    questions: |_| vec![Question::Schedule],
    controls: Some(controls),
    needs_warp: false,
    plays_whole_launch: true,
    ..ViewKind::new("Timeline", body)
};

/// A stretch of the program's time, from one nanosecond to another.
type TimeStretch = (u64, u64);

const SHORTEST_STRETCH_NS: u64 = 1000;
/// A picture's label names no more bars than this.
const MOST_DESCRIBED: usize = 40;

/// What has been chosen in the Timeline view.
#[derive(Default)]
pub struct TimelineState {
    /// The stretch on show. Without one, the view shows where the GPU does most of its work.
    stretch: Option<TimeStretch>,
}

/// Shows this stretch, or without one goes back to the GPU's work.
#[derive(Clone)]
pub struct TimelineAction(Option<TimeStretch>);

impl TimelineState {
    pub fn update(&mut self, TimelineAction(stretch): TimelineAction) {
        self.stretch = stretch;
    }
}

/// The stretch on show. Two compared runs are drawn to one scale.
fn stretch(shown: ShownSide, schedule: &Schedule) -> TimeStretch {
    let model = shown.model;
    let schedules = model.sides().filter_map(|shown| shown.side.answers.schedule.as_ref());
    let busiest = schedules.map(|schedule| schedule.busiest_ns);
    let length = busiest.map(|(from, to)| to - from).max().unwrap_or(0);
    let margin = length / 12 + 4 * SHORTEST_STRETCH_NS;
    let (start, _) = schedule.busiest_ns;
    let chosen = model.program.timeline.stretch.filter(|(from, _)| *from < schedule.end_ns);
    chosen.unwrap_or((start.saturating_sub(margin), start + length + margin / 2))
}

fn controls(shown: ShownSide, dispatch: &Dispatch) -> Html {
    let Some(schedule) = &shown.side.answers.schedule else {
        return html! { <div class="tools" /> };
    };
    let (from, to) = stretch(shown, schedule);
    let length = to - from;
    let end = schedule.end_ns.max(SHORTEST_STRETCH_NS);
    let show = |name: &'static str, symbol: &str, start: u64, length: u64| {
        let length = length.clamp(SHORTEST_STRETCH_NS, end);
        let start = start.min(end - length);
        symbol_button(name, symbol, dispatch.on(TimelineAction(Some((start, start + length)))))
    };
    html! {
        <div class="tools">
            if shown.model.program.timeline.stretch.is_some() {
                {button("The GPU's work", dispatch.on(TimelineAction(None)))}
            } else {
                {show("Whole program", "Whole program", 0, end)}
            }
            <span class="spacer" />
            <span class="zoom">
                {show("Earlier", "←", from.saturating_sub(length / 2), length)}
                {show("Later", "→", from + length / 2, length)}
                {show("Zoom out", "−", from.saturating_sub(length / 2), 2 * length)}
                {show("Zoom in", "+", from + length / 4, length / 2)}
            </span>
        </div>
    }
}

fn body(shown: ShownSide, dispatch: &Dispatch) -> Html {
    let Some(schedule) = &shown.side.answers.schedule else { return nothing_to_show(shown.model) };
    let stretch = stretch(shown, schedule);
    let picture = TimelinePicture {
        schedule: schedule.clone(),
        stretch,
        watched: shown.frame().map(|frame| frame.watch.launch),
        progress: shown.cycle() as f64 / shown.side.cycle_count().max(1) as f64,
    };
    let draw: Draw = Rc::new(move |painter| picture.draw(painter));
    html! {
        <div class="chart">
            {still_canvas(describe(schedule), draw, dispatch)}
            <div class="key">{legend(schedule, stretch)}</div>
            <p class="sentence">
                {&schedule.sentence}
                if schedule.is_bound_by_copies {
                    {lessons::link(lessons::STREAMS, shown.model, dispatch)}
                }
            </p>
        </div>
    }
}

/// Names the colours of the bars that are on show.
fn legend(schedule: &Schedule, (from, to): TimeStretch) -> Html {
    let mut styles = Vec::new();
    let on_show = schedule.bars.iter().filter(|bar| bar.start_ns < to && from < bar.end_ns);
    for style in on_show.map(|bar| BarStyle::of(bar.task)) {
        if !styles.contains(&style) {
            styles.push(style);
        }
    }
    html! {
        <ul>
            for style in styles {
                <li>{swatch(style.colour)}{style.name}</li>
            }
        </ul>
    }
}

fn describe(schedule: &Schedule) -> String {
    let of_bar = |bar: &ScheduleBar| {
        let stream = &schedule.streams[bar.stream as usize];
        let kind = BarStyle::of(bar.task).name;
        let start = time_text(bar.start_ns);
        let length = time_text(bar.end_ns - bar.start_ns);
        format!(" {stream}: {kind}, {}, from {start} for {length}.", bar.label)
    };
    let work = schedule.bars.iter().filter(|bar| bar.task != SpanTask::Call);
    format!("Timeline.{}", work.take(MOST_DESCRIBED).map(of_bar).collect::<String>())
}
