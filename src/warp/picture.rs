//! The warp view: lanes across, time downwards, and the paths drawn as they split and merge.

use std::rc::Rc;

use warpscope_sim::lanes;
use warpscope_watch::StepTarget;
use warpscope_watch::view::{Frame, StepRow, StepRows};

use crate::action::{InspectAction, PlaybackAction};
use crate::canvas::painter::{Align, Font, Painter, Rect, mix, path_colour};
use crate::widgets::LANES;

/// How strongly the steps to come are drawn.
const FUTURE: f64 = 0.24;

/// All that the Warp view's canvas draws.
pub struct WarpPicture {
    pub side: usize,
    pub frame: Rc<Frame>,
    pub more_rows: Rc<StepRows>,
    pub steps: u32,
    pub lane: Option<u32>,
    pub has_stepped: bool,
    pub hides_future: bool,
    /// Steps to flag, with the colour of each flag.
    pub flags: Vec<(u32, &'static str)>,
}

/// Where the parts of a row stand: from the left, the paths, the line, its text and the lanes.
struct WarpColumns {
    header_height: f64,
    /// The distance from one row to the next.
    pitch: f64,
    /// The distance from one path's track to the next.
    track_width: f64,
    /// Where the line number ends.
    line_right: f64,
    text_width: f64,
    lanes_left: f64,
    lane_width: f64,
    em: f64,
}

impl WarpColumns {
    fn new(painter: &Painter, tracks: u8) -> Self {
        let em = painter.em;
        let width = painter.width;
        let line_right = if width < 36.0 * em { 4.4 * em } else { 6.0 * em };
        let track_width = ((line_right - 2.9 * em) / f64::from(tracks.max(1))).min(0.95 * em);

        // The text gives way to the lanes, and is left out where too little of it would show.
        let free = width - line_right - 3.4 * em;
        let room_for_text = (free - 16.0 * em).min(0.38 * free);
        let text_width = if room_for_text > 5.0 * em { room_for_text } else { 0.0 };
        let lane_width = ((free - text_width) / f64::from(LANES)).min(1.8 * em);
        let lanes_width = f64::from(LANES) * lane_width;
        Self {
            header_height: 1.9 * em,
            pitch: (1.85 * em).round(),
            track_width,
            line_right,
            text_width: free - lanes_width,
            lanes_left: width - 2.8 * em - lanes_width,
            lane_width,
            em,
        }
    }

    fn track_x(&self, colour: u8) -> f64 {
        self.em + f64::from(colour) * self.track_width
    }

    fn lane_x(&self, lane: usize) -> f64 {
        self.lanes_left + lane as f64 * self.lane_width
    }

    /// The area of all lanes, from `top` down.
    fn lanes(&self, top: f64, height: f64) -> Rect {
        Rect::new(self.lanes_left, top, f64::from(LANES) * self.lane_width, height)
    }

    /// The whole row whose middle is at `y`.
    fn band(&self, y: f64) -> Rect {
        let lanes = self.lanes(y - self.pitch / 2.0, self.pitch);
        Rect { x: 4.0, width: lanes.right() + 2.8 * self.em - 8.0, ..lanes }
    }

    fn cell(&self, lane: usize, y: f64) -> Rect {
        let gap = (0.1 * self.lane_width).max(0.5);
        let whole = Rect::new(self.lane_x(lane), y - self.pitch / 2.0, self.lane_width, self.pitch);
        whole.inset(gap, 0.11 * self.pitch)
    }
}

/// The colour of the path that runs in a row.
fn colour_of(row: &StepRow) -> u8 {
    let running = row.paths.iter().find(|(mask, _)| mask & row.mask != 0);
    running.or(row.paths.first()).map_or(0, |&(_, colour)| colour)
}

impl WarpPicture {
    fn row(&self, step: u32) -> Option<&StepRow> {
        [&self.frame.rows, &self.more_rows]
            .into_iter()
            .find_map(|rows| rows.rows.get(step.checked_sub(rows.first)? as usize))
    }

