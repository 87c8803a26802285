//! The Data view: each array whole and in its real shape, with the grid laid over it.
//!
//! A [`survey`] replays the launch once. Values are then read from the machine at the moment on
//! show, and only for the samples that are drawn, so the size of an array hardly matters.

mod cell_set;
mod footprint;
mod marks;
mod sentence;
mod shading;
mod shape;
mod strides;
mod survey;
pub mod view;

use warpscope_lang::types::Type;
use warpscope_sim::Machine;
use warpscope_sim::explain::{count, grouped};

use self::footprint::Footprint;
use self::marks::Marks;
pub use self::sentence::listed;
use self::shading::Shading;
use self::shape::Sizes;
use self::survey::{ArrayRecord, Survey};
use self::view::{Area, ArrayPicture, DataView, Grid, Palette, WRONG, Window};
use super::{Job, Progress};
use crate::Session;
use crate::arrays::Array;
use crate::frame::{Presence, Scene};
use crate::looks::{Cell, Colouring, Looks};
use crate::session::{Instant, Replay};

/// The samples of all arrays together.
const MOST_SAMPLES: u64 = 320_000;
/// Zooming ends at a window of about this many pixels each way.
const SMALLEST_WINDOW: u32 = 8;
const MOST_TILES_DRAWN: usize = 4096;

#[derive(Default)]
pub struct DataJob {
    /// The machine goes once the survey has ended.
    surveying: Option<Machine>,
    survey: Option<Survey>,
    /// By array, as inferred.
    grids: Vec<Grid>,
    /// The marks of the moment on show and of the launch's end, and what they take note of.
    marks: [Option<Replay<Marks>>; 2],
    marked: Option<(Looks, Marks)>,
}

/// An array that is on show.
struct Subject<'a> {
    record: &'a ArrayRecord,
    window: Window,
    footprint: Footprint<'a>,
}

impl Job for DataJob {
    type Question = Looks;
    type Answer = Box<DataView>;

    fn advance(
        &mut self,
        looks: &Looks,
        session: &Session,
        work: u64,
    ) -> Progress<Option<Box<DataView>>> {
        let Some(scene) = session.scene() else { return Progress::Done(None) };
        if !session.has_run_launch(scene.watch.launch) {
            return Progress::Waiting;
        }
        if !self.advance_survey(session, &scene, work) {
            return Progress::Working;
        }
        let Some(survey) = &self.survey else { return Progress::Done(None) };

        let is_by_mark =
            matches!(looks.colouring, Colouring::Block | Colouring::Thread | Colouring::Reads);
        if is_by_mark && self.marked.as_ref().is_none_or(|(known, _)| known != looks) {
            let (subjects, _) = subjects(survey, &self.grids, looks, &scene);
            let shown: Vec<_> =
                subjects.iter().map(|subject| (&subject.record.array, subject.window)).collect();
            let blank = Marks::new(looks.colouring, scene.watch, &shown);
            if self.marked.as_ref().is_none_or(|(_, earlier)| !earlier.is_like(&blank)) {
                self.marks = [None, None];
            }
            self.marked = Some((looks.clone(), blank));
        }

        let mut marks = None;
        if let Some((_, blank)) = self.marked.as_ref().filter(|_| is_by_mark) {
            let [now, at_end] = &mut self.marks;
            let start = || (session.before_watched_launch(), blank.clone());
            let now = session.follow(now, start);
            let at_end = at_end.get_or_insert_with(|| {
                let (runner, marks) = start();
                Replay::new(runner, marks, Instant::END_OF_LAUNCH)
            });
            let has_ended = at_end.advance(work) || session.is_beyond_run(at_end.machine());
            if !has_ended || !now.advance(work) {
                return Progress::Working;
            }
            marks = Some([now.observer(), at_end.observer()]);
        }
        Progress::Done(Some(Box::new(view(survey, &self.grids, looks, &scene, marks))))
    }
}

