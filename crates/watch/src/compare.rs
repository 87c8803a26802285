//! Two runs of one program: where they first differ, and the search for two that do.

use std::rc::Rc;

use super::Session;
use warpscope_sim::code::Code;
use warpscope_sim::event::PauseAfter;
use warpscope_sim::explain::object_name;
use warpscope_sim::memory::{Description, Heap, Pointer, Region};
use warpscope_sim::sorted;
use warpscope_sim::{Machine, Settings, Status};

/// The first step at which the watched warps differ, and how. `None` if they have not yet.
pub fn first_difference(left: &Session, right: &Session) -> Option<(u32, String)> {
    let (a, b) = (&left.trace.steps, &right.trace.steps);
    let (code_a, code_b) = (&left.machine().code, &right.machine().code);
    let differs = |index: usize| {
        let (a, b) = (&a[index], &b[index]);
        let (line, other) = (a.line(code_a), b.line(code_b));
        if line != other {
            Some(format!("one run is at line {line}, and the other at line {other}"))
        } else if a.mask != b.mask {
            Some(format!("different lanes run line {line}"))
        } else {
            (a.loaded != b.loaded).then(|| format!("line {line} reads different values"))
        }
    };
    let common = a.len().min(b.len());
    let one_ends = a.len() != b.len() && left.trace.is_complete && right.trace.is_complete;
    let found = (0..common).find_map(|index| Some((index as u32, differs(index)?)));
    found.or(one_ends.then(|| (common.saturating_sub(1) as u32, "one run ends here".into())))
}

const MOST_SEEDS: u64 = 60;
/// The search ends early once it has done this much work.
const MOST_WORK: u64 = 1_500_000_000;

/// What a run left: its output, and memory as the launch with the race ended.
#[derive(Clone)]
struct Result {
    stdout: Vec<u8>,
    status: Status,
    heap: Option<Heap>,
}

/// Tries seeds until one gives another result than the run that is shown.
pub struct Proof {
    code: Rc<Code>,
    settings: Settings,
    launch: u32,
    machine: Machine,
    heap: Option<Heap>,
    baseline: Option<Result>,
    /// A seed that changes memory but not the output, in case none does better.
    in_memory: Option<(u64, String)>,
    pub tried: u64,
    work: u64,
}

impl Proof {
    pub fn new(session: &Session, launch: u32) -> Self {
        let (code, settings) =
            (session.machine().code.clone(), (*session.machine().settings).clone());
        let machine = Machine::new(code.clone(), settings.clone());
        Self {
            code,
            settings,
            launch,
            machine,
            heap: None,
            baseline: None,
            in_memory: None,
            tried: 0,
            work: 0,
        }
    }

    /// Works on. At the end it gives the other seed and what differs, or `None` for no luck.
    pub fn advance(&mut self, work: u64) -> Option<Option<(u64, String)>> {
        if self.machine.run(work, &mut PauseAfter(self.launch)) == Status::Paused {
            self.heap = Some(self.machine.heap().clone());
        }
        if !self.machine.is_over() {
            return None;
        }
        let result = Result {
            stdout: std::mem::take(&mut self.machine.output.stdout),
            status: self.machine.status(),
            heap: self.heap.take(),
        };
        let (baseline, seed) =
            (self.baseline.get_or_insert_with(|| result.clone()), self.machine.settings.seed);
        // Lines in another order only show that threads print in any order.
        let lines = |result: &Result| {
            sorted(result.stdout.split(|&byte| byte == b'\n').map(<[u8]>::to_vec))
        };
        if lines(baseline) != lines(&result) || baseline.status != result.status {
            return Some(Some((seed, "The two schedules print different results.".into())));
        }
        if let (None, Some(a), Some(b)) = (&self.in_memory, &baseline.heap, &result.heap) {
            self.in_memory = differing_object(&self.code, a, b)
                .map(|name| (seed, format!("The two schedules leave different values in {name}.")));
        }
        self.work += self.machine.work;
        if self.tried == MOST_SEEDS || self.work > MOST_WORK && self.tried > 0 {
            return Some(self.in_memory.take());
        }
        self.tried += 1;
        self.machine = Machine::new(
            self.code.clone(),
            Settings { seed: self.settings.seed.wrapping_add(self.tried), ..self.settings.clone() },
        );
        None
    }
}

fn differing_object(code: &Code, a: &Heap, b: &Heap) -> Option<String> {
    let index =
        a.objects.iter().zip(&b.objects).position(|(a, b)| !a.buffer.has_same_bytes(&b.buffer))?;
    Some(object_name(code, &Description::of(code, a, &[], Pointer::to(Region::Heap, index))?))
}
