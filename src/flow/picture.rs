//! Draws the rows of cells, and the arrows between them.

use std::rc::Rc;

use warpscope_watch::Cell;
use warpscope_watch::view::flow::{FlowCell, FlowRow, FlowView};

use crate::action::LookAction;
use crate::canvas::painter::{Align, Font, LineSegment, Painter, Rect};

/// How strongly what is still to come is drawn.
const FAINT: f64 = 0.5;

/// All that the Flow view's canvas draws.
pub struct FlowPicture {
    pub flow: Rc<FlowView>,
    pub lane: Option<u32>,
    pub hides_future: bool,
}

/// The lines between the rows, sorted by how they are drawn.
#[derive(Default)]
struct FlowLines {
    /// A value stays as it was in the row above.
    kept: Vec<LineSegment>,
    compared: Vec<LineSegment>,
    made: Vec<LineSegment>,
    to_be_made: Vec<LineSegment>,
    /// A value goes into the chosen cell.
    traced: Vec<LineSegment>,
}

/// Where the rows and the columns stand on the canvas.
struct FlowBoard {
    left: f64,
    top: f64,
    /// The distances from one column to the next, and from one row to the next.
    across: f64,
    down: f64,
    cell_height: f64,
    first_column: f64,
    has_texts: bool,
    /// In a narrow picture, labels go above their rows if that makes room for the values.
    has_labels_above: bool,
}

impl FlowBoard {
    fn new(painter: &mut Painter, flow: &FlowView) -> Self {
        let em = painter.em;
        painter.font(Font::SmallCode);
        let widest = |texts: &mut dyn Iterator<Item = &String>| {
            texts.map(|text| text.chars().count()).max().unwrap_or(0) as f64
        };
        let digit = painter.measure("0");
        let labels = widest(&mut flow.rows.iter().map(|row| &row.label))
            + widest(&mut flow.rows.iter().map(|row| &row.array));
        let longest =
            widest(&mut flow.rows.iter().flat_map(|row| &row.cells).map(|cell| &cell.text));

        let across_from =
            |left: f64| ((painter.width - left - 0.6 * em) / f64::from(flow.columns)).min(4.5 * em);
        let has_room = |left: f64| longest > 0.0 && longest * digit + 3.0 <= across_from(left);
        let beside = ((labels + 2.0) * digit + 1.2 * em).min(0.3 * painter.width);
        let has_labels_above = painter.width < 36.0 * em && !has_room(beside) && has_room(0.6 * em);
        let left = if has_labels_above { 0.6 * em } else { beside };
        let across = across_from(left);
        let has_texts = has_room(left);

        let margin = if has_labels_above { 2.8 * em } else { 1.7 * em };
        let least_gap = if has_labels_above { 2.2 * em } else { 0.8 * em };
        let cell_height = if has_texts { 1.3 * em } else { across.clamp(0.55 * em, 1.0 * em) };
        let gaps = (flow.rows.len() as f64 - 1.0).max(1.0);
        let down = ((painter.height - margin - 0.6 * em - cell_height) / gaps)
            .clamp(cell_height + least_gap, 6.0 * em);
        Self {
            left,
            top: margin - painter.scroll,
            has_labels_above,
            across,
            down,
            cell_height,
            first_column: flow.first_column.into(),
            has_texts,
        }
    }

    fn x_of(&self, column: u32) -> f64 {
        self.left + (f64::from(column) - self.first_column + 0.5) * self.across
    }

    fn top_of(&self, row: u32) -> f64 {
        self.top + f64::from(row) * self.down
    }

    fn cell(&self, row: u32, column: u32) -> Rect {
        let width = if self.across < 3.0 {
            self.across + 0.3
        } else {
            self.across - (0.14 * self.across).max(1.0)
        };
        Rect::new(self.x_of(column) - width / 2.0, self.top_of(row), width, self.cell_height)
    }

    fn line(&self, (from_row, from_column): (u32, u32), (row, column): (u32, u32)) -> LineSegment {
        (
            (self.x_of(from_column), self.top_of(from_row) + self.cell_height),
            (self.x_of(column), self.top_of(row)),
        )
    }
}

impl FlowPicture {
    pub fn draw(&self, painter: &mut Painter) {
        let flow = &*self.flow;
        let board = FlowBoard::new(painter, flow);
        let last = flow.rows.len() as u32 - 1;
        painter.content_height =
            board.top_of(last) + board.cell_height + painter.scroll + 0.5 * painter.em;

        let area =
            Rect::new(board.left, 0.0, f64::from(flow.columns) * board.across, painter.height);
        painter.clipped(area, |painter| self.draw_lines(painter, &board));
        for (index, row) in (0..).zip(&flow.rows) {
            if (-board.down..painter.height).contains(&board.top_of(index)) {
                self.draw_row(painter, &board, index, row);
            }
        }
        self.draw_indices(painter, &board);
    }

    fn is_hidden(&self, cell: &FlowCell) -> bool {
        cell.is_later && self.hides_future
    }

