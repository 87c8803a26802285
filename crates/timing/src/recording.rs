//! Turns the addresses of an access into what it asks of memory, for when its step issues.

use warpscope_bytecode::Pc;
use warpscope_bytecode::limits::WARP_SIZE;
use warpscope_compiled::OperationAction;

use crate::memory::{AddressMap, LineNumber};
use crate::plan::{AccessSite, Plan};
use crate::summary::{AccessSummaries, AccessSummary};
use crate::tally::Tally;
use crate::warp::WarpTiming;

/// The kind of memory that an access goes to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MemorySpace {
    /// No lane made the access.
    #[default]
    Nowhere,
    Shared,
    Constant,
    /// Each lane's own memory, which goes through the caches like global memory.
    Local,
    Global,
    /// Pinned memory, across the bus.
    Host,
}

/// Some lanes of a warp use one object.
#[derive(Clone, Copy)]
pub struct MemoryRequest<'a> {
    pub pc: Pc,
    pub space: MemorySpace,
    pub object: u32,
    pub object_bytes: u32,
    /// Lanes outside `lanes` repeat the offset of one inside.
    pub offsets: &'a [u32; WARP_SIZE],
    pub lanes: u32,
    /// Only the counters and L2 hear of a request that is not timed.
    pub is_timed: bool,
    /// The warp's place among all that are resident at one time.
    pub seat: u32,
}

/// What an access does in one line of memory.
#[derive(Clone, Copy, Debug, Default)]
pub struct LineUse {
    pub line: LineNumber,
    /// A bit for each sector that is used.
    pub sectors: u8,
    /// For a store, whether it leaves part of those sectors as it is.
    pub is_partial: bool,
    /// For an atomic, how many more turns lanes with the same address need.
    pub repeats: u8,
}

/// An access that has been made, kept until its step issues.
#[derive(Clone, Copy, Debug, Default)]
pub struct RecordedAccess {
    pub space: MemorySpace,
    /// The passes through the banks that shared memory and L1 have in common, or for constant
    /// memory the different addresses.
    pub passes: u16,
    pub line_count: u16,
    pub first_line: u32,
}

impl WarpTiming {
    /// Notes an access that the source makes, unless the compiler has removed it. `summaries` are
    /// those of the request's pattern.
    #[inline(always)]
    pub fn record(
        &mut self,
        request: MemoryRequest,
        summaries: &mut AccessSummaries,
        plan: &Plan,
        addresses: &mut AddressMap,
        tally: &mut Tally,
    ) {
        let Some(site) = self.site_of(request.pc, plan) else { return };
        let needs_lines = request.is_timed
            || request.space == MemorySpace::Global && !addresses.ignores_untimed_requests();
        let summary = summaries.of(&request, site, needs_lines);
        self.add_counts(site, request.space, summary, tally);

        let writes = !matches!(site.action, OperationAction::Load { .. });
        let reads = !matches!(site.action, OperationAction::Store { .. });
        if request.is_timed {
            let access = plan.steps[site.step as usize].access;
            self.keep_for_issue(access, request, summary, reads, addresses);
        } else if request.space == MemorySpace::Global {
            addresses.pass_through_l2(&request, &summary.lines, reads, writes);
        }
    }

    /// Counts an access that is not timed, at its place and with lane 0 at an offset, if its
    /// summary is known. L2 does not hear of it.
    #[inline(always)]
    pub fn count(
        &mut self,
        (pc, space, first): (Pc, MemorySpace, u32),
        summaries: &AccessSummaries,
        plan: &Plan,
        tally: &mut Tally,
    ) -> bool {
        let Some(site) = self.site_of(pc, plan) else { return true };
        let Some(summary) = summaries.known(site, space, false, first) else { return false };
        self.add_counts(site, space, summary, tally);
        true
    }

    #[inline(always)]
    fn add_counts(
        &mut self,
        site: &AccessSite,
        space: MemorySpace,
        summary: &AccessSummary,
        tally: &mut Tally,
    ) {
        tally.count_access(site.step, space, summary);
        self.load.passes += u64::from(summary.passes);
    }

    #[inline(always)]
    fn site_of<'a>(&mut self, pc: Pc, plan: &'a Plan) -> Option<&'a AccessSite> {
        let sites = &plan.nodes.get(self.node.index())?.accesses;
        while sites.get(self.next_site)?.pc < pc {
            self.next_site += 1;
        }
        Some(&sites[self.next_site]).filter(|site| site.pc == pc)
    }

    #[inline(never)]
    fn keep_for_issue(
        &mut self,
        access: u16,
        request: MemoryRequest,
        summary: &AccessSummary,
        reads: bool,
        addresses: &mut AddressMap,
    ) {
        let Some(recorded) = self.accesses.get_mut(usize::from(access)) else { return };
        // Lanes may name several objects, which come one after another.
        if recorded.first_line as usize + usize::from(recorded.line_count) != self.lines.len() {
            recorded.first_line = self.lines.len() as u32;
            recorded.line_count = 0;
        }
        recorded.passes = recorded.passes.saturating_add(summary.passes as u16);
        if summary.lines.is_empty() {
            if recorded.line_count == 0 {
                recorded.space = request.space;
            }
            return;
        }
        let first = addresses.line_of(&request, reads);
        addresses.note_object(&request);
        for used in &summary.lines {
            self.lines.push(LineUse { line: first.wrapping_add(used.line), ..*used });
        }
        recorded.line_count += summary.lines.len() as u16;
        recorded.space = request.space;
    }
}
