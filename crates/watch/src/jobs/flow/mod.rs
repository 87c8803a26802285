//! The Flow view: an array's row for each barrier phase or launch, and what each value is made of.
//!
//! One replay follows every value through the registers of the watched block ([`recorder`]),
//! which gives a [`graph`]. That is laid out once as a [`table`], of which a part is on show.

mod graph;
mod origins;
mod recorder;
mod sentence;
mod table;
pub mod view;

use std::ops::Range;

use rustc_hash::FxHashSet;
use warpscope_sim::Machine;

use self::graph::ValueId;
use self::recorder::{FlowRecorder, MAX_STAGES};
use self::table::FlowTable;
use self::view::{FlowCell, FlowRow, FlowView};
use super::{JobProgress, SlicedJob};
use crate::Session;
use crate::arrays::arrays_of;
use crate::frame::Scene;
use crate::looks::{FlowRows, Looks};
use crate::trace::StepKind;

/// With more columns than this, no cell has room for a text.
const MOST_WITH_TEXTS: u32 = 64;
/// Zooming ends at this many columns.
const FEWEST_COLUMNS: u32 = 16;
/// The arrows of all rows together. Those of a cell are thinned out to keep within that.
const MOST_ARROWS: usize = 12_000;
/// A cell that has a part in the chosen one keeps at least this many arrows.
const TRACED_ARROWS: usize = 256;

/// Answers what the Flow view draws.
#[derive(Default)]
pub struct FlowJob {
    /// The machine that the recorder observes, which is dropped once that has ended.
    recording: Option<Machine>,
    recorder: Option<FlowRecorder>,
    table: FlowTable,
}

impl SlicedJob for FlowJob {
    type JobQuestion = Looks;
    type JobAnswer = Box<FlowView>;

    fn advance(
        &mut self,
        looks: &Looks,
        session: &Session,
        work: u64,
    ) -> JobProgress<Option<Box<FlowView>>> {
        let Some(scene) = session.scene() else { return JobProgress::Done(None) };
        let first = scene.watch.launch / MAX_STAGES * MAX_STAGES;
        let has_barriers = session.trace.steps.iter().any(|step| step.kind == StepKind::Release);
        let may_be_by_launch = match looks.flow_rows {
            FlowRows::Auto => !has_barriers,
            FlowRows::Phases => false,
            FlowRows::Launches => true,
        };
        let last_needed =
            if may_be_by_launch { first + MAX_STAGES - 1 } else { scene.watch.launch };
        if !session.has_run_launch(last_needed) {
            return JobProgress::Waiting;
        }
        let launches = first..session.machine().launches_started().min(first + MAX_STAGES);
        let is_by_launch =
            may_be_by_launch && (launches.len() > 1 || looks.flow_rows == FlowRows::Launches);

        self.recorder.take_if(|recorder| recorder.is_by_launch() != is_by_launch);
        let recorder = self.recorder.get_or_insert_with(|| {
            let first_recorded = if is_by_launch { first } else { scene.watch.launch };
            let machine = self.recording.insert(session.before_launch(first_recorded).machine);
            start_recorder(machine, &scene, is_by_launch.then_some(launches))
        });
        if let Some(machine) = &mut self.recording {
            // An instruction that is followed takes many times as long.
            machine.run(work / 4, recorder);
            if recorder.has_ended || session.is_beyond_run(machine) {
                self.table = FlowTable::new(recorder, scene.code);
                self.recording = None;
            }
            return JobProgress::Working;
        }
        JobProgress::Done(Some(Box::new(
            ShownFlow::new(recorder, &self.table, looks, &scene).view(),
        )))
    }
}

/// Starts to record some launches, or without any the watched block's phases.
fn start_recorder(machine: &Machine, scene: &Scene, launches: Option<Range<u32>>) -> FlowRecorder {
    let arrays = match launches {
        Some(_) => Vec::new(),
        None => {
            arrays_of(scene.code, scene.grid.launch(), scene.machine.heap(), scene.block.shared())
        }
    };
    let running = machine.grid().map(|grid| grid.launch());
    FlowRecorder::new(machine.code.clone(), scene.watch, launches, arrays, running)
}

/// A table, as someone has chosen to see it.
struct ShownFlow<'a> {
    recorder: &'a FlowRecorder,
    table: &'a FlowTable,
    looks: &'a Looks,
    scene: &'a Scene<'a>,
    /// The table's rows that are on show.
    shown: Vec<usize>,
    /// The row and the column of the chosen cell.
    chosen: Option<(usize, u32)>,
    /// The values that the chosen cell is made of, itself included, and every place on their way.
    traced: Vec<ValueId>,
    traced_places: FxHashSet<(usize, u32)>,
}

impl<'a> ShownFlow<'a> {
    fn new(
        recorder: &'a FlowRecorder,
        table: &'a FlowTable,
        looks: &'a Looks,
        scene: &'a Scene<'a>,
    ) -> Self {
        let mut flow = Self {
            recorder,
            table,
            looks,
            scene,
            shown: (0..table.rows.len()).collect(),
            chosen: None,
            traced: Vec::new(),
            traced_places: FxHashSet::default(),
        };
        let is_named = |row: &usize| Some(flow.name_of(*row)) == looks.array.as_deref();
        if flow.shown.iter().any(is_named) {
            flow.shown = flow.shown.iter().copied().filter(is_named).collect();
        }
        flow.chosen = flow.find_chosen();
        flow.trace();
        flow
    }

