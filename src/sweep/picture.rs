//! The chart of a sweep. Each point is a run that a click opens.

use warpscope_sim::explain::grouped;
use warpscope_watch::trials::Point;

use crate::action::Document;
use crate::canvas::painter::{Align, Font, Painter, Rect};

pub struct SweepPicture {
    pub points: Vec<Point>,
    /// The x of the run on show.
    pub current: u32,
    pub plots_scheduler_use: bool,
}

impl SweepPicture {
    fn value(&self, point: &Point) -> f64 {
        if self.plots_scheduler_use { point.scheduler_use.into() } else { point.cycles as f64 }
    }

    pub fn label(&self, point: &Point) -> String {
        match (point.is_valid, self.plots_scheduler_use) {
            (false, _) => "wrong".into(),
            (_, true) => format!("{:.0}%", 100.0 * point.scheduler_use),
            (_, false) => grouped(point.cycles),
        }
    }

    pub fn draw(&self, painter: &mut Painter) {
        let (em, count) = (painter.em, self.points.len());
        let area = Rect::new(em, 1.7 * em, painter.width - 2.0 * em, painter.height - 3.4 * em);
        let (pitch, highest) = (
            area.width / count as f64,
            self.points.iter().map(|point| self.value(point)).fold(f64::MIN_POSITIVE, f64::max),
        );
        let at = |index: usize| {
            (
                area.x + (index as f64 + 0.5) * pitch,
                area.y + area.height * (1.0 - self.value(&self.points[index]) / highest),
            )
        };
        painter.fill(
            Rect::new(area.x, area.y + area.height, area.width, 1.0),
            0.0,
            "border-strong",
        );
        painter.stroke(2.0, "accent", |path| {
            (0..count)
                .filter(|&index| self.points[index].is_valid)
                .map(at)
                .for_each(|(x, y)| path.line_to(x, y))
        });
        painter.font(Font::Small);
        for (index, point) in self.points.iter().enumerate() {
            let ((x, y), is_current, label) =
                (at(index), point.x == self.current, self.label(point));
            let colour = if is_current { "text" } else { "muted" };
            painter.dot(
                (x, y),
                if is_current { 6.5 } else { 4.0 },
                if point.is_valid { "accent" } else { "error" },
            );
            painter.text(
                &point.x.to_string(),
                (x, area.y + area.height + em),
                Align::Centre,
                colour,
            );
            if is_current || painter.measure(&label) < pitch {
                painter.text(&label, (x, y - em), Align::Centre, colour);
            }
            painter.on_click(
                Rect::new(x - pitch / 2.0, 0.0, pitch, painter.height),
                Document::Configure(point.config.clone()),
            );
        }
    }
}
