//! The host's strings and its `printf` family.

use warpscope_lang::types::Type;

use super::{CRASHED, Halt, HostContext, HostResult, WHO};
use crate::code::Processor;
use crate::explain;
use crate::finding::FindingKind;
use crate::format::PrintfFormat;
use crate::memory::Pointer;
use crate::settings::MAX_OUTPUT_BYTES;

/// The simulator's own work for one format, counted in host instructions.
const FORMAT_WORK: u64 = 100;

impl HostContext<'_> {
    /// Reads a C string of at most `most` bytes, with every check that a loop over it would get.
    pub(super) fn read_text(&mut self, start: Pointer, most: usize) -> HostResult<Vec<u8>> {
        let text = self.view().text(start, most, 0).map_err(|(pointer, problem)| {
            self.bad_access(pointer, problem, 1, false);
            Halt::Exit(CRASHED)
        })?;
        if text.bytes_read > 0 {
            self.touch(start, text.bytes_read as u64, false, false)?;
        }
        if text.ends_unwritten {
            let code = self.code;
            let pc = self.pc();
            self.fault(FindingKind::Uninitialized, &|| {
                explain::unwritten_text(code, pc, text.bytes.len(), WHO)
            });
        }
        self.extra_work += text.bytes_read as u64;
        Ok(text.bytes)
    }

    /// The text that a format makes of its values. The first of `arguments` is the format.
    pub(super) fn formatted(&mut self, arguments: &[u64], types: &[Type]) -> HostResult<Vec<u8>> {
        let text = self.read_text(Pointer(arguments[0]), usize::MAX)?;
        let format = PrintfFormat::new(&text);
        let arguments = &arguments[1..];
        let types = &types[1..];
        if let Some(mismatch) = format.mismatch(types, Processor::Host) {
            self.fault(FindingKind::BadFormat, &|| {
                explain::bad_format(&mismatch, types, Processor::Host)
            });
        }
        self.extra_work += FORMAT_WORK;
        let values = format.values_on_host(arguments, types);
        format.write(&values, |start, most| self.read_text(start, most))
    }

    pub(super) fn emit(&mut self, to_stderr: bool, text: &[u8]) -> HostResult {
        let stream = if to_stderr { &mut self.output.stderr } else { &mut self.output.stdout };
        if stream.len() + text.len() > MAX_OUTPUT_BYTES {
            return self.stop(&explain::too_much_output);
        }
        stream.extend(text);
        Ok(())
    }

    /// Stores as much of a text as fits, with its closing zero.
    pub(super) fn store_text(&mut self, buffer: u64, size: u64, text: &[u8]) -> HostResult {
        let Some(room) = size.checked_sub(1) else { return Ok(()) };
        let kept = &text[..room.min(text.len() as u64) as usize];
        self.put(buffer, &[kept, &[0]].concat())
    }

    /// `strtod`: the longest start of the text that is a number.
    pub(super) fn parse_double(&mut self, text: u64, end: u64) -> HostResult<f64> {
        const LONGEST: usize = 400;
        let bytes = self.read_text(Pointer(text), LONGEST)?;
        let parse = |length: usize| {
            let start = str::from_utf8(&bytes[..length]).ok()?;
            Some((start.trim_start().parse().ok()?, length))
        };
        let (value, length) = (1..=bytes.len()).rev().find_map(parse).unwrap_or((0.0, 0));
        if end != 0 {
            self.put(end, &(text + length as u64).to_le_bytes())?;
        }
        Ok(value)
    }
}
