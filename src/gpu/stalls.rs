//! One SM, cycle by cycle: what each of its warps waits for, and where its schedulers idle.

use warpscope_sim::device::{Dim3, Stall};
use warpscope_sim::explain::grouped;
use warpscope_watch::StepTarget;
use warpscope_watch::view::{Activity, Residence, WarpSegment};

use crate::action::PlaybackAction;
use crate::canvas::painter::{Align, Font, Painter, Rect};

/// How the picture shows one thing that a warp can be doing.
pub struct StateStyle {
    /// What the warp waits for, unless it issues.
    pub stall: Option<Stall>,
    pub colour: &'static str,
    pub name: &'static str,
    /// What Nsight Compute calls the state.
    pub nsight_name: &'static str,
}

const fn stalled(
    stall: Stall,
    colour: &'static str,
    name: &'static str,
    nsight_name: &'static str,
) -> StateStyle {
    StateStyle { stall: Some(stall), colour, name, nsight_name }
}

pub const STATES: &[StateStyle] = &[
    StateStyle { stall: None, colour: "issue", name: "issues", nsight_name: "selected" },
    stalled(Stall::NotSelected, "stall-ready", "ready, not picked", "not_selected"),
    stalled(Stall::LongScoreboard, "stall-global", "global memory", "long_scoreboard"),
    stalled(
        Stall::ShortScoreboard,
        "stall-shared",
        "shared memory, slow maths",
        "short_scoreboard",
    ),
    stalled(Stall::Wait, "stall-wait", "arithmetic", "wait"),
    stalled(Stall::PipeThrottle, "stall-pipe", "busy arithmetic unit", "math_pipe_throttle"),
    stalled(Stall::BranchResolving, "stall-branch", "branch", "branch_resolving"),
    stalled(Stall::Barrier, "barrier", "barrier", "barrier"),
    stalled(Stall::Throttle, "stall-queue", "full memory queue", "lg_throttle or mio_throttle"),
    stalled(Stall::Membar, "stall-fence", "fence", "membar"),
];

pub fn colour(stall: Option<Stall>) -> &'static str {
    STATES.iter().find(|state| state.stall == stall).map_or("issue", |state| state.colour)
}

pub fn segment_at(activity: &Activity, slot: u32, cycle: u64) -> Option<&WarpSegment> {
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
    let em = painter.em;
    painter.font(Font::Strong);
    painter.text(&title(activity), (em, top + 0.7 * em), Align::Left, "text");

    let chart = StallChart::new(painter, activity, top + 1.8 * em);
    painter.font(Font::Small);
    chart.draw_warps(painter);
    chart.draw_block_names(painter, grid);
    chart.draw_block_edges(painter);
    let bottom = chart.draw_schedulers(painter);

    let area = Rect::new(chart.left, chart.top, chart.width, bottom - chart.top);
    if (activity.from..activity.to).contains(&cycle) {
        let cursor = Rect::new(chart.x_of(cycle) - 1.0, area.y - 4.0, 2.0, area.height + 6.0);
        painter.fill(cursor, 0.0, "text");
    }
    let from = activity.from;
    let cycles = (activity.to - from) as f64;
    painter.on_click_at(area, move |x, _| {
        PlaybackAction::Seek(StepTarget::Cycle(from + (x * cycles) as u64))
    });

    let summary = format!(
        "Busy in {:.0}% of the cycles in which it has a block. In the gaps, no warp is ready.",
        100.0 * busy_share(activity)
    );
    painter.paragraph(&summary, (em, bottom + 0.1 * em), "muted")
}

fn title(activity: &Activity) -> String {
    let timed_as = match activity.timed_sm {
        timed if timed == activity.sm => String::new(),
        timed => format!(" (as timed on SM {timed})"),
    };
    let first = grouped(activity.from);
    let last = grouped(activity.to - 1);
    format!("SM {}{timed_as}, cycles {first} to {last}", activity.sm)
}

/// A row for each of an SM's warp slots, and one for each scheduler, with time running across.
struct StallChart<'a> {
    activity: &'a Activity,
    left: f64,
    top: f64,
    width: f64,
    /// The distance from one warp's row to the next, and how much of that stays empty.
    pitch: f64,
    gap: f64,
    scheduler_pitch: f64,
}

impl<'a> StallChart<'a> {
    fn new(painter: &Painter, activity: &'a Activity, top: f64) -> Self {
        let em = painter.em;
        let left = (0.2 * painter.width).clamp(6.6 * em, 10.0 * em);
        let width = painter.width - left - em;

        let slots = activity.warps.len() as f64;
        let scheduler_pitch = if activity.schedulers == 1 { 1.1 * em } else { 0.6 * em };
        let schedulers_height = scheduler_pitch * f64::from(activity.schedulers);
        let room = painter.height - painter.scroll - top - 2.2 * em - schedulers_height;
        let least_pitch = (7.0 * em / slots).clamp(2.0, em);
        let pitch = (room / slots).clamp(least_pitch, 1.6 * em).floor();
        let gap = if pitch > 6.0 { 2.0 } else { 0.0 };
        Self { activity, left, top, width, pitch, gap, scheduler_pitch }
    }

