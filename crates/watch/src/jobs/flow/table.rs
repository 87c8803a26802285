//! Lays a graph out in rows and columns.

use rustc_hash::FxHashMap;
use warpscope_sim::code::Code;
use warpscope_sim::sorted;

use super::graph::{ComparedValues, RowKey, ValueGraph, ValueId};
use super::recorder::FlowRecorder;

const MAX_ROWS: usize = 96;
const MAX_COLUMNS: usize = 4096;

/// The cells of an array, or of one half of a double buffer, that have a part in the flow. Each
/// has the next column, so that a tile of a large array lines up with its copy.
pub struct FlowTrack {
    pub array: u32,
    pub cells: Vec<u32>,
}

/// One array as some writes have left it.
pub struct FlowTableRow {
    pub key: RowKey,
    pub track: usize,
    pub label: String,
    /// The last row of the same track before this one.
    pub previous: Option<usize>,
    /// By column, the value that is there after this row.
    pub values: Vec<Option<ValueId>>,
    pub comparisons: Vec<(u32, u32)>,
}

/// A graph's values in rows and columns.
#[derive(Default)]
pub struct FlowTable {
    pub tracks: Vec<FlowTrack>,
    pub rows: Vec<FlowTableRow>,
    /// The row and the column at which each value comes about.
    pub places: FxHashMap<ValueId, (usize, u32)>,
    pub is_cut_short: bool,
}

impl FlowTable {
    pub fn new(recorder: &FlowRecorder, code: &Code) -> Self {
        let graph = &recorder.graph;
        let members = members_by_row(graph);
        let mut table = Self {
            is_cut_short: recorder.is_cut_short || members.len() > MAX_ROWS,
            ..Self::default()
        };
        let members = &members[..members.len().min(MAX_ROWS)];

        let mut tracks_of_rows = vec![0; members.len()];
        for array in 0..graph.arrays.len() as u32 {
            table.add_tracks(array, graph, members, &mut tracks_of_rows);
        }
        let is_partial = recorder.is_partial && recorder.is_by_launch();
        for ((key, nodes), track) in members.iter().zip(tracks_of_rows) {
            table.add_row(*key, nodes, track, graph, is_partial);
        }
        table.add_comparisons(graph);
        table.label(recorder, code);
        table
    }

    /// Gives an array one track, or two if its rows lie in its lower and upper half by turns.
    fn add_tracks(
        &mut self,
        array: u32,
        graph: &ValueGraph,
        members: &[(RowKey, Vec<ValueId>)],
        tracks: &mut [usize],
    ) {
        let rows: Vec<_> =
            (0..members.len()).filter(|&row| members[row].0.array == array).collect();
        let cells_of = |row: usize| members[row].1.iter().map(|&id| graph.node(id).cell);
        let middle = graph.arrays[array as usize].length / 2;
        let half_of = |row: usize| {
            let is_upper = cells_of(row).next()? >= middle;
            cells_of(row).all(|cell| (cell >= middle) == is_upper).then_some(is_upper)
        };
        let alternate = |pair: &[usize]| match (half_of(pair[0]), half_of(pair[1])) {
            (Some(first), Some(second)) => first != second,
            _ => false,
        };
        let track_count = if rows.len() >= 3 && rows.windows(2).all(alternate) { 2 } else { 1 };

        for half in 0..track_count {
            let own: Vec<_> = rows.iter().copied().skip(half).step_by(track_count).collect();
            let mut cells = sorted(own.iter().flat_map(|&row| cells_of(row)));
            cells.dedup();
            self.is_cut_short |= cells.len() > MAX_COLUMNS;
            cells.truncate(MAX_COLUMNS);
            for &row in &own {
                tracks[row] = self.tracks.len();
            }
            self.tracks.push(FlowTrack { array, cells });
        }
    }

