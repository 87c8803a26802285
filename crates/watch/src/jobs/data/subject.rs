//! Which arrays are on show, and which part of each.

use super::footprint::BlockFootprint;
use super::shape;
use super::survey::{ArrayRecord, LaunchSurvey};
use super::view::{ArrayWindow, CellLayout, PixelArea};
use crate::frame::Scene;
use crate::looks::{Cell, Looks};

/// The most samples that all arrays on show have together.
const MOST_SAMPLES: u64 = 320_000;
/// An array with more cells than this is large, and the large arrays share those samples.
const LARGE_ARRAY: u32 = 1 << 14;
/// A picture has at most this many samples each way.
const MOST_SAMPLES_ALONG: u32 = 2048;
/// Zooming ends at a window of about this many pixels each way.
const SMALLEST_WINDOW: u32 = 4;

/// An array that is on show.
pub struct ShownArray<'a> {
    pub record: &'a ArrayRecord,
    pub window: ArrayWindow,
    pub footprint: BlockFootprint<'a>,
}

/// The arrays on show, and the most that they can be zoomed.
pub fn subjects<'a>(
    survey: &'a LaunchSurvey,
    inferred: &[CellLayout],
    looks: &Looks,
    scene: &Scene,
) -> (Vec<ShownArray<'a>>, u8) {
    let grid_of = |(record, inferred): (&'a ArrayRecord, &CellLayout)| {
        let chosen = looks.shapes.iter().find(|shape| shape.array == record.array.name);
        (record, chosen.map_or(*inferred, |chosen| shape::chosen(&record.array, chosen)))
    };
    let mut shown: Vec<_> = survey.records.iter().zip(inferred).map(grid_of).collect();
    let is_named = |record: &ArrayRecord| Some(&record.array.name) == looks.array.as_ref();
    let chosen_cell = looks.cell.clone().or(first_wrong(survey, looks)).and_then(|cell| {
        let (record, grid) = shown.iter().find(|(record, _)| record.array.name == cell.array)?;
        Some((*grid, grid.place_of(cell.index.min(record.array.length - 1))))
    });
    if shown.iter().any(|(record, _)| is_named(record)) {
        shown.retain(|(record, _)| is_named(record));
    }
    // Inputs come first, then outputs, then what lies in between.
    shown.sort_by_cached_key(|(record, _)| {
        2 * u64::from(record.array.is_shared()) + u64::from(record.is_written())
    });

    let longest = shown.iter().map(|(_, grid)| grid.columns.max(grid.rows)).max().unwrap_or(1);
    let most_zoom = (longest / SMALLEST_WINDOW).max(1).ilog2() as u8;
    let span = longest >> looks.zoom.min(most_zoom);
    let large_count =
        shown.iter().filter(|(record, _)| record.array.length > LARGE_ARRAY).count().max(1);

    let subject = |&(record, grid): &(&'a ArrayRecord, CellLayout)| {
        let footprint = BlockFootprint::new(record, grid, survey, scene);
        let focus =
            footprint.focus().map(|area| (area.left + area.width / 2, area.top + area.height / 2));
        // Arrays of one shape show the same part.
        let chosen = chosen_cell.filter(|(other, _)| *other == grid).map(|(_, place)| place);
        let centre = chosen.or(focus).unwrap_or((grid.columns / 2, grid.rows / 2));
        ShownArray {
            record,
            window: window(grid, span, centre, MOST_SAMPLES / large_count as u64),
            footprint,
        }
    };
    (shown.iter().map(subject).collect(), most_zoom)
}

fn window(
    grid: CellLayout,
    span: u32,
    (column, row): (u32, u32),
    most_samples: u64,
) -> ArrayWindow {
    // The window moves in steps, so that choosing a cell near its middle leaves it where it is.
    let start = |centre: u32, size: u32, all: u32| {
        let stride = (size / 4).max(1);
        ((centre.saturating_sub(size / 2) + stride / 2) / stride * stride).min(all - size)
    };
    let width = grid.columns.min(span);
    let height = grid.rows.min(span);
    let area = PixelArea {
        left: start(column, width, grid.columns),
        top: start(row, height, grid.rows),
        width,
        height,
    };
    let fits = |step: &u32| {
        let across = width.div_ceil(*step);
        let down = height.div_ceil(*step);
        u64::from(across) * u64::from(down) <= most_samples
            && across.max(down) <= MOST_SAMPLES_ALONG
    };
    ArrayWindow { grid, area, step: (1..).find(fits).unwrap_or(1) }
}

pub fn first_wrong(survey: &LaunchSurvey, looks: &Looks) -> Option<Cell> {
    let wrong = looks.wrong.as_ref()?;
    let record = survey.records.iter().find(|record| record.array.name == wrong.array)?;
    let index = record.array.cells_at(wrong.bytes.first()?.start, 1).next()?;
    Some(Cell { array: wrong.array.clone(), index })
}
