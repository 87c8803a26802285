//! Pointers: the memory that they lead to, and arithmetic on them.

use warpscope_lang::intrinsic::Intrinsic;
use warpscope_lang::ir::{self, Expr, ExprKind};

use super::Result;
use super::call::FunctionTranslator;
use super::expression::has_effects;
use super::place::ShaderPlace;
use super::value::{ShaderValue, WgslType, call};

/// The memory that a pointer leads to.
#[derive(Clone, Copy, PartialEq)]
pub enum AddressSpace {
    Global,
    Shared,
    Local,
    /// Known only when the shader runs.
    Any,
}

impl AddressSpace {
    /// Names the library's function that does `verb` in this space.
    pub fn function(self, verb: &str) -> String {
        let space = match self {
            Self::Global => "global",
            Self::Shared => "shared",
            Self::Local => "local",
            Self::Any => "any",
        };
        format!("{verb}_{space}")
    }
}

/// A pointer and an index in words. Drivers make better code of that than of bytes.
#[derive(Clone)]
pub struct WordAddress {
    pub base: ShaderValue,
    pub index: ShaderValue,
    /// The word of global memory that `base` leads to, if it was looked up ahead of any loop.
    pub start: Option<String>,
    pub space: AddressSpace,
}

impl WordAddress {
    pub fn new(base: ShaderValue, space: AddressSpace) -> Self {
        Self { base, index: ShaderValue::constant(0, WgslType::I32), start: None, space }
    }

    pub fn plus(mut self, count: &ShaderValue, bytes_each: i64) -> Self {
        if bytes_each % 4 != 0 {
            self.start = None;
            self.base = ShaderValue::new(
                call("at", &[self.base.text, scaled(count, bytes_each).text]),
                WgslType::Wide,
            );
            return self;
        }
        let words = scaled(count, bytes_each / 4);
        self.index = match (self.index.constant, words.constant) {
            (Some(before), Some(added)) => {
                ShaderValue::constant(before.wrapping_add(added), WgslType::I32)
            }
            (Some(0), _) => words,
            _ => ShaderValue::new(format!("({} + {})", self.index.text, words.text), WgslType::I32),
        };
        self
    }

    /// Joins the base and the index into one pointer, with the library's function `add`. That is
    /// `moved`, or `at` for a pointer that is followed at once and so needs no carry.
    pub fn pointer(&self, add: &str) -> String {
        match self.index.constant {
            Some(0) => self.base.text.clone(),
            _ => call(add, &[self.base.text.clone(), scaled(&self.index, 4).text]),
        }
    }
}

/// Multiplies as an `i32`, which can hold the size of any object.
pub fn scaled(count: &ShaderValue, scale: i64) -> ShaderValue {
    let count = count.clone().retyped(WgslType::I32);
    match count.constant {
        Some(bits) => ShaderValue::constant(bits.wrapping_mul(scale as u64), WgslType::I32),
        None if scale == 1 => count,
        None => {
            let scale = ShaderValue::constant(scale as u64, WgslType::I32);
            ShaderValue::new(format!("({} * {})", count.text, scale.text), WgslType::I32)
        }
    }
}

impl FunctionTranslator<'_, '_> {
    pub fn address(&mut self, pointer: &Expr) -> Result<WordAddress> {
        match &pointer.kind {
            ExprKind::Offset { pointer, index, scale } => {
                let mut address = self.address(pointer)?;
                if has_effects(index) {
                    self.keep_address(&mut address);
                }
                Ok(address.plus(&self.value(index)?, *scale))
            }
            ExprKind::AddressOf(place) => match self.place(place)? {
                ShaderPlace::Memory(address) => Ok(address),
                ShaderPlace::Variable { .. } => self
                    .module
                    .refuse("this has no address in a shader", "copy it to a variable first"),
            },
            ExprKind::Local(id) if self.source.is_parameter(*id) && self.uniform[*id] => {
                let base = self.value(pointer)?;
                let start = format!("{}_start", base.text);
                self.declare_once(&format!("let {start} = word_global({});", base.text));
                Ok(WordAddress {
                    start: Some(start),
                    ..WordAddress::new(base, AddressSpace::Global)
                })
            }
            _ => Ok(WordAddress::new(self.value(pointer)?, self.space_of(pointer))),
        }
    }

    /// Evaluates an address now, so that later effects do not change it.
    pub fn keep_address(&mut self, address: &mut WordAddress) {
        address.base = self.keep(address.base.clone());
        address.index = self.keep(address.index.clone());
    }

    /// Whether an expression may read or write global memory.
    pub fn uses_global_memory(&self, expr: &Expr) -> bool {
        let is_global = |pointer: &Expr| {
            matches!(self.space_of(pointer), AddressSpace::Global | AddressSpace::Any)
        };
        expr.any(&|part| match &part.kind {
            ExprKind::Deref(pointer) => is_global(pointer),
            ExprKind::Intrinsic(Intrinsic::Atomic(..), arguments) => is_global(&arguments[0]),
            ExprKind::Global(id) => matches!(
                self.module.code.program.globals[*id].space,
                ir::GlobalSpace::Device | ir::GlobalSpace::Managed
            ),
            kind => matches!(kind, ExprKind::Call(..)),
        })
    }

    /// Where a pointer leads, as far as the source tells.
    pub fn space_of(&self, pointer: &Expr) -> AddressSpace {
        match &pointer.kind {
            ExprKind::Offset { pointer, .. } | ExprKind::Retype(pointer) => self.space_of(pointer),
            ExprKind::Local(id) if pointer.ty.arithmetic().is_none() => self.spaces[*id],
            ExprKind::AddressOf(place) => match &place.outermost_object().kind {
                ExprKind::Local(_) => AddressSpace::Local,
                ExprKind::Deref(pointer) => self.space_of(pointer),
                ExprKind::Global(id) => match self.module.code.program.globals[*id].space {
                    ir::GlobalSpace::Shared | ir::GlobalSpace::DynamicShared => {
                        AddressSpace::Shared
                    }
                    _ => AddressSpace::Global,
                },
                _ => AddressSpace::Any,
            },
            _ => AddressSpace::Any,
        }
    }
}
