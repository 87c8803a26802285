//! Puts the view together: a picture of each array, and the sentence.

use warpscope_lang::types::Type;
use warpscope_sim::explain::{count, grouped};

use super::marks::CellMarker;
use super::sentence;
use super::shading::{self, Shading};
use super::subject::{ShownArray, first_wrong, subjects};
use super::survey::{ArrayRecord, LaunchSurvey, WrittenExtent};
use super::view::{
    ArrayPicture, ArrayWindow, CellLayout, DataView, HOLE, NEVER, Palette, PixelArea, WRONG,
};
use crate::arrays::NamedArray;
use crate::frame::{BlockPresence, Scene};
use crate::looks::{Colouring, Looks};

const MOST_TILES_DRAWN: usize = 4096;

/// Builds the view. `marks` are those of the moment on show and of the launch's end.
pub fn view(
    survey: &LaunchSurvey,
    inferred: &[CellLayout],
    looks: &Looks,
    scene: &Scene,
    marks: Option<[&CellMarker; 2]>,
) -> DataView {
    let (mut subjects, most_zoom) = subjects(survey, inferred, looks, scene);
    let mut pictures = Vec::new();
    let mut read_ranges = Vec::new();
    for (index, subject) in subjects.iter_mut().enumerate() {
        let record = subject.record;
        let has_marks =
            if looks.colouring == Colouring::Reads { record.is_read } else { record.is_written() };
        let shading = match marks.filter(|_| has_marks) {
            Some(marks) => {
                subject.window = marks[0].window(index).unwrap_or(subject.window);
                let samples = marks.map(|marks| marks.sample(index, &subject.window));
                if let Some(range) = shading::range_of(&samples[1]) {
                    read_ranges.push((&*record.array.name, range));
                }
                shading::by_mark(&subject.window, samples, looks.colouring, &survey.launch)
            }
            None if looks.colouring == Colouring::Unwritten && record.is_written() => {
                shading::by_writes(record, &subject.window)
            }
            None => shade_by_value(subject, survey, looks.colouring, scene),
        };
        pictures.push(picture(subject, shading, survey, looks, scene));
    }
    for (subject, picture) in subjects.iter().zip(&mut pictures) {
        picture.within_halo = tile_within_halo(subject, &subjects);
    }

    let sentence = match looks.colouring {
        Colouring::Value | Colouring::Image => {
            sentence::of_block(&subjects, survey, scene.watch.block) + &sentence::of_progress(scene)
        }
        Colouring::Block => sentence::of_writers(&subjects),
        Colouring::Thread => {
            "Each cell has the colour of the thread that wrote it last, by its place in its block."
                .into()
        }
        Colouring::Reads => sentence::of_reads(&read_ranges),
        Colouring::Unwritten => sentence::of_writes(&subjects),
    };
    DataView {
        pictures,
        arrays: survey
            .records
            .iter()
            .map(|record| (record.array.name.clone(), record.array.length))
            .collect(),
        sentence,
        warning: sentence::warning(&subjects, survey, looks.colouring != Colouring::Unwritten),
        most_zoom,
        has_barriers: survey.phases > 0,
        first_wrong: first_wrong(survey, looks),
    }
}

fn shade_by_value(
    subject: &ShownArray,
    survey: &LaunchSurvey,
    colouring: Colouring,
    scene: &Scene,
) -> Shading {
    let array = &subject.record.array;
    let at_end = survey.final_buffer(array);
    let now = match scene.presence {
        BlockPresence::Queued if array.is_shared() => None,
        // What a finished block left in shared memory says more than an empty box.
        BlockPresence::Finished if array.is_shared() => at_end,
        _ => scene.buffer(array.start),
    };
    shading::by_value(
        subject.record,
        &subject.window,
        [now, at_end],
        colouring,
        has_image_input(survey),
    )
}

/// The tile that the block writes in another array, if it reads that tile and a halo of `input`.
fn tile_within_halo(input: &ShownArray, all: &[ShownArray]) -> Option<PixelArea> {
    let rows = |subject: &ShownArray| (subject.window.grid.columns, subject.window.grid.rows);
    let alike =
        all.iter().filter(|other| rows(other) == rows(input) && !other.record.array.is_shared());
    let mut tiles = alike.filter_map(|output| output.footprint.tile(true));
    tiles.find(|&tile| input.footprint.read.is_halo_of(tile) && !input.record.is_written())
}

