//! The Timeline view: the host, the copies and the kernels of the whole program, by stream.

mod picture;

use std::rc::Rc;

use warpscope_sim::span::Task;
use warpscope_sim::speed::time_text;
use warpscope_watch::Question;
use warpscope_watch::view::{Bar, Schedule};
use yew::{Html, html};

use self::picture::{TimelinePicture, kind_of};
use crate::action::Dispatch;
use crate::canvas::{Canvas, Draw};
use crate::layout::stage::nothing_to_show;
use crate::speed::lessons;
use crate::view::{Shown, ViewKind};

pub const VIEW: ViewKind = ViewKind {
    questions: |_| vec![Question::Schedule],
    controls: Some(controls),
    needs_warp: false,
    plays_whole_launch: true,
    ..ViewKind::new("Timeline", body)
};

/// From one nanosecond to another.
type Stretch = (u64, u64);

const SHORTEST_STRETCH_NS: u64 = 1000;
/// A picture's label names no more bars than this.
const MOST_DESCRIBED: usize = 40;

#[derive(Default)]
pub struct TimelineState {
    /// Without one, it is where the GPU does most of its work.
    stretch: Option<Stretch>,
}

#[derive(Clone)]
pub struct TimelineAction(Option<Stretch>);

impl TimelineState {
    pub fn update(&mut self, TimelineAction(stretch): TimelineAction) {
        self.stretch = stretch;
    }
}

/// Two compared runs are drawn to one scale.
fn stretch(shown: Shown, schedule: &Schedule) -> Stretch {
    let model = shown.model;
    let schedules = model.sides().filter_map(|shown| shown.side.answers.schedule.as_ref());
    let length = schedules.map(|own| own.busiest_ns.1 - own.busiest_ns.0).max().unwrap_or(0);
    let margin = length / 12 + 4 * SHORTEST_STRETCH_NS;
    let start = schedule.busiest_ns.0;
    let chosen = model.program.timeline.stretch.filter(|(from, _)| *from < schedule.end_ns);
    chosen.unwrap_or((start.saturating_sub(margin), start + length + margin / 2))
}

fn controls(shown: Shown, dispatch: &Dispatch) -> Html {
    let Some(schedule) = &shown.side.answers.schedule else {
        return html! { <div class="tools" /> };
    };
    let (from, to) = stretch(shown, schedule);
    let (length, end) = (to - from, schedule.end_ns.max(SHORTEST_STRETCH_NS));
    let button = |label: &'static str, text: &'static str, start: u64, length: u64| {
        let length = length.clamp(SHORTEST_STRETCH_NS, end);
        let start = start.min(end - length);
        let action = TimelineAction(Some((start, start + length)));
        html! { <button aria-label={label} onclick={dispatch.on(action)}>{text}</button> }
    };
    html! {
        <div class="tools">
            if shown.model.program.timeline.stretch.is_some() {
                <button onclick={dispatch.on(TimelineAction(None))}>{"The GPU's work"}</button>
            } else {
                {button("Whole program", "Whole program", 0, end)}
            }
            <span class="spacer" />
            <span class="zoom">
                {button("Earlier", "←", from.saturating_sub(length / 2), length)}
                {button("Later", "→", from + length / 2, length)}
                {button("Zoom out", "−", from.saturating_sub(length / 2), 2 * length)}
                {button("Zoom in", "+", from + length / 4, length / 2)}
            </span>
        </div>
    }
}

fn body(shown: Shown, dispatch: &Dispatch) -> Html {
    let Some(schedule) = &shown.side.answers.schedule else { return nothing_to_show(shown.model) };
    let picture = TimelinePicture {
        schedule: schedule.clone(),
        stretch: stretch(shown, schedule),
        watched: shown.frame().map(|frame| frame.watch.launch),
        progress: shown.cycle() as f64 / shown.side.cycle_count().max(1) as f64,
    };
    let draw: Draw = Rc::new(move |painter| picture.draw(painter));
    let mut kinds = Vec::new();
    let (from, to) = stretch(shown, schedule);
    let on_show = schedule.bars.iter().filter(|bar| bar.start_ns < to && from < bar.end_ns);
    for kind in on_show.map(|bar| kind_of(bar.task)) {
        if !kinds.contains(&kind) {
            kinds.push(kind);
        }
    }
    html! {
        <div class="chart">
            <Canvas dispatch={dispatch.clone()} label={describe(schedule)} {draw} />
            <div class="key">
                <ul>
                    for (name, colour) in kinds {
                        <li><i style={format!("background: var(--{colour})")} />{name}</li>
                    }
                </ul>

            </div>
            <p class="sentence">
                {&schedule.sentence}
                if schedule.is_bound_by_copies {
                    {lessons::link(lessons::STREAMS, shown.model, dispatch)}
                }
            </p>
        </div>
    }
}

fn describe(schedule: &Schedule) -> String {
    let of_bar = |bar: &Bar| {
        let (stream, (kind, _)) = (&schedule.streams[bar.stream as usize], kind_of(bar.task));
        format!(
            " {stream}: {kind}, {}, from {} for {}.",
            bar.label,
            time_text(bar.start_ns),
            time_text(bar.end_ns - bar.start_ns)
        )
    };
    let work = schedule.bars.iter().filter(|bar| bar.task != Task::Call);
    format!("Timeline.{}", work.take(MOST_DESCRIBED).map(of_bar).collect::<String>())
}
