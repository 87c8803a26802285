//! What to add to the sentence of a step whose statement does more than its text suggests.

use warpscope_lang::intrinsic::{Collective, DeviceCall, LibraryFunction};
use warpscope_sim::code::analysis::{callee, reachable_instructions};
use warpscope_sim::code::{Instruction, Pc};
use warpscope_sim::explain::grouped;

use super::frame::Scene;

impl Scene<'_> {
    pub fn hardware_note(&self) -> Option<String> {
        let code = self.code;
        let is_in_statement = |&pc: &Pc| {
            code.origins.get(pc as usize).is_some_and(|origin| origin.site == Some(self.step.site))
        };
        let mut instructions = Vec::new();
        for pc in (self.step.pc..).take_while(is_in_statement) {
            instructions.push(pc);
            let Instruction::Call { function, .. } = *code.instruction(pc) else { continue };
            match callee(code, function) {
                Some(callee) if code.program.functions[callee].span.is_builtin() => {
                    instructions.extend(reachable_instructions(code, callee));
                }
                // What follows a call of the user's own function belongs to a later step.
                Some(_) => break,
                None => return self.note_on_split_call(),
            }
        }
        instructions.into_iter().find_map(|pc| self.note_on(code.instruction(pc)))
    }

    fn note_on_split_call(&self) -> Option<String> {
        let after = self.trace.steps.get(self.index + 1)?;
        let paths = after.paths_of(self.step.mask);
        let effect = "so the warp splits and runs them one after another";
        (paths > 1).then(|| format!("The call leads to {paths} different functions, {effect}."))
    }

    fn note_on(&self, instruction: &Instruction) -> Option<String> {
        let note = match *instruction {
            Instruction::Exchange(exchange)
                if matches!(exchange.collective, Collective::Multiply(_)) =>
            {
                let variables = self.fragment_variables();
                let (_, shape) = variables.first()?;
                let products = grouped((shape.m * shape.n * shape.k) as u64);
                return Some(format!(
                    "A tensor core does the {products} multiply-adds, \
                     from the elements that all lanes hold."
                ));
            }
            Instruction::Launch { .. } => {
                "Each lane here launches a grid of its own, and does not wait for it."
            }
            Instruction::Library { call, .. } => match self.code.calls[call as usize].function {
                LibraryFunction::Device(DeviceCall::StartCopy) => {
                    "That only starts the copy: its bytes have no value until they are waited for."
                }
                _ => return None,
            },
            _ => return None,
        };
        Some(note.into())
    }
}
