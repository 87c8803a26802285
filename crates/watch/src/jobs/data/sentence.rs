//! Says what the Data view shows.

use warpscope_sim::explain::{count, grouped, listed};

use super::subject::ShownArray;
use super::survey::{ArrayRecord, LaunchSurvey};
use super::view::{CellLayout, PixelArea};
use crate::frame::Scene;

/// Says how often each cell is used, as in "once", "16 times" or "about 2.5 times".
fn times(uses: u64, cells: u64) -> String {
    match (uses / cells, uses % cells) {
        (1, 0) => "once".into(),
        (2, 0) => "twice".into(),
        (each, 0) => format!("{} times", grouped(each)),
        (..10, _) => format!("about {:.1} times", uses as f64 / cells as f64),
        _ => format!("about {} times", grouped((uses + cells / 2) / cells)),
    }
}

fn amount(grid: CellLayout, tile: Option<PixelArea>, cells: u32) -> String {
    match tile.filter(|tile| !grid.is_wrapped && tile.height > 1) {
        Some(tile) => format!("{} × {}", tile.height, tile.width),
        None => count(cells, "cell"),
    }
}

/// What the watched block reads and writes, and how often it reuses that.
pub fn of_block(subjects: &[ShownArray], survey: &LaunchSurvey, block: u64) -> String {
    let global = || subjects.iter().filter(|subject| !subject.record.array.is_shared());
    let cells = |subject: &ShownArray, writes: bool| {
        u64::from(subject.record.own_cells[usize::from(writes)].count())
    };
    let part = |subject: &ShownArray, writes: bool| {
        let tile = subject.footprint.tile(writes).filter(|_| !survey.is_cut_short());
        let amount = amount(subject.window.grid, tile, cells(subject, writes) as u32);
        format!("{amount} of `{}`", subject.record.array.name)
    };
    let users = |writes: bool| global().filter(move |subject| cells(subject, writes) > 0);
    let parts =
        |writes: bool| -> Vec<_> { users(writes).map(|subject| part(subject, writes)).collect() };

    let mut clauses = Vec::new();
    let reuse = |subject: &ShownArray| times(subject.record.own_counts[0], cells(subject, false));
    if let Some(first) = users(false).next().map(reuse) {
        clauses.push(if users(false).all(|subject| reuse(subject) == first) {
            format!("reads {}, each cell {first},", listed(&parts(false)))
        } else {
            let each = |subject| format!("{} (each {})", part(subject, false), reuse(subject));
            format!("reads {},", listed(&users(false).map(each).collect::<Vec<_>>()))
        });
    }
    let written = parts(true);
    if !written.is_empty() {
        clauses.push(format!("writes {}", listed(&written)));
    }

    let mut sentence = match &clauses[..] {
        [] => String::new(),
        _ => format!(
            "Block {} {}. ",
            survey.launch.grid.name(block),
            listed(&clauses).trim_end_matches(',')
        ),
    };
    let shared = || subjects.iter().filter(|subject| subject.record.array.is_shared());
    let [reads, writes] =
        [0, 1].map(|kind| shared().map(|subject| subject.record.own_counts[kind]).sum::<u64>());
    if writes > 0 && 2 * reads >= 3 * writes {
        sentence +=
            &format!("Each value that it puts in shared memory is read {}. ", times(reads, writes));
    }
    if survey.is_cut_short() {
        sentence += "Only its first accesses are drawn.";
    }
    sentence.trim_end().into()
}

/// Says how far a launch has got, while it plays by cycle.
pub fn of_progress(scene: &Scene) -> String {
    let all = scene.grid.launch().grid.volume();
    match scene.machine.grid().filter(|_| scene.later.is_some() && all > 1) {
        Some(grid) => format!(
            " {} of {} have finished.",
            grouped(grid.finished_blocks()),
            count(all, "block")
        ),
        None => String::new(),
    }
}

/// How many blocks write each array, and what each writes if all are alike.
pub fn of_writers(subjects: &[ShownArray]) -> String {
    let sentence = |ShownArray { record, window, footprint }: &ShownArray| {
        let extents = || record.extents.iter().filter(|extent| extent.writes > 0);
        let first = extents().next().filter(|_| !record.array.is_shared())?;
        let mut text = format!(
            "`{}` is written by {}",
            record.array.name,
            count(extents().count() as u64, "block")
        );
        let cells = record.own_cells[1].count();
        if cells > 0 && extents().all(|extent| extent.writes == first.writes) {
            text += &format!(", {} each", amount(window.grid, footprint.tile(true), cells));
        }
        Some(text + ".")
    };
    let sentences: Vec<_> = subjects.iter().filter_map(sentence).collect();
    format!("Each cell has the colour of the block that wrote it last. {}", sentences.join(" "))
}

/// Says how often cells are read. Each range has an array's name, and the fewest and the most
/// reads among its cells on show.
pub fn of_reads(ranges: &[(&str, (u32, u32))]) -> String {
    let part = |&(name, (fewest, most)): &(&str, (u32, u32))| {
        if fewest == most {
            format!("of `{name}` {}", times(most.into(), 1))
        } else {
            format!("of `{name}` {} to {} times", grouped(fewest.into()), grouped(most.into()))
        }
    };
    match &ranges.iter().map(part).collect::<Vec<_>>()[..] {
        [] => "The launch reads none of these cells.".into(),
        parts => {
            format!("Where the launch reads them at all, it reads the cells {}.", listed(parts))
        }
    }
}

/// Names a cell, as in "`out[7]`", with its row and column if it has them.
fn place(subject: &ShownArray, cell: u32) -> String {
    let array = &subject.record.array;
    let grid = subject.window.grid;
    let (column, row) = grid.place_of(cell);
    let name = array.name_of(cell);
    if grid.rows == 1 || grid.is_wrapped || array.columns.is_some() {
        format!("`{name}`")
    } else {
        format!("`{name}`, in row {row} and column {column}")
    }
}

pub fn of_writes(subjects: &[ShownArray]) -> String {
    let sentence = |subject: &ShownArray| {
        let ArrayRecord { array, written, rewritten, .. } = subject.record;
        let name = &array.name;
        let all = count(array.length, "cell");
        let mut text = match written.find(0..array.length, false) {
            None => format!("All {all} of `{name}` are written"),
            Some(first) => format!(
                "The launch never writes {} of the {all} of `{name}`; the first is {}",
                grouped((array.length - written.count()).into()),
                place(subject, first)
            ),
        };
        if rewritten.count() > 0 {
            text += &format!(". It writes {} more than once", grouped(rewritten.count().into()));
        }
        text + "."
    };
    let written = subjects.iter().filter(|subject| subject.record.is_written());
    match &written.map(sentence).collect::<Vec<_>>()[..] {
        [] => "The launch writes none of these arrays.".into(),
        sentences => sentences.join(" "),
    }
}

/// Tells of accesses outside an array, and of an output that is left with holes.
pub fn warning(subjects: &[ShownArray], survey: &LaunchSurvey, tells_of_holes: bool) -> String {
    let mut sentences = Vec::new();
    for subject in subjects {
        let ArrayRecord { array, written, overruns, .. } = subject.record;
        if *overruns > 0 {
            sentences.push(format!(
                "Threads reach outside `{}` {}.",
                array.name,
                times(*overruns, 1)
            ));
        }
        if let Some(first) = survey.first_hole(subject.record).filter(|_| tells_of_holes) {
            let holes = count(array.length - written.count(), "cell");
            sentences.push(format!(
                "The launch never writes {holes} of `{}`; the first is {}.",
                array.name,
                place(subject, first)
            ));
        }
    }
    sentences.join(" ")
}
