//! Draws each array as an image or as bars, with the blocks' tiles and this step's cells on it.

use std::rc::Rc;

use warpscope_sim::explain::grouped;
use warpscope_watch::Cell;
use warpscope_watch::view::arrays::{
    ArrayPicture, ArrayWindow, DataView, HOLE, NEVER, Palette, PixelArea, WRONG,
};

use super::arrange::{TITLE, arrange, is_bars};
use super::colours::{Colours, Rgb, ink};
use crate::action::{InspectAction, LookAction};
use crate::canvas::painter::{Align, Font, Painter, Rect};

/// The room between an array's name and its description, in ems.
const AFTER_NAME: f64 = 0.5;

/// All that the Data view's canvas draws.
pub struct DataPicture {
    pub data: Rc<DataView>,
    pub cell: Option<Cell>,
    pub lane: Option<u32>,
    pub hides_future: bool,
}

/// An array's window, and where it is drawn.
#[derive(Clone, Copy)]
struct PlacedArray {
    window: ArrayWindow,
    rect: Rect,
}

impl PlacedArray {
    fn cell_size(self) -> (f64, f64) {
        let area = self.window.area;
        (self.rect.width / f64::from(area.width), self.rect.height / f64::from(area.height))
    }

    fn rect_of(self, area: PixelArea) -> Rect {
        let (width, height) = self.cell_size();
        let shown = self.window.area;
        Rect::new(
            self.rect.x + (f64::from(area.left) - f64::from(shown.left)) * width,
            self.rect.y + (f64::from(area.top) - f64::from(shown.top)) * height,
            f64::from(area.width) * width,
            f64::from(area.height) * height,
        )
    }

    /// A cell's box, grown to a size that can be seen.
    fn marker(self, cell: u32, least: f64) -> Option<Rect> {
        let place = self.window.grid.place_of(cell);
        self.window.sample_of(place)?;
        Some(self.rect_of(PixelArea::default().grown_to(place)).at_least(least))
    }

    fn sample_rect(self, sample: usize) -> Rect {
        let across = self.window.samples_across() as usize;
        let width = self.rect.width / across as f64;
        let height = self.rect.height / f64::from(self.window.samples_down());
        Rect::new(
            self.rect.x + (sample % across) as f64 * width,
            self.rect.y + (sample / across) as f64 * height,
            width,
            height,
        )
    }
}

impl DataPicture {
    pub fn draw(&self, painter: &mut Painter) {
        let pictures = &self.data.pictures;
        let title_widths: Vec<_> =
            pictures.iter().map(|picture| title_width(painter, picture)).collect();
        let size = (painter.width, painter.height);
        let (areas, height) = arrange(pictures, &title_widths, size, painter.em);
        painter.content_height = height;
        for (index, (picture, area)) in pictures.iter().zip(&areas).enumerate() {
            // A tile that stands under another is lower than its neighbour on the right.
            let next = areas[index + 1..].iter().find(|next| next.y <= area.y);
            let limit = match next {
                Some(next) => next.x - 0.5 * painter.em,
                None => painter.width - 0.3 * painter.em,
            };
            let room = limit - area.x;
            let rect = Rect { y: area.y - painter.scroll, ..*area };
            self.draw_array(painter, picture, PlacedArray { window: picture.window, rect }, room);
        }
    }

    fn draw_array(
        &self,
        painter: &mut Painter,
        picture: &ArrayPicture,
        placed: PlacedArray,
        title_room: f64,
    ) {
        let colours = Colours::new(picture, self.hides_future, painter);
        let shows_values = matches!(picture.palette, Palette::Quiet | Palette::Heat);
        if is_bars(picture) && shows_values && picture.length > 1 {
            draw_bars(painter, picture, placed, &colours);
        } else {
            draw_cells(painter, picture, placed, &colours);
        }
        if is_bars(picture) {
            draw_indices(painter, placed);
        }

        let frame = placed.rect.inset(-2.0, -2.0);
        painter.clipped(frame, |painter| draw_tiles(painter, picture, placed));
        if picture.overruns > 0 {
            painter.outline(placed.rect.inset(-3.0, -3.0), 3.0, 2.5, "error");
        }
        circle_lone_faults(painter, picture, placed);
        self.draw_markers(painter, picture, placed);
        self.draw_title(painter, picture, placed.rect, title_room, &colours);
        self.choose_cell_on_click(painter, picture, placed);
    }

