//! Values in single-assignment form. A pure one exists only once, however often it is asked for,
//! which removes common expressions.

mod location;
mod simplify;
mod sums;

use std::hash::{Hash, Hasher};
use std::ops::Index;

use rustc_hash::FxHashMap;
use warpscope_lang::intrinsic::{Atomic, Collective, Scope};
use warpscope_lang::math::MathFunction;
use warpscope_lang::ops::Op;

pub use self::location::{Location, Root};
pub use self::sums::Sum;
use crate::CopyStep;

/// Operands have lower numbers than their user, unless that is a loop's phi.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(pub u32);

impl Value {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A value that depends on nothing but its operands, and so may be computed anywhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pure {
    Constant(u64),
    Undefined,
    /// A row of the constant bank: an argument, or a dimension of the launch.
    Parameter(u32),
    /// What a fixed place in constant memory holds. Its operand tells the place.
    Banked,
    ThreadIndex(u8),
    BlockIndex(u8),
    /// The address of a variable.
    Object(Root),
    /// One row of a wider value.
    Part(u8),
    /// Two rows as one value.
    Pack,
    /// `first * factor + second`. In 64 bits, a narrow `first` is widened with its sign.
    Scaled(i64),
    /// Its operand plus a constant.
    Offset(i64),
    Compute(Op),
    /// What dividing integers by its operand needs to work out only once.
    Reciprocal,
    Math(MathFunction),
    /// The hardware's approximation of a function, or of a division.
    FastMath,
    /// A byte or two moved into or out of a word.
    Permute(u8),
}

impl Hash for Pure {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
        // The other kinds differ in their operands often enough.
        if let Self::Constant(bits) = self {
            bits.hash(state);
        } else if let Self::Scaled(number) | Self::Offset(number) = self {
            number.hash(state);
        }
    }
}

/// A value or an effect that stays in its node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pinned {
    /// One of its operands, by the way that lanes have come. For a loop: at entry, and after a round.
    Phi,
    /// Its operands, as seen from where nothing more is known of them.
    Opaque,
    Load {
        location: Location,
        is_volatile: bool,
    },
    /// `replaces` is an earlier store that nothing can have read.
    Store {
        location: Location,
        is_volatile: bool,
        replaces: Option<Value>,
    },
    Update {
        location: Location,
        atomic: Atomic,
    },
    Exchange(Collective),
    Fence(Scope),
    Copies(CopyStep),
    /// A launch by a kernel.
    Launch,
    /// Reads the active mask, or the result of a barrier.
    Vote,
    Clock,
    Call,
    /// What a thread does before its first statement.
    Prologue,
    /// Works out how often the unrolled part of a loop runs, and how many rounds are left over.
    /// That takes a division if the step is no constant.
    CountRounds {
        divides: bool,
    },
    Branch,
    Arrive,
    Exit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Pure(Pure),
    Pinned(Pinned),
}

#[derive(Debug)]
pub struct Definition {
    pub kind: Kind,
    pub operands: Vec<Value>,
    /// The registers that it takes.
    pub rows: u8,
    /// What it points into, if it is a pointer or half of one.
    pub root: Root,
    /// One more than the number of the last pinned value that it depends on. So a loop changes
    /// just those whose rank exceeds the number of values before it.
    pub rank: u32,
    /// How many of its lowest bits are known to be zero.
    pub zeros: u8,
    /// It is the same throughout a launch.
    pub is_fixed: bool,
    /// It is the outcome of a test, which hardware keeps in a predicate register.
    pub is_predicate: bool,
}

#[derive(Default)]
pub struct Values {
    definitions: Vec<Definition>,
    known: FxHashMap<(Pure, u8, [Value; 3]), Value>,
}

impl Index<Value> for Values {
    type Output = Definition;

    fn index(&self, value: Value) -> &Definition {
        &self.definitions[value.index()]
    }
}

impl Values {
    pub fn count(&self) -> usize {
        self.definitions.len()
    }

    pub fn all(&self) -> impl DoubleEndedIterator<Item = Value> + use<> {
        (0..self.count() as u32).map(Value)
    }

    pub fn definition_mut(&mut self, value: Value) -> &mut Definition {
        &mut self.definitions[value.index()]
    }

    pub fn pure(&mut self, pure: Pure, rows: u8, operands: &[Value]) -> Value {
        let padded = std::array::from_fn(|index| operands.get(index).copied().unwrap_or_default());
        if let Some(&known) = self.known.get(&(pure, rows, padded)) {
            return known;
        }
        let inputs = || operands.iter().map(|&operand| &self[operand]);
        let is_index = matches!(pure, Pure::ThreadIndex(_) | Pure::BlockIndex(_));
        let value = self.add(Definition {
            kind: Kind::Pure(pure),
            operands: operands.to_vec(),
            rows,
            root: self.root_of(pure, operands),
            rank: inputs().map(|input| input.rank).max().unwrap_or(0),
            zeros: self.zeros_of(pure, operands),
            is_fixed: !is_index && inputs().all(|input| input.is_fixed),
            is_predicate: self.is_test(pure, operands),
        });
        self.known.insert((pure, rows, padded), value);
        value
    }

