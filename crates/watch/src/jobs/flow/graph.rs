//! Every value that some cells have held, and the values that each was made of.

use rustc_hash::FxHashMap;
use warpscope_sim::code::Pc;
use warpscope_sim::finding::Moment;

use crate::arrays::Array;

pub type NodeId = u32;

/// Within a stage, a cell that is written again and again gets no more rows than this.
const MOST_LEVELS: u32 = 10;

/// The values of one array that come about together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RowKey {
    /// A barrier phase, or a launch.
    pub stage: u32,
    /// Zero for what was found there, and otherwise one more than that of any input of this stage.
    pub level: u32,
    pub array: u32,
}

#[derive(Clone, Copy)]
pub struct Writer {
    pub moment: Moment,
    pub lane: u8,
    pub pc: Pc,
}

pub struct Node {
    pub row: RowKey,
    pub cell: u32,
    pub bits: Option<u64>,
    /// The last one. There is none for a value that was found there.
    pub writer: Option<Writer>,
    pub inputs: Vec<NodeId>,
}

/// What to call a row.
#[derive(Default)]
pub struct RowNote {
    pub pc: Pc,
    /// The integers that all of its writers agree on, innermost first.
    pub variables: Vec<(String, i32)>,
}

#[derive(Default)]
pub struct Graph {
    pub arrays: Vec<Array>,
    pub nodes: Vec<Node>,
    pub notes: FxHashMap<RowKey, RowNote>,
    /// A stage, and two values of one array that were compared in it.
    pub comparisons: Vec<(u32, NodeId, NodeId)>,
    pub input_count: usize,
    /// By array and cell, the value that is there now.
    current: FxHashMap<(u32, u32), NodeId>,
    /// By array, the row for values that are found in it.
    found_rows: FxHashMap<u32, RowKey>,
}

impl Graph {
    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }

    fn add(&mut self, node: Node) -> NodeId {
        let id = self.nodes.len() as NodeId;
        self.current.insert((node.row.array, node.cell), id);
        self.input_count += node.inputs.len();
        self.nodes.push(node);
        id
    }

    /// The value that a read finds.
    pub fn read(&mut self, stage: u32, array: u32, cell: u32, bits: Option<u64>) -> NodeId {
        match self.current.get(&(array, cell)) {
            Some(&id) if self.node(id).bits == bits => id,
            known => {
                // Someone whom the graph does not follow has changed it.
                if known.is_some() {
                    self.found_rows.remove(&array);
                }
                let row =
                    *self.found_rows.entry(array).or_insert(RowKey { stage, level: 0, array });
                self.add(Node { row, cell, bits, writer: None, inputs: Vec::new() })
            }
        }
    }

    /// What is found in the array from now on belongs to a new row.
    pub fn note_foreign_write(&mut self, array: u32) {
        self.found_rows.remove(&array);
    }

    pub fn forget_values(&mut self, array: u32) {
        self.note_foreign_write(array);
        self.current.retain(|&(own, _), _| own != array);
    }

    /// Atomics of one stage have no order, and so they make one value together.
    pub fn write(&mut self, mut node: Node, is_atomic: bool) -> RowKey {
        let RowKey { stage, array, .. } = node.row;
        let earlier = self.current.get(&(array, node.cell)).copied();
        let level_in_stage = |id: &NodeId| {
            Some(self.node(*id).row).filter(|row| row.stage == stage).map(|row| row.level)
        };
        let earlier_level = earlier.as_ref().and_then(level_in_stage).unwrap_or(0);

        if let Some(id) =
            earlier.filter(|_| is_atomic && earlier_level > 0 || earlier_level >= MOST_LEVELS)
        {
            let merged = &mut self.nodes[id as usize];
            node.inputs.retain(|&input| input != id);
            self.input_count += node.inputs.len();
            merged.inputs.extend(node.inputs);
            merged.bits = node.bits;
            merged.writer = node.writer;
            return merged.row;
        }
        node.inputs.extend(earlier.filter(|_| is_atomic));
        let levels = node.inputs.iter().filter_map(level_in_stage);
        node.row.level = 1 + levels.fold(earlier_level, u32::max);
        let row = node.row;
        self.add(node);
        row
    }
}
