//! Every value that some cells have held, and the values that each was made of.

use rustc_hash::FxHashMap;
use warpscope_sim::code::Pc;
use warpscope_sim::finding::Moment;

use crate::arrays::NamedArray;

/// A value's place in [`ValueGraph::nodes`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ValueId(pub u32);

impl ValueId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Two values of one array that a branch has compared.
#[derive(Clone, Copy)]
pub struct ComparedValues {
    pub stage: u32,
    pub left: ValueId,
    pub right: ValueId,
}

/// Within a stage, a cell that is written again and again gets no more rows than this.
const MOST_LEVELS: u32 = 10;

/// The values of one array that come about together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RowKey {
    /// A barrier phase, or a launch.
    pub stage: u32,
    /// Zero for what was found there, and otherwise one more than the level of any input that
    /// belongs to this stage.
    pub level: u32,
    pub array: u32,
}

/// The lane and the instruction that wrote a value.
#[derive(Clone, Copy)]
pub struct ValueWriter {
    pub moment: Moment,
    pub lane: u8,
    pub pc: Pc,
}

/// One value that a cell has held.
pub struct ValueNode {
    pub row: RowKey,
    pub cell: u32,
    pub bits: Option<u64>,
    /// The last writer. A value that was found there has none.
    pub writer: Option<ValueWriter>,
    pub inputs: Vec<ValueId>,
}

/// What to call a row.
#[derive(Default)]
pub struct RowNote {
    pub pc: Pc,
    /// The integers that all of the row's writers agree on, innermost first.
    pub variables: Vec<(String, i32)>,
}

/// The values that the followed blocks have read and written.
#[derive(Default)]
pub struct ValueGraph {
    pub arrays: Vec<NamedArray>,
    pub nodes: Vec<ValueNode>,
    pub notes: FxHashMap<RowKey, RowNote>,
    pub comparisons: Vec<ComparedValues>,
    pub input_count: usize,
    /// By array and cell, the value that is there now.
    current: FxHashMap<(u32, u32), ValueId>,
    /// By array, the row for values that are found in it.
    found_rows: FxHashMap<u32, RowKey>,
}

impl ValueGraph {
    pub fn node(&self, id: ValueId) -> &ValueNode {
        &self.nodes[id.index()]
    }

    fn add(&mut self, node: ValueNode) -> ValueId {
        let id = ValueId(self.nodes.len() as u32);
        self.current.insert((node.row.array, node.cell), id);
        self.input_count += node.inputs.len();
        self.nodes.push(node);
        id
    }

    /// The value that a read finds.
    pub fn read(&mut self, stage: u32, array: u32, cell: u32, bits: Option<u64>) -> ValueId {
        match self.current.get(&(array, cell)) {
            Some(&id) if self.node(id).bits == bits => id,
            known => {
                // A known cell with other bits was changed by a writer that is not followed.
                if known.is_some() {
                    self.found_rows.remove(&array);
                }
                let row =
                    *self.found_rows.entry(array).or_insert(RowKey { stage, level: 0, array });
                self.add(ValueNode { row, cell, bits, writer: None, inputs: Vec::new() })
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

    /// Adds a value that was written, and gives its row. Atomics of one stage have no order, and
    /// so they make one value together.
    pub fn write(&mut self, mut node: ValueNode, is_atomic: bool) -> RowKey {
        let RowKey { stage, array, .. } = node.row;
        let earlier = self.current.get(&(array, node.cell)).copied();
        let level_in_stage = |id: &ValueId| {
            Some(self.node(*id).row).filter(|row| row.stage == stage).map(|row| row.level)
        };
        let earlier_level = earlier.as_ref().and_then(level_in_stage).unwrap_or(0);

        let merges = is_atomic && earlier_level > 0 || earlier_level >= MOST_LEVELS;
        if merges && let Some(id) = earlier {
            let merged = &mut self.nodes[id.index()];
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
