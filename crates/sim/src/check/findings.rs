//! Collects faults into findings: one for each kind and set of source lines, as they appear.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use warpscope_lang::source::Span;

use crate::code::{Code, Pc};
use crate::event::Fault;
use crate::finding::{Explanation, Finding, FindingKind, Moment};

const MAX_FINDINGS: usize = 50;

/// The findings of a run so far.
pub struct Findings {
    code: Rc<Code>,
    pub list: Vec<Finding>,
    /// The running launch's `<<<…>>>`, which takes the blame for faults in a library's kernel.
    pub launch_pc: Pc,
    /// The finding that each kind and pair of instructions counts towards.
    known: FxHashMap<(FindingKind, Pc, Pc), Option<usize>>,
}

impl Findings {
    pub fn new(code: Rc<Code>) -> Self {
        Self { code, list: Vec::new(), launch_pc: 0, known: FxHashMap::default() }
    }

    pub fn add(&mut self, fault: &Fault) {
        let is_in_library = |pc: Pc| self.code.span(pc).is_builtin();
        if !fault.places.iter().any(|&pc| is_in_library(pc)) || is_in_library(self.launch_pc) {
            return self.count(fault);
        }
        let blamed = |&pc: &Pc| if is_in_library(pc) { self.launch_pc } else { pc };
        let places: Vec<_> = fault.places.iter().map(blamed).collect();
        let call = self.code.quote(self.launch_pc);
        let quoted = format!(" in `{}`", self.code.quote(fault.places[0]));
        let explain = || {
            let explanation = (fault.explain)();
            // The library's own source would tell a learner nothing.
            let what = explanation.message.replace(&quoted, "");
            Explanation {
                message: format!("In the library's kernel for `{call}`: {what}"),
                hint: "Check the pointers, sizes and strides that the call is given.".into(),
                ..explanation
            }
        };
        self.count(&Fault { places: &places, explain: &explain, ..*fault });
    }

    fn count(&mut self, fault: &Fault) {
        let place = |index: usize| fault.places.get(index).copied().unwrap_or(0);
        let key = (fault.kind, place(0), place(1));
        let index = self.known.get(&key).copied().unwrap_or_else(|| self.find_or_make(fault));
        self.known.insert(key, index);

        let Some(finding) = index.map(|index| &mut self.list[index]) else { return };
        finding.count += u64::from(fault.count);
        if fault.reach > finding.reach {
            *finding = describe(&self.code, fault, finding.count);
        }
    }

    fn find_or_make(&mut self, fault: &Fault) -> Option<usize> {
        // Work that did not happen leaves memory unwritten, and saying so again helps nobody.
        let has_skipped_work = || self.list.iter().any(|finding| finding.kind.skips_work());
        if fault.kind == FindingKind::Uninitialized && has_skipped_work() {
            return None;
        }

        // An undefined value is one mistake, wherever it is then used.
        let deciding_places = if fault.kind == FindingKind::Uninitialized { 1 } else { 2 };
        let lines = |places: &[Span]| {
            let deciding = places.iter().take(deciding_places);
            crate::sorted(deciding.map(|&span| (span.file, self.code.sources.line(span))))
        };
        let places: Vec<_> = fault.places.iter().map(|&pc| self.code.span(pc)).collect();
        let is_same = |finding: &Finding| {
            finding.kind == fault.kind && lines(&finding.places) == lines(&places)
        };
        if let Some(same) = self.list.iter().position(is_same) {
            return Some(same);
        }

        // A finding that ends the run is always kept.
        if self.list.len() >= MAX_FINDINGS
            && !matches!(fault.kind, FindingKind::Deadlock | FindingKind::Limit)
        {
            return None;
        }
        Some(self.insert(fault))
    }

    /// A barrier that threads miss is noticed only later, but goes before what it may have caused.
    fn insert(&mut self, fault: &Fault) -> usize {
        let launch_of = |moment: Option<Moment>| moment.map(|moment| moment.warp.launch);
        let may_follow = |finding: &Finding| {
            matches!(
                finding.kind,
                FindingKind::Race | FindingKind::SameValueRace | FindingKind::Uninitialized
            ) && launch_of(finding.moment) == launch_of(fault.moment)
        };
        let is_barrier =
            matches!(fault.kind, FindingKind::BarrierDivergence | FindingKind::BarrierAfterExit);
        let later = self.list.iter().rev().take_while(|finding| is_barrier && may_follow(finding));
        let index = self.list.len() - later.count();

        self.list.insert(index, describe(&self.code, fault, 0));
        for known in self.known.values_mut().flatten().filter(|known| **known >= index) {
            *known += 1;
        }
        index
    }

    /// Takes back the `limit` that ended the run, because the run goes on.
    pub fn withdraw_limit(&mut self) {
        self.list.pop_if(|last| last.kind == FindingKind::Limit);
        self.known.retain(|&(kind, ..), _| kind != FindingKind::Limit);
    }
}

fn describe(code: &Code, fault: &Fault, count: u64) -> Finding {
    let places = fault.places.iter().map(|&pc| code.span(pc)).collect();
    Finding {
        kind: fault.kind,
        places,
        explanation: (fault.explain)(),
        count,
        moment: fault.moment,
        reach: fault.reach,
    }
}
