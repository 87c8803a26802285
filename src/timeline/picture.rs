//! Draws a row for the host, one for each engine of the GPU, and one for each stream.

use std::rc::Rc;

use warpscope_sim::finding::WarpId;
use warpscope_sim::format::general;
use warpscope_sim::span::SpanTask;
use warpscope_watch::view::{Schedule, ScheduleBar};

use super::TimeStretch;
use crate::action::{LayoutAction, PlaybackAction};
use crate::canvas::painter::{Align, Font, Painter, Rect};

const MOST_STREAM_ROWS: usize = 64;

/// All that the Timeline view's canvas draws.
pub struct TimelinePicture {
    pub schedule: Rc<Schedule>,
    pub stretch: TimeStretch,
    /// The watched launch, and how far through it the moment on show is.
    pub watched: Option<u32>,
    pub progress: f64,
}

/// What the legend calls a kind of bar, and its colour.
#[derive(PartialEq)]
pub struct BarStyle {
    pub name: &'static str,
    pub colour: &'static str,
}

impl BarStyle {
    pub fn of(task: SpanTask) -> Self {
        let (name, colour) = match task {
            SpanTask::Call => ("host in a call", "border"),
            SpanTask::Launch(_) => ("kernel", "kernel"),
            SpanTask::Upload => ("copy to the GPU", "upload"),
            SpanTask::Migration(_) => ("pages moving to the GPU", "upload"),
            SpanTask::Download => ("copy back", "download"),
            SpanTask::InMemory => ("fill, or copy within one side", "on-gpu"),
        };
        Self { name, colour }
    }
}

/// The bars on show of the host, an engine or a stream.
struct TimelineRow<'a> {
    name: &'a str,
    bars: Vec<&'a ScheduleBar>,
    /// There is a gap above the row.
    starts_group: bool,
}

impl TimelinePicture {
    fn rows(&self) -> Vec<TimelineRow<'_>> {
        let (from, to) = self.stretch;
        let row = |name, starts_group, is_in: &dyn Fn(&ScheduleBar) -> bool| {
            let bars = self.schedule.bars.iter().filter(|bar| is_in(bar));
            TimelineRow {
                name,
                bars: bars.filter(|bar| bar.start_ns < to && from < bar.end_ns).collect(),
                starts_group,
            }
        };
        let mut rows = vec![
            row("Host", false, &|bar| bar.task == SpanTask::Call),
            row("Copies to GPU", true, &|bar| {
                matches!(bar.task, SpanTask::Upload | SpanTask::Migration(_))
            }),
            row("Kernels", false, &|bar| {
                matches!(bar.task, SpanTask::Launch(_) | SpanTask::InMemory)
            }),
            row("Copies back", false, &|bar| bar.task == SpanTask::Download),
        ];

