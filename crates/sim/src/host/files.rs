//! The calls on which `stdio.h` and the C++ streams are built.

use warpscope_lang::intrinsic::FileCall;

use super::folder::{FolderFull, OpenFile, STDERR, STDIN, STDOUT};
use super::libc::leading;
use super::{CRASHED, Halt, HostContext, HostResult};
use crate::finding::{Explanation, FindingKind};
use crate::input::{MAX_FILE_BYTES, MAX_FILES};
use crate::memory::Pointer;

/// C's `EOF`, and the result of a call that fails.
const FAILED: u64 = u64::MAX;
const SEEK_SET: u64 = 0;
const SEEK_CUR: u64 = 1;
/// The simulator's own work for a call, and for one that looks a name up, in host instructions.
const CALL_WORK: u64 = 10;
const LOOKUP_WORK: u64 = 2_000;

impl HostContext<'_> {
    /// Carries out a call, and gives its result.
    pub(super) fn file_call(&mut self, call: FileCall, arguments: &[u64]) -> HostResult<u64> {
        let status = |has_worked: bool| if has_worked { 0 } else { FAILED };
        self.extra_work += CALL_WORK;
        Ok(match (call, leading(arguments)) {
            (FileCall::Open, [name, mode, _]) => self.open_file(name, mode)?,
            (FileCall::Remove, [name, ..]) => {
                let name = self.file_name(name)?;
                status(self.host.folder.remove(&name))
            }
            (FileCall::Rename, [old, new, _]) => {
                let old = self.file_name(old)?;
                let new = self.file_name(new)?;
                status(self.host.folder.rename(&old, &new))
            }
            (FileCall::Close, [handle, ..]) => {
                self.open_stream(handle)?;
                self.host.folder.open.remove(&handle);
                0
            }
            (FileCall::Read, [handle, destination, count]) => {
                let bytes = self.read_stream(handle, count)?;
                if !bytes.is_empty() {
                    self.put(destination, &bytes)?;
                }
                bytes.len() as u64
            }
            (FileCall::Write, [_, _, 0]) => 0,
            (FileCall::Write, [handle, source, count]) => {
                let (buffer, start) = self.touch(Pointer(source), count, false, false)?;
                let offsets = start..start + count as u32;
                let bytes: Vec<_> = offsets.map(|offset| buffer.byte(offset).0).collect();
                if self.write_stream(handle, &bytes)? { count } else { 0 }
            }
            (FileCall::Get, [handle, ..]) => {
                self.read_stream(handle, 1)?.first().map_or(FAILED, |&byte| byte.into())
            }
            (FileCall::Unget, [handle, character, _]) => {
                let stream = self.open_stream(handle)?;
                stream.put_back.push(character as u8);
                stream.has_ended = false;
                character
            }
            (FileCall::Tell, [handle, ..]) => self.position(handle)? as u64,
            (FileCall::Seek, [handle, offset, whence]) => {
                status(self.seek(handle, offset as i64, whence)?)
            }
            (FileCall::HasEnded, [handle, ..]) => self.open_stream(handle)?.has_ended.into(),
            (FileCall::HasFailed, [handle, ..]) => self.open_stream(handle)?.has_failed.into(),
            (FileCall::Clear, [handle, ..]) => {
                let stream = self.open_stream(handle)?;
                stream.has_ended = false;
                stream.has_failed = false;
                0
            }
        })
    }

    fn file_name(&mut self, text: u64) -> HostResult<String> {
        const LONGEST: usize = 4096;
        self.extra_work += LOOKUP_WORK;
        Ok(String::from_utf8_lossy(&self.read_text(Pointer(text), LONGEST)?).into())
    }

    fn open_file(&mut self, name: u64, mode: u64) -> HostResult<u64> {
        let name = self.file_name(name)?;
        let mode = self.read_text(Pointer(mode), usize::MAX)?;
        let handle =
            self.host.folder.open(&name, &mode).or_else(|FolderFull| self.stop_when_full())?;
        if handle.is_none() && mode.starts_with(b"r") {
            self.fault(FindingKind::MissingFile, &|| {
                Explanation::new(
                    format!("The program tries to read \"{name}\", and has no file of that name."),
                    "It sees only the files that it is given: drop this one on the page, or name \
                     it with `--file`.",
                )
            });
        }
        Ok(handle.unwrap_or(0))
    }

    fn stop_when_full<T>(&mut self) -> HostResult<T> {
        self.stop(&|| {
            let message = format!(
                "A program's files can hold {} MB in all, in up to {MAX_FILES} files.",
                MAX_FILE_BYTES >> 20
            );
            Explanation::new(message, "Write less, or less often.")
        })
    }

    fn open_stream(&mut self, handle: u64) -> HostResult<&mut OpenFile> {
        if !self.host.folder.open.contains_key(&handle) {
            let state = if handle == 0 { "NULL" } else { "not open" };
            return self.crash(FindingKind::BadPointer, CRASHED, &|| {
                Explanation::new(
                    format!("The file of this call is {state}, so the program crashes."),
                    "Check that `fopen` has not returned NULL, and use no file after `fclose`.",
                )
            });
        }
        Ok(self.host.folder.open.entry(handle).or_default())
    }

    fn read_stream(&mut self, handle: u64, count: u64) -> HostResult<Vec<u8>> {
        self.open_stream(handle)?;
        let count = usize::try_from(count).unwrap_or(usize::MAX);
        let bytes = self.host.folder.read(handle, count).ok_or(Halt::Input)?;
        self.extra_work += bytes.len() as u64 / 16;
        Ok(bytes)
    }

    /// Writes to a stream, and tells whether it may be written.
    pub(super) fn write_stream(&mut self, handle: u64, bytes: &[u8]) -> HostResult<bool> {
        self.open_stream(handle)?;
        self.extra_work += bytes.len() as u64;
        if handle == STDOUT || handle == STDERR {
            return self.emit(handle == STDERR, bytes).map(|()| true);
        }
        self.host.folder.write(handle, bytes).or_else(|FolderFull| self.stop_when_full())
    }

    /// The position in a file. It is -1 for the standard streams, as for pipes.
    fn position(&mut self, handle: u64) -> HostResult<i64> {
        let stream = self.open_stream(handle)?;
        let position = stream.position as i64 - stream.put_back.len() as i64;
        Ok(if handle <= STDIN { -1 } else { position })
    }

    fn seek(&mut self, handle: u64, offset: i64, whence: u64) -> HostResult<bool> {
        let position = self.position(handle)?;
        let from = match whence {
            SEEK_SET => 0,
            SEEK_CUR => position,
            _ => self.host.folder.size(handle) as i64,
        };
        let target = u32::try_from(from.saturating_add(offset)).ok().filter(|_| handle > STDIN);
        let Some(target) = target else { return Ok(false) };
        let stream = self.open_stream(handle)?;
        stream.position = target as usize;
        stream.put_back.clear();
        stream.has_ended = false;
        Ok(true)
    }
}
