//! The bar at the bottom: the narration, the playback controls and the scrubber.

use warpscope_sim::explain::grouped;
use warpscope_watch::StepTarget;
use warpscope_watch::view::{Frame, MarkKind};
use yew::{Html, html};

use crate::action::{Dispatch, LayoutAction, PlaybackAction};
use crate::model::Model;
use crate::playback::SPEEDS;
use crate::share::links;
use crate::widgets::{button, phrases, select};

pub fn transport(model: &Model, dispatch: &Dispatch) -> Html {
    let frame = model.frame().filter(|_| !model.is_comparing());
    let links_out = model.embed.as_ref().is_some_and(|embed| embed.links_out);
    let whole_page = if links_out { links::to_whole_page(model).ok() } else { None };
    html! {
        <footer class="panel">
            <p class="narration" aria-live={model.playback.aria_live()}>
                {frame.map(|frame| narration(model, frame))}
            </p>
            <div class="controls">
                {buttons(model, dispatch)}
                {scrubber(model, dispatch)}
                if model.layout.is_presenting {
                    {button("Exit", dispatch.on(LayoutAction::Present(false)))}
                } else {
                    <span class="unit">{unit_list(model, dispatch)}</span>
                    {speed_list(model, dispatch)}
                }
                if let Some(href) = whole_page {
                    <a {href} target="_blank" rel="noopener">{"Open in Warpscope"}</a>
                }
            </div>
        </footer>
    }
}

fn buttons(model: &Model, dispatch: &Dispatch) -> Html {
    let disabled = model.frame().is_none();
    let control = |class: &'static str,
                   label: &str,
                   title: &'static str,
                   action: PlaybackAction| {
        html! { <button {class} {title} {disabled} onclick={dispatch.on(action)}>{label}</button> }
    };
    let play_label = if model.playback.is_playing && !disabled { "Pause" } else { "Play" };
    let to_next_event = PlaybackAction::NextEvent { backwards: false };
    let to_end = PlaybackAction::Seek(StepTarget::Cycle(u64::MAX));
    html! {
        <>
            {control("back", "Back", "Step back (←)", PlaybackAction::Step { backwards: true })}
            {control("primary play", play_label, "Play or pause (space)", PlaybackAction::Toggle)}
            {control("step", "Step", "Step (→)", PlaybackAction::Step { backwards: false })}
            {control("next", "Next split or barrier", "Shift + →", to_next_event)}
            if model.view_kind().plays_whole_launch {
                {control("end", "End of launch", "Show the finished launch (End)", to_end)}
            }
        </>
    }
}

fn unit_list(model: &Model, dispatch: &Dispatch) -> Html {
    let units = vec![
        ("by statement".into(), PlaybackAction::ByCycle(false)),
        ("by cycle".into(), PlaybackAction::ByCycle(true)),
    ];
    select("Unit of a step", units, model.playback.cycle.is_some().into(), dispatch)
}

fn speed_list(model: &Model, dispatch: &Dispatch) -> Html {
    let speed = SPEEDS.iter().position(|&pace| pace == model.playback.pace()).unwrap_or(0);
    let speeds = (0..)
        .zip(SPEEDS)
        .map(|(index, pace)| (format!("{pace}×"), PlaybackAction::Faster(index - speed as i32)))
        .collect();
    select("Speed", speeds, speed, dispatch)
}

/// What a step does, after the name of its file if that is a header.
pub fn narration(model: &Model, frame: &Frame) -> Html {
    html! {
        <>
            if model.file_of(frame).is_some_and(|file| file > 0) {
                <small>{format!("In {}, line {}: ", frame.file, frame.line)}</small>
            }
            {phrases(&frame.narration)}
        </>
    }
}

fn scrubber(model: &Model, dispatch: &Dispatch) -> Html {
    let by_cycle = model.playback.cycle.is_some();
    let now = if by_cycle { model.shown_cycle() } else { model.step().into() };
    let last = if by_cycle { model.cycle_count() } else { model.last_step().into() };

    let seek = dispatch.on_value(move |value| {
        let moment: u64 = value.parse().ok()?;
        let target =
            if by_cycle { StepTarget::Cycle(moment) } else { StepTarget::Step(moment as u32) };
        Some(PlaybackAction::Seek(target))
    });
    let position = if by_cycle {
        format!("cycle {} of {}", grouped(now), grouped(last))
    } else {
        format!("step {} of {}", grouped(now + 1), grouped(last + 1))
    };
    html! {
        <>
            <div class="scrubber" style={place_style(now, last)}>
                {marks(model, last)}
                <input
                    type="range"
                    aria-label="Moment"
                    aria-valuetext={position.clone()}
                    min="0"
                    max={last.to_string()}
                    value={now.to_string()}
                    disabled={model.frame().is_none()}
                    oninput={seek}
                />
            </div>
            <span class="position">{model.frame().map(|_| position)}</span>
        </>
    }
}

/// Tells the style sheet how far along the scrubber a step or a cycle lies.
fn place_style(moment: u64, last: u64) -> String {
    format!("--at: {}", moment as f64 / last.max(1) as f64)
}

/// The splits, barriers and findings along the scrubber. An audience sees only past ones.
fn marks(model: &Model, last: u64) -> Html {
    let by_cycle = model.playback.cycle.is_some();
    let marks = model.timeline().map_or(&[][..], |timeline| &timeline.marks);
    let visible =
        marks.iter().filter(|mark| !model.layout.is_presenting || mark.step <= model.step());
    let ticks = visible.map(|mark| {
        let class = match mark.kind {
            MarkKind::Split => "split",
            MarkKind::Barrier => "barrier",
            MarkKind::Finding => "finding",
        };
        let moment = if by_cycle { mark.cycle } else { mark.step.into() };
        html! { <i {class} style={place_style(moment, last)} /> }
    });
    let difference = model.run.difference.as_ref().filter(|_| model.is_comparing() && !by_cycle);
    html! {
        <div class="marks">
            {for ticks}
            if let Some((step, _)) = difference {
                <i class="difference" style={place_style((*step).into(), last)} />
            }
        </div>
    }
}
