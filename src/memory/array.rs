//! Draws a part of one array, as a table of numbers or, without room for those, as a heat map.

use warpscope_sim::explain::{count, grouped};
use warpscope_watch::Cell;
use warpscope_watch::view::ArrayView;

use super::picture::{MemoryPicture, access_colour};
use crate::action::InspectAction;
use crate::canvas::painter::{Align, Font, Painter, Rect};

/// More cells than this are drawn without their numbers.
const MOST_NUMBERED: usize = 512;
/// An array with longer rows than this is wrapped like one without rows.
const MOST_COLUMNS: u32 = 64;
/// An array without rows of its own is a table if it fits in this many.
const MOST_TABLE_ROWS: u32 = 8;

/// Where the cells of one array stand on the canvas.
struct CellGrid {
    left: f64,
    top: f64,
    columns: u32,
    rows: u32,
    cell_width: f64,
    cell_height: f64,
    shows_numbers: bool,
}

impl CellGrid {
    fn new(painter: &Painter, array: &ArrayView, texts: &[String], top: f64) -> Self {
        let em = painter.em;
        let width = painter.width - 5.4 * em;
        let cells = array.cells.len();

        // Room is kept for four digits from the start, so that a table keeps its shape as it fills.
        let least_digits = if array.columns.is_some() { 2 } else { 4 };
        let digits = texts.iter().map(String::len).fold(least_digits, usize::max);
        let needed = digits as f64 * painter.measure("0") + 4.0;
        let fits = |columns: u32| width / f64::from(columns) >= needed;

        let makes_table =
            |&columns: &u32| fits(columns) && cells as u32 <= MOST_TABLE_ROWS * columns;
        let as_table = [32, 16, 8].into_iter().find(makes_table);
        let as_map = if cells > MOST_NUMBERED && width > 30.0 * em { MOST_COLUMNS } else { 32 };
        let as_declared = array.columns.filter(|&columns| columns <= MOST_COLUMNS);
        let columns = as_declared.or(as_table).unwrap_or(as_map);

        let shows_numbers = fits(columns) && cells <= MOST_NUMBERED;
        let cell_width = (width / f64::from(columns)).min(6.0 * em);
        let cell_height =
            if shows_numbers { 1.45 * em } else { (0.6 * cell_width).clamp(0.4 * em, 0.7 * em) };
        let rows = (cells as u32).div_ceil(columns);
        Self { left: 4.4 * em, top, columns, rows, cell_width, cell_height, shows_numbers }
    }

    fn bottom(&self) -> f64 {
        self.top + f64::from(self.rows) * self.cell_height
    }

    /// The box of a cell, which is counted from the first on show.
    fn cell(&self, index: u32) -> Rect {
        let x = self.left + f64::from(index % self.columns) * self.cell_width;
        let y = self.top + f64::from(index / self.columns) * self.cell_height;
        Rect::new(x, y, self.cell_width, self.cell_height).inset(0.5, 0.5)
    }
}

impl MemoryPicture {
    /// Draws from `top` down, and gives the `y` below it.
    pub(super) fn draw_array(&self, painter: &mut Painter, array: &ArrayView, top: f64) -> f64 {
        let em = painter.em;
        painter.font(Font::SmallCode);
        let text = |cell: &Option<u64>| cell.map_or("?".into(), |bits| array.number.text(bits, 3));
        let texts: Vec<_> = array.cells.iter().map(text).collect();
        let grid = CellGrid::new(painter, array, &texts, top + 1.9 * em);
        if grid.bottom() < 0.0 || top > painter.height {
            return grid.bottom();
        }

        draw_title(painter, array, top + 0.9 * em);
        draw_heat(painter, array, &grid);
        painter.font(Font::SmallCode);
        if grid.shows_numbers {
            for (index, text) in (0..).zip(&texts) {
                let colour = if text == "?" { "muted" } else { "text" };
                painter.text(text, grid.cell(index).centre(), Align::Centre, colour);
            }
        }
        draw_row_labels(painter, array, &grid);
        self.draw_outlines(painter, array, &grid);
        choose_cell_on_click(painter, array, &grid);
        grid.bottom()
    }

