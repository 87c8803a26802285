//! Functions: their frames, and calls between them.

use std::collections::HashMap;

use warpscope_lang::intrinsic::Intrinsic;
use warpscope_lang::ir::{self, Expr, ExprKind, FunctionId, LabelId, Side, Stmt};
use warpscope_sim::memory::{Pointer, Region};

use super::address::Space;
use super::place::Place;
use super::statement::Target;
use super::value::{Ty, Value, bare, call};
use super::writer::{EXITED, Writer};
use super::{Module, Result};

/// The translation of one function.
pub struct Body<'m, 'a> {
    pub module: &'m mut Module<'a>,
    pub source: &'a ir::Function,
    pub out: Writer,
    /// They stand at the top, because guards come and go between their uses.
    variables: Vec<String>,
    pub locals: Vec<Option<Place>>,
    /// Where the pointers that are never reassigned lead.
    pub spaces: Vec<Space>,
    /// The locals that are the same in every thread of the block.
    pub uniform: Vec<bool>,
    /// Where `return` skips to, if the function has a barrier in it.
    pub end: Option<u32>,
    pub breaks: Vec<Target>,
    pub continues: Vec<Target>,
    pub labels: HashMap<LabelId, u32>,
    /// The places of the updates under way, innermost last.
    pub assigned: Vec<Place>,
    /// The current statement has a barrier in it, which temporaries must outlive.
    pub is_split: bool,
    /// Global memory may have been used since the last barrier. Ordering it is slow.
    pub needs_storage_barrier: bool,
}

/// A name that WGSL does not reserve, and that no other thing in the shader has.
pub fn identifier(name: &str, number: impl std::fmt::Display) -> String {
    let name: String = name.chars().filter(|&it| it.is_ascii_alphanumeric() || it == '_').collect();
    let name = name.trim_start_matches(|it: char| !it.is_ascii_alphabetic());
    format!("{}_{number}", if name.is_empty() { "unnamed" } else { name })
}

