//! What the compiler makes of each line of a kernel.

use serde::{Deserialize, Serialize};
use warpscope_compiled::{Kernel, NodeId, Operation, OperationAction, Pipe};
use warpscope_lang::ir::FunctionId;
use warpscope_lang::source::FileId;
use warpscope_sim::code::{Code, Instruction, Pc, SiteKind};
use warpscope_sim::explain::{count, listed};
use warpscope_sim::sorted;

use crate::view::data;

data! {
    /// What the compiler makes of one line.
    pub struct LineRemarks {
        pub file: String,
        pub line: u32,
        pub text: String,
        /// The instructions in the compiled code, with every copy that unrolling makes.
        pub instructions: u32,
        pub remarks: Vec<String>,
    }
}

/// A line's text is cut off after this many characters.
const LONGEST_TEXT: usize = 80;

pub fn remarks(code: &Code, function: FunctionId, register_limit: Option<u32>) -> Vec<LineRemarks> {
    let kernel = warpscope_compiled::compile(code, function, register_limit);
    let line_of = |pc: Pc| (code.span(pc).file, code.line(pc));
    let operations: Vec<_> = kernel.regions.iter().flat_map(|region| &region.operations).collect();
    let source = source_instructions(&kernel, code);

    let mut lines = sorted(source.iter().map(|&pc| line_of(pc)));
    lines.dedup();
    let of_line = |(file, line): (FileId, u32)| {
        let own: Vec<_> =
            operations.iter().copied().filter(|own| line_of(own.user_pc) == (file, line)).collect();
        let pcs = || source.iter().copied().filter(|&pc| line_of(pc) == (file, line));
        let mut remarks: Vec<_> = pcs().filter_map(|pc| of_control(pc, &kernel, code)).collect();
        remarks.extend(pcs().filter_map(|pc| of_access(pc, &operations, code)));
        remarks.extend(of_arithmetic(&own));
        remarks.dedup();

        let file = code.sources.file(file);
        let text = file.text.lines().nth(line as usize - 1).unwrap_or_default().trim();
        LineRemarks {
            file: file.name.clone(),
            line,
            text: text.chars().take(LONGEST_TEXT).collect(),
            instructions: own.iter().map(|own| u32::from(own.cost.instructions)).sum(),
            remarks,
        }
    };
    lines
        .into_iter()
        .map(of_line)
        .filter(|line| line.instructions > 0 || !line.remarks.is_empty())
        .collect()
}

/// The instructions of the user's own source that a compiled kernel was made of, in order.
fn source_instructions(kernel: &Kernel, code: &Code) -> Vec<Pc> {
    let blocks = kernel.nodes.iter().map(|node| code.flow.block(node.block));
    let mut ranges = sorted(blocks.map(|block| (block.start, block.end)));
    ranges.dedup();
    let instructions = ranges.into_iter().flat_map(|(start, end)| start..end);
    instructions.filter(|&pc| !code.span(pc).is_builtin()).collect()
}

/// How a loop is unrolled, or that a branch is gone.
fn of_control(pc: Pc, kernel: &Kernel, code: &Code) -> Option<String> {
    let block = code.flow.block_of(pc);
    let copies = || (0..kernel.nodes.len()).filter(|&node| kernel.nodes[node].block == block);
    if let Some(repeated) = code.flow.loop_closed_by(pc, code) {
        let is_header = |node: &&NodeId| kernel.nodes[node.index()].block == repeated.header;
        let outside = kernel.nodes.iter().filter(|node| !repeated.contains(node.block));
        let entries = outside.flat_map(|node| &node.successors).filter(is_header).count().max(1);
        let goes_back = copies()
            .any(|node| kernel.nodes[node].successors.iter().any(|next| next.index() <= node));
        let times = copies().count() / entries;
        return Some(if !goes_back {
            format!("loop unrolled fully, into {}", count(times.max(1) as u64, "round"))
        } else if times > 1 {
            format!("loop unrolled {times} times")
        } else {
            "stays a loop".into()
        });
    }

    let origin = code.origin(pc);
    let site = origin.site.filter(|_| origin.decides.is_some())?;
    if code.site(site).kind != SiteKind::If {
        return None;
    }
    let guards = |node: usize| {
        let mut successors = kernel.nodes[node].successors.iter();
        successors.any(|&next| kernel.nodes[next.index()].guard != next)
    };
    copies().any(guards).then(|| "predicates instead of a branch".into())
}

fn of_access(pc: Pc, operations: &[&Operation], code: &Code) -> Option<String> {
    let is_access = matches!(code.instruction(pc), Instruction::Load(_) | Instruction::Store(_));
    let own: Vec<_> = operations
        .iter()
        .filter(|own| own.user_pc == pc)
        .filter_map(|own| match own.action {
            OperationAction::Load { width } => Some(("load", width)),
            OperationAction::Store { width } => Some(("store", width)),
            OperationAction::Update { width, .. } => Some(("atomic", width)),
            _ => None,
        })
        .collect();
    let text = code.quote(pc);
    if own.is_empty() {
        let is_indexed = is_access && code.origin(pc).array.is_some();
        return is_indexed.then(|| format!("`{text}`: needs no access of its own"));
    }
    let kinds = sorted(own);
    let part = |alike: &[(&str, u8)]| {
        let (kind, width) = alike[0];
        format!("{} of {}", count(alike.len() as u64, kind), count(width, "byte"))
    };
    let parts: Vec<_> = kinds.chunk_by(PartialEq::eq).map(part).collect();
    Some(format!("`{text}`: {}", listed(&parts)))
}

/// A kind of operation: its name, and how to tell one.
type OperationKind<'a> = (&'a str, &'a dyn Fn(&Operation) -> bool);

fn of_arithmetic(operations: &[&Operation]) -> Vec<String> {
    let uses = |own: &Operation, pipe: Pipe| own.cost.pipes[pipe as usize] > 0;
    let kinds: [OperationKind; 6] = [
        ("fused multiply-add", &|own| own.cost.flops == 2 && own.cost.instructions == 1),
        ("double operation", &|own| uses(own, Pipe::Double)),
        ("special function", &|own| uses(own, Pipe::Special)),
        ("shuffle", &|own| own.action == OperationAction::Shuffle),
        ("register spill", &|own| own.action == OperationAction::Spill),
        ("reload", &|own| own.action == OperationAction::Reload),
    ];
    let remark = |(name, is_one): OperationKind| {
        let number = operations.iter().filter(|own| is_one(own)).count() as u64;
        (number > 0).then(|| count(number, name))
    };
    kinds.into_iter().filter_map(remark).collect()
}
