//! Values in single-assignment form. A pure one exists only once, however often it is asked for,
//! which removes common expressions.

mod location;
mod simplify;
mod sums;

use std::hash::{Hash, Hasher};
use std::ops::Index;

use rustc_hash::FxHashMap;
use warpscope_lang::intrinsic::{AtomicOp, Collective, ThreadScope};
use warpscope_lang::math::MathFunction;
use warpscope_lang::ops::Op;

pub use self::location::{MemoryLocation, PointerRoot};
pub use self::sums::LinearSum;
use crate::CopyStep;

/// The number of a value. Operands have lower numbers than their user, unless that is a loop's phi.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SsaValue(pub u32);

impl SsaValue {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A value that depends on nothing but its operands, and so may be computed anywhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PureOp {
    Constant(u64),
    Undefined,
    /// A row of the constant bank: an argument, or a dimension of the launch.
    Parameter(u32),
    /// What a fixed place in constant memory holds. Its operand tells the place.
    Banked,
    ThreadIndex(u8),
    BlockIndex(u8),
    /// The address of a variable.
    Object(PointerRoot),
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

impl Hash for PureOp {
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
pub enum PinnedOp {
    /// One of its operands, by the way that lanes have come.
    /// For a loop: at entry, and after a round.
    Phi,
    /// Its operands, as seen from where nothing more is known of them.
    Opaque,
    Load {
        location: MemoryLocation,
        is_volatile: bool,
    },
    /// `replaces` is an earlier store that nothing can have read.
    Store {
        location: MemoryLocation,
        is_volatile: bool,
        replaces: Option<SsaValue>,
    },
    Update {
        location: MemoryLocation,
        atomic: AtomicOp,
    },
    Exchange(Collective),
    Fence(ThreadScope),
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

/// Whether a value may move, and what it computes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    Pure(PureOp),
    Pinned(PinnedOp),
}

/// How a value is computed, and what is known of it.
#[derive(Debug)]
pub struct ValueDefinition {
    pub kind: ValueKind,
    pub operands: Vec<SsaValue>,
    /// The registers that it takes.
    pub rows: u8,
    /// What it points into, if it is a pointer or half of one.
    pub root: PointerRoot,
    /// One more than the number of the last pinned value that it depends on. So a loop changes
    /// just those whose rank exceeds the number of values before it.
    pub rank: u32,
    /// How many of its lowest bits are known to be zero.
    pub zeros: u8,
    /// Whether the value is the same throughout a launch.
    pub is_fixed: bool,
    /// Whether the value is the outcome of a test, which hardware keeps in a predicate register.
    pub is_predicate: bool,
}

/// All values of a kernel.
#[derive(Default)]
pub struct KernelValues {
    definitions: Vec<ValueDefinition>,
    /// The pure values, by their kind, their rows and their operands.
    known: FxHashMap<(PureOp, u8, [SsaValue; 3]), SsaValue>,
}

impl Index<SsaValue> for KernelValues {
    type Output = ValueDefinition;

    fn index(&self, value: SsaValue) -> &ValueDefinition {
        &self.definitions[value.index()]
    }
}

impl KernelValues {
    pub fn count(&self) -> usize {
        self.definitions.len()
    }

    pub fn all(&self) -> impl DoubleEndedIterator<Item = SsaValue> + use<> {
        (0..self.count() as u32).map(SsaValue)
    }

    pub fn definition_mut(&mut self, value: SsaValue) -> &mut ValueDefinition {
        &mut self.definitions[value.index()]
    }

