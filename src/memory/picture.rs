//! The memory view: how this step's lanes map to sectors or banks, and the arrays themselves.

use std::rc::Rc;

use warpscope_sim::device::traffic::{BANK_BYTES, BANKS, SECTOR_BYTES};
use warpscope_sim::explain::{count, grouped};
use warpscope_sim::sorted;
use warpscope_watch::Cell;
use warpscope_watch::view::{AccessView, ArrayView, MemoryView};

use super::fragments;
use crate::action::Inspect;
use crate::canvas::painter::{Align, Font, Painter, Rect};

pub struct MemoryPicture {
    pub side: usize,
    pub memory: Rc<MemoryView>,
    pub lane: Option<u32>,
    pub cell: Option<Cell>,
}

fn access_colour(writes: bool) -> &'static str {
    if writes { "write" } else { "read" }
}

impl MemoryPicture {
    pub fn draw(&self, painter: &mut Painter) {
        let memory = &self.memory;
        let em = painter.em;
        let start = -painter.scroll;
        let top = fragments::draw(painter, &memory.fragments, self.side, self.lane, start);
        // The space for an access is always there, so that the arrays stay where they are.
        let room = (painter.width / (17.0 * em)).max(1.0) as usize;
        let mut shown: Vec<_> = memory.accesses.iter().collect();
        while shown.len() > room {
            shown.remove(shown.iter().position(|access| !access.is_wasteful).unwrap_or(0));
        }
        let width = (painter.width - em) / shown.len().max(1) as f64;
        for (index, access) in shown.iter().enumerate() {
            self.draw_access(
                painter,
                access,
                Rect::new(em + index as f64 * width, top + 0.4 * em, width - em, 10.0 * em),
            );
        }
        if shown.is_empty() {
            painter.text(
                "This step uses no shared or global memory.",
                (painter.width / 2.0, top + 5.0 * em),
                Align::Centre,
                "muted",
            );
        }
        let mut y = top + 11.0 * em;
        painter.fill(Rect::new(0.0, y - 0.3 * em, painter.width, 1.0), 0.0, "border");
        for array in &memory.arrays {
            y = self.draw_array(painter, array, y) + 0.7 * em;
        }
        painter.content_height = y - start;
    }

    fn draw_access(&self, painter: &mut Painter, access: &AccessView, area: Rect) {
        let (em, colour) = (painter.em, access_colour(access.writes));
        painter.font(Font::Code);
        let title = painter.shortened(
            &format!("{} {}", if access.writes { "write" } else { "read" }, access.text),
            area.width,
        );
        painter.text(&title, (area.x, area.y + 0.8 * em), Align::Left, colour);
        painter.font(Font::Small);
        for (index, line) in
            painter.wrap(&format!("It {}.", access.cost), area.width).iter().take(2).enumerate()
        {
            painter.text(
                line,
                (area.x, area.y + (2.1 + 1.1 * index as f64) * em),
                Align::Left,
                "text",
            );
        }
        let lane_box = |lane: u8| {
            Rect::new(
                area.x + f64::from(lane) * area.width / 32.0,
                area.y + 4.0 * em,
                area.width / 32.0,
                0.9 * em,
            )
            .inset(0.7, 0.0)
        };
        (0..32).for_each(|lane| painter.fill(lane_box(lane), 2.0, "track"));
        let below = Rect::new(area.x, area.y + 7.2 * em, area.width, 1.5 * em);
        let targets = if access.is_shared {
            draw_banks(painter, access, below)
        } else {
            draw_sectors(painter, access, below)
        };
        for (&(lane, _), x) in access.offsets.iter().zip(targets) {
            let (from, is_chosen) = (lane_box(lane), self.lane == Some(lane.into()));
            let (colour, width, alpha) =
                if is_chosen { ("text", 2.0, 1.0) } else { (colour, 1.0, 0.6 * painter.progress) };
            painter.fill(from, 2.0, colour);
            painter.alpha(alpha);
            painter.link((from.centre().0, from.y + from.height), (x, below.y), width, colour);
            painter.alpha(1.0);
            painter.on_click(from, Inspect::Lane(self.side, lane.into()));
        }
    }

