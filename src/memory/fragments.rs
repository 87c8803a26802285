//! The tiles of WMMA fragments, in which each element shows the lane that holds it.

use warpscope_watch::fragments::{FragmentView, TileElement};

use crate::action::InspectAction;
use crate::canvas::painter::{Align, Font, Painter, Rect};

/// The sizes of an element's cell, in ems.
const CELL_HEIGHT: f64 = 1.05;
const WIDEST_CELL: f64 = 1.7;
const NARROWEST_CELL: f64 = 1.25;

/// Draws the fragments side by side from `top` down, and gives the `y` below them.
pub fn draw(
    painter: &mut Painter,
    fragments: &[FragmentView],
    side: usize,
    chosen: Option<u32>,
    top: f64,
) -> f64 {
    if fragments.is_empty() {
        return top;
    }
    let em = painter.em;
    let lane = chosen.unwrap_or(0) as u8;
    painter.font(Font::Small);
    let legend = format!(
        "Each element of a tile shows the lane that holds it. \
         Lane {lane}'s show their index in x. Click one to choose its lane."
    );
    let mut top = painter.paragraph(&legend, (em, top + 0.4 * em), "muted") + 0.5 * em;

    // The three fragments of one product fit in a row if they can.
    let first_row: f64 = fragments.iter().take(3).map(width_in_cells).sum();
    let cell_width =
        ((painter.width - 4.0 * em) / first_row).clamp(NARROWEST_CELL * em, WIDEST_CELL * em);
    let mut left = em;
    let mut bottom = top;
    for fragment in fragments {
        let width = (width_in_cells(fragment) * cell_width).min(painter.width - 2.0 * em);
        if left > em && left + width > painter.width - 0.5 * em {
            left = em;
            top = bottom;
        }
        let rows = fragment.elements.len() / fragment.columns;
        let tile = Rect::new(left, top + 1.2 * em, width, rows as f64 * CELL_HEIGHT * em);
        draw_tile(painter, fragment, side, lane, tile);
        let caption_width = width.max(12.0 * em);
        let words_area = Rect { width: caption_width, ..tile };
        bottom = bottom.max(draw_words(painter, fragment, lane, words_area));
        left += caption_width + em;
    }
    bottom
}

/// How many neighbours in a row belong to one lane. They share a label.
fn run_of(fragment: &FragmentView) -> usize {
    fragment.elements.iter().take_while(|element| element.lane == 0).count().max(1)
}

fn width_in_cells(fragment: &FragmentView) -> f64 {
    fragment.columns as f64 * if run_of(fragment) > 1 { 0.75 } else { 1.0 }
}

fn draw_tile(painter: &mut Painter, fragment: &FragmentView, side: usize, chosen: u8, tile: Rect) {
    let columns = fragment.columns;
    let rows = fragment.elements.len() / columns;
    let width = tile.width / columns as f64;
    let height = tile.height / rows as f64;
    let run = run_of(fragment);

    painter.font(Font::SmallCode);
    for (place, element) in fragment.elements.iter().enumerate() {
        let x = tile.x + (place % columns) as f64 * width;
        let y = tile.y + (place / columns) as f64 * height;
        let cell = Rect::new(x, y, width, height);
        if element.lane == chosen {
            painter.fill(cell.inset(0.5, 0.5), 2.0, "accent");
            painter.text(&element.index.to_string(), cell.centre(), Align::Centre, "on-accent");
            continue;
        }
        // Neighbouring lanes differ in shade, so that each one's elements stand together.
        let is_dark = (element.lane + element.lane / 4) % 2 == 1;
        painter.alpha(if is_dark { 0.3 } else { 0.1 });
        painter.fill(cell, 0.0, if element.value.is_some() { "heat" } else { "border-strong" });
        painter.alpha(1.0);
        if (place + 1).is_multiple_of(run) {
            let middle = (x + width - run as f64 * width / 2.0, cell.centre().1);
            painter.text(&element.lane.to_string(), middle, Align::Centre, "muted");
        }
    }

    let lanes: Vec<_> = fragment.elements.iter().map(|element| element.lane).collect();
    painter.on_click_at(tile, move |x, y| {
        let place = (y * rows as f64) as usize * columns + (x * columns as f64) as usize;
        let lane = lanes.get(place).copied().unwrap_or(chosen).into();
        InspectAction::Lane { side, lane }
    });
}

/// The name above a tile and the chosen lane's values below it. Gives where those end.
fn draw_words(painter: &mut Painter, fragment: &FragmentView, lane: u8, tile: Rect) -> f64 {
    let em = painter.em;
    let title_y = tile.y - 0.7 * em;
    painter.font(Font::Strong);
    painter.text(&fragment.name, (tile.x, title_y), Align::Left, "text");
    let after_name = tile.x + painter.measure(&fragment.name) + 0.6 * em;
    painter.font(Font::Small);
    painter.text(&kind_of(fragment), (after_name, title_y), Align::Left, "muted");

    let mut y = tile.y + tile.height + 0.8 * em;
    for line in painter.wrap(&held_by(fragment, lane), tile.width) {
        painter.text(&line, (tile.x, y), Align::Left, "text");
        y += 1.1 * em;
    }
    y + 0.4 * em
}

fn kind_of(fragment: &FragmentView) -> String {
    let rows = fragment.elements.len() / fragment.columns;
    format!("{} · {rows} × {}", fragment.role, fragment.columns)
}

fn held_by(fragment: &FragmentView, lane: u8) -> String {
    let mut own: Vec<&TileElement> =
        fragment.elements.iter().filter(|element| element.lane == lane).collect();
    own.sort_by_key(|element| element.index);
    if own.iter().all(|element| element.value.is_none()) {
        return format!("Lane {lane} holds no values yet");
    }
    let text = |element: &&TileElement| {
        element.value.map_or("?".into(), |bits| fragment.number.text(bits, 4))
    };
    format!("Lane {lane} holds {}", own.iter().map(text).collect::<Vec<_>>().join(", "))
}

/// Describes a fragment for those who cannot see the picture.
pub fn describe(fragment: &FragmentView, chosen: Option<u32>) -> String {
    let held = held_by(fragment, chosen.unwrap_or(0) as u8);
    format!(" {}, {}. {held}.", fragment.name, kind_of(fragment))
}
