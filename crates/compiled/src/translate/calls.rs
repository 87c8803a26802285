//! Kernels and calls. Everything is inlined unless it is recursive, is called through a pointer, or
//! is marked `__noinline__`.

use warpscope_bytecode::pointer::{Pointer, PointerRegion};
use warpscope_bytecode::{FunctionCode, Pc, Processor, Reg, RegisterRows, shape};
use warpscope_lang::ir::{FunctionId, Local, Side};

use super::state::KnownState;
use super::{PendingEdge, RETURN, Translator};
use crate::values::{PinnedOp, PointerRoot, PureOp};

const DEEPEST_INLINING: usize = 24;

/// A function that is being translated, by itself or inlined into its caller.
pub struct InlinedFrame {
    function: FunctionId,
    /// The place of the function's first register in the state.
    base: usize,
    /// The user's call that led to the function.
    called_at: Pc,
    /// A kernel's arguments, among the constants.
    pub parameters: RegisterRows,
}

impl<'a> Translator<'a> {
    pub(super) fn row_of(&self, register: Reg) -> usize {
        self.frames[self.frames.len() - 1].base + register.index()
    }

    /// The innermost instruction that the user wrote: built-in code counts as its caller.
    pub(super) fn user_pc(&self) -> Pc {
        let caller = self.frames.last().filter(|_| self.code.span(self.pc).is_builtin());
        caller.map_or(self.pc, |frame| frame.called_at)
    }