    pub fn pinned(&mut self, pinned: Pinned, rows: u8, operands: Vec<Value>) -> Value {
        self.add(Definition {
            kind: Kind::Pinned(pinned),
            operands,
            rows,
            root: Root::Unknown,
            rank: self.count() as u32 + 1,
            zeros: 0,
            is_fixed: false,
            is_predicate: false,
        })
    }

    /// A word that is one of several, by the way that lanes have come.
    pub fn phi(&mut self, inputs: Vec<Value>) -> Value {
        let root = self.common_root(&inputs);
        let is_predicate = inputs.iter().all(|&input| self.is_truth(input))
            && inputs.iter().any(|&input| self[input].is_predicate);
        let phi = self.pinned(Pinned::Phi, 1, inputs);
        let definition = self.definition_mut(phi);
        definition.root = root;
        definition.is_predicate = is_predicate;
        phi
    }

    fn add(&mut self, definition: Definition) -> Value {
        self.definitions.push(definition);
        Value(self.count() as u32 - 1)
    }

    pub fn constant(&mut self, bits: u64, rows: u8) -> Value {
        let bits = if rows == 1 { u64::from(bits as u32) } else { bits };
        self.pure(Pure::Constant(bits), rows, &[])
    }

    pub fn undefined(&mut self) -> Value {
        self.pure(Pure::Undefined, 1, &[])
    }

    pub fn as_pure(&self, value: Value) -> Option<Pure> {
        if let Kind::Pure(pure) = self[value].kind { Some(pure) } else { None }
    }

    pub fn as_constant(&self, value: Value) -> Option<u64> {
        if let Pure::Constant(bits) = self.as_pure(value)? { Some(bits) } else { None }
    }

    /// One row of a value.
    pub fn part(&mut self, whole: Value, row: u8) -> Value {
        if self[whole].rows == 1 {
            whole
        } else if let Some(bits) = self.as_constant(whole) {
            self.constant(bits >> (32 * row), 1)
        } else if self.as_pure(whole) == Some(Pure::Pack) {
            self[whole].operands[usize::from(row)]
        } else {
            self.pure(Pure::Part(row), 1, &[whole])
        }
    }

    /// Two rows as one value.
    pub fn pack(&mut self, low: Value, high: Value) -> Value {
        if let (Some(low), Some(high)) = (self.as_constant(low), self.as_constant(high)) {
            return self.constant(high << 32 | low, 2);
        }
        let whole_of = |part: Value, row| {
            (self.as_pure(part) == Some(Pure::Part(row))).then(|| self[part].operands[0])
        };
        match whole_of(low, 0) {
            Some(whole) if whole_of(high, 1) == Some(whole) && self[whole].rows == 2 => whole,
            _ => self.pure(Pure::Pack, 2, &[low, high]),
        }
    }

    fn root_of(&self, pure: Pure, operands: &[Value]) -> Root {
        let root = |index: usize| self[operands[index]].root;
        match pure {
            Pure::Object(root) => root,
            Pure::Part(_) | Pure::Offset(_) => root(0),
            Pure::Pack => root(1),
            Pure::Scaled(1) if root(1) == Root::Unknown && self[operands[0]].rows == 2 => root(0),
            Pure::Scaled(_) => root(1),
            Pure::Compute(Op::Select64) => self.common_root(&operands[1..]),
            _ => Root::Unknown,
        }
    }

    fn common_root(&self, pointers: &[Value]) -> Root {
        let roots = pointers.iter().map(|&pointer| self[pointer].root);
        roots.reduce(Root::either).unwrap_or(Root::Unknown)
    }

    fn zeros_of(&self, pure: Pure, operands: &[Value]) -> u8 {
        let zeros = |index: usize| u32::from(self[operands[index]].zeros);
        let known = match pure {
            Pure::Constant(bits) => bits.trailing_zeros(),
            Pure::Offset(offset) => offset.trailing_zeros().min(zeros(0)),
            Pure::Scaled(factor) => (factor.trailing_zeros() + zeros(0)).min(zeros(1)),
            Pure::Compute(Op::Mul32 | Op::Mul64) => zeros(0) + zeros(1),
            Pure::Compute(Op::And32 | Op::And64) => zeros(0).max(zeros(1)),
            Pure::Compute(Op::WidenU32) => zeros(0),
            _ => 0,
        };
        known.min(64) as u8
    }

    /// Whether it is 0 or 1 because a test made it so, or as a constant.
    fn is_truth(&self, value: Value) -> bool {
        self[value].is_predicate || self.as_constant(value).is_some_and(|bits| bits <= 1)
    }

    fn is_test(&self, pure: Pure, operands: &[Value]) -> bool {
        let Pure::Compute(op) = pure else { return false };
        let is_logic = matches!(op, Op::Select32 | Op::And32 | Op::Or32 | Op::Xor32);
        simplify::compares(op) || is_logic && operands.iter().all(|&operand| self.is_truth(operand))
    }
}