    fn lines(&self, board: &FlowBoard) -> FlowLines {
        let flow = &*self.flow;
        let mut lines = FlowLines::default();
        for (index, row) in (0..).zip(&flow.rows) {
            for (column, cell) in (flow.first_column..).zip(&row.cells) {
                if self.is_hidden(cell) {
                    continue;
                }

                let arrows = cell.inputs.iter().map(|&input| board.line(input, (index, column)));
                let carried = row.previous.filter(|_| !cell.is_written && cell.is_known);
                let carried =
                    carried.map(|previous| board.line((previous, column), (index, column)));
                if cell.is_traced {
                    lines.traced.extend(arrows.chain(carried));
                    continue;
                }

                let made = if cell.is_later { &mut lines.to_be_made } else { &mut lines.made };
                made.extend(arrows);
                if board.across >= 8.0 && row.previous == index.checked_sub(1) {
                    lines.kept.extend(carried);
                }
            }

            let Some(previous) = row.previous else { continue };
            for &(left, right) in &row.comparisons {
                lines.compared.push(board.line((previous, left), (index, right)));
                lines.compared.push(board.line((previous, right), (index, left)));
            }
        }
        lines
    }

    fn draw_lines(&self, painter: &mut Painter, board: &FlowBoard) {
        let FlowLines { kept, compared, made, to_be_made, traced } = self.lines(board);
        let width = (board.across / 9.0).clamp(0.45, 1.3);
        let strength = if traced.is_empty() { 0.85 } else { 0.4 };

        painter.lines(&kept, 1.0, "border");
        painter.dashed(|painter| painter.lines(&compared, width.min(1.0), "border-strong"));
        painter.alpha(FAINT * strength);
        painter.lines(&to_be_made, width, "read");
        painter.alpha(strength);
        painter.lines(&made, width, "read");
        painter.alpha(1.0);
        painter.lines(&traced, 1.6 * width, "write");
    }

    fn draw_row(&self, painter: &mut Painter, board: &FlowBoard, index: u32, row: &FlowRow) {
        let em = painter.em;
        draw_label(painter, board, index, row);
        for (column, cell) in (self.flow.first_column..).zip(&row.cells) {
            self.draw_cell(painter, board, board.cell(index, column), cell);
        }

        let array = row.array.clone();
        let number = row.number;
        let indices: Vec<_> = row.cells.iter().map(|cell| cell.index).collect();
        let width = indices.len() as f64 * board.across;
        let strip = Rect::new(board.left, board.top_of(index), width, board.cell_height);
        painter.on_click_at(strip.inset(0.0, -0.4 * em), move |x, _| {
            let index = indices[((x * indices.len() as f64) as usize).min(indices.len() - 1)];
            LookAction::FlowCell(Cell { array: array.clone(), index }, number)
        });
    }

    fn draw_cell(&self, painter: &mut Painter, board: &FlowBoard, rect: Rect, cell: &FlowCell) {
        let is_blank = !cell.is_known || self.is_hidden(cell);
        let is_faint = cell.is_later && !cell.is_traced;
        let is_small = board.across < 9.0;
        let is_plain = is_blank || !(cell.is_traced || cell.is_written);
        let (fill, edge) = if is_plain {
            ("raised", "border-strong")
        } else if cell.is_traced {
            ("download", "write")
        } else {
            ("kernel", "read")
        };

        painter.fill(rect, 4.0, "panel");
        painter.alpha(if is_faint { FAINT } else { 1.0 });
        if is_small {
            painter.fill(rect, 0.0, if is_plain { "track" } else { edge });
        } else {
            painter.fill(rect, 4.0, fill);
            painter.outline(rect, 4.0, if is_plain { 0.5 } else { 0.8 }, edge);
        }
        painter.alpha(1.0);

        if board.has_texts && !is_blank {
            let colour = if is_faint { "muted" } else { "text" };
            painter.text(&cell.text, rect.centre(), Align::Centre, colour);
        }
        if cell.is_chosen {
            painter.outline(rect.inset(-1.5, -1.5), 5.0, 2.0, "text");
        } else if cell.lane.is_some_and(|lane| self.lane == Some(lane.into())) {
            painter.outline(rect.inset(-1.0, -1.0), 5.0, 2.0, "path-3");
        }
    }

    /// Writes the indices of the first row's cells above it.
    fn draw_indices(&self, painter: &mut Painter, board: &FlowBoard) {
        let rows = &self.flow.rows;
        let Some(cells) = rows.first().map(|row| &row.cells) else { return };
        painter.font(Font::Small);
        let last_index = cells.last().map_or(0, |cell| cell.index);
        let needed = painter.measure(&last_index.to_string()) + 0.8 * painter.em;
        let stride = ((needed / board.across).ceil() as usize).next_power_of_two();
        let y = 0.9 * painter.em - painter.scroll;
        for (column, cell) in (self.flow.first_column..).zip(cells).step_by(stride) {
            painter.text(&cell.index.to_string(), (board.x_of(column), y), Align::Centre, "muted");
        }
    }
}

fn draw_label(painter: &mut Painter, board: &FlowBoard, index: u32, row: &FlowRow) {
    let em = painter.em;
    let top = board.top_of(index);
    painter.font(Font::SmallCode);
    if board.has_labels_above {
        let text = format!("{}: {}", row.array, row.label);
        let behind = Rect::new(0.0, top - 1.1 * em, board.left + painter.measure(&text) + 3.0, em);
        painter.alpha(0.85);
        painter.fill(behind, 0.0, "panel");
        painter.alpha(1.0);
        return painter.text(&text, (board.left, behind.centre().1), Align::Left, "muted");
    }

    let y = top + board.cell_height / 2.0;
    let name = painter.shortened(&row.array, 0.5 * board.left);
    painter.text(&name, (board.left - 0.5 * em, y), Align::Right, "text");
    let room = board.left - painter.measure(&name) - 1.5 * em;
    painter.text(&painter.shortened(&row.label, room), (0.7 * em, y), Align::Left, "muted");
}
