//! A compiled kernel as text, for tests and for comparing with `cuobjdump -sass`.

use warpscope_bytecode::Code;

use crate::{Action, Kernel, Operation};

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
            Action::Compute if operation.cost.instructions == 1 => "op".into(),
            Action::Compute => format!("op({})", operation.cost.instructions),
            Action::Load { width } => format!("load{width}"),
            Action::Store { width } => format!("store{width}"),
            Action::Update { style, .. } => format!("atomic({style:?})"),
            Action::Spill => "spill".into(),
            Action::Reload => "reload".into(),
            Action::Shuffle => "shuffle".into(),
            Action::Fence(_) => "fence".into(),
            Action::Copies(step) => format!("copies({step:?})"),
            Action::Clock => "clock".into(),
            Action::Call => "call".into(),
            Action::Branch => "branch".into(),
            Action::Arrive => "barrier".into(),
            Action::Exit => "exit".into(),
        };
        let wait = if operation.awaits != 0 { "!" } else { "" };
        let predicate =
            if self.nodes[operation.node.index()].guard != operation.node { "?" } else { "" };
        format!("{wait}{predicate}{name}")
    }
}
