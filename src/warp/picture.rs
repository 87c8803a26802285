//! The warp view: lanes across, time downwards, and the paths drawn as they split and merge.

use std::rc::Rc;

use warpscope_sim::lanes;
use warpscope_watch::Target;
use warpscope_watch::view::{Frame, Row, Rows};

use crate::action::{Inspect, Playback};
use crate::canvas::painter::{Align, Font, Painter, Rect, mix, path_colour};

/// How strongly the steps to come are drawn.
const FUTURE: f64 = 0.24;

pub struct WarpPicture {
    pub side: usize,
    pub frame: Rc<Frame>,
    pub more_rows: Rc<Rows>,
    pub steps: u32,
    pub lane: Option<u32>,
    pub has_stepped: bool,
    pub hides_future: bool,
    /// Steps to flag, with the colour of each flag.
    pub flags: Vec<(u32, &'static str)>,
}

struct Columns {
    header: f64,
    pitch: f64,
    track: f64,
    line: f64,
    text_width: f64,
    lanes: f64,
    lane: f64,
    em: f64,
}

impl Columns {
    fn new(painter: &Painter, tracks: u8) -> Self {
        let (em, width) = (painter.em, painter.width);
        let line = if width < 36.0 * em { 4.4 } else { 6.0 } * em;
        let (track, free) = (
            ((line - 2.9 * em) / f64::from(tracks.max(1))).min(0.95 * em),
            width - line - 3.4 * em,
        );
        let text_width = Some((free - 16.0 * em).min(0.38 * free))
            .filter(|&text| text > 5.0 * em)
            .unwrap_or(0.0);
        let lane = ((free - text_width) / 32.0).min(1.8 * em);
        Self {
            header: 1.9 * em,
            pitch: (1.85 * em).round(),
            track,
            line,
            text_width: free - 32.0 * lane,
            lanes: width - 2.8 * em - 32.0 * lane,
            lane,
            em,
        }
    }

    fn track_x(&self, colour: u8) -> f64 {
        self.em + f64::from(colour) * self.track
    }

    fn cell(&self, lane: usize, y: f64) -> Rect {
        let gap = (0.1 * self.lane).max(0.5);
        Rect::new(self.lanes + lane as f64 * self.lane, y - self.pitch / 2.0, self.lane, self.pitch)
            .inset(gap, 0.11 * self.pitch)
    }
}

fn colour_of(row: &Row) -> u8 {
    row.paths
        .iter()
        .find(|path| path.0 & row.mask != 0)
        .or(row.paths.first())
        .map_or(0, |path| path.1)
}

impl WarpPicture {
    fn row(&self, step: u32) -> Option<&Row> {
        [&self.frame.rows, &self.more_rows]
            .into_iter()
            .find_map(|rows| rows.rows.get(step.checked_sub(rows.first)? as usize))
    }

    pub fn draw(&self, painter: &mut Painter) {
        let current = self.frame.step;
        let tracks = self
            .frame
            .rows
            .rows
            .iter()
            .flat_map(|row| &row.paths)
            .map(|path| path.1)
            .max()
            .unwrap_or(0);
        let columns = Columns::new(painter, tracks);
        let (pitch, shown) = (
            columns.pitch,
            if self.hides_future { current + 1 } else { self.steps.max(current + 1) },
        );
        let progress = if self.has_stepped { painter.progress } else { 1.0 };
        let top = columns.header - painter.scroll;
        let y_of = |step: f64| top + (step + 0.5) * pitch;
        painter.content_height = columns.header + f64::from(shown) * pitch + 4.0;
        let margin = (0.3 * painter.height / pitch).floor();
        painter.focus = Some((
            (f64::from(current) - margin) * pitch,
            columns.header + (f64::from(current) + 1.2 + margin) * pitch,
        ));

        let band = |y: f64| {
            Rect::new(
                4.0,
                y - pitch / 2.0,
                columns.lanes + 32.0 * columns.lane + 2.8 * columns.em - 8.0,
                pitch,
            )
        };
        painter.fill(band(y_of(f64::from(current) - 1.0 + progress)), 5.0, "highlight");
        let first = (painter.scroll / pitch) as u32;
        let last = shown.min(first + (painter.height / pitch) as u32 + 2);
        for step in first..last {
            let Some(row) = self.row(step) else {
                painter.request =
                    Some(Inspect::Rows { side: self.side, middle: (first + last) / 2 }.into());
                continue;
            };
            let (y, previous) =
                (y_of(step.into()), step.checked_sub(1).and_then(|step| self.row(step)));
            let is_arriving = step == current && progress < 1.0;
            if !(is_arriving && self.hides_future) {
                draw_row(
                    painter,
                    &columns,
                    row,
                    previous,
                    y,
                    if step > current || is_arriving { FUTURE } else { 1.0 },
                );
            }
            if let (true, Some(previous)) = (is_arriving, previous) {
                draw_arrival(painter, &columns, row, previous, y, progress);
            }
            painter.alpha(1.0);
            for (_, colour) in self.flags.iter().filter(|flag| flag.0 == step) {
                painter.outline(band(y).inset(1.0, 1.0), 5.0, 1.5, colour);
            }
            painter.on_click(band(y), Playback::Seek(Target::Step(step)));
        }
        self.draw_header(painter, &columns, y_of(current.into()));
    }