    /// Draws from `top` down, and gives the `y` below it.
    fn draw_array(&self, painter: &mut Painter, array: &ArrayView, top: f64) -> f64 {
        let em = painter.em;
        let (left, width) = (4.4 * em, painter.width - 5.4 * em);
        painter.font(Font::SmallCode);
        let texts: Vec<_> = array
            .cells
            .iter()
            .map(|cell| cell.map_or("?".into(), |bits| array.number.text(bits, 3)))
            .collect();
        // Room for four digits from the start, so that the table keeps its shape as it fills.
        let needed = texts
            .iter()
            .map(String::len)
            .fold(if array.columns.is_some() { 2 } else { 4 }, usize::max)
            as f64
            * painter.measure("0")
            + 4.0;
        let fits = |columns: u32| width / f64::from(columns) >= needed;
        let as_table = [32, 16, 8]
            .into_iter()
            .find(|&columns| fits(columns) && array.cells.len() as u32 <= 8 * columns);
        let as_map = if array.cells.len() > 512 && width > 30.0 * em { 64 } else { 32 };
        let columns = array.columns.filter(|&columns| columns <= 64).or(as_table).unwrap_or(as_map);
        let shows_numbers = fits(columns) && array.cells.len() <= 512;
        let cell_width = (width / f64::from(columns)).min(6.0 * em);
        let cell_height =
            if shows_numbers { 1.45 * em } else { (0.6 * cell_width).clamp(0.4 * em, 0.7 * em) };
        let (grid_top, rows) = (top + 1.9 * em, (array.cells.len() as u32).div_ceil(columns));
        let bottom = grid_top + f64::from(rows) * cell_height;
        if bottom < 0.0 || top > painter.height {
            return bottom;
        }
        draw_title(painter, array, top + 0.9 * em);

        let area = |index: u32| {
            Rect::new(
                left + f64::from(index % columns) * cell_width,
                grid_top + f64::from(index / columns) * cell_height,
                cell_width,
                cell_height,
            )
            .inset(0.5, 0.5)
        };
        let values = || {
            array
                .cells
                .iter()
                .flatten()
                .map(|&bits| array.number.value(bits))
                .filter(|value| value.is_finite())
        };
        let (lowest, highest) =
            (values().fold(f64::MAX, f64::min), values().fold(f64::MIN, f64::max));
        for (index, cell) in (0..).zip(&array.cells) {
            let heat = cell.map(|bits| {
                ((array.number.value(bits) - lowest) / (highest - lowest).max(f64::MIN_POSITIVE))
                    .clamp(0.0, 1.0)
            });
            painter.alpha(
                heat.map_or(0.05, |heat| 0.2 + if shows_numbers { 0.4 } else { 0.8 } * heat),
            );
            painter.fill(area(index), 0.0, "heat");
        }
        painter.alpha(1.0);
        painter.font(Font::SmallCode);
        for (index, text) in (0..).zip(&texts).filter(|_| shows_numbers) {
            painter.text(
                text,
                area(index).centre(),
                Align::Centre,
                if text == "?" { "muted" } else { "text" },
            );
        }
        for row in (0..rows).step_by(((em / cell_height).ceil() as usize).next_power_of_two()) {
            let first = array.first + row * columns;
            let label = if array.columns == Some(columns) {
                format!("[{}]", first / columns)
            } else {
                first.to_string()
            };
            painter.text(
                &label,
                (left - 0.4 * em, area(row * columns).centre().1),
                Align::Right,
                "muted",
            );
        }
        let in_window = |cell: u32| {
            cell.checked_sub(array.first).filter(|&index| (index as usize) < array.cells.len())
        };
        for (index, lane, writes) in array
            .touched
            .iter()
            .filter_map(|&(cell, lane, writes)| Some((in_window(cell)?, lane, writes)))
        {
            let colour =
                if self.lane == Some(lane.into()) { "text" } else { access_colour(writes) };
            painter.outline(
                area(index).inset(0.5, 0.5),
                if writes { 0.0 } else { 4.0 },
                2.0,
                colour,
            );
        }
        if let Some(index) = self
            .cell
            .as_ref()
            .filter(|cell| cell.array == array.name)
            .and_then(|cell| in_window(cell.index))
        {
            painter.outline(area(index).inset(-1.5, -1.5), 2.0, 2.0, "text");
        }
        let (name, first, last) = (array.name.clone(), array.first, array.length - 1);
        painter.on_click_at(
            Rect::new(left, grid_top, f64::from(columns) * cell_width, bottom - grid_top),
            move |x, y| {
                let index = first
                    + (y * f64::from(rows)) as u32 * columns
                    + (x * f64::from(columns)) as u32;
                Inspect::Cell(Some(Cell { array: name.clone(), index: index.min(last) }))
            },
        );
        bottom
    }
}

