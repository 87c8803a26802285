//! The limits of `cudaDeviceSetLimit` and `cudaDeviceGetLimit`.

use super::HostContext;
use super::runtime::CallResult;
use crate::error::CudaError;

/// The numbers in `cudaLimit`.
const STACK_SIZE: u64 = 0;
const PRINTF_SIZE: u64 = 1;
const HEAP_SIZE: u64 = 2;
const FIRST_OTHER: u64 = 3;
const LAST_OTHER: u64 = 6;
/// A stack's size is rounded up to a multiple of this.
const STACK_ALIGNMENT: u64 = 16;

/// The limits that can be set and read back, but that change nothing here.
#[derive(Clone)]
pub struct DeviceLimits {
    stack_bytes: u64,
    printf_bytes: u64,
    /// The limits after the heap's: two for launches from kernels, and two for the L2 cache.
    others: [u64; 4],
}

impl Default for DeviceLimits {
    fn default() -> Self {
        Self { stack_bytes: 1024, printf_bytes: 8_650_752, others: [2, 2048, 64, 0] }
    }
}

impl HostContext<'_> {
    pub(super) fn set_limit(&mut self, limit: u64, bytes: u64) -> CallResult {
        // Launches that are still queued keep the old limit.
        self.drain()?;
        match limit {
            STACK_SIZE => {
                let Some(rounded) = bytes.checked_next_multiple_of(STACK_ALIGNMENT) else {
                    return Err(self.misuse(CudaError::InvalidValue, "no stack can be that large"));
                };
                self.host.limits.stack_bytes = rounded;
            }
            PRINTF_SIZE => self.host.limits.printf_bytes = bytes,
            HEAP_SIZE if self.heap.kernel_heap.is_in_use => {
                let problem = "the heap's size is fixed once a kernel has called `malloc`";
                return Err(self.misuse(CudaError::InvalidValue, problem));
            }
            HEAP_SIZE => self.heap.kernel_heap.limit = bytes,
            FIRST_OTHER..=LAST_OTHER => {
                self.host.limits.others[(limit - FIRST_OTHER) as usize] = bytes
            }
            _ => return Err(self.misuse(CudaError::InvalidValue, "there is no such limit")),
        }
        Ok(())
    }

    pub(super) fn get_limit(&mut self, result: u64, limit: u64) -> CallResult {
        let bytes = match limit {
            STACK_SIZE => self.host.limits.stack_bytes,
            PRINTF_SIZE => self.host.limits.printf_bytes,
            HEAP_SIZE => self.heap.kernel_heap.limit,
            FIRST_OTHER..=LAST_OTHER => self.host.limits.others[(limit - FIRST_OTHER) as usize],
            _ => return Err(self.misuse(CudaError::InvalidValue, "there is no such limit")),
        };
        Ok(self.put(result, &bytes.to_le_bytes())?)
    }
}
