//! One SM, cycle by cycle: what each of its warps waits for, and where its schedulers idle.

use warpscope_sim::device::{Dim3, Stall};
use warpscope_sim::explain::grouped;
use warpscope_watch::Target;
use warpscope_watch::view::{Activity, Segment};

use crate::action::Playback;
use crate::canvas::painter::{Align, Font, Painter, Rect};

/// Each state with its colour, what we call it, and what Nsight Compute does.
pub const STATES: [(Option<Stall>, &str, &str, &str); 10] = [
    (None, "issue", "issues", "selected"),
    (Some(Stall::NotSelected), "stall-ready", "ready, not picked", "not_selected"),
    (Some(Stall::LongScoreboard), "stall-global", "global memory", "long_scoreboard"),
    (Some(Stall::ShortScoreboard), "stall-shared", "shared memory, slow maths", "short_scoreboard"),
    (Some(Stall::Wait), "stall-wait", "arithmetic", "wait"),
    (Some(Stall::PipeThrottle), "stall-pipe", "busy arithmetic unit", "math_pipe_throttle"),
    (Some(Stall::BranchResolving), "stall-branch", "branch", "branch_resolving"),
    (Some(Stall::Barrier), "barrier", "barrier", "barrier"),
    (Some(Stall::Throttle), "stall-queue", "full memory queue", "lg_throttle or mio_throttle"),
    (Some(Stall::Membar), "stall-fence", "fence", "membar"),
];

pub fn colour(stall: Option<Stall>) -> &'static str {
    STATES.iter().find(|state| state.0 == stall).map_or("issue", |state| state.1)
}

pub fn segment_at(activity: &Activity, slot: u32, cycle: u64) -> Option<&Segment> {
    let segments = activity.warps.get(slot as usize)?;
    segments
        .get(segments.partition_point(|segment| segment.end <= cycle))
        .filter(|segment| segment.start <= cycle)
}

/// The share of the recorded cycles in which the SM's schedulers issue. As in a launch's report,
/// the cycles after its last block has ended do not count.
pub fn busy_share(activity: &Activity) -> f64 {
    let segments = || activity.warps.iter().flatten();
    let issuing = segments().filter(|segment| segment.stall.is_none());
    let issue_cycles: u64 = issuing.map(|segment| segment.end - segment.start).sum();
    let end = segments().map(|segment| segment.end).max().unwrap_or(activity.to);
    issue_cycles as f64 / ((end - activity.from) * u64::from(activity.schedulers)).max(1) as f64
}

