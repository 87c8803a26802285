//! Indices that run from one row of an array into another.

use super::access::MemoryOperation;
use super::execute::Execution;
use crate::code::{IndexType, Subscript};
use crate::exec::lanes_where;
use crate::explain::PastRow;
use crate::finding::FindingKind;
use crate::gpu::WARP_SIZE;
use crate::lanes;
use crate::memory::Pointer;

impl Execution<'_, '_> {
    /// This comes before the access, which may load into the register of an index.
    #[inline(always)]
    pub fn check_rows(&mut self, operation: MemoryOperation) {
        let code = self.context.code;
        let mask = self.mask;
        let Some(subscripts) = &code.origin(self.pc()).subscripts else { return };
        for subscript in subscripts.iter() {
            let registers = self.registers();
            let indices = registers.row(subscript.index);
            let outside = lanes_where::<WARP_SIZE>(|lane| indices[lane] >= subscript.length) & mask;
            if outside != 0 {
                self.report_past_row(operation, subscript, outside);
            }
        }
    }

    /// Lanes that leave the whole array are out of bounds instead.
    #[cold]
    fn report_past_row(&mut self, operation: MemoryOperation, subscript: &Subscript, outside: u32) {
        let code = self.context.code;
        let pc = self.user_pc;
        let width = operation.access().width;
        let mut halves = [[0; WARP_SIZE]; 2];
        self.registers().addresses(&operation.address(), outside, &mut halves);
        let pointer_of = |lane: usize| Pointer::of_words(&halves.each_ref().map(|half| half[lane]));
        let mut inside = 0;
        for lane in lanes(outside) {
            let is_legal = self.view().range(pointer_of(lane), width.into(), lane, false).is_ok();
            inside |= u32::from(is_legal) << lane;
        }
        let Some(lane) = lanes(inside).next() else { return };

        let bits = self.registers().lane(subscript.index, subscript.index_type.rows(), lane);
        let index = if subscript.index_type == IndexType::Wide {
            bits as i64
        } else {
            (bits as i32).into()
        };
        let pointer = pointer_of(lane);
        let object = self.view().describe(code, pointer);
        let past_row = PastRow { code, pc, index, length: subscript.length, pointer, object };
        self.fault(FindingKind::PastRow, &[pc], inside, &|who| past_row.explain(who));
    }
}
