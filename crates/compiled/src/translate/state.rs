//! What registers and memory are known to hold at one point, and how two such points merge.

use warpscope_bytecode::analysis::BlockId;
use warpscope_bytecode::pointer::{Pointer, Region};
use warpscope_bytecode::{Reg, Rows};
use warpscope_lang::ir::Space;

use super::{Edge, Translator};
use crate::values::{Location, Pure, Root, Value};

/// Memory outside registers is remembered for at most this many words.
const MOST_REMEMBERED: usize = 192;

#[derive(Clone, Default)]
pub struct State {
    /// The registers of all frames.
    pub rows: Vec<Value>,
    /// Words of memory, oldest first. For a local that is kept in registers this is all there is.
    pub memory: Vec<(Location, Value)>,
    /// Stores that nothing can have read yet.
    pub unread_stores: Vec<(Location, Value)>,
}

/// Something that holds a word.
#[derive(Clone, Copy, PartialEq)]
pub enum Slot {
    Row(usize),
    Memory(Location),
}

pub fn is_in_registers(location: &Location) -> bool {
    matches!(location.root, Root::Registers(_))
}

impl State {
    pub fn get(&self, slot: Slot) -> Option<Value> {
        match slot {
            Slot::Row(row) => self.rows.get(row).copied(),
            Slot::Memory(location) => {
                self.memory.iter().rfind(|(known, _)| *known == location).map(|&(_, value)| value)
            }
        }
    }

    pub fn set(&mut self, slot: Slot, value: Value) {
        match slot {
            Slot::Row(row) => self.rows[row] = value,
            Slot::Memory(location) => {
                match self.memory.iter_mut().rfind(|(known, _)| *known == location) {
                    Some((_, known)) => *known = value,
                    None => self.remember(location, value),
                }
            }
        }
    }

    fn remember(&mut self, location: Location, value: Value) {
        if self.memory.len() > MOST_REMEMBERED && !is_in_registers(&location) {
            let mut outside =
                (0..self.memory.len()).filter(|&at| !is_in_registers(&self.memory[at].0));
            if let Some(oldest) = outside.next().filter(|_| outside.count() >= MOST_REMEMBERED) {
                self.memory.remove(oldest);
            }
        }
        self.memory.push((location, value));
    }

    pub fn forget(&mut self, is_lost: impl Fn(&Location) -> bool) {
        self.memory.retain(|(location, _)| !is_lost(location));
    }

    /// Other threads may read and write memory here.
    pub fn synchronize(&mut self) {
        self.forget(|location| location.root.is_common());
        self.unread_stores.clear();
    }
}

impl Translator<'_> {
    /// A value of one row or of two.
    pub(super) fn read(&mut self, state: &State, rows: Rows) -> Value {
        let low = self.read_row(state, rows.first);
        if rows.count == 1 {
            return low;
        }
        let high = self.read_row(state, rows.first.plus(1));
        let wide = self.graph.values.pack(low, high);
        let object = self.graph.values.as_constant(wide).filter(|_| rows.first.is_constant());
        object.and_then(|bits| self.object_at(Pointer(bits))).unwrap_or(wide)
    }

    pub(super) fn read_rows(&mut self, state: &State, rows: Rows) -> Vec<Value> {
        rows.iter().map(|register| self.read_row(state, register)).collect()
    }

    fn read_row(&mut self, state: &State, register: Reg) -> Value {
        if !register.is_constant() {
            return state.rows[self.row_of(register)];
        }
        let dimensions = Reg::DIMENSIONS.rows(6);
        if dimensions.contains(register) || self.frames[0].parameters.contains(register) {
            return self.graph.values.pure(Pure::Parameter(register.index() as u32), 1, &[]);
        }
        self.graph.values.constant(self.code.device_constants[register.index()][0].into(), 1)
    }

    /// The variable that a constant is the address of, if it is one.
    fn object_at(&mut self, pointer: Pointer) -> Option<Value> {
        let index = Some(pointer.object()).filter(|_| pointer.offset() == 0)?;
        let root = match pointer.region() {
            Region::Shared => Root::Shared(index as u32),
            Region::Heap if self.code.program.globals.get(index)?.space == Space::Constant => {
                Root::Constant
            }
            Region::Heap => Root::Global(index as u32),
            Region::Nowhere | Region::DeviceStack | Region::HostStack | Region::Function => {
                return None;
            }
        };
        // Constant memory has one root, so its variables need something else to tell them apart.
        let name = self.graph.values.constant(index as u64, 1);
        Some(self.graph.values.pure(Pure::Object(root), 2, &[name]))
    }

    pub(super) fn write(&mut self, state: &mut State, first: Reg, value: Value) {
        self.request(value);
        for row in 0..self.graph.values[value].rows {
            state.rows[self.row_of(first) + usize::from(row)] = self.graph.values.part(value, row);
        }
    }

    /// What a slot holds. A local in registers that was never written holds anything.
    pub(super) fn content(&mut self, state: &State, slot: Slot) -> Option<Value> {
        let is_unwritten = matches!(slot, Slot::Memory(location) if is_in_registers(&location));
        state.get(slot).or_else(|| is_unwritten.then(|| self.graph.values.undefined()))
    }

    /// Makes one edge of several, with a phi for whatever they disagree on.
    pub(super) fn merge(&mut self, mut edges: Vec<Edge>, to: BlockId) -> Edge {
        if edges.len() == 1 {
            return Edge { to, ..edges.remove(0) };
        }
        let mut merged = Edge { from: Vec::new(), ..self.edge(to, State::default()) };
        merged.state.rows.clone_from(&edges[0].state.rows);
        let mut slots: Vec<_> = (0..merged.state.rows.len()).map(Slot::Row).collect();
        for (number, edge) in edges.iter().enumerate() {
            merged.from.extend(&edge.from);
            merged.early_exits.extend(&edge.early_exits);
            merged.phis.extend(&edge.phis);
            for (location, _) in &edge.state.memory {
                let slot = Slot::Memory(*location);
                if number == 0 || is_in_registers(location) && !slots.contains(&slot) {
                    slots.push(slot);
                }
            }
        }
        for slot in slots {
            let inputs: Option<Vec<_>> =
                edges.iter().map(|edge| self.content(&edge.state, slot)).collect();
            let Some(mut inputs) = inputs else { continue };
            inputs.dedup();
            let value = match inputs[..] {
                [same] => same,
                _ => *merged.phis.push_mut(self.graph.values.phi(inputs)),
            };
            merged.state.set(slot, value);
        }
        self.work += (edges.len() * merged.state.memory.len() / 8) as u32;
        merged
    }
}
