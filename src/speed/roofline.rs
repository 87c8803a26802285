//! The roofline: what a GPU can do at each ratio of arithmetic to traffic, and what launches do.

use warpscope_sim::finding::WarpId;
use warpscope_sim::format::general;
use warpscope_sim::report::LaunchReport;
use warpscope_sim::speed::{Peaks, flops_text};

use crate::action::Playback;
use crate::canvas::painter::{Align, Font, Line, Painter, Rect};
use crate::view::Shown;

const MOST_LAUNCHES: usize = 200;

struct Point {
    name: String,
    /// The launch that a click watches. A pinned run has none.
    launch: Option<u32>,
    is_watched: bool,
    gigaflops: f64,
    /// Operations for each byte through L2, and for each through DRAM if that has any to move.
    per_l2_byte: f64,
    per_dram_byte: Option<f64>,
}

pub struct Roofline {
    peaks: Peaks,
    /// The watched launch last, so that it is drawn on top.
    points: Vec<Point>,
}

/// Maps the logarithms of two ranges to an area.
struct Axes {
    area: Rect,
    x: (f64, f64),
    y: (f64, f64),
}

impl Axes {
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

impl Point {
    fn new(
        name: String,
        report: &LaunchReport,
        launch: Option<u32>,
        is_watched: bool,
    ) -> Option<Self> {
        let speed = &Some(report).filter(|report| !report.is_library)?.speed;
        let flops = Some(speed.flops as f64).filter(|&flops| flops > 0.0)?;
        // A trickle from DRAM, while nearly all is found in L2, would put a point far off the chart.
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
    pub fn new(shown: Shown, watched: &LaunchReport) -> Self {
        let pinned = (1..).zip(&shown.model.program.pinned).filter_map(|(number, pinned)| {
            Point::new(
                format!("pin {number}: {}", pinned.launch.kernel),
                &pinned.launch,
                None,
                false,
            )
        });
        let launches = (0..).zip(shown.side.launches()).take(MOST_LAUNCHES);
        let others = launches.filter(|(_, launch)| !std::ptr::eq(*launch, watched));
        let others = others.filter_map(|(index, launch)| {
            Point::new(launch.kernel.clone(), launch, Some(index), false)
        });
        let own = Point::new(watched.kernel.clone(), watched, None, true);
        Self { peaks: watched.speed.peaks, points: pinned.chain(others).chain(own).collect() }
    }

    pub fn describe(&self) -> String {
        let of_point = |point: &Point| {
            let intensity = general(point.per_l2_byte, 3, true);
            format!(
                " {}: {} at {intensity} operations for each byte through L2.",
                point.name,
                flops_text(point.gigaflops)
            )
        };
        let points: String = self.points.iter().rev().take(12).map(of_point).collect();
        format!("Roofline. The peak is {}.{points}", flops_text(self.peaks.flops.into()))
    }

    fn axes(&self, area: Rect) -> Axes {
        let peak = f64::from(self.peaks.flops);
        let ridge = peak / f64::from(self.peaks.dram_bytes);
        let intensities = || {
            self.points
                .iter()
                .flat_map(|point| [Some(point.per_l2_byte), point.per_dram_byte])
                .flatten()
        };
        let slowest = self.points.iter().map(|point| point.gigaflops).fold(peak / 50.0, f64::min);
        Axes {
            area,
            x: (
                (intensities().fold(0.3, f64::min) / 1.5).log10().floor(),
                (intensities().fold(2.0 * ridge, f64::max) * 1.5).log10().ceil(),
            ),
            y: ((slowest / 1.5).log10().floor(), peak.log10()),
        }
    }

    pub fn draw(&self, painter: &mut Painter) {
        let em = painter.em;
        painter.font(Font::Strong);
        painter.text("Roofline", (0.9 * em, 0.9 * em), Align::Left, "text");
        painter.font(Font::Small);
        painter.text(
            "bytes through ● L2  ○ DRAM",
            (painter.width - 0.6 * em, 0.9 * em),
            Align::Right,
            "muted",
        );

        let axes = self.axes(Rect::new(
            4.0 * em,
            2.9 * em,
            painter.width - 5.0 * em,
            painter.height - 5.6 * em,
        ));
        draw_axes(painter, &axes);
        self.draw_roofs(painter, &axes);
        if !self.points.iter().any(|point| point.is_watched) {
            let (x, y) = (axes.area.right(), axes.area.bottom());
            painter.text("no floating-point arithmetic", (x, y - em), Align::Right, "muted");
        }
        let mut labelled = Vec::new();
        for point in self.points.iter().rev() {
            draw_label(painter, &axes, point, &mut labelled);
        }
        for point in &self.points {
            draw_point(painter, &axes, point);
        }
    }

    fn draw_roofs(&self, painter: &mut Painter, axes: &Axes) {
        let (em, peak) = (painter.em, f64::from(self.peaks.flops));
        let slope = |bandwidth: f32| {
            let bandwidth = f64::from(bandwidth);
            let first = 10f64.powf(axes.x.0).max(10f64.powf(axes.y.0) / bandwidth);
            (axes.at(first, first * bandwidth), axes.at(peak / bandwidth, peak))
        };
        let (l2, dram) = (slope(self.peaks.l2_bytes), slope(self.peaks.dram_bytes));
        let end = (axes.area.right(), dram.1.1);
        painter.dashed(|painter| painter.lines(&[l2, (l2.1, dram.1)], 1.2, "muted"));
        painter.lines(&[dram, (dram.1, end)], 2.0, "text");

        let along = |(from, to): Line| (0.35 * from.0 + 0.65 * to.0, 0.35 * from.1 + 0.65 * to.1);
        painter.text("L2", (along(l2).0 - 0.6 * em, along(l2).1 - 0.3 * em), Align::Right, "muted");
        painter.text(
            "DRAM",
            (along(dram).0 + 0.8 * em, along(dram).1 + 0.2 * em),
            Align::Left,
            "muted",
        );
        let units = match self.peaks {
            Peaks { is_for_tensor_cores: true, .. } => "tensor cores",
            Peaks { is_for_doubles: true, .. } => "double",
            _ => "float",
        };
        painter.text(
            &format!("{units}: {}", flops_text(peak)),
            (end.0, end.1 - 0.7 * em),
            Align::Right,
            "muted",
        );
    }
}

fn draw_axes(painter: &mut Painter, axes: &Axes) {
    let (area, em) = (axes.area, painter.em);
    let decades = |(low, high): (f64, f64), room: f64| {
        let stride = ((high - low) / room).ceil().max(1.0) as usize;
        (low as i32..=high.floor() as i32).step_by(stride).map(|power| 10f64.powi(power))
    };
    for value in decades(axes.x, area.width / (3.5 * em)) {
        let (x, _) = axes.at(value, 1.0);
        painter.line((x, area.y), (x, area.bottom()), 1.0, "track");
        painter.text(
            &general(value, 6, true),
            (x, area.bottom() + 0.8 * em),
            Align::Centre,
            "muted",
        );
    }
    for value in decades(axes.y, area.height / (1.6 * em)) {
        let (_, y) = axes.at(1.0, value);
        painter.line((area.x, y), (area.right(), y), 1.0, "track");
        let text = flops_text(value).replace("FLOP/s", "");
        painter.text(text.trim_end(), (area.x - 0.4 * em, y), Align::Right, "muted");
    }
    let corner = (area.x, area.bottom());
    painter.lines(
        &[((area.x, area.y), corner), (corner, (area.right(), corner.1))],
        1.0,
        "border-strong",
    );
    painter.text(
        "FLOP/s against FLOP for each byte",
        (area.centre().0, area.bottom() + 2.0 * em),
        Align::Centre,
        "muted",
    );
}

fn draw_point(painter: &mut Painter, axes: &Axes, point: &Point) {
    let colour = match point.launch {
        _ if point.is_watched => "write",
        Some(_) => "accent",
        None => "path-4",
    };
    let around = |(x, y): (f64, f64), radius: f64| {
        Rect::new(x - radius, y - radius, 2.0 * radius, 2.0 * radius)
    };
    let centre = axes.at(point.per_l2_byte, point.gigaflops);
    if let Some(intensity) = point.per_dram_byte {
        let other = axes.at(intensity, point.gigaflops);
        painter.line(centre, other, 1.0, colour);
        painter.dot(other, 5.0, "panel");
        painter.outline(around(other, 4.5), 4.5, 1.5, colour);
    }
    painter.dot(centre, if point.is_watched { 5.5 } else { 4.5 }, colour);
    if let Some(launch) = point.launch {
        painter
            .on_click(around(centre, 9.0), Playback::Watch(WarpId { launch, ..WarpId::default() }));
    }
}

/// A name that would cover another is left out.
fn draw_label(painter: &mut Painter, axes: &Axes, point: &Point, taken: &mut Vec<Rect>) {
    let em = painter.em;
    let at = |intensity| axes.at(intensity, point.gigaflops);
    let (x, y) = at(point.per_l2_byte);
    let other = point.per_dram_byte.map_or(x, |intensity| at(intensity).0);
    let name = painter.shortened(&point.name, 10.0 * em);
    let width = painter.measure(&name);
    let sides = [x.max(other) + 0.7 * em, x.min(other) - 0.7 * em - width];
    let is_free = |own: &Rect| {
        own.x >= axes.area.x
            && own.right() <= painter.width
            && taken.iter().all(|other| {
                (other.y - own.y).abs() >= em || other.right() < own.x || own.right() < other.x
            })
    };
    if let Some(own) = sides.into_iter().map(|left| Rect::new(left, y, width, em)).find(is_free) {
        painter.text(
            &name,
            (own.x, y),
            Align::Left,
            if point.is_watched { "text" } else { "muted" },
        );
        taken.push(own);
    }
}