    /// Adds a row. Where other blocks may have written since, a value that was only found is not
    /// carried on from the row before.
    fn add_row(
        &mut self,
        key: RowKey,
        nodes: &[ValueId],
        track: usize,
        graph: &ValueGraph,
        is_partial: bool,
    ) {
        let cells = &self.tracks[track].cells;
        let previous = self.rows.iter().rposition(|row| row.track == track);
        let mut values =
            previous.map_or(vec![None; cells.len()], |row| self.rows[row].values.clone());
        if is_partial && key.level > 0 {
            for value in &mut values {
                value.take_if(|id| graph.node(*id).writer.is_none());
            }
        }
        for &id in nodes {
            if let Ok(column) = cells.binary_search(&graph.node(id).cell) {
                values[column] = Some(id);
                self.places.insert(id, (self.rows.len(), column as u32));
            }
        }
        self.rows.push(FlowTableRow {
            key,
            track,
            label: String::new(),
            previous,
            values,
            comparisons: Vec::new(),
        });
    }

    fn add_comparisons(&mut self, graph: &ValueGraph) {
        for &ComparedValues { stage, left, right } in &graph.comparisons {
            let key = RowKey { stage, level: 1, array: graph.node(left).row.array };
            if let Some(row) = self.rows.iter_mut().find(|row| row.key == key)
                && let Some(&(_, left_column)) = self.places.get(&left)
                && let Some(&(_, right_column)) = self.places.get(&right)
            {
                row.comparisons.push((left_column, right_column));
            }
        }
    }

    /// Names each row by the variables that tell it from the other rows of its line.
    fn label(&mut self, recorder: &FlowRecorder, code: &Code) {
        let notes = &recorder.graph.notes;
        for row in &mut self.rows {
            let stage_name = format!("launch {}", row.key.stage);
            let Some(note) = notes.get(&row.key) else {
                row.label = match row.key.level {
                    0 => "as found".into(),
                    _ if recorder.is_by_launch() => stage_name,
                    _ => "compared".into(),
                };
                continue;
            };
            let peers = || notes.values().filter(|other| code.line(other.pc) == code.line(note.pc));
            let tells_apart = |(name, value): &&(String, i32)| {
                let mut others = peers().flat_map(|other| &other.variables);
                !recorder.varying.contains(name)
                    && others.any(|(own, other)| own == name && other != value)
            };
            let telling = note.variables.iter().filter(tells_apart).take(2);
            let parts: Vec<_> = telling.map(|(name, value)| format!("{name} = {value}")).collect();
            row.label = if !parts.is_empty() {
                parts.join(", ")
            } else if recorder.is_by_launch() {
                stage_name
            } else {
                code.place(note.pc)
            };
        }
    }

    /// The last row before `row` in which a value can still be seen.
    pub fn last_sight(&self, id: ValueId, row: usize) -> Option<(usize, u32)> {
        let &(first, column) = self.places.get(&id)?;
        let shows_value = |other: &usize| {
            self.rows[*other].track == self.rows[first].track
                && self.rows[*other].values[column as usize] == Some(id)
        };
        (first..row).rfind(shows_value).map(|row| (row, column))
    }
}

/// The rows in order, each with its values. One that was found and came to nothing is left out.
fn members_by_row(graph: &ValueGraph) -> Vec<(RowKey, Vec<ValueId>)> {
    let mut matters: Vec<_> = graph.nodes.iter().map(|node| node.writer.is_some()).collect();
    for &input in graph.nodes.iter().flat_map(|node| &node.inputs) {
        matters[input.index()] = true;
    }

    let mut rows = FxHashMap::<RowKey, Vec<ValueId>>::default();
    for &ComparedValues { stage, left, right } in &graph.comparisons {
        let array = graph.node(left).row.array;
        if graph.notes.keys().any(|row| row.array == array) {
            matters[left.index()] = true;
            matters[right.index()] = true;
            rows.entry(RowKey { stage, level: 1, array }).or_default();
        }
    }
    for (index, node) in graph.nodes.iter().enumerate() {
        if matters[index] {
            rows.entry(node.row).or_default().push(ValueId(index as u32));
        }
    }
    let keys = sorted(rows.keys().copied());
    keys.into_iter().map(|key| (key, rows.remove(&key).unwrap_or_default())).collect()
}
