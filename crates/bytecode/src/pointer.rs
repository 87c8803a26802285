//! Pointers. Each one names its object, so no stray index can land in another.

use strum::FromRepr;
use warpscope_lang::ir::{FunctionId, GlobalId};

/// Which table a pointer's object is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, FromRepr)]
#[repr(u8)]
pub enum PointerRegion {
    /// Null, and integers made into pointers.
    Nowhere,
    /// Allocations and static variables, of the host and of the GPU.
    Heap,
    /// The running block's `__shared__` variables.
    Shared,
    /// The running thread's arrays, and other locals whose address is taken.
    DeviceStack,
    HostStack,
    Function,
}

/// The 64 bits of a pointer. From the top they are a zero bit, 3 bits of region, 22 of object, and
/// 38 of offset. The offset is biased, so that a pointer before its object's start still names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pointer(pub u64);

const OFFSET_BITS: u32 = 38;
const OBJECT_BITS: u32 = 22;
const BIAS: u64 = 1 << (OFFSET_BITS - 1);
pub const MAX_OBJECTS: usize = 1 << OBJECT_BITS;

impl Pointer {
    #[inline]
    pub const fn to(region: PointerRegion, object: usize) -> Self {
        Self(((region as u64) << OBJECT_BITS | object as u64) << OFFSET_BITS | BIAS)
    }

    #[inline]
    pub const fn to_function(function: FunctionId) -> Self {
        Self::to(PointerRegion::Function, function.index())
    }

    /// The globals are the heap's first objects.
    #[inline]
    pub const fn to_global(global: GlobalId) -> Self {
        Self::to(PointerRegion::Heap, global.index())
    }

    /// What the host gets for the address of a variable on the GPU. These count down from the end
    /// of the heap's table, whose upper half no object ever reaches.
    pub const fn stand_in(global: GlobalId) -> Self {
        Self::to(PointerRegion::Heap, MAX_OBJECTS - 1 - global.index())
    }

    /// The real address that a stand-in is for.
    pub fn stands_for(self) -> Option<Self> {
        let is_stand_in = self.region() == PointerRegion::Heap && self.object() >= MAX_OBJECTS / 2;
        is_stand_in.then(|| {
            Self::to(PointerRegion::Heap, MAX_OBJECTS - 1 - self.object()).plus(self.offset())
        })
    }

    /// The pointer whose low and high words these are.
    #[inline]
    pub fn of_words(words: &[u32]) -> Self {
        Self(u64::from(words[1]) << 32 | u64::from(words[0]))
    }

    #[inline(always)]
    pub fn region(self) -> PointerRegion {
        PointerRegion::from_repr((self.high() >> (OFFSET_BITS + OBJECT_BITS - 32)) as u8)
            .unwrap_or(PointerRegion::Nowhere)
    }

    /// The half that names the object.
    #[inline(always)]
    fn high(self) -> u32 {
        (self.0 >> 32) as u32
    }

    #[inline(always)]
    pub fn object(self) -> usize {
        (self.high() >> (OFFSET_BITS - 32)) as usize % MAX_OBJECTS
    }

    /// The function that this names, if it is a pointer to one.
    #[inline(always)]
    pub fn function(self) -> FunctionId {
        FunctionId::new(self.object())
    }

    #[inline(always)]
    pub fn offset(self) -> i64 {
        (self.0 % (2 * BIAS)) as i64 - BIAS as i64
    }

    /// The offset, if it is not negative and fits in 32 bits.
    #[inline(always)]
    pub fn small_offset(self) -> Option<u32> {
        (self.high() % (1 << (OFFSET_BITS - 32)) == (BIAS >> 32) as u32).then_some(self.0 as u32)
    }

    /// The start of the object.
    #[inline]
    pub fn base(self) -> Self {
        Self(self.0.wrapping_sub(self.offset() as u64))
    }

    /// Moves by some bytes. An absurd distance is cut short rather than reaching another object.
    #[inline(always)]
    pub fn plus(self, bytes: i64) -> Self {
        const FARTHEST: i64 = BIAS as i64 / 2;
        if bytes != i64::from(bytes as i32) {
            std::hint::cold_path();
            return Self(self.0.wrapping_add(bytes.clamp(-FARTHEST, FARTHEST) as u64));
        }
        Self(self.0.wrapping_add(bytes as u64))
    }
}