impl DataJob {
    /// Also those that only the survey has found.
    pub fn array(&self, name: &str) -> Option<&Array> {
        let records = self.survey.iter().flat_map(|survey| &survey.records);
        records.map(|record| &record.array).find(|array| array.name == name && !array.is_shared())
    }

    /// Tells whether it has ended.
    fn advance_survey(&mut self, session: &Session, scene: &Scene, work: u64) -> bool {
        let survey = self.survey.get_or_insert_with(|| {
            Survey::new(scene, self.surveying.insert(session.before_watched_launch().machine))
        });
        let Some(machine) = &mut self.surveying else { return true };
        machine.run(work, survey);
        if survey.has_ended || session.is_beyond_run(machine) {
            survey.finish(machine);
            let sizes = Sizes::of(scene);
            let infer = |record| shape::infer(record, &sizes, &survey.launch);
            self.grids = survey.records.iter().map(infer).collect();
            self.surveying = None;
        }
        false
    }
}

/// The arrays on show, and the most that they can be zoomed.
fn subjects<'a>(
    survey: &'a Survey,
    inferred: &[Grid],
    looks: &Looks,
    scene: &Scene,
) -> (Vec<Subject<'a>>, u8) {
    let grid_of = |(record, inferred): (&'a ArrayRecord, &Grid)| {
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
        shown.iter().filter(|(record, _)| record.array.length > 1 << 14).count().max(1);

    let subject = |&(record, grid): &(&'a ArrayRecord, Grid)| {
        let footprint = Footprint::new(record, grid, survey, scene);
        let focus =
            footprint.focus().map(|area| (area.left + area.width / 2, area.top + area.height / 2));
        // Arrays of one shape show the same part.
        let chosen = chosen_cell.filter(|(other, _)| *other == grid).map(|(_, place)| place);
        let centre = chosen.or(focus).unwrap_or((grid.columns / 2, grid.rows / 2));
        Subject {
            record,
            window: window(grid, span, centre, MOST_SAMPLES / large_count as u64),
            footprint,
        }
    };
    (shown.iter().map(subject).collect(), most_zoom)
}

fn window(grid: Grid, span: u32, (column, row): (u32, u32), most_samples: u64) -> Window {
    // It moves in steps, so that choosing a cell near its middle leaves it where it is.
    let start = |centre: u32, size: u32, all: u32| {
        let stride = (size / 4).max(1);
        ((centre.saturating_sub(size / 2) + stride / 2) / stride * stride).min(all - size)
    };
    let (width, height) = (grid.columns.min(span), grid.rows.min(span));
    let area = Area {
        left: start(column, width, grid.columns),
        top: start(row, height, grid.rows),
        width,
        height,
    };
    let fits = |step: &u32| {
        let (across, down) = (width.div_ceil(*step), height.div_ceil(*step));
        u64::from(across) * u64::from(down) <= most_samples && across.max(down) <= 2048
    };
    Window { grid, area, step: (1..).find(fits).unwrap_or(1) }
}

fn view(
    survey: &Survey,
    inferred: &[Grid],
    looks: &Looks,
    scene: &Scene,
    marks: Option<[&Marks; 2]>,
) -> DataView {
    let (mut subjects, most_zoom) = subjects(survey, inferred, looks, scene);
    let (mut pictures, mut read_ranges) = (Vec::new(), Vec::new());
    for (index, subject) in subjects.iter_mut().enumerate() {
        let record = subject.record;
        let has_marks =
            if looks.colouring == Colouring::Reads { record.is_read } else { record.is_written() };
        let shading = match marks.filter(|_| has_marks) {
            Some(marks) => {
                subject.window = marks[0].window(index).unwrap_or(subject.window);
                let samples = marks.map(|marks| marks.sample(index, &subject.window));
                read_ranges.extend(
                    shading::range_of(&samples[1]).map(|range| (&*record.array.name, range)),
                );
                shading::by_mark(&subject.window, samples, looks.colouring, &survey.launch)
            }
            None if looks.colouring == Colouring::Unwritten && record.is_written() => {
                shading::by_writes(record, &subject.window)
            }
            None => {
                let exists = !record.array.is_shared() || scene.presence == Presence::Resident;
                let now = scene.buffer(record.array.start).filter(|_| exists);
                let at_end = survey.final_buffer(&record.array);
                let buffers = match scene.presence {
                    // What a finished block left in shared memory says more than an empty box.
                    Presence::Finished if !exists => [at_end, at_end],
                    _ => [now, at_end],
                };
                shading::by_value(
                    record,
                    &subject.window,
                    buffers,
                    looks.colouring,
                    has_image_input(survey),
                )
            }
        };
        pictures.push(picture(subject, shading, looks, scene));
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

fn first_wrong(survey: &Survey, looks: &Looks) -> Option<Cell> {
    let wrong = looks.wrong.as_ref()?;
    let record = survey.records.iter().find(|record| record.array.name == wrong.array)?;
    let index = record.array.cells_at(wrong.bytes.first()?.start, 1).next()?;
    Some(Cell { array: wrong.array.clone(), index })
}

/// Bytes that are made from other bytes are an image too. Those from nothing may be counts.
fn has_image_input(survey: &Survey) -> bool {
    survey.records.iter().any(|record| record.is_read && record.array.cell_bytes() == 1)
}

fn picture(subject: &Subject, shading: Shading, looks: &Looks, scene: &Scene) -> ArrayPicture {
    let Subject { record, window, footprint } = subject;
    let Shading { palette, scale, zero, shades, mut flags, texts } = shading;
    let array = &record.array;
    let is_by_value = matches!(looks.colouring, Colouring::Value | Colouring::Image);
    if !array.is_shared() && (is_by_value || palette == Palette::Quiet) {
        footprint.mark(window, &mut flags);
    }
    for bytes in
        looks.wrong.iter().filter(|wrong| wrong.array == array.name).flat_map(|wrong| &wrong.bytes)
    {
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
        own_tile: footprint.tile(true).filter(|_| !array.is_shared()),
        // Between steps, or after them, the warp is using nothing.
        touched: if scene.later.is_none() { scene.touched_cells(array) } else { Vec::new() },
        overruns: record.overruns,
    }
}

fn description(array: &Array, grid: Grid) -> String {
    let ty = Type::from(array.scalar).to_string().replace("unsigned char", "byte");
    let space = if array.space == "global" { String::new() } else { format!("{} ", array.space) };
    let size = match grid {
        Grid { rows: 1, .. } => grouped(array.length.into()),
        Grid { is_wrapped: true, .. } => format!("{}, wrapped", grouped(array.length.into())),
        Grid { channels: 1, rows, columns, .. } if array.is_shared() => {
            format!("{rows} × {columns}")
        }
        Grid { channels: 1, .. } => {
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
fn tiles(record: &ArrayRecord, window: &Window) -> Vec<Area> {
    let Window { grid, area: shown, .. } = *window;
    let tile = |extent: &survey::Extent| {
        let tile = Area::default()
            .grown_to(grid.place_of(extent.lowest))
            .grown_to(grid.place_of(extent.highest));
        let is_whole = extent.writes > 0 && u64::from(extent.writes).is_multiple_of(tile.size());
        let is_on_show = tile.left < shown.left + shown.width
            && shown.left < tile.left + tile.width
            && tile.top < shown.top + shown.height
            && shown.top < tile.top + tile.height;
        (is_whole && is_on_show).then_some(tile)
    };
    let tiles: Vec<_> = record.extents.iter().filter_map(tile).take(MOST_TILES_DRAWN + 1).collect();
    if tiles.len() > MOST_TILES_DRAWN { Vec::new() } else { tiles }
}
