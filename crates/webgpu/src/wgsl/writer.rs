//! Writes a function's lines, and makes threads skip those that they have jumped over.
//!
//! WGSL lets a barrier stand only where it can prove that the whole block arrives. So around a
//! barrier no thread really branches: it sets `skip` to the number of a later point, and passes
//! through everything up to there without acting. `switch` and `goto` work the same way.

use std::collections::BTreeSet;

/// What a thread skips to once it has returned from the kernel.
pub const EXITED: u32 = 1;

#[derive(Default)]
struct Level {
    /// The points that some threads may be skipping to.
    pending: BTreeSet<u32>,
    is_guarded: bool,
}

#[derive(Default)]
pub struct Writer {
    pub text: String,
    depth: usize,
    level: Level,
    outer: Vec<Level>,
}

impl Writer {
    fn put(&mut self, line: &str) {
        self.text.extend(std::iter::repeat_n("    ", self.depth + 1).chain([line, "\n"]));
    }

    fn end_guard(&mut self) {
        if std::mem::take(&mut self.level.is_guarded) {
            self.depth -= 1;
            self.put("}");
        }
    }

    /// A line for the threads that are not skipping.
    pub fn line(&mut self, line: &str) {
        if self.may_skip() && !std::mem::replace(&mut self.level.is_guarded, true) {
            self.put("if skip == 0u {");
            self.depth += 1;
        }
        self.put(line);
    }

    /// A line for every thread.
    pub fn for_all(&mut self, line: &str) {
        self.end_guard();
        self.put(line);
    }

    /// Whether every thread that entered the function acts here.
    pub fn is_common(&self) -> bool {
        self.outer.is_empty() && !self.may_skip()
    }

    fn may_skip(&self) -> bool {
        !self.level.pending.is_empty()
    }

    /// Notes that from here on, threads may be skipping to `point`.
    pub fn expect(&mut self, point: u32) {
        self.end_guard();
        self.level.pending.insert(point);
    }

    pub fn skip_to(&mut self, point: u32) {
        self.line(&format!("skip = {point}u;"));
        self.expect(point);
    }

    pub fn skip_unless(&mut self, condition: &str, point: u32) {
        let guard = if self.may_skip() && !self.level.is_guarded { "skip == 0u && " } else { "" };
        self.put(&format!("if {guard}!{condition} {{ skip = {point}u; }}"));
        self.expect(point);
    }

    /// Lets the threads that skip to `point` go on. Tells whether there can be any.
    pub fn resume(&mut self, point: u32) -> bool {
        let is_expected = self.level.pending.remove(&point);
        if is_expected {
            self.for_all(&format!("if skip == {point}u {{ skip = 0u; }}"));
        }
        is_expected
    }

    /// Opens braces that only threads that are not skipping enter.
    pub fn open(&mut self, header: &str) {
        self.line(&format!("{header} {{"));
        self.depth += 1;
        self.outer.push(std::mem::take(&mut self.level));
    }

    /// Goes on to the `else` of what was opened. Gives the jumps out of the first arm.
    pub fn otherwise(&mut self) -> BTreeSet<u32> {
        self.end_guard();
        self.depth -= 1;
        self.put("} else {");
        self.depth += 1;
        std::mem::take(&mut self.level.pending)
    }

    /// Leaves a loop in the threads that have jumped out of its body, and gives those jumps.
    pub fn leave_if_skipping(&mut self) -> BTreeSet<u32> {
        if self.may_skip() {
            self.for_all("if skip != 0u { break; }");
        }
        std::mem::take(&mut self.level.pending)
    }

    pub fn close(&mut self, earlier_jumps: BTreeSet<u32>) {
        self.end_guard();
        self.depth -= 1;
        self.put("}");
        let inner = std::mem::replace(&mut self.level, self.outer.pop().unwrap_or_default());
        inner.pending.union(&earlier_jumps).for_each(|&point| self.expect(point));
    }

    /// Opens braces that every thread enters.
    pub fn open_for_all(&mut self, header: &str) {
        self.for_all(&format!("{header} {{"));
        self.depth += 1;
    }

    pub fn close_for_all(&mut self) {
        self.end_guard();
        self.depth -= 1;
        self.put("}");
    }

    /// Ends the function, and gives the jumps that never landed.
    pub fn finish(&mut self) -> BTreeSet<u32> {
        self.end_guard();
        std::mem::take(&mut self.level.pending)
    }
}