    pub fn draw(&self, painter: &mut Painter) {
        let current = self.frame.step;
        let paths = self.frame.rows.rows.iter().flat_map(|row| &row.paths);
        let tracks = paths.map(|&(_, colour)| colour).max().unwrap_or(0);
        let columns = WarpColumns::new(painter, tracks);
        let WarpColumns { header_height, pitch, .. } = columns;

        let row_count = if self.hides_future { current + 1 } else { self.steps.max(current + 1) };
        painter.content_height = header_height + f64::from(row_count) * pitch + 4.0;
        let margin = (0.3 * painter.height / pitch).floor();
        let focus_top = (f64::from(current) - margin) * pitch;
        let focus_bottom = header_height + (f64::from(current) + 1.2 + margin) * pitch;
        painter.focus = Some((focus_top, focus_bottom));

        let progress = if self.has_stepped { painter.progress } else { 1.0 };
        let top = header_height - painter.scroll;
        let y_of = |step: f64| top + (step + 0.5) * pitch;
        painter.fill(columns.band(y_of(f64::from(current) - 1.0 + progress)), 5.0, "highlight");

        let first = (painter.scroll / pitch) as u32;
        let last = row_count.min(first + (painter.height / pitch) as u32 + 2);
        for step in first..last {
            if let Some(row) = self.row(step) {
                self.draw_step(painter, &columns, step, row, y_of(step.into()), progress);
            } else {
                let fetch = InspectAction::Rows { side: self.side, middle: (first + last) / 2 };
                painter.request = Some(fetch.into());
            }
        }
        self.draw_header(painter, &columns, y_of(current.into()));
    }

    fn draw_step(
        &self,
        painter: &mut Painter,
        columns: &WarpColumns,
        step: u32,
        row: &StepRow,
        y: f64,
        progress: f64,
    ) {
        let previous = step.checked_sub(1).and_then(|step| self.row(step));
        let is_arriving = step == self.frame.step && progress < 1.0;
        if !(is_arriving && self.hides_future) {
            let alpha = if step > self.frame.step || is_arriving { FUTURE } else { 1.0 };
            draw_row(painter, columns, row, previous, y, alpha);
        }
        if is_arriving && let Some(previous) = previous {
            draw_arrival(painter, columns, row, previous, y, progress);
        }
        painter.alpha(1.0);

        let band = columns.band(y);
        for (_, colour) in self.flags.iter().filter(|(flagged, _)| *flagged == step) {
            painter.outline(band.inset(1.0, 1.0), 5.0, 1.5, colour);
        }
        painter.on_click(band, PlaybackAction::Seek(StepTarget::Step(step)));
    }

