//! Functions: their frames, and calls between them.

use std::collections::HashMap;

use typed_index_collections::{TiVec, ti_vec};
use warpscope_lang::intrinsic::Intrinsic;
use warpscope_lang::ir::{self, Expr, ExprKind, FunctionId, LabelId, LocalId, Side, Stmt};
use warpscope_sim::memory::{Pointer, PointerRegion};

use super::address::AddressSpace;
use super::place::ShaderPlace;
use super::statement::SkipTarget;
use super::value::{ShaderValue, WgslType, bare, call};
use super::writer::{EXITED, GuardedWriter, SkipPoint};
use super::{Result, ShaderTranslation};

/// The translation of one function.
pub struct FunctionTranslator<'m, 'a> {
    pub module: &'m mut ShaderTranslation<'a>,
    pub source: &'a ir::Function,
    pub out: GuardedWriter,
    /// The declarations of variables. They stand at the top of the function, because guards come
    /// and go between their uses.
    variables: Vec<String>,
    pub locals: TiVec<LocalId, Option<ShaderPlace>>,
    /// Where the pointers that are never reassigned lead.
    pub spaces: TiVec<LocalId, AddressSpace>,
    /// The locals that are the same in every thread of the block.
    pub uniform: TiVec<LocalId, bool>,
    /// Where `return` skips to, if the function has a barrier in it.
    pub end: Option<SkipPoint>,
    pub breaks: Vec<SkipTarget>,
    pub continues: Vec<SkipTarget>,
    pub labels: HashMap<LabelId, SkipPoint>,
    /// The places of the updates under way, innermost last.
    pub assigned: Vec<ShaderPlace>,
    /// The current statement has a barrier in it, which temporaries must outlive.
    pub is_split: bool,
    /// Global memory may have been used since the last barrier. Ordering it is slow, so a barrier
    /// does that only when this is set.
    pub needs_storage_barrier: bool,
}

/// A name that WGSL does not reserve, and that no other thing in the shader has.
pub fn identifier(name: &str, number: impl std::fmt::Display) -> String {
    let name: String = name.chars().filter(|&letter| is_in_identifier(letter)).collect();
    let name = name.trim_start_matches(|letter: char| !letter.is_ascii_alphabetic());
    format!("{}_{number}", if name.is_empty() { "unnamed" } else { name })
}

pub fn is_in_identifier(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

impl ShaderTranslation<'_> {
    /// Translates a function if that has not been done, and gives its name.
    pub(super) fn function(&mut self, id: FunctionId) -> Result<String> {
        const MAX_FUNCTIONS: usize = 500;
        let source = &self.code.program.functions[id];
        match self.names.get(&id) {
            Some(Some(name)) => return Ok(name.clone()),
            Some(None) => return self.refuse("WebGPU has no recursion", "write it as a loop"),
            None if self.names.len() == MAX_FUNCTIONS => {
                return self
                    .refuse("this kernel calls too many functions for a shader", "split it");
            }
            None => _ = self.names.insert(id, None),
        }

        let name = identifier(&source.name, format!("f{}", id.index()));
        let caller_span = self.span;
        let end = match self.synchronizes(id) {
            true if source.side == Side::Kernel => Some(EXITED),
            true => Some(self.fresh_point()),
            false => None,
        };
        let body = FunctionTranslator {
            module: self,
            source,
            out: GuardedWriter::default(),
            variables: Vec::new(),
            locals: ti_vec![None; source.locals.len()],
            uniform: ti_vec![false; source.locals.len()],
            spaces: ti_vec![AddressSpace::Any; source.locals.len()],
            end,
            breaks: Vec::new(),
            continues: Vec::new(),
            labels: HashMap::new(),
            assigned: Vec::new(),
            is_split: false,
            needs_storage_barrier: source.side != Side::Kernel,
        };
        let text = body.translate(&name)?;

        self.functions.push(text);
        self.names.insert(id, Some(name.clone()));
        self.span = caller_span;
        Ok(name)
    }

    /// Whether a function has a barrier or a warp operation in it, or calls one that does.
    fn synchronizes(&mut self, id: FunctionId) -> bool {
        if !self.synchronizing.contains_key(&id) {
            self.synchronizing.insert(id, false);
            let body = self.code.program.functions[id].body.as_ref();
            let found = body.is_some_and(|body| self.has_barrier(body));
            self.synchronizing.insert(id, found);
        }
        self.synchronizing[&id]
    }

    pub(super) fn has_barrier(&mut self, stmt: &Stmt) -> bool {
        let (expressions, statements) = stmt.parts();
        expressions.into_iter().any(|expr| self.waits_in(expr))
            || statements.into_iter().any(|inner| self.has_barrier(inner))
    }

    /// Whether evaluating an expression reaches a barrier or a warp operation.
    pub(super) fn waits_in(&mut self, expr: &Expr) -> bool {
        let module = std::cell::RefCell::new(self);
        expr.any(&|part| match part.kind {
            ExprKind::Function(id) => module.borrow_mut().synchronizes(id),
            ExprKind::Intrinsic(intrinsic, _) => {
                matches!(
                    intrinsic,
                    Intrinsic::Barrier(_) | Intrinsic::Collective(_) | Intrinsic::ActiveMask
                )
            }
            _ => false,
        })
    }
}