    /// Outlines the cells that this step reads or writes, and the chosen one.
    fn draw_outlines(&self, painter: &mut Painter, array: &ArrayView, grid: &CellGrid) {
        let in_window = |cell: u32| {
            cell.checked_sub(array.first).filter(|&index| (index as usize) < array.cells.len())
        };
        for &(cell, lane, writes) in &array.touched {
            let Some(index) = in_window(cell) else { continue };
            let colour =
                if self.lane == Some(lane.into()) { "text" } else { access_colour(writes) };
            let radius = if writes { 0.0 } else { 4.0 };
            painter.outline(grid.cell(index).inset(0.5, 0.5), radius, 2.0, colour);
        }

        if let Some(cell) = &self.cell
            && cell.array == array.name
            && let Some(index) = in_window(cell.index)
        {
            painter.outline(grid.cell(index).inset(-1.5, -1.5), 2.0, 2.0, "text");
        }
    }
}

/// Shades each cell by where its value lies between the lowest and the highest on show.
fn draw_heat(painter: &mut Painter, array: &ArrayView, grid: &CellGrid) {
    let values = array.cells.iter().flatten().map(|&bits| array.number.value(bits));
    let finite = values.filter(|value| value.is_finite());
    let lowest = finite.clone().fold(f64::MAX, f64::min);
    let highest = finite.fold(f64::MIN, f64::max);
    let range = (highest - lowest).max(f64::MIN_POSITIVE);

    let contrast = if grid.shows_numbers { 0.4 } else { 0.8 };
    for (index, cell) in (0..).zip(&array.cells) {
        let heat = cell.map(|bits| ((array.number.value(bits) - lowest) / range).clamp(0.0, 1.0));
        painter.alpha(heat.map_or(0.05, |heat| 0.2 + contrast * heat));
        painter.fill(grid.cell(index), 0.0, "heat");
    }
    painter.alpha(1.0);
}

fn draw_row_labels(painter: &mut Painter, array: &ArrayView, grid: &CellGrid) {
    let CellGrid { columns, rows, .. } = *grid;
    let stride = ((painter.em / grid.cell_height).ceil() as usize).next_power_of_two();
    for row in (0..rows).step_by(stride) {
        let first = array.first + row * columns;
        let label = if array.columns == Some(columns) {
            format!("[{}]", first / columns)
        } else {
            first.to_string()
        };
        let (_, y) = grid.cell(row * columns).centre();
        painter.text(&label, (grid.left - 0.4 * painter.em, y), Align::Right, "muted");
    }
}

fn choose_cell_on_click(painter: &mut Painter, array: &ArrayView, grid: &CellGrid) {
    let CellGrid { left, top, columns, rows, .. } = *grid;
    let area = Rect::new(left, top, f64::from(columns) * grid.cell_width, grid.bottom() - top);
    let name = array.name.clone();
    let first = array.first;
    let last = array.length - 1;
    painter.on_click_at(area, move |x, y| {
        let row = (y * f64::from(rows)) as u32;
        let column = (x * f64::from(columns)) as u32;
        let index = (first + row * columns + column).min(last);
        InspectAction::Cell(Some(Cell { array: name.clone(), index }))
    });
}

/// Writes the array's name and says which part of it is on show.
fn draw_title(painter: &mut Painter, array: &ArrayView, y: f64) {
    let em = painter.em;
    painter.font(Font::Strong);
    painter.text(&array.name, (em, y), Align::Left, "text");
    let after = em + painter.measure(&array.name) + 0.6 * em;

    painter.font(Font::Small);
    let shown = array.cells.len() as u32;
    let length = array.length;
    let extent = if shown == length {
        count(length, "value")
    } else {
        let first = grouped(array.first.into());
        let last = grouped((array.first + shown - 1).into());
        format!("{first}–{last} of {}", grouped(length.into()))
    };
    let text = format!("{} · {extent}", array.description);
    painter.text(&text, (after, y), Align::Left, "muted");

    if shown < length {
        let left = (after + painter.measure(&text) + em).min(painter.width - 5.0 * em);
        let bar = Rect::new(left, y - 0.25 * em, painter.width - em - left, 0.5 * em);
        draw_slider(painter, array, bar);
    }
}

/// Draws a bar that shows where in a long array the part on show lies. A click moves that part.
fn draw_slider(painter: &mut Painter, array: &ArrayView, bar: Rect) {
    let shown = array.cells.len() as f64;
    let length = f64::from(array.length);
    let width = (bar.width * shown / length).max(5.0);
    let x = bar.x + (bar.width - width) * f64::from(array.first) / (length - shown);
    painter.fill(bar, 3.0, "track");
    painter.fill(Rect { x, width, ..bar }, 3.0, "accent");

    let name = array.name.clone();
    painter.on_click_at(bar.inset(0.0, -0.5 * painter.em), move |x, _| {
        InspectAction::ArrayWindow(Cell { array: name.clone(), index: (x * length) as u32 })
    });
}