/// Draws from `top` down, and gives the `y` below it.
pub fn draw(painter: &mut Painter, activity: &Activity, grid: Dim3, cycle: u64, top: f64) -> f64 {
    let (em, slots, schedulers) = (painter.em, activity.warps.len(), activity.schedulers as usize);
    let left = (0.2 * painter.width).clamp(6.6 * em, 10.0 * em);
    let width = painter.width - left - em;
    let x_of = |cycle: u64| {
        left + width * (cycle - activity.from) as f64 / (activity.to - activity.from) as f64
    };
    let spans = |segments: &[Segment], stall| {
        segments
            .iter()
            .filter(|it| it.stall == stall)
            .map(|it| (x_of(it.start), x_of(it.end)))
            .collect::<Vec<_>>()
    };
    painter.font(Font::Strong);
    let timed_as = match activity.timed_sm {
        timed if timed == activity.sm => String::new(),
        timed => format!(" (as timed on SM {timed})"),
    };
    let title = format!(
        "SM {}{timed_as}, cycles {} to {}",
        activity.sm,
        grouped(activity.from),
        grouped(activity.to - 1)
    );
    painter.text(&title, (em, top + 0.7 * em), Align::Left, "text");

    let (rows_top, lane) = (top + 1.8 * em, if schedulers == 1 { 1.1 } else { 0.6 } * em);
    let room = painter.height - painter.scroll - rows_top - 2.2 * em - lane * schedulers as f64;
    let pitch =
        (room / slots as f64).clamp((7.0 * em / slots as f64).clamp(2.0, em), 1.6 * em).floor();
    let gap = if pitch > 6.0 { 2.0 } else { 0.0 };
    painter.font(Font::Small);
    for (stall, colour, ..) in STATES.into_iter().rev() {
        for (slot, segments) in activity.warps.iter().enumerate() {
            fill_spans(
                painter,
                &spans(segments, stall),
                rows_top + slot as f64 * pitch,
                pitch - gap,
                colour,
            );
        }
    }
    let block_height = f64::from(activity.warps_per_block) * pitch;
    let blocks = || {
        activity.blocks.iter().filter(|block| block.sm == activity.sm && block.start < activity.to)
    };
    for slot in (0..activity.slots_per_sm).filter(|_| block_height >= 0.9 * em) {
        let names: Vec<_> =
            blocks().filter(|it| it.slot == slot).map(|it| grid.name(it.block)).collect();
        let label = match names.len() {
            0 => continue,
            1 => format!("block {}", names[0]),
            _ => format!("blocks {}", names.join(", ")),
        };
        let y = rows_top + (f64::from(slot) + 0.5) * block_height - gap / 2.0;
        painter.text(&painter.shortened(&label, left - 1.2 * em), (em, y), Align::Left, "muted");
    }
    for block in blocks() {
        let y = rows_top + f64::from(block.slot) * block_height;
        if block.start > activity.from {
            painter.fill(
                Rect::new(x_of(block.start) - 1.5, y, 1.5, block_height - gap),
                0.0,
                "panel",
            );
        }
        painter.fill(Rect::new(left, y - 1.0, width, 1.0), 0.0, "panel");
    }

    let scheduler_top = rows_top + slots as f64 * pitch + 0.5 * em;
    let label = if schedulers == 1 { "scheduler" } else { "schedulers" };
    painter.text(label, (em, scheduler_top + lane * schedulers as f64 / 2.0), Align::Left, "text");
    for scheduler in 0..schedulers {
        let y = scheduler_top + scheduler as f64 * lane;
        painter.fill(Rect::new(left, y, width, lane - 2.0), 0.0, "track");
        let mut issues: Vec<_> = activity
            .warps
            .iter()
            .skip(scheduler)
            .step_by(schedulers)
            .flat_map(|segments| spans(segments, None))
            .collect();
        issues.sort_by_cached_key(|span| span.0.to_bits());
        fill_spans(painter, &issues, y, lane - 2.0, "issue");
    }
    let bottom = scheduler_top + schedulers as f64 * lane;
    if (activity.from..activity.to).contains(&cycle) {
        painter.fill(
            Rect::new(x_of(cycle) - 1.0, rows_top - 4.0, 2.0, bottom - rows_top + 6.0),
            0.0,
            "text",
        );
    }
    let (from, cycles) = (activity.from, (activity.to - activity.from) as f64);
    painter.on_click_at(Rect::new(left, rows_top, width, bottom - rows_top), move |x, _| {
        Playback::Seek(Target::Cycle(from + (x * cycles) as u64))
    });
    let summary = format!(
        "Busy in {:.0}% of the cycles in which it has a block. In the gaps, no warp is ready.",
        100.0 * busy_share(activity)
    );
    painter.paragraph(&summary, (em, bottom + 0.1 * em), "muted")
}

/// Fills spans from left to right. Those a fraction of a pixel apart are drawn as one.
fn fill_spans(
    painter: &mut Painter,
    spans: &[(f64, f64)],
    y: f64,
    height: f64,
    colour: &'static str,
) {
    for run in spans.chunk_by(|left, right| right.0 - left.1 < 0.3) {
        painter.fill(Rect::new(run[0].0, y, run[run.len() - 1].1 - run[0].0, height), 0.0, colour);
    }
}
