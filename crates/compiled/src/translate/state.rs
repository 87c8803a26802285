//! What registers and memory are known to hold at one point, and how two such points merge.

use warpscope_bytecode::analysis::BlockId;
use warpscope_bytecode::pointer::{Pointer, PointerRegion};
use warpscope_bytecode::{Reg, RegisterRows};
use warpscope_lang::ir::{GlobalId, GlobalSpace};

use super::{PendingEdge, Translator};
use crate::values::{MemoryLocation, PointerRoot, PureOp, SsaValue};

/// Memory outside registers is remembered for at most this many words.
const MOST_REMEMBERED: usize = 192;

/// The values that registers and memory are known to hold.
#[derive(Clone, Default)]
pub struct KnownState {
    /// The registers of all frames.
    pub rows: Vec<SsaValue>,
    /// Words of memory, oldest first. For a local that is kept in registers this is all there is.
    pub memory: Vec<(MemoryLocation, SsaValue)>,
    /// Stores that nothing can have read yet.
    pub unread_stores: Vec<(MemoryLocation, SsaValue)>,
}

/// Something that holds a word.
#[derive(Clone, Copy, PartialEq)]
pub enum WordSlot {
    Row(usize),
    Memory(MemoryLocation),
}

pub fn is_in_registers(location: &MemoryLocation) -> bool {
    matches!(location.root, PointerRoot::Registers(_))
}

impl KnownState {
    pub fn get(&self, slot: WordSlot) -> Option<SsaValue> {
        match slot {
            WordSlot::Row(row) => self.rows.get(row).copied(),
            WordSlot::Memory(location) => {
                self.memory.iter().rfind(|(known, _)| *known == location).map(|&(_, value)| value)
            }
        }
    }

    pub fn set(&mut self, slot: WordSlot, value: SsaValue) {
        match slot {
            WordSlot::Row(row) => self.rows[row] = value,
            WordSlot::Memory(location) => {
                match self.memory.iter_mut().rfind(|(known, _)| *known == location) {
                    Some((_, known)) => *known = value,
                    None => self.remember(location, value),
                }
            }
        }
    }

    fn remember(&mut self, location: MemoryLocation, value: SsaValue) {
        if self.memory.len() > MOST_REMEMBERED && !is_in_registers(&location) {
            let mut outside =
                (0..self.memory.len()).filter(|&at| !is_in_registers(&self.memory[at].0));
            if let Some(oldest) = outside.next().filter(|_| outside.count() >= MOST_REMEMBERED) {
                self.memory.remove(oldest);
            }
        }
        self.memory.push((location, value));
    }

    pub fn forget(&mut self, is_lost: impl Fn(&MemoryLocation) -> bool) {
        self.memory.retain(|(location, _)| !is_lost(location));
    }

    /// Forgets what other threads may change, at a point where they may read and write memory.
    pub fn synchronize(&mut self) {
        self.forget(|location| location.root.is_common());
        self.unread_stores.clear();
    }
}

impl Translator<'_> {
    /// A value of one row or of two.
    pub(super) fn read(&mut self, state: &KnownState, rows: RegisterRows) -> SsaValue {
        let low = self.read_row(state, rows.first);
        if rows.count == 1 {
            return low;
        }
        let high = self.read_row(state, rows.first.plus(1));
        let wide = self.graph.values.pack(low, high);
        let object = self.graph.values.as_constant(wide).filter(|_| rows.first.is_constant());
        object.and_then(|bits| self.object_at(Pointer(bits))).unwrap_or(wide)
    }

    pub(super) fn read_rows(&mut self, state: &KnownState, rows: RegisterRows) -> Vec<SsaValue> {
        rows.iter().map(|register| self.read_row(state, register)).collect()
    }

    fn read_row(&mut self, state: &KnownState, register: Reg) -> SsaValue {
        if !register.is_constant() {
            return state.rows[self.row_of(register)];
        }
        let dimensions = Reg::DIMENSIONS.rows(6);
        if dimensions.contains(register) || self.frames[0].parameters.contains(register) {
            return self.graph.values.pure(PureOp::Parameter(register.index() as u32), 1, &[]);
        }
        self.graph.values.constant(self.code.device_constants[register.index()][0].into(), 1)
    }

    /// The variable that a constant is the address of, if it is one.
    fn object_at(&mut self, pointer: Pointer) -> Option<SsaValue> {
        if pointer.offset() != 0 {
            return None;
        }
        let index = pointer.object();
        let root = match pointer.region() {
            PointerRegion::Shared => PointerRoot::Shared(index as u32),
            PointerRegion::Heap
                if self.code.program.globals.get(GlobalId::new(index))?.space
                    == GlobalSpace::Constant =>
            {
                PointerRoot::Constant
            }
            PointerRegion::Heap => PointerRoot::Global(index as u32),
            PointerRegion::Nowhere
            | PointerRegion::DeviceStack
            | PointerRegion::HostStack
            | PointerRegion::Function => {
                return None;
            }
        };
        // Constant memory has one root, so its variables need something else to tell them apart.
        let name = self.graph.values.constant(index as u64, 1);
        Some(self.graph.values.pure(PureOp::Object(root), 2, &[name]))
    }

    pub(super) fn write(&mut self, state: &mut KnownState, first: Reg, value: SsaValue) {
        self.request(value);
        for row in 0..self.graph.values[value].rows {
            state.rows[self.row_of(first) + usize::from(row)] = self.graph.values.part(value, row);
        }
    }

    /// What a slot holds. A local in registers that was never written holds anything.
    pub(super) fn content(&mut self, state: &KnownState, slot: WordSlot) -> Option<SsaValue> {
        let is_unwritten = matches!(slot, WordSlot::Memory(location) if is_in_registers(&location));
        match state.get(slot) {
            None if is_unwritten => Some(self.graph.values.undefined()),
            known => known,
        }
    }

    /// Makes one edge of several, with a phi for whatever they disagree on.
    pub(super) fn merge(&mut self, mut edges: Vec<PendingEdge>, to: BlockId) -> PendingEdge {
        if edges.len() == 1 {
            return PendingEdge { to, ..edges.remove(0) };
        }

        let mut merged = PendingEdge { from: Vec::new(), ..self.edge(to, KnownState::default()) };
        merged.state.rows.clone_from(&edges[0].state.rows);
        let mut slots: Vec<_> = (0..merged.state.rows.len()).map(WordSlot::Row).collect();
        for (number, edge) in edges.iter().enumerate() {
            merged.from.extend(&edge.from);
            merged.early_exits.extend(&edge.early_exits);
            merged.phis.extend(&edge.phis);
            for (location, _) in &edge.state.memory {
                let slot = WordSlot::Memory(*location);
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
