//! Draws one access: its lanes, each joined to the sector or the bank that it reaches.

use warpscope_sim::device::traffic::{BANK_BYTES, BANKS, SECTOR_BYTES};
use warpscope_sim::sorted;
use warpscope_watch::view::AccessView;

use super::picture::{MemoryPicture, access_colour};
use crate::action::InspectAction;
use crate::canvas::painter::{Align, Font, Painter, Rect};
use crate::widgets::LANES;

impl MemoryPicture {
    pub(super) fn draw_access(&self, painter: &mut Painter, access: &AccessView, area: Rect) {
        let em = painter.em;
        draw_heading(painter, access, area);

        let lane_box = |lane: u8| {
            let x = area.x + f64::from(lane) * area.width / f64::from(LANES);
            Rect::new(x, area.y + 4.0 * em, area.width / f64::from(LANES), 0.9 * em).inset(0.7, 0.0)
        };
        for lane in 0..LANES {
            painter.fill(lane_box(lane), 2.0, "track");
        }

        let below = Rect::new(area.x, area.y + 7.2 * em, area.width, 1.5 * em);
        let targets = if access.is_shared {
            draw_banks(painter, access, below)
        } else {
            draw_sectors(painter, access, below)
        };
        for (&(lane, _), x) in access.offsets.iter().zip(targets) {
            let from = lane_box(lane);
            let is_chosen = self.lane == Some(lane.into());
            let colour = if is_chosen { "text" } else { access_colour(access.writes) };
            let width = if is_chosen { 2.0 } else { 1.0 };

            painter.fill(from, 2.0, colour);
            painter.alpha(if is_chosen { 1.0 } else { 0.6 * painter.progress });
            painter.link((from.centre().0, from.bottom()), (x, below.y), width, colour);
            painter.alpha(1.0);
            painter.on_click(from, InspectAction::Lane { side: self.side, lane: lane.into() });
        }
    }
}

/// Writes the access as the source has it, and up to two lines on what it costs.
fn draw_heading(painter: &mut Painter, access: &AccessView, area: Rect) {
    let em = painter.em;
    let verb = if access.writes { "write" } else { "read" };
    painter.font(Font::Code);
    let title = painter.shortened(&format!("{verb} {}", access.text), area.width);
    painter.text(&title, (area.x, area.y + 0.8 * em), Align::Left, access_colour(access.writes));

    painter.font(Font::Small);
    let cost = painter.wrap(&format!("It {}.", access.cost), area.width);
    for (index, line) in cost.iter().take(2).enumerate() {
        let y = area.y + (2.1 + 1.1 * index as f64) * em;
        painter.text(line, (area.x, y), Align::Left, "text");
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
    for index in 0..sectors.len() {
        painter.fill(sector_box(index), 2.0, "border-strong");
    }

    let mut targets = Vec::with_capacity(access.offsets.len());
    for (_, offset) in &access.offsets {
        let sector = sector_box(sectors.binary_search(&(offset / SECTOR_BYTES)).unwrap_or(0));
        let byte = sector.width / f64::from(SECTOR_BYTES);
        let used = Rect {
            x: sector.x + f64::from(offset % SECTOR_BYTES) * byte,
            width: f64::from(access.width) * byte,
            ..sector
        };
        painter.fill(used, 0.0, access_colour(access.writes));
        targets.push(used.centre().0);
    }
    draw_caption(painter, "32-byte sectors; grey is wasted", area);
    targets
}

/// Draws the banks, each with the number of different words wanted from it. Gives each lane's x.
fn draw_banks(painter: &mut Painter, access: &AccessView, area: Rect) -> Vec<f64> {
    let words_of = |&(_, offset): &(u8, u32)| {
        offset / BANK_BYTES..(offset + access.width).div_ceil(BANK_BYTES)
    };
    let mut words = sorted(access.offsets.iter().flat_map(words_of));
    words.dedup();
    let fewest = words.len().div_ceil(BANKS as usize);

    let pitch = area.width / f64::from(BANKS);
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
    draw_caption(painter, "32 banks; each serves a word per pass", area);

    let banks = access.offsets.iter().map(|(_, offset)| offset / BANK_BYTES % BANKS);
    banks.map(|bank| bank_box(bank).centre().0).collect()
}

fn draw_caption(painter: &mut Painter, text: &str, above: Rect) {
    painter.text(text, (above.x, above.bottom() + 0.8 * painter.em), Align::Left, "muted");
}