    fn x_of(&self, cycle: u64) -> f64 {
        let Activity { from, to, .. } = *self.activity;
        self.left + self.width * (cycle - from) as f64 / (to - from) as f64
    }

    /// The left and right ends of the stretches in which a warp is in one state.
    fn spans(&self, segments: &[WarpSegment], stall: Option<Stall>) -> Vec<(f64, f64)> {
        let in_state = segments.iter().filter(|segment| segment.stall == stall);
        in_state.map(|segment| (self.x_of(segment.start), self.x_of(segment.end))).collect()
    }

    /// The blocks that have started on this SM by the end of the cycles on show.
    fn blocks(&self) -> impl Iterator<Item = &Residence> {
        let activity = self.activity;
        activity.blocks.iter().filter(|block| block.sm == activity.sm && block.start < activity.to)
    }

    fn block_height(&self) -> f64 {
        f64::from(self.activity.warps_per_block) * self.pitch
    }

    fn draw_warps(&self, painter: &mut Painter) {
        for state in STATES.iter().rev() {
            for (slot, segments) in self.activity.warps.iter().enumerate() {
                let spans = self.spans(segments, state.stall);
                let y = self.top + slot as f64 * self.pitch;
                fill_spans(painter, &spans, y, self.pitch - self.gap, state.colour);
            }
        }
    }

    fn draw_block_names(&self, painter: &mut Painter, grid: Dim3) {
        let em = painter.em;
        if self.block_height() < 0.9 * em {
            return;
        }

        for slot in 0..self.activity.slots_per_sm {
            let in_slot = self.blocks().filter(|residence| residence.slot == slot);
            let names: Vec<_> = in_slot.map(|residence| grid.name(residence.block)).collect();
            let label = match names.len() {
                0 => continue,
                1 => format!("block {}", names[0]),
                _ => format!("blocks {}", names.join(", ")),
            };
            let label = painter.shortened(&label, self.left - 1.2 * em);
            let y = self.top + (f64::from(slot) + 0.5) * self.block_height() - self.gap / 2.0;
            painter.text(&label, (em, y), Align::Left, "muted");
        }
    }

    /// Sets each block off from the one above it, and from the one before it in its slot.
    fn draw_block_edges(&self, painter: &mut Painter) {
        for block in self.blocks() {
            let y = self.top + f64::from(block.slot) * self.block_height();
            if block.start > self.activity.from {
                let x = self.x_of(block.start) - 1.5;
                painter.fill(Rect::new(x, y, 1.5, self.block_height() - self.gap), 0.0, "panel");
            }
            painter.fill(Rect::new(self.left, y - 1.0, self.width, 1.0), 0.0, "panel");
        }
    }

    /// Draws when each scheduler issues, and gives the `y` below the last.
    fn draw_schedulers(&self, painter: &mut Painter) -> f64 {
        let em = painter.em;
        let warps = &self.activity.warps;
        let schedulers = self.activity.schedulers as usize;
        let top = self.top + warps.len() as f64 * self.pitch + 0.5 * em;
        let height = schedulers as f64 * self.scheduler_pitch;
        let label = if schedulers == 1 { "scheduler" } else { "schedulers" };
        painter.text(label, (em, top + height / 2.0), Align::Left, "text");

        let row_height = self.scheduler_pitch - 2.0;
        for scheduler in 0..schedulers {
            let y = top + scheduler as f64 * self.scheduler_pitch;
            painter.fill(Rect::new(self.left, y, self.width, row_height), 0.0, "track");

            let own_warps = warps.iter().skip(scheduler).step_by(schedulers);
            let mut issues: Vec<_> = own_warps.flat_map(|warp| self.spans(warp, None)).collect();
            issues.sort_by_cached_key(|(start, _)| start.to_bits());
            fill_spans(painter, &issues, y, row_height, "issue");
        }
        top + height
    }
}

/// Fills spans from left to right. Those a fraction of a pixel apart are drawn as one.
fn fill_spans(
    painter: &mut Painter,
    spans: &[(f64, f64)],
    y: f64,
    height: f64,
    colour: &'static str,
) {
    for run in spans.chunk_by(|(_, end), (next_start, _)| next_start - end < 0.3) {
        let (left, _) = run[0];
        let (_, right) = run[run.len() - 1];
        painter.fill(Rect::new(left, y, right - left, height), 0.0, colour);
    }
}
