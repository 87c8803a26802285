//! The bar at the bottom: the narration, the playback controls and the scrubber.

use warpscope_sim::explain::grouped;
use warpscope_watch::Target;
use warpscope_watch::view::{Frame, MarkKind};
use yew::{Html, html};

use crate::action::{Dispatch, Layout, Playback};
use crate::model::Model;
use crate::playback::SPEEDS;
use crate::share::links;
use crate::widgets::{phrases, select};

pub fn transport(model: &Model, dispatch: &Dispatch) -> Html {
    let disabled = model.frame().is_none();
    let button = |class: &'static str, label: &str, title: &'static str, action: Playback| {
        html! { <button {class} {title} {disabled} onclick={dispatch.on(action)}>{label}</button> }
    };
    let speed = SPEEDS.iter().position(|&pace| pace == model.playback.pace()).unwrap_or(0);
    let speeds = (0..)
        .zip(SPEEDS)
        .map(|(index, pace)| (format!("{pace}×"), Playback::Faster(index - speed as i32)))
        .collect();
    let units = vec![
        ("by statement".into(), Playback::ByCycle(false)),
        ("by cycle".into(), Playback::ByCycle(true)),
    ];

    let outside = model
        .embed
        .as_ref()
        .filter(|embed| embed.links_out)
        .and_then(|_| links::to_whole_page(model).ok());
    html! {
        <footer class="panel">
            <p class="narration" aria-live={if model.playback.is_playing { "off" } else { "polite" }}>
                {model.frame().filter(|_| !model.is_comparing()).map(|frame| narration(model, frame))}
            </p>
            <div class="controls">
                {button("back", "Back", "Step back (←)", Playback::Step { backwards: true })}
                {button("primary play", if model.playback.is_playing && !disabled { "Pause" } else { "Play" }, "Play or pause (space)", Playback::Toggle)}
                {button("step", "Step", "Step (→)", Playback::Step { backwards: false })}
                {button("next", "Next split or barrier", "Shift + →", Playback::NextEvent { backwards: false })}
                if model.view_kind().plays_whole_launch {
                    {button("end", "End of launch", "Show the finished launch (End)", Playback::Seek(Target::Cycle(u64::MAX)))}
                }
                {scrubber(model, dispatch)}
                if model.layout.is_presenting {
                    <button onclick={dispatch.on(Layout::Present(false))}>{"Exit"}</button>
                } else {
                    <span class="unit">{select("Unit of a step", units, model.playback.cycle.is_some().into(), dispatch)}</span>
                    {select("Speed", speeds, speed, dispatch)}
                }
                if let Some(href) = outside {
                    <a {href} target="_blank" rel="noopener">{"Open in Warpscope"}</a>
                }
            </div>
        </footer>
    }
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
    let (now, last) = model
        .playback
        .cycle
        .map_or((model.step().into(), model.step_count().saturating_sub(1).into()), |_| {
            (model.shown_cycle(), model.cycle_count())
        });
    let share = |at: u64| format!("--at: {}", at as f64 / last.max(1) as f64);
    let marks = model
        .timeline()
        .into_iter()
        .flat_map(|timeline| &timeline.marks)
        .filter(|mark| !model.layout.is_presenting || mark.step <= model.step());
    let marks = marks.map(|mark| {
        let class = match mark.kind {
            MarkKind::Split => "split",
            MarkKind::Barrier => "barrier",
            MarkKind::Finding => "finding",
        };
        html! { <i {class} style={share(if by_cycle { mark.cycle } else { mark.step.into() })} /> }
    });
    let seek = dispatch.on_value(move |value| {
        let at: u64 = value.parse().ok()?;
        Some(Playback::Seek(if by_cycle { Target::Cycle(at) } else { Target::Step(at as u32) }))
    });
    let position = if by_cycle {
        format!("cycle {} of {}", grouped(now), grouped(last))
    } else {
        format!("step {} of {}", grouped(now + 1), grouped(last + 1))
    };
    html! {
        <>
            <div class="scrubber" style={share(now)}>
                <div class="marks">
                    {for marks}
                    if let Some((step, _)) = model.run.difference.as_ref().filter(|_| model.is_comparing() && !by_cycle) {
                        <i class="difference" style={share((*step).into())} />
                    }
                </div>
                <input type="range" aria-label="Moment" aria-valuetext={position.clone()} min="0" max={last.to_string()} value={now.to_string()}
                    disabled={model.frame().is_none()} oninput={seek} />
            </div>
            <span class="position">{model.frame().map(|_| position)}</span>
        </>
    }
}
