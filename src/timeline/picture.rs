//! Draws a row for the host, one for each engine of the GPU, and one for each stream.

use std::rc::Rc;

use warpscope_sim::finding::WarpId;
use warpscope_sim::format::general;
use warpscope_sim::span::Task;
use warpscope_watch::view::{Bar, Schedule};

use super::Stretch;
use crate::action::{Layout, Playback};
use crate::canvas::painter::{Align, Font, Painter, Rect};

const MOST_STREAM_ROWS: usize = 64;

pub struct TimelinePicture {
    pub schedule: Rc<Schedule>,
    pub stretch: Stretch,
    /// The watched launch, and how far through it the moment on show is.
    pub watched: Option<u32>,
    pub progress: f64,
}

/// Its name in the legend, and its colour.
pub fn kind_of(task: Task) -> (&'static str, &'static str) {
    match task {
        Task::Call => ("host in a call", "border"),
        Task::Launch(_) => ("kernel", "kernel"),
        Task::Upload => ("copy to the GPU", "upload"),
        Task::Migration(_) => ("pages moving to the GPU", "upload"),
        Task::Download => ("copy back", "download"),
        Task::InMemory => ("fill, or copy within one side", "on-gpu"),
    }
}

struct Row<'a> {
    name: &'a str,
    bars: Vec<&'a Bar>,
    /// There is a gap before it.
    starts_group: bool,
}

impl TimelinePicture {
    fn rows(&self) -> Vec<Row<'_>> {
        let (from, to) = self.stretch;
        let row = |name, starts_group, is_in: &dyn Fn(&Bar) -> bool| {
            let bars = self.schedule.bars.iter().filter(|bar| is_in(bar));
            Row {
                name,
                bars: bars.filter(|bar| bar.start_ns < to && from < bar.end_ns).collect(),
                starts_group,
            }
        };
        let mut rows = vec![
            row("Host", false, &|bar| bar.task == Task::Call),
            row("Copies to GPU", true, &|bar| {
                matches!(bar.task, Task::Upload | Task::Migration(_))
            }),
            row("Kernels", false, &|bar| matches!(bar.task, Task::Launch(_) | Task::InMemory)),
            row("Copies back", false, &|bar| bar.task == Task::Download),
        ];

        let streams = (0..).zip(&self.schedule.streams).take(MOST_STREAM_ROWS);
        let mut starts_group = true;
        for (stream, name) in streams {
            let own =
                row(name, starts_group, &|bar| bar.task != Task::Call && bar.stream == stream);
            if !own.bars.is_empty() {
                rows.push(own);
                starts_group = false;
            }
        }
        rows
    }

    pub fn draw(&self, painter: &mut Painter) {
        let (em, rows) = (painter.em, self.rows());
        let left = if painter.width < 32.0 * em { 7.6 } else { 8.4 } * em;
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
                painter.line(
                    (0.6 * em, y + 0.45 * em),
                    (area.right(), y + 0.45 * em),
                    1.0,
                    "border",
                );
                y += 0.9 * em;
            }
            let lane = Rect { y, height: pitch, ..area }.inset(0.0, 0.12 * pitch);
            painter.text(
                &painter.shortened(row.name, left - 0.7 * em),
                (0.6 * em, lane.centre().1),
                Align::Left,
                "text",
            );
            if index == 0 {
                // Between its calls, the host runs the program's own code.
                let end = self.x_of(self.schedule.end_ns, area);
                painter.fill(
                    Rect { width: end - lane.x, ..lane }.inset(0.0, 0.38 * lane.height),
                    0.0,
                    "track",
                );
            }
            self.draw_bars(painter, row, lane);
            y += pitch;
        }

        let is_watched =
            |bar: &&Bar| self.watched.is_some_and(|launch| bar.task == Task::Launch(launch));
        if let Some(bar) = self.schedule.bars.iter().find(is_watched) {
            let now = bar.start_ns + (self.progress * (bar.end_ns - bar.start_ns) as f64) as u64;
            if (self.stretch.0..self.stretch.1).contains(&now) {
                let x = self.x_of(now, area);
                painter.dashed(|painter| {
                    painter.line((x, top - 0.2 * em), (x, area.bottom()), 1.0, "write")
                });
            }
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
        let step = [1, 2, 5]
            .map(|factor| factor * decade)
            .into_iter()
            .find(|&step| step as f64 >= wanted)
            .unwrap_or(10 * decade);
        let (unit, name) = if to >= 2_000_000 { (1e6, "ms") } else { (1e3, "µs") };
        for time in (from.div_ceil(step)..=to / step).map(|tick| tick * step) {
            let x = self.x_of(time, area);
            let text = format!("{} {name}", general(time as f64 / unit, 8, true));
            let x_of_text = x.min(painter.width - painter.measure(&text) / 2.0 - 2.0);
            painter.line((x, area.y - 0.3 * painter.em), (x, area.bottom()), 1.0, "track");
            painter.text(&text, (x_of_text, area.y - 1.0 * painter.em), Align::Centre, "muted");
        }
    }

    fn draw_bars(&self, painter: &mut Painter, row: &Row, lane: Rect) {
        let mut last_drawn = f64::MIN;
        for bar in &row.bars {
            let (start, end) = (self.x_of(bar.start_ns, lane), self.x_of(bar.end_ns, lane));
            let is_watched = self.watched.is_some_and(|launch| bar.task == Task::Launch(launch));
            // Of many bars within one pixel, one is enough.
            if (end - last_drawn).abs() < 0.5 && !is_watched {
                continue;
            }
            last_drawn = end;

            let rect = Rect { x: start, width: (end - start - 1.0).max(1.0), ..lane };
            painter.fill(rect, 3.0, kind_of(bar.task).1);
            if rect.width > 8.0 {
                painter.outline(rect, 3.0, 1.0, "panel");
            }
            if is_watched {
                painter.outline(rect, 3.0, 2.0, "write");
            }
            let room = rect.width - 0.6 * painter.em;
            // Half of a name still says something, and half of a size does not.
            let is_name = matches!(bar.task, Task::Call | Task::Launch(_));
            if is_name && room > 3.5 * painter.em
                || room > painter.em && painter.measure(&bar.label) <= room
            {
                let label = painter.shortened(&bar.label, room);
                painter.text(
                    &label,
                    (rect.x + 0.35 * painter.em, rect.centre().1),
                    Align::Left,
                    "text",
                );
            }

            let target = rect.inset((rect.width - 8.0).min(0.0) / 2.0, 0.0);
            match (bar.task, &bar.place) {
                (Task::Launch(launch) | Task::Migration(launch), _) => {
                    painter
                        .on_click(target, Playback::Watch(WarpId { launch, ..WarpId::default() }));
                }
                (_, Some((file, line))) => {
                    painter.on_click(target, Layout::Reveal(Some(file.clone()), *line))
                }
                (_, None) => {}
            }
        }
    }
}
