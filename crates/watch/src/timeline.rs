//! The watched warp's run as a whole: its length, its marks, and where it goes wrong.

use warpscope_sim::finding::{FindingKind, WarpId};

use super::Session;
use super::frame::Scene;
use super::trace::{MAX_STEPS, StepTarget};
use super::view::{LaunchShape, MarkKind, Timeline, TimelineMark};

/// A summary of a session that changes whenever [`Session::timeline`] would.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimelineVersion {
    watch: WarpId,
    steps: usize,
    is_complete: bool,
    launches: usize,
    findings: usize,
    is_over: bool,
}

impl Session {
    pub fn timeline(&self) -> Timeline {
        let code = &self.machine().code;
        let steps = &self.trace.steps;
        let mut marks = self.trace.marks();
        marks.extend(self.findings_by_step().map(|(step, _)| TimelineMark {
            step: step as u32,
            cycle: steps[step].cycle,
            kind: MarkKind::Finding,
        }));
        let launches = &self.checkers.profile.launches;
        let launch = launches.get(self.watch.launch as usize).map(|record| LaunchShape {
            kernel: code.program.functions[record.launch.kernel].name.to_string(),
            line: code.line(record.launch.pc),
            grid: record.launch.grid,
            block: record.launch.block,
            cycles: record.cycles.max(steps.last().map_or(0, |step| step.cycle + 1)),
        });

        Timeline {
            watch: self.watch,
            steps: steps.len() as u32,
            is_complete: self.trace.is_complete,
            marks,
            launch_count: launches.len() as u32,
            launch,
        }
    }

    pub fn version(&self) -> TimelineVersion {
        TimelineVersion {
            watch: self.watch,
            steps: self.trace.steps.len(),
            is_complete: self.trace.is_complete,
            launches: self.checkers.profile.launches.len(),
            findings: self.finding_count(),
            is_over: self.is_over(),
        }
    }

    /// What goes wrong in a step: a finding, or an end that is not the warp's own.
    pub(super) fn trouble(&self, scene: &Scene) -> Option<String> {
        let is_last = self.trace.is_complete && scene.index + 1 == self.trace.steps.len();
        if is_last && !scene.is_exit() {
            return Some(self.why_trace_ends().into());
        }
        let (_, kind) = self.findings_by_step().find(|(step, _)| *step == scene.index)?;
        Some(format!(" This step has a finding: {kind}."))
    }

    fn why_trace_ends(&self) -> &'static str {
        let findings = &self.checkers.findings.list;
        if self.trace.steps.len() == MAX_STEPS {
            " The warp runs on, but only this many steps are kept."
        } else if findings.iter().any(|finding| finding.kind == FindingKind::Deadlock) {
            " From here on the kernel hangs: see Findings."
        } else if self.machine().aborted_grid().is_some() {
            " Then an error aborts the kernel: see Findings."
        } else {
            " The run was stopped here."
        }
    }

    fn findings_by_step(&self) -> impl Iterator<Item = (usize, FindingKind)> {
        self.checkers.findings.list.iter().filter_map(|finding| {
            let moment = finding.moment.filter(|moment| moment.warp == self.watch)?;
            let target = StepTarget::Instruction(moment.issued);
            Some((self.trace.resolve(&target, &self.machine().code)?, finding.kind))
        })
    }
}
