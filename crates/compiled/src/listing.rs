//! A compiled kernel as text, for tests and for comparing with `cuobjdump -sass`.

use warpscope_bytecode::Code;

use crate::{Kernel, Operation, OperationAction};

impl Kernel {
    /// A row for each region. Each operation is a word, with `*N` for several alike in a row:
    /// `op` or `op(instructions)`, an access with its width, or what else it does. A `!` tells
    /// that it first waits for memory, and a `?` that it is predicated.
    pub fn listing(&self, code: &Code) -> String {
        let mut text = format!("{} registers\n", self.registers);
        for region in self.regions.iter().filter(|region| !region.operations.is_empty()) {
            let words: Vec<_> =
                region.operations.iter().map(|operation| self.word(operation)).collect();
            let runs = words.chunk_by(|left, right| left == right).map(|run| match run {
                [single] => single.clone(),
                _ => format!("{}*{}", run[0], run.len()),
            });
            let last = &region.operations[region.operations.len() - 1];
            text += &format!(
                "to line {}: {}\n",
                code.line(last.user_pc),
                runs.collect::<Vec<_>>().join(" ")
            );
        }
        text
    }

    fn word(&self, operation: &Operation) -> String {
        let name = match operation.action {
            OperationAction::Compute if operation.cost.instructions == 1 => "op".into(),
            OperationAction::Compute => format!("op({})", operation.cost.instructions),
            OperationAction::Load { width } => format!("load{width}"),
            OperationAction::Store { width } => format!("store{width}"),
            OperationAction::Update { style, .. } => format!("atomic({style:?})"),
            OperationAction::Spill => "spill".into(),
            OperationAction::Reload => "reload".into(),
            OperationAction::Shuffle => "shuffle".into(),
            OperationAction::Fence(_) => "fence".into(),
            OperationAction::Copies(step) => format!("copies({step:?})"),
            OperationAction::Clock => "clock".into(),
            OperationAction::Call => "call".into(),
            OperationAction::Branch => "branch".into(),
            OperationAction::Arrive => "barrier".into(),
            OperationAction::Exit => "exit".into(),
        };
        let wait = if operation.awaits != 0 { "!" } else { "" };
        let predicate =
            if self.nodes[operation.node.index()].guard != operation.node { "?" } else { "" };
        format!("{wait}{predicate}{name}")
    }
}
