//! Places in memory, and whether two of them can be the same.

use super::SsaValue;

/// What a pointer is known to point into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PointerRoot {
    Unknown,
    /// Somewhere in global memory, as any argument of a kernel may point.
    AnyGlobal,
    /// What only this `__restrict__` pointer leads to.
    Restricted(SsaValue),
    /// A `__device__` or `__managed__` variable.
    Global(u32),
    /// Memory that nothing writes during a launch.
    Constant,
    Shared(u32),
    /// One of several `__shared__` variables.
    AnyShared,
    /// A local that lives in memory.
    Stack(u32),
    /// A local that is kept in registers, for as long as nothing needs its address.
    Registers(u32),
}

impl PointerRoot {
    /// What a pointer points into that may have either root.
    pub fn either(self, other: Self) -> Self {
        if self == other {
            self
        } else if self.is_shared() && other.is_shared() {
            Self::AnyShared
        } else if self.is_global() && other.is_global() {
            Self::AnyGlobal
        } else {
            Self::Unknown
        }
    }

    pub fn is_shared(self) -> bool {
        matches!(self, Self::Shared(_) | Self::AnyShared)
    }

    fn is_global(self) -> bool {
        matches!(self, Self::AnyGlobal | Self::Restricted(_) | Self::Global(_))
    }

    /// Whether other threads may write there.
    pub fn is_common(self) -> bool {
        self.is_shared() || self.is_global() || self == Self::Unknown
    }

    /// Whether its addresses have 32 bits, and the compiler chooses its alignment.
    pub fn is_on_chip(self) -> bool {
        !self.is_global() && self != Self::Unknown
    }

    fn may_reach(self, other: Self) -> bool {
        match self {
            Self::Unknown => {
                !matches!(other, Self::Restricted(_) | Self::Constant | Self::Registers(_))
            }
            Self::AnyGlobal => matches!(other, Self::AnyGlobal | Self::Global(_)),
            Self::AnyShared => other.is_shared(),
            Self::Constant => false,
            Self::Restricted(_)
            | Self::Global(_)
            | Self::Shared(_)
            | Self::Stack(_)
            | Self::Registers(_) => self == other,
        }
    }
}

/// `width` bytes at `base + offset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryLocation {
    pub root: PointerRoot,
    /// The part of the address that needs a register.
    pub base: SsaValue,
    pub offset: i64,
    pub width: u8,
}

impl MemoryLocation {
    pub fn may_overlap(&self, other: &Self) -> bool {
        if self.root == other.root && self.base == other.base {
            let distance = other.offset.wrapping_sub(self.offset);
            return -i64::from(other.width) < distance && distance < self.width.into();
        }
        self.root.may_reach(other.root) || other.root.may_reach(self.root)
    }

    /// The part that goes to or from one register.
    pub fn word(&self, row: u8) -> Self {
        let offset = self.offset.wrapping_add(4 * i64::from(row));
        Self { offset, width: self.width.min(4), ..*self }
    }

    pub fn rows(&self) -> u8 {
        self.width.div_ceil(4)
    }
}