    /// A click on the chosen cell lets go of it.
    fn choose_cell_on_click(
        &self,
        painter: &mut Painter,
        picture: &ArrayPicture,
        placed: PlacedArray,
    ) {
        let name = picture.name.clone();
        let last = picture.length - 1;
        let chosen = self.cell.clone();
        let ArrayWindow { grid, area, .. } = placed.window;
        painter.on_click_at(placed.rect, move |x, y| {
            let column = area.left + (x * f64::from(area.width)) as u32;
            let row = area.top + (y * f64::from(area.height)) as u32;
            let index = grid.cell_at(column, row).min(last);
            let cell = Some(Cell { array: name.clone(), index });
            InspectAction::Cell(if cell == chosen { None } else { cell })
        });
    }

    fn draw_markers(&self, painter: &mut Painter, picture: &ArrayPicture, placed: PlacedArray) {
        let has_room = placed.cell_size().0 >= 7.0;
        for &(cell, lane, _) in &picture.touched {
            let Some(marker) = placed.marker(cell, 2.0) else { continue };
            if has_room {
                painter.outline(marker.inset(1.0, 1.0), 0.0, 2.0, "path-3");
            } else {
                painter.fill(marker, 0.0, "path-3");
            }
            if self.lane == Some(lane.into()) {
                painter.dot(marker.centre(), 3.0, "text");
            }
        }

        let chosen = self.cell.as_ref().filter(|cell| cell.array == picture.name);
        if let Some(marker) = chosen.and_then(|cell| placed.marker(cell.index, 6.0)) {
            painter.outline(marker.inset(-1.0, -1.0), 2.0, 4.0, "panel");
            painter.outline(marker.inset(-1.0, -1.0), 2.0, 2.0, "text");
        }
    }

    /// The name and the shape, and under them the part on show or else the scale.
    fn draw_title(
        &self,
        painter: &mut Painter,
        picture: &ArrayPicture,
        rect: Rect,
        room: f64,
        colours: &Colours,
    ) {
        let em = painter.em;
        let name_y = rect.y - 2.0 * em;
        painter.font(Font::Strong);
        painter.text(&picture.name, (rect.x, name_y), Align::Left, "text");
        let indent = painter.measure(&picture.name) + AFTER_NAME * em;
        let title = Rect::new(rect.x, rect.y - TITLE * em, room, 1.4 * em);
        let alone = (self.data.pictures.len() > 1).then(|| picture.name.clone());
        painter.on_click(title, LookAction::Array(alone));

        painter.font(Font::Small);
        let description = painter.shortened(&picture.description, room - indent);
        painter.text(&description, (rect.x + indent, name_y), Align::Left, "muted");

        let second_line = (rect.x, rect.y - 0.8 * em);
        match part_on_show(picture.window) {
            Some(text) => {
                painter.text(&painter.shortened(&text, room), second_line, Align::Left, "muted")
            }
            None => draw_scale(painter, picture, second_line, colours),
        }
    }
}

/// The room that an array's name and description take side by side.
fn title_width(painter: &mut Painter, picture: &ArrayPicture) -> f64 {
    painter.font(Font::Strong);
    let name_width = painter.measure(&picture.name);
    painter.font(Font::Small);
    name_width + AFTER_NAME * painter.em + painter.measure(&picture.description)
}

