//! What a kernel has logged: its `printf` calls, or why it was stopped.

use std::collections::HashMap;

use warpscope_lang::source::Span;
use warpscope_sim::Machine;
use warpscope_sim::memory::{Kind, Pointer};

use super::Failure;
use super::device::Gpu;
use crate::refusal;
use crate::wgsl::{LOG_WORDS, Shader, Site};

const HEADER_WORDS: u32 = 2;

/// How many words have been printed, unless the kernel was stopped.
pub async fn check(
    gpu: &Gpu,
    journal: &wgpu::Buffer,
    shader: &Shader,
    launch: Span,
) -> Result<u32, Failure> {
    let header = gpu.read_words(journal, HEADER_WORDS).await?;
    match shader.sites.get((header[1] as usize).wrapping_sub(1)) {
        Some(&(span, Site::Stop(message, hint))) => Err(refusal(span, message, hint).into()),
        _ if header[0] > LOG_WORDS - HEADER_WORDS => {
            let message = "this launch prints more than WebGPU's buffer holds";
            Err(refusal(launch, message, "print from fewer threads").into())
        }
        _ => Ok(header[0]),
    }
}

/// The text, block by block, with the lanes of each warp in order as CUDA has them.
pub async fn printed(
    gpu: &Gpu,
    journal: &wgpu::Buffer,
    length: u32,
    shader: &Shader,
    machine: &mut Machine,
) -> Result<Vec<u8>, Failure> {
    if length == 0 {
        return Ok(Vec::new());
    }
    let words = gpu.read_words(journal, HEADER_WORDS + length).await?;
    let (mut rest, mut calls, mut counts) =
        (&words[HEADER_WORDS as usize..], Vec::new(), HashMap::new());
    while let [site, block, meetings, thread, tail @ ..] = rest
        && let Some((span, Site::Print(types))) = shader.sites.get(*site as usize)
        && let Some((arguments, tail)) = tail.split_at_checked(2 * types.len())
    {
        let arguments: Vec<_> =
            arguments.chunks(2).map(|words| Pointer::of_words(words).0).collect();
        // The host formats after the launch, when any other text may have changed or be gone.
        let is_fixed = |&bits: &u64| {
            bits == 0
                || machine
                    .heap()
                    .object(Pointer(bits))
                    .is_some_and(|it| matches!(it.kind, Kind::Literal | Kind::Constant))
        };
        let mut texts = arguments
            .iter()
            .zip(types)
            .filter(|(_, ty)| ty.pointee().is_some_and(|it| it.size() == Some(1)));
        let text =
            texts.all(|(bits, _)| is_fixed(bits)).then(|| machine.format(&arguments)).flatten();
        let text = text.ok_or_else(|| {
            refusal(
                *span,
                "through WebGPU, `%s` can print only constant text",
                "print the characters with `%c`",
            )
        })?;
        let earlier = counts
            .entry((*block, *meetings, *thread))
            .and_modify(|count| *count += 1)
            .or_insert(0u32);
        calls.push(((*block, *meetings, thread / 32, *earlier, *thread), text));
        rest = tail;
    }
    calls.sort_unstable();
    Ok(calls.into_iter().flat_map(|call| call.1).collect())
}