impl FunctionTranslator<'_, '_> {
    fn translate(mut self, name: &str) -> Result<String> {
        let source = self.source;
        let own_end = self.end.filter(|&end| end != EXITED);
        // The caller's skipping threads come through here too, on their way to one of its points.
        let inherited = own_end.map(|_| self.module.fresh_point());
        if let Some(point) = inherited {
            self.out.expect(point);
        }

        let parameters = self.parameters()?.join(", ");
        let result = (!source.result.is_void()).then(|| WgslType::of(&source.result));
        if let Some(ty) = result
            && self.end.is_some()
        {
            self.variable("result".into(), ty);
        }

        if let Some(body) = &source.body {
            self.statement(body)?;
        }
        if let Some(end) = own_end {
            self.out.resume(end);
        }
        if self.out.finish().iter().any(|&point| point != EXITED && Some(point) != inherited) {
            return self.refuse_jump();
        }
        if let Some(ty) = result {
            self.final_return(ty);
        }

        let result = result.map_or(String::new(), |ty| format!(" -> {ty}"));
        let variables = self.variables.concat();
        Ok(format!("fn {name}({parameters}){result} {{\n{variables}{}}}\n", self.out.text))
    }

    /// Gives each parameter its place, and lists their declarations. WGSL's parameters are
    /// constant, so one that the function may change is copied to a variable.
    fn parameters(&mut self) -> Result<Vec<String>> {
        let source = self.source;
        let mut parameters = Vec::new();
        for (id, local) in source.parameters().iter_enumerated() {
            let ty = WgslType::of(&local.ty);
            let mut given = identifier(&local.name, id.index());
            if local.reassigned || local.address_taken {
                given += "_given";
                let place = self.local(id);
                self.write(&place, &local.ty, ShaderValue::new(&given, ty))?;
            } else {
                self.locals[id] = Some(ShaderPlace::variable(given.clone(), ty));
                if source.side == Side::Kernel {
                    self.spaces[id] = AddressSpace::Global;
                    self.uniform[id] = true;
                }
            }
            parameters.push(format!("{given}: {ty}"));
        }
        Ok(parameters)
    }

    /// Ends a function that has a result, since WGSL wants a `return` on every path.
    fn final_return(&mut self, ty: WgslType) {
        let last_line = self.out.text.lines().last();
        let has_returned = last_line.is_some_and(|line| line.starts_with("    return"));
        match self.end {
            Some(_) => self.out.for_all("return result;"),
            None if !has_returned => self.out.for_all(&format!("return {ty}();")),
            None => {}
        }
    }

    /// Where a local lives. It gets its place on first use.
    pub fn local(&mut self, id: LocalId) -> ShaderPlace {
        if let Some(place) = &self.locals[id] {
            return place.clone();
        }
        let local = &self.source.locals[id];
        let place = if local.address_taken {
            let offset = self.module.local_bytes.next_multiple_of(local.ty.alignment().max(4));
            self.module.local_bytes = offset + local.ty.size().unwrap_or(0);
            let name = identifier(&local.name, format!("l{}", self.module.fresh()));
            let pointer = Pointer::to(PointerRegion::DeviceStack, 0).plus(offset as i64);
            self.module.pointers.insert(name.clone(), pointer);
            ShaderPlace::named(name, AddressSpace::Local)
        } else {
            let ty = WgslType::of(&local.ty);
            ShaderPlace::variable(self.variable(identifier(&local.name, id.index()), ty), ty)
        };
        self.locals[id].insert(place).clone()
    }

    fn variable(&mut self, name: String, ty: WgslType) -> String {
        self.variables.push(format!("    var {name}: {ty};\n"));
        name
    }

    pub fn declare_once(&mut self, declaration: &str) {
        let line = format!("    {declaration}\n");
        if !self.variables.contains(&line) {
            self.variables.push(line);
        }
    }

    pub fn temporary(&mut self, ty: WgslType) -> ShaderValue {
        let name = format!("t{}", self.module.fresh());
        ShaderValue::new(self.variable(name, ty), ty)
    }

    /// Evaluates a value now, so that later effects do not change it.
    pub fn keep(&mut self, value: ShaderValue) -> ShaderValue {
        if value.is_fixed {
            return value;
        }
        let (kept, keyword) = match self.is_split {
            true => (self.temporary(value.ty), ""),
            false => (ShaderValue::new(format!("t{}", self.module.fresh()), value.ty), "let "),
        };
        self.out.line(&format!("{keyword}{} = {};", kept.text, bare(&value.text)));
        kept
    }

    pub fn call(&mut self, callee: &Expr, arguments: &[Expr]) -> Result<ShaderValue> {
        let ExprKind::Function(id) = callee.kind else {
            return self.refuse_function_pointer();
        };
        let name = self.module.function(id)?;
        let function = &self.module.code.program.functions[id];
        let waits = self.module.synchronizes(id);
        let mut texts = Vec::new();
        for (value, parameter) in self.values(arguments)?.into_iter().zip(&function.locals) {
            let value = if waits { self.keep(value) } else { value };
            texts.push(value.to(WgslType::of(&parameter.ty)));
        }

        let text = call(&name, &texts);
        if !function.result.is_void() {
            let ty = WgslType::of(&function.result);
            let result =
                if waits { self.for_all(&text, ty) } else { self.keep(ShaderValue::new(text, ty)) };
            return Ok(result);
        }
        if waits {
            self.out.for_all(&format!("{text};"));
        } else {
            self.out.line(&format!("{text};"));
        }
        Ok(ShaderValue::nothing())
    }

    pub fn refuse_function_pointer(&self) -> Result<ShaderValue> {
        let hint = "choose the function with a `switch`";
        self.module.refuse("WebGPU has no pointers to functions, and so no virtual functions", hint)
    }

    /// The result of a call that every thread makes.
    pub fn for_all(&mut self, call: &str, ty: WgslType) -> ShaderValue {
        let result = self.temporary(ty);
        self.out.for_all(&format!("{} = {call};", result.text));
        result
    }
}