    fn draw_header(&self, painter: &mut Painter, columns: &WarpColumns, current_y: f64) {
        let WarpColumns { header_height, pitch, em, .. } = *columns;
        let y = header_height / 2.0;
        painter.fill(Rect::new(0.0, 0.0, painter.width, header_height - 1.0), 0.0, "panel");
        painter.font(Font::Small);
        painter.text("lane", (columns.lanes_left - 0.6 * em, y), Align::Right, "muted");
        painter.text("active", (painter.width - 0.3 * em, y), Align::Right, "muted");

        let chosen = self.lane.map(|lane| lane as usize);
        let is_clear_of_chosen =
            |&lane: &usize| chosen.is_none_or(|chosen| chosen.abs_diff(lane) > 2);
        for lane in [0, 8, 16, 24].into_iter().filter(is_clear_of_chosen).chain(chosen) {
            let colour = if chosen == Some(lane) { "text" } else { "muted" };
            painter.text(
                &lane.to_string(),
                (columns.cell(lane, y).centre().0, y),
                Align::Centre,
                colour,
            );
        }
        if let Some(lane) = chosen {
            let bottom = (painter.content_height - painter.scroll).min(painter.height + 4.0);
            let x = columns.lane_x(lane);
            let column =
                Rect::new(x, header_height - 1.0, columns.lane_width, bottom - header_height);
            painter.outline(column, 3.0, 1.5, "text");
        }

        // A click in the current row or in the header chooses a lane.
        let side = self.side;
        for area in
            [columns.lanes(current_y - pitch / 2.0, pitch), columns.lanes(0.0, header_height)]
        {
            painter.on_click_at(area, move |x, _| InspectAction::Lane {
                side,
                lane: (x * f64::from(LANES)) as u32,
            });
        }
    }
}

/// Running lanes are boxes, waiting lanes are thin lines, and those without a thread are dots.
fn draw_row(
    painter: &mut Painter,
    columns: &WarpColumns,
    row: &StepRow,
    previous: Option<&StepRow>,
    y: f64,
    alpha: f64,
) {
    painter.alpha(alpha);
    if let Some(previous) = previous {
        draw_links(painter, columns, previous, row, y);
    }

    for &(mask, colour) in &row.paths {
        let running = if row.gate.is_some() { 0 } else { mask & row.mask };
        painter.alpha(0.55 * alpha);
        for lane in lanes(mask & !running) {
            let (x, _) = columns.cell(lane, y).centre();
            let thread = Rect::new(x - 0.75, y - columns.pitch / 2.0, 1.5, columns.pitch);
            painter.fill(thread, 0.0, path_colour(colour));
        }
        painter.alpha(alpha);
        for lane in lanes(running) {
            painter.fill(columns.cell(lane, y), 2.5, path_colour(colour));
        }
    }
    let absent = row.paths.iter().fold(u32::MAX, |absent, (mask, _)| absent & !mask);
    for lane in lanes(absent) {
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
    columns: &WarpColumns,
    row: &StepRow,
    previous: &StepRow,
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
        let share_before = match previous.gate {
            Some((share, false)) => share.into(),
            _ => 0.0,
        };
        let opening = if is_open { progress } else { 0.0 };
        return draw_gate(painter, columns, y, mix(share_before, share.into(), progress), opening);
    }

    let moving_y = mix(y - pitch, y, progress);
    let new = colour_of(row);
    for &(mask, old) in previous.paths.iter().filter(|(mask, _)| mask & row.mask != 0) {
        let x = mix(columns.track_x(old), columns.track_x(new), progress);
        for (colour, alpha) in [(old, 1.0), (new, progress)] {
            painter.alpha(alpha);
            painter.dot((x, moving_y), 0.4 * columns.em, path_colour(colour));
            for lane in lanes(mask & row.mask) {
                // A lane that was waiting grows from a line back into a box.
                let was_running = previous.mask >> lane & 1 == 1 && previous.gate.is_none();
                let mut cell = columns.cell(lane, moving_y);
                if !was_running {
                    cell = cell.inset((cell.width / 2.0 - 0.75) * (1.0 - progress), 0.0);
                }
                painter.fill(cell, 2.5, path_colour(colour));
            }
        }
    }
}

/// Joins each path of the row above to those of this row that have some of its lanes.
fn draw_links(
    painter: &mut Painter,
    columns: &WarpColumns,
    previous: &StepRow,
    row: &StepRow,
    y: f64,
) {
    for &(mask, colour) in &row.paths {
        let sources = || previous.paths.iter().filter(|(old_mask, _)| old_mask & mask != 0);
        for &(_, old) in sources() {
            let width = columns.em * if mask & row.mask != 0 { 0.2 } else { 0.1 };
            let shown = if sources().count() > 1 || colour == 0 { old } else { colour };
            let from = (columns.track_x(old), y - columns.pitch);
            painter.link(from, (columns.track_x(colour), y), width, path_colour(shown));
        }
    }
}

fn draw_labels(painter: &mut Painter, columns: &WarpColumns, row: &StepRow, y: f64, alpha: f64) {
    painter.alpha(alpha);
    painter.font(Font::Small);
    painter.text(&row.line.to_string(), (columns.line_right, y), Align::Right, "muted");
    if row.gate.is_none() {
        let active = row.mask.count_ones().to_string();
        painter.text(&active, (painter.width - 0.7 * columns.em, y), Align::Right, "muted");
    }

    if columns.text_width > 3.0 * columns.em {
        let is_code = row.mask != 0 && row.gate.is_none_or(|(_, is_open)| !is_open);
        painter.font(if is_code { Font::SmallCode } else { Font::Small });
        let text = painter.shortened(&row.text, columns.text_width - 0.4 * columns.em);
        let colour = if is_code { "text" } else { "barrier-text" };
        painter.text(&text, (columns.line_right + 0.6 * columns.em, y), Align::Left, colour);
    }
}

/// A bar across the lanes that fills as threads arrive, and then slides apart. Its words keep it
/// from being read as a mask.
fn draw_gate(painter: &mut Painter, columns: &WarpColumns, y: f64, share: f64, opening: f64) {
    let height = 0.78 * columns.pitch;
    let bar = columns.lanes(y - height / 2.0, height);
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