/// The lowest and the highest value, with the colours between them where those show values.
fn draw_scale(
    painter: &mut Painter,
    picture: &ArrayPicture,
    (x, y): (f64, f64),
    colours: &Colours,
) {
    let Some((lowest, highest)) = &picture.scale else { return };
    if lowest == highest {
        return painter.text(&format!("all {lowest}"), (x, y), Align::Left, "muted");
    }
    if is_bars(picture) {
        return painter.text(&format!("{lowest} to {highest}"), (x, y), Align::Left, "muted");
    }

    let em = painter.em;
    painter.text(lowest, (x, y), Align::Left, "muted");
    let left = x + painter.measure(lowest) + 0.35 * em;
    let ramp = Rect::new(left, y - 0.25 * em, 3.0 * em, 0.5 * em);
    _ = painter.image(&pixels(colours.table.iter().copied()), 256, ramp);
    painter.text(highest, (ramp.right() + 0.35 * em, y), Align::Left, "muted");
}

fn part_on_show(ArrayWindow { grid, area, .. }: ArrayWindow) -> Option<String> {
    let range = |first: u32, count: u32| {
        format!("{}–{}", grouped(first.into()), grouped((first + count - 1).into()))
    };
    let is_part = grid.rows > 1 && (area.width, area.height) != (grid.columns, grid.rows);
    is_part.then(|| {
        format!("rows {}, columns {}", range(area.top, area.height), range(area.left, area.width))
    })
}

fn pixels(colours: impl Iterator<Item = Rgb>) -> Vec<u8> {
    let mut pixels = Vec::with_capacity(4 * colours.size_hint().0);
    for [red, green, blue] in colours {
        pixels.extend_from_slice(&[red, green, blue, 255]);
    }
    pixels
}

fn draw_cells(
    painter: &mut Painter,
    picture: &ArrayPicture,
    placed: PlacedArray,
    colours: &Colours,
) {
    let PlacedArray { window, rect } = placed;
    let samples = pixels((0..picture.flags.len()).map(|sample| colours.of(sample)));
    _ = painter.image(&samples, window.samples_across(), rect);

    let (width, height) = placed.cell_size();
    let is_image = matches!(picture.palette, Palette::Grey | Palette::Colour);
    let least_for_lines = if is_image { 9.0 } else { 4.0 };
    if width.min(height) >= least_for_lines {
        let across = (1..window.area.width).map(|column| rect.x + f64::from(column) * width);
        let down = (1..window.area.height).map(|row| rect.y + f64::from(row) * height);
        let mut lines: Vec<_> = across.map(|x| ((x, rect.y), (x, rect.bottom()))).collect();
        lines.extend(down.map(|y| ((rect.x, y), (rect.right(), y))));
        painter.alpha(if width < 8.0 { 0.35 } else { 0.7 });
        painter.lines(&lines, if width < 8.0 { 0.6 } else { 1.0 }, "panel");
        painter.alpha(1.0);
    }
    painter.outline(rect, 0.0, 1.0, "border-strong");

    painter.font(Font::SmallCode);
    let line_height = 1.05 * painter.em;
    let line_count = if picture.palette == Palette::Colour { 3.0 } else { 1.0 };
    if !texts_fit(painter, picture, width) || height < line_count * line_height {
        return;
    }
    for (sample, text) in picture.texts.iter().enumerate() {
        let (x, y) = placed.sample_rect(sample).centre();
        for (line, part) in (0..).zip(text.lines()) {
            let offset = (f64::from(line) - (line_count - 1.0) / 2.0) * line_height;
            painter.text(part, (x, y + offset), Align::Centre, ink(colours.of(sample)));
        }
    }
}

fn texts_fit(painter: &Painter, picture: &ArrayPicture, width: f64) -> bool {
    let longest = picture.texts.iter().flat_map(|text| text.lines()).map(str::len).max();
    longest.is_some_and(|longest| longest as f64 * painter.measure("0") + 3.0 <= width)
}

