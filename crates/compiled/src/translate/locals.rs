//! Arrays and structs that the source has in memory, and the compiler keeps in registers.

use warpscope_bytecode::LocalAllocation;
use warpscope_lang::ops::Op;

use super::Translator;
use super::state::{KnownState, WordSlot, is_in_registers};
use crate::values::{MemoryLocation, PointerRoot, PureOp, SsaValue};

/// A larger local does not fit in a thread's registers.
const LARGEST_IN_REGISTERS: u64 = 1024;
/// Outside loops, an unknown index into at most this many words is compared with each place.
const MOST_WORDS_TO_CHOOSE_FROM: u64 = 16;
/// A kernel gets at most this many such choices.
const MOST_CHOICES: u32 = 24;

impl Translator<'_> {
    pub(super) fn allocate(&mut self, state: &mut KnownState, allocation: &LocalAllocation) {
        let bytes = self.read(state, allocation.bytes.rows(2));
        let fits =
            self.graph.values.as_constant(bytes).is_some_and(|bytes| bytes <= LARGEST_IN_REGISTERS);
        let root = if fits && !self.locals_in_memory.contains(&allocation.object) {
            PointerRoot::Registers(allocation.object)
        } else {
            PointerRoot::Stack(allocation.object)
        };
        if !allocation.may_exist {
            state.forget(|location| location.root == root);
        }
        let object = self.graph.values.pure(PureOp::Object(root), 2, &[]);
        self.write(state, allocation.result, object);
    }

    pub(super) fn is_register(&self, location: &MemoryLocation) -> bool {
        is_in_registers(location) && self.graph.values.as_constant(location.base).is_some()
    }

    /// Registers hold whole words, so anything narrower has to be picked out.
    pub(super) fn read_local(&mut self, state: &KnownState, place: MemoryLocation) -> SsaValue {
        let word = self.content(state, WordSlot::Memory(whole_word(place))).unwrap_or_default();
        if place.width == 4 {
            return word;
        }
        self.graph.values.pure(PureOp::Permute(place.offset as u8 % 4), 1, &[word])
    }

    pub(super) fn write_local(
        &mut self,
        state: &mut KnownState,
        place: MemoryLocation,
        mut value: SsaValue,
    ) {
        let slot = WordSlot::Memory(whole_word(place));
        if place.width < 4 {
            let word = self.content(state, slot).unwrap_or_default();
            value =
                self.graph.values.pure(PureOp::Permute(place.offset as u8 % 4), 1, &[word, value]);
            self.request(value);
        }
        state.set(slot, value);
    }

    /// The registers that an access by an unknown index may mean, each with the test for that.
    fn candidates(&mut self, place: &MemoryLocation) -> Option<Vec<(MemoryLocation, SsaValue)>> {
        let PointerRoot::Registers(object) = place.root else { return None };
        let words = self.code.objects[object as usize].ty.size()? / 4;
        let values = &mut self.graph.values;
        let is_index = values[place.base].rows == 1 && values.as_constant(place.base).is_none();
        let is_cheap =
            words <= MOST_WORDS_TO_CHOOSE_FROM && self.size.choices_of_register < MOST_CHOICES;
        if !is_index || !is_cheap || place.width != 4 || self.loop_depth > 0 {
            return None;
        }

        self.size.choices_of_register += 1;
        let base = values.constant(0, 1);
        let candidate = |word: u64| {
            let offset = 4 * word as i64;
            let index = values.constant(offset.wrapping_sub(place.offset) as u64, 1);
            (
                MemoryLocation { base, offset, ..*place },
                values.compute(Op::Eq32, &[place.base, index]),
            )
        };
        Some((0..words).map(candidate).collect())
    }

    pub(super) fn choose_register(
        &mut self,
        state: &KnownState,
        place: &MemoryLocation,
    ) -> Option<SsaValue> {
        let mut chosen = self.graph.values.undefined();
        for (register, test) in self.candidates(place)? {
            let word = self.read_local(state, register);
            chosen = self.graph.values.compute(Op::Select32, &[test, word, chosen]);
        }
        Some(chosen)
    }

    pub(super) fn write_chosen_register(
        &mut self,
        state: &mut KnownState,
        place: &MemoryLocation,
        value: SsaValue,
    ) -> Option<()> {
        for (register, test) in self.candidates(place)? {
            let old = self.read_local(state, register);
            let new = self.graph.values.compute(Op::Select32, &[test, value, old]);
            self.request(new);
            self.write_local(state, register, new);
        }
        Some(())
    }
}

fn whole_word(place: MemoryLocation) -> MemoryLocation {
    MemoryLocation { offset: place.offset & !3, width: 4, ..place }
}