    pub fn pure(&mut self, pure: PureOp, rows: u8, operands: &[SsaValue]) -> SsaValue {
        let padded = std::array::from_fn(|index| operands.get(index).copied().unwrap_or_default());
        if let Some(&known) = self.known.get(&(pure, rows, padded)) {
            return known;
        }
        let inputs = || operands.iter().map(|&operand| &self[operand]);
        let is_index = matches!(pure, PureOp::ThreadIndex(_) | PureOp::BlockIndex(_));
        let value = self.add(ValueDefinition {
            kind: ValueKind::Pure(pure),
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

    pub fn pinned(&mut self, pinned: PinnedOp, rows: u8, operands: Vec<SsaValue>) -> SsaValue {
        self.add(ValueDefinition {
            kind: ValueKind::Pinned(pinned),
            operands,
            rows,
            root: PointerRoot::Unknown,
            rank: self.count() as u32 + 1,
            zeros: 0,
            is_fixed: false,
            is_predicate: false,
        })
    }

    /// A word that is one of several, by the way that lanes have come.
    pub fn phi(&mut self, inputs: Vec<SsaValue>) -> SsaValue {
        let root = self.common_root(&inputs);
        let is_predicate = inputs.iter().all(|&input| self.is_truth(input))
            && inputs.iter().any(|&input| self[input].is_predicate);
        let phi = self.pinned(PinnedOp::Phi, 1, inputs);
        let definition = self.definition_mut(phi);
        definition.root = root;
        definition.is_predicate = is_predicate;
        phi
    }

    fn add(&mut self, definition: ValueDefinition) -> SsaValue {
        self.definitions.push(definition);
        SsaValue(self.count() as u32 - 1)
    }

    pub fn constant(&mut self, bits: u64, rows: u8) -> SsaValue {
        let bits = if rows == 1 { u64::from(bits as u32) } else { bits };
        self.pure(PureOp::Constant(bits), rows, &[])
    }

    pub fn undefined(&mut self) -> SsaValue {
        self.pure(PureOp::Undefined, 1, &[])
    }

    pub fn as_pure(&self, value: SsaValue) -> Option<PureOp> {
        if let ValueKind::Pure(pure) = self[value].kind { Some(pure) } else { None }
    }

    pub fn as_constant(&self, value: SsaValue) -> Option<u64> {
        if let PureOp::Constant(bits) = self.as_pure(value)? { Some(bits) } else { None }
    }

    /// One row of a value.
    pub fn part(&mut self, whole: SsaValue, row: u8) -> SsaValue {
        if self[whole].rows == 1 {
            whole
        } else if let Some(bits) = self.as_constant(whole) {
            self.constant(bits >> (32 * row), 1)
        } else if self.as_pure(whole) == Some(PureOp::Pack) {
            self[whole].operands[usize::from(row)]
        } else {
            self.pure(PureOp::Part(row), 1, &[whole])
        }
    }

    /// Two rows as one value.
    pub fn pack(&mut self, low: SsaValue, high: SsaValue) -> SsaValue {
        if let Some(low) = self.as_constant(low)
            && let Some(high) = self.as_constant(high)
        {
            return self.constant(high << 32 | low, 2);
        }
        let whole_of = |part: SsaValue, row| {
            (self.as_pure(part) == Some(PureOp::Part(row))).then(|| self[part].operands[0])
        };
        match whole_of(low, 0) {
            Some(whole) if whole_of(high, 1) == Some(whole) && self[whole].rows == 2 => whole,
            _ => self.pure(PureOp::Pack, 2, &[low, high]),
        }
    }

    fn root_of(&self, pure: PureOp, operands: &[SsaValue]) -> PointerRoot {
        let root = |index: usize| self[operands[index]].root;
        match pure {
            PureOp::Object(root) => root,
            PureOp::Part(_) | PureOp::Offset(_) => root(0),
            PureOp::Pack => root(1),
            PureOp::Scaled(1) if root(1) == PointerRoot::Unknown && self[operands[0]].rows == 2 => {
                root(0)
            }
            PureOp::Scaled(_) => root(1),
            PureOp::Compute(Op::Select64) => self.common_root(&operands[1..]),
            _ => PointerRoot::Unknown,
        }
    }

    fn common_root(&self, pointers: &[SsaValue]) -> PointerRoot {
        let roots = pointers.iter().map(|&pointer| self[pointer].root);
        roots.reduce(PointerRoot::either).unwrap_or(PointerRoot::Unknown)
    }

    fn zeros_of(&self, pure: PureOp, operands: &[SsaValue]) -> u8 {
        let zeros = |index: usize| u32::from(self[operands[index]].zeros);
        let known = match pure {
            PureOp::Constant(bits) => bits.trailing_zeros(),
            PureOp::Offset(offset) => offset.trailing_zeros().min(zeros(0)),
            PureOp::Scaled(factor) => (factor.trailing_zeros() + zeros(0)).min(zeros(1)),
            PureOp::Compute(Op::Mul32 | Op::Mul64) => zeros(0) + zeros(1),
            PureOp::Compute(Op::And32 | Op::And64) => zeros(0).max(zeros(1)),
            PureOp::Compute(Op::WidenU32) => zeros(0),
            _ => 0,
        };
        known.min(64) as u8
    }

    /// Whether it is 0 or 1 because a test made it so, or as a constant.
    fn is_truth(&self, value: SsaValue) -> bool {
        self[value].is_predicate || self.as_constant(value).is_some_and(|bits| bits <= 1)
    }

    fn is_test(&self, pure: PureOp, operands: &[SsaValue]) -> bool {
        let PureOp::Compute(op) = pure else { return false };
        let is_logic = matches!(op, Op::Select32 | Op::And32 | Op::Or32 | Op::Xor32);
        simplify::compares(op) || is_logic && operands.iter().all(|&operand| self.is_truth(operand))
    }
}
