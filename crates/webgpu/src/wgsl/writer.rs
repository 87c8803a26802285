//! Writes a function's lines, and makes threads skip those that they have jumped over.
//!
//! WGSL lets a barrier stand only where it can prove that the whole block arrives. So around a
//! barrier no thread really branches: it sets `skip` to the number of a later point, and passes
//! through everything up to there without acting. `switch` and `goto` work the same way.

use std::collections::BTreeSet;
use std::fmt;

/// The number of a place in a function that threads can skip to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct SkipPoint(pub u32);

impl fmt::Display for SkipPoint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// What a thread skips to once it has returned from the kernel.
pub const EXITED: SkipPoint = SkipPoint(1);

/// What is known about skipping within one pair of braces.
#[derive(Default)]
struct BraceLevel {
    /// The points that some threads may be skipping to.
    pending: BTreeSet<SkipPoint>,
    /// Whether an `if skip == 0u {` is open.
    is_guarded: bool,
}

/// The body of one function, as far as it has been written.
#[derive(Default)]
pub struct GuardedWriter {
    pub text: String,
    depth: usize,
    level: BraceLevel,
    outer: Vec<BraceLevel>,
}

impl GuardedWriter {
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
    pub fn expect(&mut self, point: SkipPoint) {
        self.end_guard();
        self.level.pending.insert(point);
    }

    pub fn skip_to(&mut self, point: SkipPoint) {
        self.line(&format!("skip = {point}u;"));
        self.expect(point);
    }

    pub fn skip_unless(&mut self, condition: &str, point: SkipPoint) {
        let guard = if self.may_skip() && !self.level.is_guarded { "skip == 0u && " } else { "" };
        self.put(&format!("if {guard}!{condition} {{ skip = {point}u; }}"));
        self.expect(point);
    }

    /// Lets the threads that skip to `point` go on.
    pub fn resume(&mut self, point: SkipPoint) {
        if self.level.pending.remove(&point) {
            self.for_all(&format!("if skip == {point}u {{ skip = 0u; }}"));
        }
    }

    /// Opens braces that only threads that are not skipping enter.
    pub fn open(&mut self, header: &str) {
        self.line(&format!("{header} {{"));
        self.depth += 1;
        self.outer.push(std::mem::take(&mut self.level));
    }

    /// Goes on to the `else` of what was opened. Gives the jumps out of the first arm.
    pub fn otherwise(&mut self) -> BTreeSet<SkipPoint> {
        self.end_guard();
        self.depth -= 1;
        self.put("} else {");
        self.depth += 1;
        std::mem::take(&mut self.level.pending)
    }

    /// Leaves a loop in the threads that have jumped out of its body, and gives those jumps.
    pub fn leave_if_skipping(&mut self) -> BTreeSet<SkipPoint> {
        if self.may_skip() {
            self.for_all("if skip != 0u { break; }");
        }
        std::mem::take(&mut self.level.pending)
    }

    /// Closes what was opened. The jumps out of it, and `earlier_jumps`, are pending from here on.
    pub fn close(&mut self, earlier_jumps: BTreeSet<SkipPoint>) {
        self.end_guard();
        self.depth -= 1;
        self.put("}");
        let inner = std::mem::replace(&mut self.level, self.outer.pop().unwrap_or_default());
        for &point in inner.pending.union(&earlier_jumps) {
            self.expect(point);
        }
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
    pub fn finish(&mut self) -> BTreeSet<SkipPoint> {
        self.end_guard();
        std::mem::take(&mut self.level.pending)
    }
}
