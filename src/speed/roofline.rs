//! The roofline: what a GPU can do at each ratio of arithmetic to traffic, and what launches do.

use warpscope_sim::finding::WarpId;
use warpscope_sim::format::general;
use warpscope_sim::report::LaunchReport;
use warpscope_sim::speed::{Peaks, flops_text};

use crate::action::PlaybackAction;
use crate::canvas::painter::{Align, Font, LineSegment, Painter, Rect};
use crate::view::ShownSide;

const MOST_LAUNCHES: usize = 200;
/// A picture's label names no more launches than this.
const MOST_DESCRIBED: usize = 12;

/// One launch on the chart.
struct RooflinePoint {
    name: String,
    /// The launch that a click watches. A pinned run has none.
    launch: Option<u32>,
    is_watched: bool,
    gigaflops: f64,
    /// Operations for each byte through L2, and for each through DRAM if the launch uses that.
    per_l2_byte: f64,
    per_dram_byte: Option<f64>,
}

/// The chart of one GPU's peaks, with a run's launches and the pinned ones under them.
pub struct Roofline {
    peaks: Peaks,
    /// The watched launch comes last, so that it is drawn on top.
    points: Vec<RooflinePoint>,
}

/// Maps the logarithms of two ranges to an area.
struct LogAxes {
    area: Rect,
    x: (f64, f64),
    y: (f64, f64),
}

impl LogAxes {
    fn at(&self, intensity: f64, gigaflops: f64) -> (f64, f64) {
        let share = |value: f64, (low, high): (f64, f64)| {
            ((value.log10() - low) / (high - low)).clamp(0.0, 1.0)
        };
        (
            self.area.x + share(intensity, self.x) * self.area.width,
            self.area.bottom() - share(gigaflops, self.y) * self.area.height,
        )
    }
}

impl RooflinePoint {
    fn new(
        name: String,
        report: &LaunchReport,
        launch: Option<u32>,
        is_watched: bool,
    ) -> Option<Self> {
        let speed = &report.speed;
        if report.is_library || speed.flops == 0 {
            return None;
        }

        let flops = speed.flops as f64;
        // A trickle from DRAM, while nearly all is found in L2, would put a point off the chart.
        let uses_dram = 100 * speed.bytes.dram > speed.bytes.l2;
        Some(Self {
            name,
            launch,
            is_watched,
            gigaflops: speed.rate(speed.flops),
            per_l2_byte: flops / speed.bytes.l2.max(1) as f64,
            per_dram_byte: uses_dram.then(|| flops / speed.bytes.dram as f64),
        })
    }
}

impl Roofline {
    pub fn new(shown: ShownSide, watched: &LaunchReport) -> Self {
        let pinned = (1..).zip(&shown.model.program.pinned).filter_map(|(number, pinned)| {
            let name = format!("pin {number}: {}", pinned.launch.kernel);
            RooflinePoint::new(name, &pinned.launch, None, false)
        });
        let launches = (0..).zip(shown.side.launches()).take(MOST_LAUNCHES);
        let others = launches.filter(|(_, launch)| !std::ptr::eq(*launch, watched));
        let others = others.filter_map(|(index, launch)| {
            RooflinePoint::new(launch.kernel.clone(), launch, Some(index), false)
        });
        let own = RooflinePoint::new(watched.kernel.clone(), watched, None, true);
        Self { peaks: watched.speed.peaks, points: pinned.chain(others).chain(own).collect() }
    }

    pub fn describe(&self) -> String {
        let of_point = |point: &RooflinePoint| {
            let intensity = general(point.per_l2_byte, 3, true);
            format!(
                " {}: {} at {intensity} operations for each byte through L2.",
                point.name,
                flops_text(point.gigaflops)
            )
        };
        let points: String = self.points.iter().rev().take(MOST_DESCRIBED).map(of_point).collect();
        format!("Roofline. The peak is {}.{points}", flops_text(self.peaks.flops.into()))
    }

    fn axes(&self, area: Rect) -> LogAxes {
        let peak = f64::from(self.peaks.flops);
        let ridge = peak / f64::from(self.peaks.dram_bytes);
        let mut least = 0.3f64;
        let mut most = 2.0 * ridge;
        let mut slowest = peak / 50.0;
        for point in &self.points {
            let per_dram_byte = point.per_dram_byte.unwrap_or(point.per_l2_byte);
            least = least.min(point.per_l2_byte).min(per_dram_byte);
            most = most.max(point.per_l2_byte).max(per_dram_byte);
            slowest = slowest.min(point.gigaflops);
        }

        LogAxes {
            area,
            x: ((least / 1.5).log10().floor(), (most * 1.5).log10().ceil()),
            y: ((slowest / 1.5).log10().floor(), peak.log10()),
        }
    }

    pub fn draw(&self, painter: &mut Painter) {
        let em = painter.em;
        painter.font(Font::Strong);
        painter.text("Roofline", (0.9 * em, 0.9 * em), Align::Left, "text");
        painter.font(Font::Small);
        let key = "bytes through ● L2  ○ DRAM";
        painter.text(key, (painter.width - 0.6 * em, 0.9 * em), Align::Right, "muted");

        let width = painter.width - 5.0 * em;
        let height = painter.height - 5.6 * em;
        let axes = self.axes(Rect::new(4.0 * em, 2.9 * em, width, height));
        draw_axes(painter, &axes);
        self.draw_roofs(painter, &axes);
        if !self.points.iter().any(|point| point.is_watched) {
            let corner = (axes.area.right(), axes.area.bottom() - em);
            painter.text("no floating-point arithmetic", corner, Align::Right, "muted");
        }

        let mut labelled = Vec::new();
        for point in self.points.iter().rev() {
            draw_label(painter, &axes, point, &mut labelled);
        }
        for point in &self.points {
            draw_point(painter, &axes, point);
        }
    }

