//! Fits the arrays into the picture: in rows, as large as they can all be.

use warpscope_watch::view::arrays::ArrayPicture;

use crate::canvas::painter::Rect;

/// Sizes in ems: the two lines above an array, and the room between arrays.
pub const TITLE: f64 = 2.7;
const GAP: f64 = 1.3;
/// Sizes in ems: the least and the most room that is kept for an array's title.
const NARROWEST: f64 = 8.0;
const WIDEST_TITLE: f64 = 12.0;
/// The least size of the largest array in ems, below which the picture scrolls instead.
const SMALLEST: f64 = 8.0;

/// An array of one row is drawn as bars, with its indices under them.
pub fn is_bars(picture: &ArrayPicture) -> bool {
    picture.window.grid.rows == 1 && picture.window.grid.channels == 1
}

fn is_tile(picture: &ArrayPicture) -> bool {
    picture.is_shared && !is_bars(picture)
}

/// The area of each array's cells, and the height of the whole. `title_widths` is by array.
pub fn arrange(
    pictures: &[ArrayPicture],
    title_widths: &[f64],
    (width, height): (f64, f64),
    em: f64,
) -> (Vec<Rect>, f64) {
    let mut scale = width.max(height);
    loop {
        let (mut areas, needed) = at_scale(pictures, title_widths, scale, width, em);
        let fits = needed <= height && areas.iter().all(|area| area.width <= width - 2.0 * em);
        if fits || scale <= SMALLEST * em {
            let margin = ((height - needed) / 2.0).max(0.0);
            for area in &mut areas {
                area.y = (area.y + margin).round();
            }
            return (areas, needed);
        }
        scale *= 0.97;
    }
}

/// Lays the arrays out with `scale` as the longer side of the largest.
fn at_scale(
    pictures: &[ArrayPicture],
    title_widths: &[f64],
    scale: f64,
    width: f64,
    em: f64,
) -> (Vec<Rect>, f64) {
    let room = width - 2.0 * em;
    let mut areas: Vec<Rect> = Vec::new();
    let mut x = 0.0;
    let mut top = 0.3 * em;
    let mut bottom = 0.0f64;
    let mut row_start = 0;
    let centre = |row: &mut [Rect], used: f64| {
        for area in row {
            area.x = (area.x + em + (room + GAP * em - used) / 2.0).round();
        }
    };

    for (picture, title_width) in pictures.iter().zip(title_widths) {
        let (own_width, own_height) = size(picture, pictures, scale, room, em);

        // Tiles in shared memory stand above each other, beside the arrays that they come from.
        if let Some(above) = areas.last()
            && is_tile(picture)
            && is_tile(&pictures[areas.len() - 1])
        {
            let y = above.bottom() + (TITLE + 0.5) * em;
            let stacked = Rect::new(above.x, y, own_width, own_height);
            let has_neighbour = row_start + 1 < areas.len();
            if has_neighbour && stacked.bottom() <= top + 1.2 * scale + 2.5 * TITLE * em {
                bottom = bottom.max(stacked.bottom());
                areas.push(stacked);
                continue;
            }
        }

        let taken = own_width.max(title_width.clamp(NARROWEST * em, WIDEST_TITLE * em));
        if x > 0.0 && x + taken > room {
            centre(&mut areas[row_start..], x);
            x = 0.0;
            top = bottom + 0.6 * em;
            row_start = areas.len();
        }
        let area = Rect::new(x, top + TITLE * em, own_width, own_height);
        let indices_height = if is_bars(picture) { 1.3 * em } else { 0.0 };
        areas.push(area);
        bottom = bottom.max(area.bottom() + indices_height);
        x += taken + GAP * em;
    }
    centre(&mut areas[row_start..], x);
    (areas, bottom + 0.6 * em)
}

/// The width and the height of one array's cells.
fn size(
    picture: &ArrayPicture,
    all: &[ArrayPicture],
    scale: f64,
    room: f64,
    em: f64,
) -> (f64, f64) {
    let area = picture.window.area;
    let columns = f64::from(area.width);
    let rows = f64::from(area.height);
    if is_bars(picture) {
        let share = if picture.is_shared { 0.3 } else { 0.36 };
        let height =
            if picture.length == 1 { 2.5 * em } else { (share * scale).clamp(3.0 * em, 13.0 * em) };
        let is_paired = room > 36.0 * em
            && columns <= 128.0
            && columns > 32.0
            && all.iter().filter(|other| is_bars(other)).count() > 1;
        let widest = if is_paired { (room - GAP * em) / 2.0 } else { room };
        return ((columns * 5.0 * em).min(widest).floor(), height.floor());
    }

    // Arrays share one size of cell, but a small one is enlarged so that it can be seen.
    let side = |picture: &ArrayPicture| {
        f64::from(picture.window.area.width.max(picture.window.area.height))
    };
    let longest = all.iter().filter(|other| !is_bars(other)).map(side).fold(1.0, f64::max);
    let share = (side(picture) / longest).max(0.5);
    let is_alone = all.iter().all(|other| other.is_shared);
    let share = if picture.is_shared && !is_alone { share.min(0.42) } else { share };
    let cell = (share * scale / side(picture)).min(4.5 * em);
    // A very long and thin array gets oblong cells.
    let least = (0.12 * share * scale).min(cell * columns.max(rows));
    ((cell * columns).max(least).floor(), (cell * rows).max(least).floor())
}
