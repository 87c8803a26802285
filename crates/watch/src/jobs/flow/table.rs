//! Lays a graph out in rows and columns.

use rustc_hash::FxHashMap;
use warpscope_sim::code::Code;
use warpscope_sim::sorted;

use super::graph::{Graph, NodeId, RowKey};
use super::recorder::Recorder;

const MAX_ROWS: usize = 96;
const MAX_COLUMNS: usize = 4096;

/// The cells of an array, or of one half of a double buffer, that have a part in the flow. Each
/// has the next column, so that a tile of a large array lines up with its copy.
pub struct Track {
    pub array: u32,
    pub cells: Vec<u32>,
}

pub struct Row {
    pub key: RowKey,
    pub track: usize,
    pub label: String,
    /// The last row of its track before it.
    pub previous: Option<usize>,
    /// By column, the value that is there after this row.
    pub values: Vec<Option<NodeId>>,
    pub comparisons: Vec<(u32, u32)>,
}

#[derive(Default)]
pub struct Table {
    pub tracks: Vec<Track>,
    pub rows: Vec<Row>,
    /// The row and the column at which each value comes about.
    pub places: FxHashMap<NodeId, (usize, u32)>,
    pub is_cut_short: bool,
}

impl Table {
    pub fn new(recorder: &Recorder, code: &Code) -> Self {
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
        for ((key, nodes), track) in members.iter().zip(tracks_of_rows) {
            table.add_row(
                *key,
                nodes,
                track,
                graph,
                recorder.is_partial && recorder.is_by_launch(),
            );
        }
        table.add_comparisons(graph);
        table.label(recorder, code);
        table
    }

    fn add_tracks(
        &mut self,
        array: u32,
        graph: &Graph,
        members: &[(RowKey, Vec<NodeId>)],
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
        let takes_turns = rows.len() >= 3
            && rows
                .windows(2)
                .all(|pair| half_of(pair[0]).zip(half_of(pair[1])).is_some_and(|(a, b)| a != b));

        for half in 0..1 + usize::from(takes_turns) {
            let own: Vec<_> =
                rows.iter().copied().skip(half).step_by(1 + usize::from(takes_turns)).collect();
            let mut cells = sorted(own.iter().flat_map(|&row| cells_of(row)));
            cells.dedup();
            self.is_cut_short |= cells.len() > MAX_COLUMNS;
            cells.truncate(MAX_COLUMNS);
            for &row in &own {
                tracks[row] = self.tracks.len();
            }
            self.tracks.push(Track { array, cells });
        }
    }

    /// Where other blocks may have written since, a value is not carried on to the next row.
    fn add_row(
        &mut self,
        key: RowKey,
        nodes: &[NodeId],
        track: usize,
        graph: &Graph,
        is_partial: bool,
    ) {
        let cells = &self.tracks[track].cells;
        let previous = self.rows.iter().rposition(|row| row.track == track);
        let mut values =
            previous.map_or(vec![None; cells.len()], |row| self.rows[row].values.clone());
        for value in values.iter_mut().filter(|_| is_partial && key.level > 0) {
            value.take_if(|id| graph.node(*id).writer.is_none());
        }
        for &id in nodes {
            if let Ok(column) = cells.binary_search(&graph.node(id).cell) {
                values[column] = Some(id);
                self.places.insert(id, (self.rows.len(), column as u32));
            }
        }
        self.rows.push(Row {
            key,
            track,
            label: String::new(),
            previous,
            values,
            comparisons: Vec::new(),
        });
    }

    fn add_comparisons(&mut self, graph: &Graph) {
        for &(stage, a, b) in &graph.comparisons {
            let key = RowKey { stage, level: 1, array: graph.node(a).row.array };
            let row = self.rows.iter().position(|row| row.key == key);
            if let (Some(row), Some(a), Some(b)) = (row, self.places.get(&a), self.places.get(&b)) {
                self.rows[row].comparisons.push((a.1, b.1));
            }
        }
    }

    /// A row is named by the variables that tell it from the other rows of its line.
    fn label(&mut self, recorder: &Recorder, code: &Code) {
        let notes = &recorder.graph.notes;
        for row in &mut self.rows {
            let stage_name = format!("launch {}", row.key.stage);
            let Some(note) = notes.get(&row.key) else {
                row.label = match (row.key.level, recorder.is_by_launch()) {
                    (0, _) => "as found".into(),
                    (_, true) => stage_name,
                    (_, false) => "compared".into(),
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
            row.label = match (parts.is_empty(), recorder.is_by_launch()) {
                (false, _) => parts.join(", "),
                (true, true) => stage_name,
                (true, false) => code.place(note.pc),
            };
        }
    }

    /// The last row before `row` in which a value can still be seen.
    pub fn last_sight(&self, id: NodeId, row: usize) -> Option<(usize, u32)> {
        let &(first, column) = self.places.get(&id)?;
        let shows_it = |other: &usize| {
            self.rows[*other].track == self.rows[first].track
                && self.rows[*other].values[column as usize] == Some(id)
        };
        (first..row).rfind(shows_it).map(|row| (row, column))
    }
}

/// The rows in order, each with its values. One that was found and came to nothing is left out.
fn members_by_row(graph: &Graph) -> Vec<(RowKey, Vec<NodeId>)> {
    let mut matters: Vec<_> = graph.nodes.iter().map(|node| node.writer.is_some()).collect();
    for &input in graph.nodes.iter().flat_map(|node| &node.inputs) {
        matters[input as usize] = true;
    }

    let mut rows = FxHashMap::<RowKey, Vec<NodeId>>::default();
    for &(stage, a, b) in &graph.comparisons {
        let array = graph.node(a).row.array;
        if graph.notes.keys().any(|row| row.array == array) {
            matters[a as usize] = true;
            matters[b as usize] = true;
            rows.entry(RowKey { stage, level: 1, array }).or_default();
        }
    }
    for (id, node) in (0..).zip(&graph.nodes).filter(|(id, _)| matters[*id as usize]) {
        rows.entry(node.row).or_default().push(id);
    }
    let keys = sorted(rows.keys().copied());
    keys.into_iter().map(|key| (key, rows.remove(&key).unwrap_or_default())).collect()
}