/// Whether the launch reads bytes. Bytes that are made from other bytes are an image too, while
/// those made from nothing may be counts.
fn has_image_input(survey: &LaunchSurvey) -> bool {
    survey.records.iter().any(|record| record.is_read && record.array.cell_bytes() == 1)
}

fn picture(
    subject: &ShownArray,
    shading: Shading,
    survey: &LaunchSurvey,
    looks: &Looks,
    scene: &Scene,
) -> ArrayPicture {
    let ShownArray { record, window, footprint } = subject;
    let Shading { palette, scale, zero, shades, mut flags, texts } = shading;
    let array = &record.array;
    let is_by_value = matches!(looks.colouring, Colouring::Value | Colouring::Image);
    if !array.is_shared() && (is_by_value || palette == Palette::Quiet) {
        footprint.mark(window, &mut flags);
    }
    if is_by_value && survey.first_hole(record).is_some() {
        for (flag, writes) in flags.iter_mut().zip(shading::by_writes(record, window).shades) {
            if writes == NEVER {
                *flag |= HOLE;
            }
        }
    }
    let wrong = looks.wrong.iter().filter(|wrong| wrong.array == array.name);
    for bytes in wrong.flat_map(|wrong| &wrong.bytes) {
        let cells = array.cells_at(bytes.start, (bytes.len() as u32).max(1));
        for sample in cells.filter_map(|cell| window.sample_of(window.grid.place_of(cell))) {
            flags[sample] |= WRONG;
        }
    }

    ArrayPicture {
        name: array.name.clone(),
        description: description(array, window.grid),
        is_shared: array.is_shared(),
        length: array.length,
        window: *window,
        palette,
        scale,
        zero,
        shades,
        flags,
        texts,
        tiles: if array.is_shared() { Vec::new() } else { tiles(record, window) },
        within_halo: None,
        own_tile: footprint.tile(true).filter(|_| !array.is_shared()),
        // Between steps, or after them, the warp is using nothing.
        touched: if scene.later.is_none() { scene.touched_cells(array) } else { Vec::new() },
        overruns: record.overruns,
    }
}

fn description(array: &NamedArray, grid: CellLayout) -> String {
    let ty = Type::from(array.scalar).to_string().replace("unsigned char", "byte");
    let space = if array.space == "global" { String::new() } else { format!("{} ", array.space) };
    let size = match grid {
        CellLayout { rows: 1, .. } => grouped(array.length.into()),
        CellLayout { is_wrapped: true, .. } => format!("{}, wrapped", grouped(array.length.into())),
        CellLayout { channels: 1, rows, columns, .. } if array.is_shared() => {
            format!("{rows} × {columns}")
        }
        CellLayout { channels: 1, .. } => {
            format!("{} × {}", count(grid.rows, "row"), grouped(grid.columns.into()))
        }
        _ => format!(
            "{} × {} × {}",
            count(grid.rows, "row"),
            grouped(grid.columns.into()),
            grid.channels
        ),
    };
    format!("{space}{ty}, {size}")
}

/// The rectangles in the window that blocks write whole.
fn tiles(record: &ArrayRecord, window: &ArrayWindow) -> Vec<PixelArea> {
    let ArrayWindow { grid, area: shown, .. } = *window;
    let tile = |extent: &WrittenExtent| {
        let tile = PixelArea::default()
            .grown_to(grid.place_of(extent.lowest))
            .grown_to(grid.place_of(extent.highest));
        let is_whole = extent.writes > 0 && u64::from(extent.writes).is_multiple_of(tile.size());
        (is_whole && tile.overlaps(shown)).then_some(tile)
    };
    let tiles: Vec<_> = record.extents.iter().filter_map(tile).take(MOST_TILES_DRAWN + 1).collect();
    if tiles.len() > MOST_TILES_DRAWN { Vec::new() } else { tiles }
}