    fn draw_roofs(&self, painter: &mut Painter, axes: &LogAxes) {
        let em = painter.em;
        let peak = f64::from(self.peaks.flops);
        let slope = |bandwidth: f32| {
            let bandwidth = f64::from(bandwidth);
            let first = 10f64.powf(axes.x.0).max(10f64.powf(axes.y.0) / bandwidth);
            (axes.at(first, first * bandwidth), axes.at(peak / bandwidth, peak))
        };
        let l2 @ (_, l2_ridge) = slope(self.peaks.l2_bytes);
        let dram @ (_, dram_ridge) = slope(self.peaks.dram_bytes);
        let end = (axes.area.right(), dram_ridge.1);
        painter.dashed(|painter| painter.lines(&[l2, (l2_ridge, dram_ridge)], 1.2, "muted"));
        painter.lines(&[dram, (dram_ridge, end)], 2.0, "text");

        let along =
            |(from, to): LineSegment| (0.35 * from.0 + 0.65 * to.0, 0.35 * from.1 + 0.65 * to.1);
        let (x, y) = along(l2);
        painter.text("L2", (x - 0.6 * em, y - 0.3 * em), Align::Right, "muted");
        let (x, y) = along(dram);
        painter.text("DRAM", (x + 0.8 * em, y + 0.2 * em), Align::Left, "muted");

        let units = match self.peaks {
            Peaks { is_for_tensor_cores: true, .. } => "tensor cores",
            Peaks { is_for_doubles: true, .. } => "double",
            _ => "float",
        };
        let label = format!("{units}: {}", flops_text(peak));
        painter.text(&label, (end.0, end.1 - 0.7 * em), Align::Right, "muted");
    }
}

fn draw_axes(painter: &mut Painter, axes: &LogAxes) {
    let area = axes.area;
    let em = painter.em;
    let decades = |(low, high): (f64, f64), room: f64| {
        let stride = ((high - low) / room).ceil().max(1.0) as usize;
        (low as i32..=high.floor() as i32).step_by(stride).map(|power| 10f64.powi(power))
    };

    for value in decades(axes.x, area.width / (3.5 * em)) {
        let (x, _) = axes.at(value, 1.0);
        painter.line((x, area.y), (x, area.bottom()), 1.0, "track");
        let text = general(value, 6, true);
        painter.text(&text, (x, area.bottom() + 0.8 * em), Align::Centre, "muted");
    }
    for value in decades(axes.y, area.height / (1.6 * em)) {
        let (_, y) = axes.at(1.0, value);
        painter.line((area.x, y), (area.right(), y), 1.0, "track");
        let text = flops_text(value).replace("FLOP/s", "");
        painter.text(text.trim_end(), (area.x - 0.4 * em, y), Align::Right, "muted");
    }

    let corner = (area.x, area.bottom());
    let edges = [((area.x, area.y), corner), (corner, (area.right(), area.bottom()))];
    painter.lines(&edges, 1.0, "border-strong");
    let caption = "FLOP/s against FLOP for each byte";
    painter.text(caption, (area.centre().0, area.bottom() + 2.0 * em), Align::Centre, "muted");
}

fn draw_point(painter: &mut Painter, axes: &LogAxes, point: &RooflinePoint) {
    let colour = match point.launch {
        _ if point.is_watched => "write",
        Some(_) => "accent",
        None => "path-4",
    };
    let centre = axes.at(point.per_l2_byte, point.gigaflops);
    if let Some(intensity) = point.per_dram_byte {
        let other = axes.at(intensity, point.gigaflops);
        painter.line(centre, other, 1.0, colour);
        painter.dot(other, 5.0, "panel");
        painter.outline(Rect::around(other, 4.5), 4.5, 1.5, colour);
    }
    painter.dot(centre, if point.is_watched { 5.5 } else { 4.5 }, colour);
    if let Some(launch) = point.launch {
        let watch = PlaybackAction::Watch(WarpId { launch, ..WarpId::default() });
        painter.on_click(Rect::around(centre, 9.0), watch);
    }
}

/// Names a point on its right or left, unless the name would cover another in both places.
fn draw_label(painter: &mut Painter, axes: &LogAxes, point: &RooflinePoint, taken: &mut Vec<Rect>) {
    let em = painter.em;
    let at = |intensity| axes.at(intensity, point.gigaflops);
    let (x, y) = at(point.per_l2_byte);
    let other = point.per_dram_byte.map_or(x, |intensity| at(intensity).0);
    let name = painter.shortened(&point.name, 10.0 * em);
    let width = painter.measure(&name);

    let sides = [x.max(other) + 0.7 * em, x.min(other) - 0.7 * em - width];
    let is_free = |label: &Rect| {
        let is_clear_of = |other: &Rect| {
            (other.y - label.y).abs() >= em || other.right() < label.x || label.right() < other.x
        };
        label.x >= axes.area.x && label.right() <= painter.width && taken.iter().all(is_clear_of)
    };
    if let Some(label) = sides.into_iter().map(|left| Rect::new(left, y, width, em)).find(is_free) {
        let colour = if point.is_watched { "text" } else { "muted" };
        painter.text(&name, (label.x, y), Align::Left, colour);
        taken.push(label);
    }
}
