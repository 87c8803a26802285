//! Pointers: the memory that they lead to, and arithmetic on them.

use warpscope_lang::intrinsic::Intrinsic;
use warpscope_lang::ir::{self, Expr, ExprKind};

use super::Result;
use super::call::Body;
use super::expression::has_effects;
use super::place::Place;
use super::value::{Ty, Value, call};

#[derive(Clone, Copy, PartialEq)]
pub enum Space {
    Global,
    Shared,
    Local,
    /// Known only when the shader runs.
    Any,
}

impl Space {
    /// The library's function for this space.
    pub fn function(self, verb: &str) -> String {
        format!("{verb}_{}", ["global", "shared", "local", "any"][self as usize])
    }
}

/// A pointer and an index in words. Drivers make better code of that than of bytes.
#[derive(Clone)]
pub struct Address {
    pub base: Value,
    pub index: Value,
    /// The word of global memory that `base` leads to, if it was looked up ahead of any loop.
    pub start: Option<String>,
    pub space: Space,
}

impl Address {
    pub fn new(base: Value, space: Space) -> Self {
        Self { base, index: Value::constant(0, Ty::I32), start: None, space }
    }

    pub fn plus(mut self, count: &Value, bytes_each: i64) -> Self {
        if bytes_each % 4 != 0 {
            self.start = None;
            self.base =
                Value::new(call("at", &[self.base.text, scaled(count, bytes_each).text]), Ty::Wide);
            return self;
        }
        let words = scaled(count, bytes_each / 4);
        self.index = match (self.index.constant, words.constant) {
            (Some(a), Some(b)) => Value::constant(a.wrapping_add(b), Ty::I32),
            (Some(0), _) => words,
            _ => Value::new(format!("({} + {})", self.index.text, words.text), Ty::I32),
        };
        self
    }

    /// As one pointer. `add` is `moved`, or `at` if it is followed at once and so needs no carry.
    pub fn pointer(&self, add: &str) -> String {
        match self.index.constant {
            Some(0) => self.base.text.clone(),
            _ => call(add, &[self.base.text.clone(), scaled(&self.index, 4).text]),
        }
    }
}

/// A product as an `i32`. No object is larger than that.
pub fn scaled(count: &Value, scale: i64) -> Value {
    let count = count.clone().retyped(Ty::I32);
    match count.constant {
        Some(bits) => Value::constant(bits.wrapping_mul(scale as u64), Ty::I32),
        None if scale == 1 => count,
        None => Value::new(
            format!("({} * {})", count.text, Value::constant(scale as u64, Ty::I32).text),
            Ty::I32,
        ),
    }
}

impl Body<'_, '_> {
    pub fn address(&mut self, pointer: &Expr) -> Result<Address> {
        match &pointer.kind {
            ExprKind::Offset { pointer, index, scale } => {
                let mut address = self.address(pointer)?;
                if has_effects(index) {
                    self.keep_address(&mut address);
                }
                Ok(address.plus(&self.value(index)?, *scale))
            }
            ExprKind::AddressOf(place) => match self.place(place)? {
                Place::Memory(address) => Ok(address),
                Place::Variable(..) => self
                    .module
                    .refuse("this has no address in a shader", "copy it to a variable first"),
            },
            ExprKind::Local(id) if *id < self.source.parameter_count && self.uniform[*id] => {
                let base = self.value(pointer)?;
                let start = format!("{}_start", base.text);
                self.declare_once(&format!("let {start} = word_global({});", base.text));
                Ok(Address { start: Some(start), ..Address::new(base, Space::Global) })
            }
            _ => Ok(Address::new(self.value(pointer)?, self.space_of(pointer))),
        }
    }

    /// Evaluates an address now, so that later effects do not change it.
    pub fn keep_address(&mut self, address: &mut Address) {
        (address.base, address.index) =
            (self.keep(address.base.clone()), self.keep(address.index.clone()));
    }

    /// Whether an expression may read or write global memory.
    pub fn uses_global_memory(&self, expr: &Expr) -> bool {
        let is_global =
            |pointer: &Expr| matches!(self.space_of(pointer), Space::Global | Space::Any);
        expr.any(&|it| match &it.kind {
            ExprKind::Deref(pointer) => is_global(pointer),
            ExprKind::Intrinsic(Intrinsic::Atomic(..), arguments) => is_global(&arguments[0]),
            ExprKind::Global(id) => matches!(
                self.module.code.program.globals[*id].space,
                ir::Space::Device | ir::Space::Managed
            ),
            kind => matches!(kind, ExprKind::Call(..)),
        })
    }

    /// Where a pointer leads, as far as the source tells.
    pub fn space_of(&self, pointer: &Expr) -> Space {
        match &pointer.kind {
            ExprKind::Offset { pointer, .. } | ExprKind::Retype(pointer) => self.space_of(pointer),
            ExprKind::Local(id) if pointer.ty.arithmetic().is_none() => self.spaces[*id],
            ExprKind::AddressOf(place) => match &place.outermost_object().kind {
                ExprKind::Local(_) => Space::Local,
                ExprKind::Deref(pointer) => self.space_of(pointer),
                ExprKind::Global(id) => match self.module.code.program.globals[*id].space {
                    ir::Space::Shared | ir::Space::DynamicShared => Space::Shared,
                    _ => Space::Global,
                },
                _ => Space::Any,
            },
            _ => Space::Any,
        }
    }
}