impl Module<'_> {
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
        let (name, span) = (identifier(&source.name, format!("f{id}")), self.span);
        let end = self
            .synchronizes(id)
            .then(|| if source.side == Side::Kernel { EXITED } else { self.fresh() });
        let body = Body {
            module: self,
            source,
            out: Writer::default(),
            variables: Vec::new(),
            locals: vec![None; source.locals.len()],
            uniform: vec![false; source.locals.len()],
            spaces: vec![Space::Any; source.locals.len()],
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
        self.span = span;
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

    pub(super) fn waits_in(&mut self, expr: &Expr) -> bool {
        let module = std::cell::RefCell::new(self);
        expr.any(&|it| match it.kind {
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

impl Body<'_, '_> {
    fn translate(mut self, name: &str) -> Result<String> {
        let source = self.source;
        // The caller's skipping threads come through here too.
        let inherited = self.end.filter(|&end| end != EXITED).map(|_| self.module.fresh());
        inherited.inspect(|&point| self.out.expect(point));
        let mut parameters = Vec::new();
        for (id, local) in source.locals[..source.parameter_count].iter().enumerate() {
            let ty = Ty::of(&local.ty);
            let mut given = identifier(&local.name, id);
            if local.reassigned || local.address_taken {
                given += "_given";
                let place = self.local(id);
                self.write(&place, &local.ty, Value::new(&given, ty))?;
            } else {
                self.locals[id] = Some(Place::Variable(given.clone(), 0, ty));
                if source.side == Side::Kernel {
                    (self.spaces[id], self.uniform[id]) = (Space::Global, true);
                }
            }
            parameters.push(format!("{given}: {ty}"));
        }
        let result = (!source.result.is_void()).then(|| Ty::of(&source.result));
        self.variables.extend(
            result.filter(|_| self.end.is_some()).map(|ty| format!("    var result: {ty};\n")),
        );
        if let Some(body) = &source.body {
            self.statement(body)?;
        }
        self.end.filter(|&end| end != EXITED).map(|end| self.out.resume(end));
        if self.out.finish().iter().any(|&point| point != EXITED && Some(point) != inherited) {
            return self.refuse_jump();
        }
        if let Some(ty) = result {
            let has_returned =
                self.out.text.lines().last().is_some_and(|line| line.starts_with("    return"));
            match self.end {
                Some(_) => self.out.for_all("return result;"),
                None if !has_returned => self.out.for_all(&format!("return {ty}();")),
                None => {}
            }
        }
        let result = result.map_or(String::new(), |ty| format!(" -> {ty}"));
        Ok(format!(
            "fn {name}({}){result} {{\n{}{}}}\n",
            parameters.join(", "),
            self.variables.concat(),
            self.out.text
        ))
    }

    /// Where a local lives. It gets its place on first use.
    pub fn local(&mut self, id: usize) -> Place {
        if let Some(place) = &self.locals[id] {
            return place.clone();
        }
        let local = &self.source.locals[id];
        let place = if local.address_taken {
            let offset = self.module.local_bytes.next_multiple_of(local.ty.alignment().max(4));
            self.module.local_bytes = offset + local.ty.size().unwrap_or(0);
            let name = identifier(&local.name, format!("l{}", self.module.fresh()));
            self.module
                .pointers
                .insert(name.clone(), Pointer::to(Region::DeviceStack, 0).plus(offset as i64));
            Place::named(name, Space::Local)
        } else {
            let ty = Ty::of(&local.ty);
            Place::Variable(self.variable(identifier(&local.name, id), ty), 0, ty)
        };
        self.locals[id].insert(place).clone()
    }

    fn variable(&mut self, name: String, ty: Ty) -> String {
        self.variables.push(format!("    var {name}: {ty};\n"));
        name
    }

    pub fn declare_once(&mut self, declaration: &str) {
        let line = format!("    {declaration}\n");
        if !self.variables.contains(&line) {
            self.variables.push(line);
        }
    }

    pub fn temporary(&mut self, ty: Ty) -> Value {
        let name = format!("t{}", self.module.fresh());
        Value::new(self.variable(name, ty), ty)
    }

    /// Evaluates a value now, so that later effects do not change it.
    pub fn keep(&mut self, value: Value) -> Value {
        if value.is_fixed {
            return value;
        }
        let (kept, keyword) = match self.is_split {
            true => (self.temporary(value.ty), ""),
            false => (Value::new(format!("t{}", self.module.fresh()), value.ty), "let "),
        };
        self.out.line(&format!("{keyword}{} = {};", kept.text, bare(&value.text)));
        kept
    }

    pub fn call(&mut self, callee: &Expr, arguments: &[Expr]) -> Result<Value> {
        let ExprKind::Function(id) = callee.kind else {
            return self.refuse_function_pointer();
        };
        let (name, function) = (self.module.function(id)?, &self.module.code.program.functions[id]);
        let waits = self.module.synchronizes(id);
        let mut texts = Vec::new();
        for (value, parameter) in self.values(arguments)?.into_iter().zip(&function.locals) {
            texts.push(if waits { self.keep(value) } else { value }.to(Ty::of(&parameter.ty)));
        }
        let (text, ty) = (call(&name, &texts), Ty::of(&function.result));
        Ok(match (function.result.is_void(), waits) {
            (false, false) => self.keep(Value::new(text, ty)),
            (false, true) => self.for_all(&text, ty),
            (true, _) => {
                (if waits { Writer::for_all } else { Writer::line })(
                    &mut self.out,
                    &format!("{text};"),
                );
                Value::nothing()
            }
        })
    }

    pub fn refuse_function_pointer(&self) -> Result<Value> {
        let hint = "choose the function with a `switch`";
        self.module.refuse("WebGPU has no pointers to functions, and so no virtual functions", hint)
    }

    /// The result of a call that every thread makes.
    pub fn for_all(&mut self, call: &str, ty: Ty) -> Value {
        let result = self.temporary(ty);
        self.out.for_all(&format!("{} = {call};", result.text));
        result
    }
}