    fn draw_header(&self, painter: &mut Painter, columns: &Columns, current_y: f64) {
        let y = columns.header / 2.0;
        painter.fill(Rect::new(0.0, 0.0, painter.width, columns.header - 1.0), 0.0, "panel");
        painter.font(Font::Small);
        painter.text("lane", (columns.lanes - 0.6 * columns.em, y), Align::Right, "muted");
        painter.text("active", (painter.width - 0.3 * columns.em, y), Align::Right, "muted");
        let side = self.side;
        let chosen = self.lane.map(|lane| lane as usize);
        for lane in [0usize, 8, 16, 24]
            .into_iter()
            .filter(|&lane| chosen.is_none_or(|chosen| chosen.abs_diff(lane) > 2))
            .chain(chosen)
        {
            painter.text(
                &lane.to_string(),
                (columns.cell(lane, y).centre().0, y),
                Align::Centre,
                if chosen == Some(lane) { "text" } else { "muted" },
            );
        }
        if let Some(lane) = chosen {
            let bottom = (painter.content_height - painter.scroll).min(painter.height + 4.0);
            painter.outline(
                Rect::new(
                    columns.lanes + lane as f64 * columns.lane,
                    columns.header - 1.0,
                    columns.lane,
                    bottom - columns.header,
                ),
                3.0,
                1.5,
                "text",
            );
        }
        for (top, height) in
            [(current_y - columns.pitch / 2.0, columns.pitch), (0.0, columns.header)]
        {
            painter.on_click_at(
                Rect::new(columns.lanes, top, 32.0 * columns.lane, height),
                move |x, _| Inspect::Lane(side, (x * 32.0) as u32),
            );
        }
    }
}

/// Running lanes are boxes, waiting lanes are thin lines, and those without a thread are dots.
fn draw_row(
    painter: &mut Painter,
    columns: &Columns,
    row: &Row,
    previous: Option<&Row>,
    y: f64,
    alpha: f64,
) {
    painter.alpha(alpha);
    previous.into_iter().for_each(|previous| draw_links(painter, columns, previous, row, y));
    for &(mask, colour) in &row.paths {
        let running = if row.gate.is_some() { 0 } else { mask & row.mask };
        painter.alpha(0.55 * alpha);
        for lane in lanes(mask & !running) {
            painter.fill(
                Rect::new(
                    columns.cell(lane, y).centre().0 - 0.75,
                    y - columns.pitch / 2.0,
                    1.5,
                    columns.pitch,
                ),
                0.0,
                path_colour(colour),
            );
        }
        painter.alpha(alpha);
        lanes(running)
            .for_each(|lane| painter.fill(columns.cell(lane, y), 2.5, path_colour(colour)));
    }
    for lane in lanes(row.paths.iter().fold(u32::MAX, |gone, path| gone & !path.0)) {
        painter.dot(columns.cell(lane, y).centre(), 1.2, "muted");
    }
    if let Some((share, is_open)) = row.gate {
        draw_gate(painter, columns, y, share.into(), if is_open { 1.0 } else { 0.0 });
    }
    let colour = if row.gate.is_some() { "barrier" } else { path_colour(colour_of(row)) };
    painter.dot((columns.track_x(colour_of(row)), y), 0.33 * columns.em, colour);
    draw_labels(painter, columns, row, y, alpha.max(0.5));
}

/// The current row on its way: lanes drop in from the row above, and take their new colours.
fn draw_arrival(
    painter: &mut Painter,
    columns: &Columns,
    row: &Row,
    previous: &Row,
    y: f64,
    progress: f64,
) {
    let pitch = columns.pitch;
    draw_labels(painter, columns, row, y, progress);
    painter.alpha(1.0);
    painter.clipped(Rect::new(0.0, y - pitch, painter.width, pitch * progress), |painter| {
        draw_links(painter, columns, previous, row, y)
    });
    if let Some((share, is_open)) = row.gate {
        let before = previous.gate.filter(|gate| !gate.1).map_or(0.0, |gate| gate.0.into());
        return draw_gate(
            painter,
            columns,
            y,
            mix(before, share.into(), progress),
            if is_open { progress } else { 0.0 },
        );
    }
    let (moving_y, new) = (mix(y - pitch, y, progress), colour_of(row));
    for &(mask, old) in previous.paths.iter().filter(|path| path.0 & row.mask != 0) {
        let x = mix(columns.track_x(old), columns.track_x(new), progress);
        for (colour, alpha) in [(old, 1.0), (new, progress)] {
            painter.alpha(alpha);
            painter.dot((x, moving_y), 0.4 * columns.em, path_colour(colour));
            for lane in lanes(mask & row.mask) {
                // A lane that was waiting grows from a line back into a box.
                let (cell, was_running) = (
                    columns.cell(lane, moving_y),
                    previous.mask >> lane & 1 == 1 && previous.gate.is_none(),
                );
                let cell = if was_running {
                    cell
                } else {
                    cell.inset((cell.width / 2.0 - 0.75) * (1.0 - progress), 0.0)
                };
                painter.fill(cell, 2.5, path_colour(colour));
            }
        }
    }
}

/// Joins each path of the row above to those of this row that have some of its lanes.
fn draw_links(painter: &mut Painter, columns: &Columns, previous: &Row, row: &Row, y: f64) {
    for &(mask, colour) in &row.paths {
        let sources = || previous.paths.iter().filter(|path| path.0 & mask != 0);
        for &(_, old) in sources() {
            let width = columns.em * if mask & row.mask != 0 { 0.2 } else { 0.1 };
            let shown = if sources().count() > 1 || colour == 0 { old } else { colour };
            painter.link(
                (columns.track_x(old), y - columns.pitch),
                (columns.track_x(colour), y),
                width,
                path_colour(shown),
            );
        }
    }
}

fn draw_labels(painter: &mut Painter, columns: &Columns, row: &Row, y: f64, alpha: f64) {
    painter.alpha(alpha);
    painter.font(Font::Small);
    painter.text(&row.line.to_string(), (columns.line, y), Align::Right, "muted");
    if row.gate.is_none() {
        painter.text(
            &row.mask.count_ones().to_string(),
            (painter.width - 0.7 * columns.em, y),
            Align::Right,
            "muted",
        );
    }
    if columns.text_width > 3.0 * columns.em {
        let is_code = row.mask != 0 && row.gate.is_none_or(|gate| !gate.1);
        painter.font(if is_code { Font::SmallCode } else { Font::Small });
        let text = painter.shortened(&row.text, columns.text_width - 0.4 * columns.em);
        painter.text(
            &text,
            (columns.line + 0.6 * columns.em, y),
            Align::Left,
            if is_code { "text" } else { "barrier-text" },
        );
    }
}

/// A bar across the lanes that fills as threads arrive, and then slides apart. Its words keep it
/// from being read as a mask.
fn draw_gate(painter: &mut Painter, columns: &Columns, y: f64, share: f64, opening: f64) {
    let height = 0.78 * columns.pitch;
    let bar = Rect::new(columns.lanes, y - height / 2.0, 32.0 * columns.lane, height);
    let rail = Rect { y: y + height / 2.0 - 0.25 * columns.em, height: 0.25 * columns.em, ..bar };
    painter.fill(bar, 4.0, "panel");
    painter.outline(bar, 4.0, 1.0, "barrier");
    painter.font(Font::Small);
    let text = if opening == 0.0 {
        format!("barrier {:.0}% full", (100.0 * share).floor())
    } else {
        "barrier open".into()
    };
    painter.text(&text, (bar.centre().0, y - 0.1 * columns.em), Align::Centre, "barrier-text");
    if opening == 0.0 {
        return painter.fill(Rect { width: rail.width * share, ..rail }, 2.0, "barrier");
    }
    let width = mix(rail.width / 2.0, 0.0, opening);
    for x in [rail.x, rail.x + rail.width - width] {
        painter.fill(Rect { x, width, ..rail }, 2.0, "barrier");
    }
}