    fn name_of(&self, row: usize) -> &'a str {
        &self.recorder.graph.arrays[self.table.rows[row].key.array as usize].name
    }

    /// Finds the chosen cell in the chosen row, or else in the last row that writes it.
    fn find_chosen(&self) -> Option<(usize, u32)> {
        let cell = self.looks.cell.as_ref()?;
        let place_in = |row: usize| {
            let own = self.table.rows.get(row).filter(|_| self.name_of(row) == cell.array)?;
            let column = self.table.tracks[own.track].cells.binary_search(&cell.index).ok()?;
            own.values[column].map(|id| (id, row, column as u32))
        };
        let in_chosen_row = self.looks.flow_row.and_then(|row| place_in(row as usize));
        let last_written = || {
            let (id, ..) = (0..self.table.rows.len()).rev().find_map(place_in)?;
            self.table.places.get(&id).copied()
        };
        in_chosen_row.map(|(_, row, column)| (row, column)).or_else(last_written)
    }

    /// Walks back from the chosen cell through everything that it is made of.
    fn trace(&mut self) {
        let table = self.table;
        let mut pending: Vec<_> = self.chosen.into_iter().collect();
        let mut seen = FxHashSet::default();
        while let Some((row, column)) = pending.pop() {
            let Some(id) = table.rows[row].values[column as usize] else { continue };
            let (first, _) = table.places[&id];
            let on_the_way =
                (first..=row).filter(|&other| table.rows[other].track == table.rows[row].track);
            self.traced_places.extend(on_the_way.map(|other| (other, column)));
            if seen.insert(id) {
                self.traced.push(id);
                let inputs = self.recorder.graph.node(id).inputs.iter();
                pending.extend(inputs.filter_map(|&input| table.last_sight(input, first)));
            }
        }
    }

    fn view(&self) -> FlowView {
        let table = self.table;
        let all_columns =
            self.shown.iter().map(|&row| table.rows[row].values.len() as u32).max().unwrap_or(0);
        let most_zoom =
            all_columns.div_ceil(FEWEST_COLUMNS).max(1).next_power_of_two().ilog2() as u8;
        let columns =
            (all_columns >> self.looks.zoom.min(most_zoom)).max(FEWEST_COLUMNS).min(all_columns);
        let centre = self.chosen.map_or(0, |(_, column)| column);
        let stride = (columns / 4).max(1);
        let first_column =
            (centre.saturating_sub(columns / 2) / stride * stride).min(all_columns - columns);

        let arrows_per_cell = (MOST_ARROWS / (self.shown.len() * columns as usize).max(1)).max(2);
        let row = |&number: &usize| {
            let own = &table.rows[number];
            let on_show = first_column..(first_column + columns).min(own.values.len() as u32);
            FlowRow {
                number: number as u32,
                label: own.label.clone(),
                array: self.name_of(number).into(),
                cells: on_show
                    .map(|column| self.cell(number, column, columns, arrows_per_cell))
                    .collect(),
                previous: own.previous.and_then(|previous| self.place_on_show(previous)),
                comparisons: own.comparisons.clone(),
            }
        };
        let used_tracks = table.tracks.iter().filter(|track| !track.cells.is_empty());
        let mut arrays: Vec<_> = used_tracks
            .map(|track| {
                let array = &self.recorder.graph.arrays[track.array as usize];
                (array.name.clone(), track.cells[0], array.length)
            })
            .collect();
        arrays.dedup_by(|(later, ..), (earlier, ..)| later == earlier);
        FlowView {
            rows: self.shown.iter().map(row).collect(),
            first_column,
            columns,
            all_columns,
            most_zoom,
            arrays,
            sentence: self.sentence(),
            is_by_launch: self.recorder.is_by_launch(),
        }
    }

    fn place_on_show(&self, row: usize) -> Option<u32> {
        self.shown.binary_search(&row).ok().map(|place| place as u32)
    }

    fn cell(&self, row: usize, column: u32, columns: u32, most_arrows: usize) -> FlowCell {
        let own = &self.table.rows[row];
        let graph = &self.recorder.graph;
        let index = self.table.tracks[own.track].cells[column as usize];
        let Some(id) = own.values[column as usize] else {
            return FlowCell { index, ..FlowCell::default() };
        };
        let node = graph.node(id);
        let writer = node.writer.filter(|_| node.row == own.key);
        let is_traced = self.traced_places.contains(&(row, column));

        let inputs = if writer.is_some() { &node.inputs[..] } else { &[] };
        let most_arrows = if is_traced { most_arrows.max(TRACED_ARROWS) } else { most_arrows };
        let stride = inputs.len().div_ceil(most_arrows).max(1);
        let place = |&input: &ValueId| {
            let (row, column) = self.table.last_sight(input, row)?;
            Some((self.place_on_show(row)?, column))
        };
        let text = |bits| graph.arrays[own.key.array as usize].short_text(bits);
        FlowCell {
            index,
            text: if columns <= MOST_WITH_TEXTS {
                node.bits.map_or("?".into(), text)
            } else {
                String::new()
            },
            is_known: true,
            is_written: writer.is_some(),
            is_later: node.writer.is_some_and(|writer| !self.scene.has_run(writer.moment)),
            is_traced,
            is_chosen: self.chosen == Some((row, column)),
            lane: writer
                .filter(|writer| writer.moment.warp == self.scene.watch)
                .map(|writer| writer.lane),
            inputs: inputs.iter().step_by(stride).filter_map(place).collect(),
        }
    }
}