fn draw_bars(
    painter: &mut Painter,
    picture: &ArrayPicture,
    placed: PlacedArray,
    colours: &Colours,
) {
    painter.font(Font::SmallCode);
    let rect = placed.rect;
    let em = painter.em;
    let has_texts = texts_fit(painter, picture, placed.cell_size().0);
    let strip = (0.35 * em).min(rect.height / 4.0);
    let room = rect.height - strip - if has_texts { 1.3 * em } else { 2.0 };
    let y_of = |shade: u8| rect.bottom() - strip - room * f64::from(shade) / 255.0;
    let colour =
        painter.rgb(if picture.palette == Palette::Quiet { "border-strong" } else { "heat" });
    let track = painter.rgb("track");

    for (sample, &shade) in picture.shades.iter().enumerate() {
        let column = placed.sample_rect(sample);
        let gap = if column.width >= 4.0 { (0.08 * column.width).max(0.5) } else { -0.2 };
        let column = column.inset(gap, 0.0);
        // The strip shows what the block uses, also where a bar has no height.
        let foot = Rect { y: rect.bottom() - strip + 1.0, height: strip - 1.0, ..column };
        painter.fill_rgb(foot, colours.with_flags(track, sample));
        if colours.is_blank(sample) {
            continue;
        }

        let top = y_of(shade.max(picture.zero));
        let bottom = y_of(shade.min(picture.zero));
        let own = if picture.palette == Palette::Quiet {
            colours.with_flags(colour, sample)
        } else {
            colours.without_use(colour, sample)
        };
        painter.fill_rgb(Rect { y: top, height: (bottom - top).max(0.5), ..column }, own);
        if has_texts {
            let above = (column.centre().0, top - 0.6 * em);
            painter.text(&picture.texts[sample], above, Align::Centre, "text");
        }
    }
}

fn draw_indices(painter: &mut Painter, placed: PlacedArray) {
    painter.font(Font::Small);
    let area = placed.window.area;
    let needed = painter.measure(&(area.left + area.width).to_string()) + 1.5 * painter.em;
    let stride = ((needed / placed.cell_size().0).ceil() as u32).next_power_of_two();
    let y = placed.rect.bottom() + 0.8 * painter.em;
    let first = area.left.next_multiple_of(stride);
    for index in (first..area.left + area.width).step_by(stride as usize) {
        let x = placed.rect_of(PixelArea::default().grown_to((index, 0))).centre().0;
        painter.text(&index.to_string(), (x, y), Align::Centre, "muted");
    }
}

fn draw_tiles(painter: &mut Painter, picture: &ArrayPicture, placed: PlacedArray) {
    let is_whole = |tile: &PixelArea| {
        tile.size() * u64::from(placed.window.grid.channels) >= picture.length.into()
    };
    painter.alpha(if picture.palette == Palette::Hues { 0.9 } else { 0.5 });
    for tile in picture.tiles.iter().filter(|tile| !is_whole(tile)) {
        let rect = placed.rect_of(*tile);
        if rect.width.min(rect.height) >= 7.0 {
            painter.outline(rect, 0.0, 1.0, "muted");
        }
    }
    painter.alpha(1.0);

    if let Some(tile) = picture.within_halo {
        painter.dashed(|painter| painter.outline(placed.rect_of(tile), 0.0, 2.0, "path-2"));
    }
    if let Some(tile) = picture.own_tile.filter(|tile| !is_whole(tile)) {
        painter.outline(placed.rect_of(tile).at_least(3.0), 1.0, 2.5, "path-2");
    }
}

/// A few wrong or missing cells in a large array would be too small to see.
fn circle_lone_faults(painter: &mut Painter, picture: &ArrayPicture, placed: PlacedArray) {
    const MOST_CIRCLES: usize = 32;
    let is_fault = |&sample: &usize| {
        picture.flags[sample] & (WRONG | HOLE) != 0
            || picture.palette == Palette::Writes && picture.shades[sample] == NEVER
    };
    let faults: Vec<_> = (0..picture.flags.len()).filter(is_fault).take(MOST_CIRCLES + 1).collect();
    if faults.len() > MOST_CIRCLES || placed.cell_size().0 >= 6.0 {
        return;
    }
    for sample in faults {
        let circle = Rect::around(placed.sample_rect(sample).centre(), 7.0);
        painter.outline(circle, 7.0, 4.0, "panel");
        painter.outline(circle, 7.0, 2.0, "error");
    }
}
