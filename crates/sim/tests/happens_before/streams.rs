//! Launches, copies, fills and host code in several streams, against the graph of their order.

use std::collections::BTreeSet;
use std::ops::Range;

use proptest::prelude::*;
use proptest::sample::select;
use warpscope_sim::finding::FindingKind;

use super::support::{kinds, run};

const STREAMS: [&str; 5] = ["0", "cudaStreamPerThread", "blocking", "apart", "apart_too"];
const DEFAULT: usize = 0;
const FIRST_NON_BLOCKING: usize = 3;
/// In ints. Some share part of a line, and some are long enough to be kept as whole lines.
const RANGES: [Range<usize>; 5] = [0..8, 8..40, 30..700, 600..601, 0..1024];

/// Who uses a range of memory.
#[derive(Clone, Copy, Debug)]
enum Doer {
    Kernel,
    Call,
    Host,
}

/// One statement of a random `main`.
#[derive(Clone, Debug)]
enum HostStep {
    Use { doer: Doer, stream: usize, range: Range<usize>, writes: bool },
    Record { event: usize, stream: usize },
    Hold { event: usize, stream: usize },
    AwaitStream(usize),
    AwaitEvent(usize),
    PollEvent(usize),
}

fn step() -> impl Strategy<Value = HostStep> {
    let stream = || 0..STREAMS.len();
    let event = || 0..2usize;
    let doer = select(vec![Doer::Kernel, Doer::Kernel, Doer::Call, Doer::Call, Doer::Host]);
    let memory_use = (doer, stream(), select(RANGES.to_vec()), any::<bool>())
        .prop_map(|(doer, stream, range, writes)| HostStep::Use { doer, stream, range, writes });
    prop_oneof![
        6 => memory_use,
        3 => (event(), stream()).prop_map(|(event, stream)| HostStep::Record { event, stream }),
        2 => (event(), stream()).prop_map(|(event, stream)| HostStep::Hold { event, stream }),
        2 => stream().prop_map(HostStep::AwaitStream),
        1 => event().prop_map(HostStep::AwaitEvent),
        1 => event().prop_map(HostStep::PollEvent),
    ]
}

fn statement(index: usize, step: &HostStep) -> String {
    match step {
        HostStep::Use { doer, stream, range, writes } => {
            let stream = STREAMS[*stream];
            let count = range.len();
            let data = format!("data + {}", range.start);
            let own = format!("scratch + {index} * 1024");
            match (doer, writes) {
                (Doer::Kernel, true) => {
                    format!("copy<<<1, {count}, 0, {stream}>>>({data}, {own});")
                }
                (Doer::Kernel, false) => {
                    format!("copy<<<1, {count}, 0, {stream}>>>({own}, {data});")
                }
                (Doer::Call, true) => format!("cudaMemsetAsync({data}, 1, 4 * {count}, {stream});"),
                (Doer::Call, false) => format!(
                    "cudaMemcpyAsync({own}, {data}, 4 * {count}, cudaMemcpyDefault, {stream});"
                ),
                (Doer::Host, true) => format!("memset({data}, 1, 4 * {count});"),
                (Doer::Host, false) => {
                    format!("for (int i = 0; i < {count}; i++) sum += ({data})[i];")
                }
            }
        }
        HostStep::Record { event, stream } => {
            format!("cudaEventRecord(events[{event}], {});", STREAMS[*stream])
        }
        HostStep::Hold { event, stream } => {
            format!("cudaStreamWaitEvent({}, events[{event}]);", STREAMS[*stream])
        }
        HostStep::AwaitStream(stream) => format!("cudaStreamSynchronize({});", STREAMS[*stream]),
        HostStep::AwaitEvent(event) => format!("cudaEventSynchronize(events[{event}]);"),
        HostStep::PollEvent(event) => format!("while (cudaEventQuery(events[{event}]));"),
    }
}

/// The steps that come before a point.
type Past = BTreeSet<usize>;

