//! The calls by which built-in headers ask for what hardware does in one instruction, or in none.

use warpscope_bytecode::Instruction;
use warpscope_lang::intrinsic::DeviceCall;

use super::Translator;
use super::state::KnownState;
use crate::CopyStep;
use crate::values::PinnedOp;

impl Translator<'_> {
    pub(super) fn device_call(
        &mut self,
        function: DeviceCall,
        instruction: &Instruction,
        state: &mut KnownState,
    ) {
        match function {
            DeviceCall::StartCopy => {}
            DeviceCall::CommitCopies => self.copy_step(CopyStep::Commit, state),
            DeviceCall::AwaitCopies => {
                let kept = instruction.uses().first().map(|&rows| self.read(state, rows));
                let step = match kept.and_then(|kept| self.graph.values.as_constant(kept)) {
                    Some(kept) => CopyStep::AwaitAllBut(kept.try_into().unwrap_or(u8::MAX)),
                    None => CopyStep::AwaitOldest,
                };
                self.copy_step(step, state);
            }
            DeviceCall::AwaitCopiesOf => {
                self.copy_step(CopyStep::Commit, state);
                self.copy_step(CopyStep::AwaitAllBut(0), state);
            }
            // The texture unit does these as part of the load between them.
            DeviceCall::LocateTexel | DeviceCall::Sample => {
                self.effect_on_registers(PinnedOp::Opaque, instruction, state)
            }
            DeviceCall::SmNumber
            | DeviceCall::SmCount
            | DeviceCall::DynamicSharedBytes
            | DeviceCall::WarpSlot => self.effect_on_registers(PinnedOp::Vote, instruction, state),
            DeviceCall::Nanoseconds => {
                self.effect_on_registers(PinnedOp::Clock, instruction, state)
            }
            DeviceCall::CreateStream | DeviceCall::LastError => {
                self.call_outside(instruction, state)
            }
        }
    }

    fn copy_step(&mut self, step: CopyStep, state: &mut KnownState) {
        state.synchronize();
        self.effect(PinnedOp::Copies(step), 0, Vec::new());
    }
}
