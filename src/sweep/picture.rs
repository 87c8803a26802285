//! The chart of a sweep. Each point is a run that a click opens.

use warpscope_sim::explain::grouped;
use warpscope_watch::trials::SweepPoint;

use crate::action::DocumentAction;
use crate::canvas::painter::{Align, Font, Painter, Rect};

/// All that the chart's canvas draws.
pub struct SweepPicture {
    pub points: Vec<SweepPoint>,
    /// The x of the run on show.
    pub current: u32,
    pub plots_scheduler_use: bool,
}

impl SweepPicture {
    fn value(&self, point: &SweepPoint) -> f64 {
        if self.plots_scheduler_use { point.scheduler_use.into() } else { point.cycles as f64 }
    }

    pub fn label(&self, point: &SweepPoint) -> String {
        if !point.is_valid {
            "wrong".into()
        } else if self.plots_scheduler_use {
            format!("{:.0}%", 100.0 * point.scheduler_use)
        } else {
            grouped(point.cycles)
        }
    }

    pub fn draw(&self, painter: &mut Painter) {
        let em = painter.em;
        let area = Rect::new(em, 1.7 * em, painter.width - 2.0 * em, painter.height - 3.4 * em);
        let pitch = area.width / self.points.len() as f64;
        let values = self.points.iter().map(|point| self.value(point));
        let highest = values.fold(f64::MIN_POSITIVE, f64::max);
        let place = |index: usize, point: &SweepPoint| {
            let x = area.x + (index as f64 + 0.5) * pitch;
            (x, area.y + area.height * (1.0 - self.value(point) / highest))
        };

        painter.fill(Rect { y: area.bottom(), height: 1.0, ..area }, 0.0, "border-strong");
        painter.stroke(2.0, "accent", |path| {
            for (index, point) in self.points.iter().enumerate() {
                if point.is_valid {
                    let (x, y) = place(index, point);
                    path.line_to(x, y);
                }
            }
        });

        painter.font(Font::Small);
        for (index, point) in self.points.iter().enumerate() {
            let (x, y) = place(index, point);
            let is_current = point.x == self.current;
            let radius = if is_current { 6.5 } else { 4.0 };
            painter.dot((x, y), radius, if point.is_valid { "accent" } else { "error" });

            let colour = if is_current { "text" } else { "muted" };
            let label = self.label(point);
            painter.text(&point.x.to_string(), (x, area.bottom() + em), Align::Centre, colour);
            if is_current || painter.measure(&label) < pitch {
                painter.text(&label, (x, y - em), Align::Centre, colour);
            }

            let column = Rect::new(x - pitch / 2.0, 0.0, pitch, painter.height);
            painter.on_click(column, DocumentAction::Configure(point.config.clone()));
        }
    }
}
