//! Loads, stores and atomics. A load of what is known costs nothing, nor does a store that is
//! replaced before anything can read it.

use warpscope_bytecode::{Address, AtomicUpdate, IndexType, Load, Reg, Store};
use warpscope_lang::ops::Op;

use super::Translator;
use super::state::{KnownState, WordSlot, is_in_registers};
use crate::values::{LinearSum, MemoryLocation, PinnedOp, PointerRoot, PureOp, SsaValue};

impl Translator<'_> {
    pub(super) fn address(&mut self, state: &KnownState, address: &Address) -> LinearSum {
        let base = self.read(state, address.base.rows(2));
        let mut index = self.read(state, address.index.rows(address.index_type.rows()));
        let values = &mut self.graph.values;
        // An unsigned index may wrap, so in a 64-bit address its constant cannot be split off.
        if address.index_type == IndexType::Unsigned && !values[base].root.is_on_chip() {
            index = values.compute(Op::WidenU32, &[index]);
        }
        let offset = LinearSum { terms: Vec::new(), constant: address.offset.into() };
        values.sum_of(base).plus(values.sum_of(index).times(address.scale.into())).plus(offset)
    }

    /// Where an access goes, and the values that it needs to get there.
    fn locate(
        &mut self,
        state: &KnownState,
        address: &Address,
        width: u8,
    ) -> (MemoryLocation, Vec<SsaValue>) {
        let pointer = self.read(state, address.base.rows(2));
        let mut sum = self.address(state, address);
        let values = &mut self.graph.values;
        let root = values[pointer].root;
        if matches!(root, PointerRoot::Registers(_)) && address.index != Reg::ZERO {
            self.size.indexed_locals += 1;
        }

        // On the chip, a variable's own address is part of the instruction.
        let is_variable = |&(term, factor): &(SsaValue, i64)| {
            factor == 1 && root.is_on_chip() && values.as_pure(term) == Some(PureOp::Object(root))
        };
        let variable = sum.terms.iter().position(is_variable).map(|at| sum.terms.remove(at).0);
        let offset = sum.constant;
        let index = values.variable_part(sum, if variable.is_some() { 1 } else { 2 });
        let operands: Vec<_> = [index].into_iter().chain(variable).collect();
        let base = if root == PointerRoot::Constant {
            values.pure(PureOp::Banked, 1, &operands)
        } else {
            index
        };
        (MemoryLocation { root, base, offset, width }, operands)
    }

    pub(super) fn load(&mut self, state: &mut KnownState, load: &Load) {
        let (mut location, operands) = self.locate(state, &load.address, load.access.width);
        if let Some(word) = self.choose_register(state, &location) {
            return self.write(state, load.result, word);
        }
        if self.code.origin(self.pc).is_async_copy {
            // The data passes through no register, so nothing waits for this load.
            self.effect(PinnedOp::Load { location, is_volatile: true }, 0, operands);
            let nothing = self.graph.values.undefined();
            for register in load.result.rows(load.access.rows()).iter() {
                self.write(state, register, nothing);
            }
            return;
        }

        let is_volatile = load.access.is_volatile;
        let is_banked = location.root == PointerRoot::Constant && self.is_fixed_place(&operands);
        if self.code.origin(self.pc).is_read_only {
            location.root = PointerRoot::Restricted(location.base);
        }
        let words: Option<Vec<_>> = (0..location.rows())
            .map(|row| match location.word(row) {
                word if self.is_register(&word) => Some(self.read_local(state, word)),
                word if is_banked => Some(self.banked(word)),
                word => state.get(WordSlot::Memory(word)).filter(|_| !is_volatile),
            })
            .collect();
        if let Some(words) = words {
            for (row, word) in (0..).zip(words) {
                self.write(state, load.result.plus(row), word);
            }
            return;
        }

        state.unread_stores.retain(|(stored, _)| !stored.may_overlap(&location));
        let value =
            self.effect(PinnedOp::Load { location, is_volatile }, location.rows(), operands);
        self.write(state, load.result, value);
        for row in (0..location.rows()).filter(|_| !is_volatile && !is_in_registers(&location)) {
            state.set(WordSlot::Memory(location.word(row)), self.graph.values.part(value, row));
        }
    }

    /// Whether an address in constant memory is known before the launch, so that an instruction
    /// can name it as an operand.
    fn is_fixed_place(&self, operands: &[SsaValue]) -> bool {
        let values = &self.graph.values;
        values.as_constant(operands[0]).is_some()
            || values.as_pure(operands[0]) == Some(PureOp::Pack)
    }

    fn banked(&mut self, word: MemoryLocation) -> SsaValue {
        let offset = self.graph.values.constant(word.offset as u64, 1);
        self.graph.values.pure(PureOp::Banked, 1, &[word.base, offset])
    }

    pub(super) fn store(&mut self, state: &mut KnownState, store: &Store) {
        let (location, mut operands) = self.locate(state, &store.address, store.access.width);
        let words = self.read_rows(state, store.value.rows(store.access.rows()));
        if self.is_register(&location) {
            for (row, word) in (0..).zip(words) {
                self.write_local(state, location.word(row), word);
            }
            return;
        }
        if self.write_chosen_register(state, &location, words[0]).is_some() {
            return;
        }

        let is_volatile = store.access.is_volatile || self.code.origin(self.pc).is_async_copy;
        let earlier = state.unread_stores.iter().position(|(stored, _)| *stored == location);
        let replaces = earlier.filter(|_| !is_volatile).map(|at| state.unread_stores.remove(at).1);
        operands.extend(&words);
        let stored = self.effect(PinnedOp::Store { location, is_volatile, replaces }, 0, operands);

        state.forget(|known| known.may_overlap(&location));
        if is_volatile || is_in_registers(&location) {
            return;
        }
        state.unread_stores.push((location, stored));
        // A narrow store drops bits that its register still has.
        for (row, word) in (0..).zip(words).filter(|_| location.width >= 4) {
            state.set(WordSlot::Memory(location.word(row)), word);
        }
    }

    pub(super) fn update(&mut self, state: &mut KnownState, update: &AtomicUpdate) {
        let (location, address) = self.locate(state, &Address::at(update.pointer), update.width);
        let mut operands = Vec::new();
        for operand in [update.value, update.expected] {
            operands.push(self.read(state, operand.rows(location.rows().into())));
        }
        operands.extend(address);
        state.forget(|known| known.may_overlap(&location));
        state.unread_stores.clear();
        let old = self.effect(
            PinnedOp::Update { location, atomic: update.atomic },
            location.rows(),
            operands,
        );
        self.write(state, update.result, old);
    }
}