    /// Each of a function's parameters, with its first register.
    fn parameters(
        &self,
        id: FunctionId,
        first: Reg,
    ) -> impl Iterator<Item = (Reg, &'a Local)> + use<'a> {
        let function = &self.code.program.functions[id];
        let mut next = first;
        function.parameters().iter().map(move |parameter| {
            let register = next;
            next = next.plus(shape::rows(&parameter.ty));
            (register, parameter)
        })
    }

    /// Translates a kernel, and then the functions that it calls without inlining them.
    pub(super) fn kernel(&mut self, id: FunctionId) {
        let Some(kernel) = self.code.function(id, Processor::Device) else { return };
        let mut parameters = Reg::constant(kernel.parameters).rows(0);
        for (register, parameter) in self.parameters(id, parameters.first) {
            parameters.count += shape::rows(&parameter.ty);
            self.find_roots(register, parameter);
        }
        self.frames.push(InlinedFrame {
            function: id,
            base: 0,
            called_at: kernel.entry,
            parameters,
        });
        let prologue = self.graph.values.pinned(PinnedOp::Prologue, 0, Vec::new());
        let entry = self.edge(self.block_at(kernel.entry), KnownState::default());
        self.function(kernel, PendingEdge { phis: vec![prologue], ..entry });

        let mut done = 0;
        while let Some(&id) = self.outlined.get(done) {
            done += 1;
            let Some(function) = self.code.function(id, Processor::Device) else { continue };
            let values = &mut self.graph.values;
            let rows: Vec<_> = (0..function.rows)
                .map(|_| values.pinned(PinnedOp::Opaque, 1, Vec::new()))
                .collect();
            let state = KnownState { rows: rows.clone(), ..KnownState::default() };
            let entry = self.edge(self.block_at(function.entry), state);
            self.frames[0].function = id;
            self.function(function, PendingEdge { from: Vec::new(), phis: rows, ..entry });
        }
    }

    /// Notes what the pointers in a kernel's argument lead to.
    fn find_roots(&mut self, first: Reg, parameter: &Local) {
        let values = &mut self.graph.values;
        for register in first.rows(shape::rows(&parameter.ty)).iter() {
            let row = values.pure(PureOp::Parameter(register.index() as u32), 1, &[]);
            values.definition_mut(row).root = match parameter.ty.arithmetic() {
                Some(_) => PointerRoot::Unknown,
                None if parameter.is_restrict => PointerRoot::Restricted(row),
                None if shape::in_registers(&parameter.ty) => PointerRoot::AnyGlobal,
                // A large struct is passed by its address in the constant bank.
                None => PointerRoot::Constant,
            };
        }
    }

    /// Gives the edges by which the function in the last frame returns.
    fn function(&mut self, function: &FunctionCode, mut entry: PendingEdge) -> Vec<PendingEdge> {
        let end = self.row_of(Reg(function.rows)).max(entry.state.rows.len());
        entry.state.rows.resize(end, self.graph.values.undefined());
        let blocks = entry.to..=self.block_at(function.end - 1);
        let mut leaving = self.walk(blocks, entry, false);
        leaving.retain(|edge| edge.to == RETURN);
        leaving
    }

    pub(super) fn call(
        &mut self,
        function: Reg,
        result: RegisterRows,
        arguments: RegisterRows,
        mut state: KnownState,
    ) -> Vec<PendingEdge> {
        let after = self.block_at(self.pc + 1);
        let pointer = self.read(&state, function.rows(2));
        let pointer = self.graph.values.as_constant(pointer).map(Pointer);
        let id = pointer
            .filter(|pointer| pointer.region() == PointerRegion::Function)
            .map(Pointer::function);
        let Some((id, callee)) = id.and_then(|id| Some((id, self.inlinable(id)?))) else {
            self.outline(id);
            // A struct that is returned in memory is passed by its address.
            let place = self.read_rows(&state, result);
            self.call_outside(self.code.instruction(self.pc), &mut state);
            if let Some(call) = self.node().requests.last().map(|request| request.value) {
                self.graph.values.definition_mut(call).operands.extend(place);
            }
            self.node().pauses = true;
            return vec![self.edge(after, state)];
        };

        for (register, _) in
            self.parameters(id, arguments.first).filter(|(_, parameter)| parameter.is_restrict)
        {
            self.restrict(register, &mut state);
        }

        let caller_rows = state.rows.len();
        let base = self.row_of(result.first);
        self.frames.push(InlinedFrame {
            function: id,
            base,
            called_at: self.user_pc(),
            parameters: Reg(0).rows(0),
        });
        let mut returns = self.function(callee, self.edge(self.block_at(callee.entry), state));
        self.frames.pop();

        for edge in &mut returns {
            edge.to = after;
            edge.state.rows.truncate(base + result.count as usize);
            edge.state.rows.resize(caller_rows, self.graph.values.undefined());
        }
        returns
    }

    fn inlinable(&self, id: FunctionId) -> Option<&'a FunctionCode> {
        let function = self.code.function(id, Processor::Device)?;
        let source = &self.code.program.functions[id];
        let is_recursive = self.frames.iter().any(|frame| frame.function == id);
        let has_room = self.frames.len() < DEEPEST_INLINING && self.has_time();
        let is_refused = source.tuning.is_noinline || source.side == Side::Kernel;
        (has_room && !is_recursive && !is_refused).then_some(function)
    }

    /// Asks for a function to be translated by itself. An unknown one may be any.
    fn outline(&mut self, callee: Option<FunctionId>) {
        let indices = callee.map_or(0..self.code.functions.len(), |id| id.index()..id.index() + 1);
        let candidates = indices.map(FunctionId::new);
        for id in candidates.filter(|&id| self.code.function(id, Processor::Device).is_some()) {
            if self.code.program.functions[id].side != Side::Kernel && !self.outlined.contains(&id)
            {
                self.outlined.push(id);
            }
        }
    }

    /// Makes a pointer into global memory the only way there, as `__restrict__` promises.
    fn restrict(&mut self, register: Reg, state: &mut KnownState) {
        let pointer = self.read(state, register.rows(2));
        if matches!(self.graph.values[pointer].root, PointerRoot::AnyGlobal | PointerRoot::Unknown)
        {
            let restricted = self.graph.values.pinned(PinnedOp::Opaque, 2, vec![pointer]);
            self.graph.values.definition_mut(restricted).root = PointerRoot::Restricted(restricted);
            state.synchronize();
            self.write(state, register, restricted);
        }
    }
}
