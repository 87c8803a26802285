//! Bytecode as text, for tests and for finding out what lowering made of a program.

use warpscope_lang::ir::FunctionId;

use crate::{AccessMode, Address, Code, Instruction, OperandRole, Processor, Reg, RegisterRows};

impl Code {
    /// A function's instructions, each with its place in the function and its source line.
    pub fn disassemble(&self, id: FunctionId, processor: Processor) -> Option<String> {
        let function = self.function(id, processor)?;
        let mut text = format!("{}:\n", self.program.functions[id].name);
        for pc in function.entry..function.end {
            let mut instruction = *self.instruction(pc);
            if let Some(target) = instruction.target_mut() {
                *target -= function.entry;
            }
            let place = pc - function.entry;
            text += &format!("{place:4}  {:48} line {}\n", self.spell(&instruction), self.line(pc));
        }
        Some(text)
    }

    fn spell(&self, instruction: &Instruction) -> String {
        let mut result = String::new();
        let mut operands = Vec::new();
        instruction.for_each_operand(|role, rows| match role {
            OperandRole::Result => result = format!("{} = ", spell_rows(rows)),
            OperandRole::Input
            | OperandRole::Pointer
            | OperandRole::Condition
            | OperandRole::Combined
            | OperandRole::Passed => {
                operands.push(spell_rows(rows));
            }
        });
        let operands = operands.join(", ");
        let action = match instruction {
            Instruction::Compute(computation) => format!("{:?} {operands}", computation.op),
            Instruction::Divide(computation) => format!("checked {:?} {operands}", computation.op),
            Instruction::Math { function, .. } => format!("{function:?} {operands}"),
            Instruction::Locate { address, .. } => format!("locate {}", spell_address(address)),
            Instruction::Load(load) => {
                format!("load{} {}", spell_access(load.access), spell_address(&load.address))
            }
            Instruction::Store(store) => {
                let value = spell_rows(store.value.rows(store.access.rows()));
                let address = spell_address(&store.address);
                format!("store{} {address}, {value}", spell_access(store.access))
            }
            Instruction::Update(update) => format!("atomic {:?} {operands}", update.atomic),
            Instruction::Fence(scope) => format!("fence {scope:?}"),
            Instruction::Branch { comparison, target, .. } => {
                format!("if {comparison:?} {operands} go to {target}")
            }
            Instruction::Jump { target } => format!("go to {target}"),
            Instruction::Switch { .. } => format!("switch {operands}"),
            Instruction::Call { .. } => format!("call {operands}"),
            Instruction::Return => "return".into(),
            Instruction::Exit => "exit".into(),
            Instruction::Arrive { .. } => format!("arrive {operands}"),
            Instruction::Depart { barrier, .. } => format!("depart {barrier:?}"),
            Instruction::Exchange(exchange) => format!("{:?} {operands}", exchange.collective),
            Instruction::Library { call, .. } => {
                format!("{:?} {operands}", self.calls[*call as usize].function)
            }
            Instruction::Launch { .. } => format!("launch {operands}"),
            Instruction::Allocate(allocation) => {
                format!("allocate {}", self.objects[allocation.object as usize].name)
            }
            Instruction::Undefine { .. } => "undefined".into(),
            Instruction::ThreadIndex { axis, .. } => format!("thread index {axis}"),
            Instruction::BlockIndex { axis, .. } => format!("block index {axis}"),
            Instruction::ActiveMask { .. } => "active mask".into(),
            Instruction::Clock { .. } => "clock".into(),
        };
        result + &action
    }
}

/// `r4` or `c4`, and `r4:2` for a pair.
fn spell_rows(RegisterRows { first, count }: RegisterRows) -> String {
    let bank = if first.is_constant() { 'c' } else { 'r' };
    let width = if count == 1 { String::new() } else { format!(":{count}") };
    format!("{bank}{}{width}", first.index())
}

fn spell_address(address: &Address) -> String {
    let mut text = spell_rows(address.base.rows(2));
    if address.index != Reg::ZERO {
        let index = spell_rows(address.index.rows(address.index_type.rows()));
        text += &format!(" + {index} * {}", address.scale);
    }
    if address.offset != 0 {
        text += &format!(" + {}", address.offset);
    }
    format!("[{text}]")
}

fn spell_access(access: AccessMode) -> String {
    let volatile = if access.is_volatile { ".volatile" } else { "" };
    format!(".{}{volatile}", access.width)
}