fn has_race(steps: &[HostStep]) -> bool {
    let mut streams = vec![Past::new(); STREAMS.len()];
    let mut events = vec![Past::new(); 2];
    let mut host = Past::new();
    for (index, step) in steps.iter().enumerate() {
        // What the next command of a stream comes after.
        let next_in = |stream: usize| -> Past {
            let others = match stream {
                DEFAULT => &streams[..FIRST_NON_BLOCKING],
                FIRST_NON_BLOCKING.. => &[],
                _ => &streams[..=DEFAULT],
            };
            others.iter().chain([&streams[stream], &host]).flatten().copied().collect()
        };
        match *step {
            HostStep::Use { doer, stream, ref range, writes } => {
                let mut past = if let Doer::Host = doer { host.clone() } else { next_in(stream) };
                let conflicts = |old: &HostStep| {
                    matches!(old, HostStep::Use { range: other, writes: wrote, .. }
                        if (writes || *wrote) && range.start < other.end && other.start < range.end)
                };
                if (0..index).any(|old| conflicts(&steps[old]) && !past.contains(&old)) {
                    return true;
                }
                past.insert(index);
                match doer {
                    Doer::Host => host = past,
                    Doer::Kernel | Doer::Call => streams[stream] = past,
                }
            }
            HostStep::Record { event, stream } => {
                streams[stream] = next_in(stream);
                events[event] = streams[stream].clone();
            }
            HostStep::Hold { event, .. }
                if !steps[..index].iter().any(|old| old.records(event)) => {}
            HostStep::Hold { event, stream } => streams[stream] = &next_in(stream) | &events[event],
            HostStep::AwaitStream(DEFAULT) => host = next_in(DEFAULT),
            HostStep::AwaitStream(stream) => host.extend(&streams[stream]),
            HostStep::AwaitEvent(event) | HostStep::PollEvent(event) => host.extend(&events[event]),
        }
    }
    false
}

impl HostStep {
    fn records(&self, wanted: usize) -> bool {
        matches!(*self, Self::Record { event, .. } if event == wanted)
    }
}

fn source(steps: &[HostStep], is_pinned: bool) -> String {
    let mut body = String::new();
    for (index, step) in steps.iter().enumerate() {
        let statement = statement(index, step);
        // Each stream is made just before its first use.
        for (number, stream) in STREAMS.iter().enumerate().skip(2) {
            let flags = usize::from(number >= FIRST_NON_BLOCKING);
            if statement.contains(stream) {
                body += &format!("if (!{stream}) cudaStreamCreateWithFlags(&{stream}, {flags}); ");
            }
        }
        body += &format!("{statement}\n");
    }
    let allocate = if is_pinned { "cudaMallocHost" } else { "cudaMalloc" };
    format!(
        "__global__ void copy(int *to, int *from) {{ to[threadIdx.x] = from[threadIdx.x]; }}
        int main() {{
            cudaStream_t blocking = 0, apart = 0, apart_too = 0;
            cudaEvent_t events[2];
            for (auto &event : events) cudaEventCreate(&event);
            int *data, *scratch, sum = 0;
            {allocate}(&data, 4096); cudaMemset(data, 0, 4096);
            cudaMalloc(&scratch, 16 * 4096); cudaMemset(scratch, 0, 16 * 4096);
            cudaDeviceSynchronize();
            {body}
            cudaDeviceSynchronize();
        }}"
    )
}

#[test]
fn races_between_streams_are_those_of_their_graph() {
    let cases = (prop::collection::vec(step(), 4..16), any::<bool>());
    super::check_cases(cases, |(mut steps, is_pinned)| {
        steps.retain(|step| is_pinned || !matches!(step, HostStep::Use { doer: Doer::Host, .. }));
        let source = source(&steps, is_pinned);
        let mut found = kinds(&run(&source));
        found.dedup();
        let is_racy = has_race(&steps);
        prop_assert_eq!(
            found,
            if is_racy { vec![FindingKind::Race] } else { vec![] },
            "{}",
            source
        );
        Ok(is_racy)
    });
}