        let streams = (0..).zip(&self.schedule.streams).take(MOST_STREAM_ROWS);
        let mut starts_group = true;
        for (stream, name) in streams {
            let is_in_stream =
                |bar: &ScheduleBar| bar.task != SpanTask::Call && bar.stream == stream;
            let stream_row = row(name, starts_group, &is_in_stream);
            if !stream_row.bars.is_empty() {
                rows.push(stream_row);
                starts_group = false;
            }
        }
        rows
    }

    pub fn draw(&self, painter: &mut Painter) {
        let em = painter.em;
        let rows = self.rows();
        let left = if painter.width < 32.0 * em { 7.6 * em } else { 8.4 * em };
        let gaps = rows.iter().filter(|row| row.starts_group).count() as f64 * 0.9 * em;
        let pitch =
            ((painter.height - 2.8 * em - gaps) / rows.len() as f64).clamp(1.6 * em, 3.0 * em);
        let top = 2.2 * em - painter.scroll;
        let area =
            Rect::new(left, top, painter.width - left - em, rows.len() as f64 * pitch + gaps);
        painter.content_height = area.height + 2.6 * em;

        painter.font(Font::Small);
        self.draw_axis(painter, area);
        let mut y = top;
        for (index, row) in rows.iter().enumerate() {
            if row.starts_group {
                let divider_y = y + 0.45 * em;
                painter.line((0.6 * em, divider_y), (area.right(), divider_y), 1.0, "border");
                y += 0.9 * em;
            }

            let lane = Rect { y, height: pitch, ..area }.inset(0.0, 0.12 * pitch);
            let name = painter.shortened(row.name, left - 0.7 * em);
            painter.text(&name, (0.6 * em, lane.centre().1), Align::Left, "text");
            if index == 0 {
                // Between its calls, the host runs the program's own code.
                let end = self.x_of(self.schedule.end_ns, area);
                let own_code = Rect { width: end - lane.x, ..lane };
                painter.fill(own_code.inset(0.0, 0.38 * lane.height), 0.0, "track");
            }
            self.draw_bars(painter, row, lane);
            y += pitch;
        }
        self.draw_cursor(painter, area);
    }

    fn is_watched(&self, bar: &ScheduleBar) -> bool {
        self.watched.is_some_and(|launch| bar.task == SpanTask::Launch(launch))
    }

    /// Draws a line through all rows at the moment on show.
    fn draw_cursor(&self, painter: &mut Painter, area: Rect) {
        let Some(bar) = self.schedule.bars.iter().find(|bar| self.is_watched(bar)) else { return };
        let now = bar.start_ns + (self.progress * (bar.end_ns - bar.start_ns) as f64) as u64;
        let (from, to) = self.stretch;
        if (from..to).contains(&now) {
            let x = self.x_of(now, area);
            let top = area.y - 0.2 * painter.em;
            painter.dashed(|painter| painter.line((x, top), (x, area.bottom()), 1.0, "write"));
        }
    }

    fn x_of(&self, nanoseconds: u64, area: Rect) -> f64 {
        let (from, to) = self.stretch;
        area.x + area.width * (nanoseconds.clamp(from, to) - from) as f64 / (to - from) as f64
    }

    fn draw_axis(&self, painter: &mut Painter, area: Rect) {
        let (from, to) = self.stretch;
        let wanted = (to - from) as f64 * 5.5 * painter.em / area.width;
        let decade = 10u64.pow(wanted.max(1.0).log10() as u32);
        let round_steps = [decade, 2 * decade, 5 * decade];
        let step =
            round_steps.into_iter().find(|&step| step as f64 >= wanted).unwrap_or(10 * decade);

        let (unit, name) = if to >= 2_000_000 { (1e6, "ms") } else { (1e3, "µs") };
        for time in (from.div_ceil(step)..=to / step).map(|tick| tick * step) {
            let x = self.x_of(time, area);
            let text = format!("{} {name}", general(time as f64 / unit, 8, true));
            let x_of_text = x.min(painter.width - painter.measure(&text) / 2.0 - 2.0);
            painter.line((x, area.y - 0.3 * painter.em), (x, area.bottom()), 1.0, "track");
            painter.text(&text, (x_of_text, area.y - 1.0 * painter.em), Align::Centre, "muted");
        }
    }

    fn draw_bars(&self, painter: &mut Painter, row: &TimelineRow, lane: Rect) {
        let mut last_drawn = f64::MIN;
        for bar in &row.bars {
            let start = self.x_of(bar.start_ns, lane);
            let end = self.x_of(bar.end_ns, lane);
            let is_watched = self.is_watched(bar);
            // Of many bars within one pixel, one is enough.
            if (end - last_drawn).abs() < 0.5 && !is_watched {
                continue;
            }
            last_drawn = end;

            let rect = Rect { x: start, width: (end - start - 1.0).max(1.0), ..lane };
            painter.fill(rect, 3.0, BarStyle::of(bar.task).colour);
            if rect.width > 8.0 {
                painter.outline(rect, 3.0, 1.0, "panel");
            }
            if is_watched {
                painter.outline(rect, 3.0, 2.0, "write");
            }
            draw_label(painter, bar, rect);
            follow_on_click(painter, bar, rect);
        }
    }
}

fn draw_label(painter: &mut Painter, bar: &ScheduleBar, rect: Rect) {
    let em = painter.em;
    let room = rect.width - 0.6 * em;
    // Half of a name still says something, and half of a size does not.
    let is_name = matches!(bar.task, SpanTask::Call | SpanTask::Launch(_));
    let fits_in_part = is_name && room > 3.5 * em;
    if fits_in_part || room > em && painter.measure(&bar.label) <= room {
        let label = painter.shortened(&bar.label, room);
        painter.text(&label, (rect.x + 0.35 * em, rect.centre().1), Align::Left, "text");
    }
}

/// A click on a launch watches it, and one on any other bar shows the line that it comes from.
fn follow_on_click(painter: &mut Painter, bar: &ScheduleBar, rect: Rect) {
    let target = rect.inset((rect.width - 8.0).min(0.0) / 2.0, 0.0);
    if let SpanTask::Launch(launch) | SpanTask::Migration(launch) = bar.task {
        painter.on_click(target, PlaybackAction::Watch(WarpId { launch, ..WarpId::default() }));
    } else if let Some((file, line)) = &bar.place {
        painter.on_click(target, LayoutAction::Reveal(Some(file.clone()), *line));
    }
}