/// The array's name, and for a long one a bar that shows and moves the part on view.
fn draw_title(painter: &mut Painter, array: &ArrayView, y: f64) {
    let em = painter.em;
    painter.font(Font::Strong);
    painter.text(&array.name, (em, y), Align::Left, "text");
    let after = em + painter.measure(&array.name) + 0.6 * em;
    painter.font(Font::Small);
    let (shown, length) = (array.cells.len() as u32, array.length);
    let [first, last, all] =
        [array.first, array.first + shown - 1, length].map(|number| grouped(number.into()));
    let extent =
        if shown == length { count(length, "value") } else { format!("{first}–{last} of {all}") };
    let text = format!("{} · {extent}", array.description);
    painter.text(&text, (after, y), Align::Left, "muted");
    if shown < length {
        let left = (after + painter.measure(&text) + em).min(painter.width - 5.0 * em);
        let bar = Rect::new(left, y - 0.25 * em, painter.width - em - left, 0.5 * em);
        painter.fill(bar, 3.0, "track");
        let width = (bar.width * f64::from(shown) / f64::from(length)).max(5.0);
        painter.fill(
            Rect {
                x: bar.x + (bar.width - width) * f64::from(array.first) / f64::from(length - shown),
                width,
                ..bar
            },
            3.0,
            "accent",
        );
        let name = array.name.clone();
        painter.on_click_at(bar.inset(0.0, -0.5 * em), move |x, _| {
            Inspect::ArrayWindow(Cell {
                array: name.clone(),
                index: (x * f64::from(length)) as u32,
            })
        });
    }
}

/// Draws the sectors that are moved, with the bytes that are used. Gives each lane's x.
fn draw_sectors(painter: &mut Painter, access: &AccessView, area: Rect) -> Vec<f64> {
    let mut sectors = sorted(access.offsets.iter().map(|(_, offset)| offset / SECTOR_BYTES));
    sectors.dedup();
    let pitch = area.width / sectors.len().max(4) as f64;
    let sector_box = |index: usize| {
        Rect::new(area.x + index as f64 * pitch, area.y, pitch, area.height).inset(1.0, 0.0)
    };
    (0..sectors.len()).for_each(|index| painter.fill(sector_box(index), 2.0, "border-strong"));
    let place = |&(_, offset): &(u8, u32)| {
        let sector = sector_box(sectors.binary_search(&(offset / SECTOR_BYTES)).unwrap_or(0));
        let byte = sector.width / f64::from(SECTOR_BYTES);
        let used = Rect {
            x: sector.x + f64::from(offset % SECTOR_BYTES) * byte,
            width: f64::from(access.width) * byte,
            ..sector
        };
        painter.fill(used, 0.0, access_colour(access.writes));
        used.centre().0
    };
    let targets = access.offsets.iter().map(place).collect();
    painter.text(
        "32-byte sectors; grey is wasted",
        (area.x, area.y + area.height + 0.8 * painter.em),
        Align::Left,
        "muted",
    );
    targets
}

/// Draws the banks, each with the number of different words wanted from it. Gives each lane's x.
fn draw_banks(painter: &mut Painter, access: &AccessView, area: Rect) -> Vec<f64> {
    let words_of = |&(_, offset): &(u8, u32)| {
        offset / BANK_BYTES..(offset + access.width).div_ceil(BANK_BYTES)
    };
    let mut words = sorted(access.offsets.iter().flat_map(words_of));
    words.dedup();
    let (pitch, fewest) = (area.width / f64::from(BANKS), words.len().div_ceil(BANKS as usize));
    let bank_box = |bank: u32| {
        Rect::new(area.x + f64::from(bank) * pitch, area.y, pitch, area.height).inset(0.7, 0.0)
    };
    for bank in 0..BANKS {
        let depth = words.iter().filter(|&&word| word % BANKS == bank).count();
        let colour = if depth > fewest { "error" } else { access_colour(access.writes) };
        painter.fill(bank_box(bank), 2.0, if depth == 0 { "track" } else { colour });
        if depth > 1 && painter.measure(&depth.to_string()) < 1.1 * pitch {
            painter.text(&depth.to_string(), bank_box(bank).centre(), Align::Centre, "panel");
        }
    }
    painter.text(
        "32 banks; each serves a word per pass",
        (area.x, area.y + area.height + 0.8 * painter.em),
        Align::Left,
        "muted",
    );
    access
        .offsets
        .iter()
        .map(|(_, offset)| bank_box(offset / BANK_BYTES % BANKS).centre().0)
        .collect()
}
