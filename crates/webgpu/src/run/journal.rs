//! What a kernel has logged: its `printf` calls, or why it was stopped.

use std::collections::HashMap;

use warpscope_lang::source::Span;
use warpscope_lang::types::Type;
use warpscope_sim::Machine;
use warpscope_sim::memory::{MemoryKind, Object, Pointer};

use super::GpuFailure;
use super::device::OpenGpu;
use crate::refusal;
use crate::wgsl::{LOG_WORDS, LogSite, Shader};

/// The log starts with the count of printed words, and the site that stopped the kernel plus one.
const HEADER_WORDS: u32 = 2;

/// Where a `printf` call belongs in the output. Calls sort by these fields, in this order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct PrintOrder {
    block: u32,
    /// How many barriers and warp operations the thread had passed.
    meetings: u32,
    warp: u32,
    /// How many calls the thread had made since the last of those.
    earlier_calls: u32,
    thread: u32,
}

/// Gives the number of words that were printed, or the reason that the kernel was stopped.
pub async fn check(
    gpu: &OpenGpu,
    journal: &wgpu::Buffer,
    shader: &Shader,
    launch: Span,
) -> Result<u32, GpuFailure> {
    let header = gpu.read_words(journal, HEADER_WORDS).await?;
    let printed_words = header[0];
    let stopping_site = (header[1] as usize).wrapping_sub(1);
    match shader.sites.get(stopping_site) {
        Some(&(span, LogSite::Stop { reason, hint })) => Err(refusal(span, reason, hint).into()),
        _ if printed_words > LOG_WORDS - HEADER_WORDS => {
            let message = "this launch prints more than WebGPU's buffer holds";
            Err(refusal(launch, message, "print from fewer threads").into())
        }
        _ => Ok(printed_words),
    }
}

/// The text, block by block, with the lanes of each warp in order as CUDA has them.
pub async fn printed(
    gpu: &OpenGpu,
    journal: &wgpu::Buffer,
    length: u32,
    shader: &Shader,
    machine: &mut Machine,
) -> Result<Vec<u8>, GpuFailure> {
    if length == 0 {
        return Ok(Vec::new());
    }
    let words = gpu.read_words(journal, HEADER_WORDS + length).await?;

    let mut rest = &words[HEADER_WORDS as usize..];
    let mut calls = Vec::new();
    let mut call_counts = HashMap::new();
    while let &[site, block, meetings, thread, ref tail @ ..] = rest
        && let Some((span, LogSite::Print(types))) = shader.sites.get(site as usize)
        && let Some((arguments, tail)) = tail.split_at_checked(2 * types.len())
    {
        let arguments: Vec<_> =
            arguments.chunks(2).map(|words| Pointer::of_words(words).0).collect();
        let text = format_call(machine, &arguments, types).ok_or_else(|| {
            let message = "through WebGPU, `%s` can print only constant text";
            refusal(*span, message, "print the characters with `%c`")
        })?;
        let count = call_counts.entry((block, meetings, thread)).or_insert(0);
        let order =
            PrintOrder { block, meetings, warp: thread / 32, earlier_calls: *count, thread };
        *count += 1;
        calls.push((order, text));
        rest = tail;
    }

    calls.sort_unstable();
    Ok(calls.into_iter().flat_map(|(_, text)| text).collect())
}

/// Formats one call, unless it prints a text that is not constant. The host formats after the
/// launch, when such a text may have changed or be gone.
fn format_call(machine: &mut Machine, arguments: &[u64], types: &[Type]) -> Option<Vec<u8>> {
    let is_constant =
        |object: &Object| matches!(object.kind, MemoryKind::Literal | MemoryKind::Constant);
    for (&bits, ty) in arguments.iter().zip(types) {
        let is_text = ty.pointee().is_some_and(|pointee| pointee.size() == Some(1));
        if is_text && bits != 0 && !machine.heap().object(Pointer(bits)).is_some_and(is_constant) {
            return None;
        }
    }
    machine.format(arguments)
}
