//! The sizes that hold on every GPU, and that lowering has to know.

pub const WARP_SIZE: usize = 32;
/// Shared memory that a block may use without asking for more.
pub const DEFAULT_SHARED_BYTES: u32 = 48 * 1024;
pub const CONSTANT_BYTES: u32 = 64 * 1024;
/// The locals in memory that one thread on the GPU may have.
pub const LOCAL_BYTES: u64 = 512 * 1024;
/// What a program may have allocated at one time.
pub const MAX_BYTES: u64 = 1 << 30;
