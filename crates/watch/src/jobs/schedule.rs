//! The Timeline view: when the host, the copies and the kernels of the whole program run.

use serde::{Deserialize, Serialize};
use warpscope_sim::check::{MAX_SPANS, Profile};
use warpscope_sim::code::Code;
use warpscope_sim::explain::listed;
use warpscope_sim::sorted;
use warpscope_sim::span::{SpanTask, TimeSpan};
use warpscope_sim::speed::{bytes_text, share_text, time_text};

use crate::view::data;

data! {
    /// When everything in a program runs.
    pub struct Schedule {
        pub bars: Vec<ScheduleBar>,
        /// The names of the streams that have any work, in the order in which they were made.
        pub streams: Vec<String>,
        /// Where the program has got to, and the part in which the GPU does most of its work.
        pub end_ns: u64,
        pub busiest_ns: (u64, u64),
        pub sentence: String,
        /// Moving data takes longer than the kernels do.
        pub is_bound_by_copies: bool,
    }

    /// One call, copy or launch.
    pub struct ScheduleBar {
        pub task: SpanTask,
        /// The bar's stream, as a place in `streams`.
        pub stream: u32,
        pub start_ns: u64,
        pub end_ns: u64,
        pub label: String,
        /// The file and the line of the host's call.
        pub place: Option<(String, u32)>,
    }
}

type TaskTest = fn(SpanTask) -> bool;

/// A stretch of time, in nanoseconds.
#[derive(Clone, Copy)]
struct BusyStretch {
    start: u64,
    end: u64,
}

impl Schedule {
    pub fn new(profile: &Profile, code: &Code, host_ns: u64) -> Self {
        let spans = &profile.spans;
        let work: Vec<_> = spans.iter().filter(|span| span.task != SpanTask::Call).collect();
        let mut numbers = sorted(work.iter().map(|span| span.stream));
        numbers.dedup();
        let made_before =
            |number: u32| numbers.iter().filter(|&&other| other != 0 && other <= number).count();
        let name = |&number: &u32| match number {
            0 => "Default stream".into(),
            _ => format!("Stream {}", made_before(number)),
        };

        let bar = |span: &TimeSpan| ScheduleBar {
            task: span.task,
            stream: numbers.binary_search(&span.stream).unwrap_or(0) as u32,
            start_ns: span.start_ns,
            end_ns: span.end_ns,
            label: label(span, profile, code),
            place: span
                .pc
                .map(|pc| (code.sources.file(code.span(pc).file).name.clone(), code.line(pc))),
        };
        let is_cut_short = spans.len() >= MAX_SPANS;
        let reached_ns = if is_cut_short { 0 } else { host_ns };
        let end_ns = spans.iter().map(|span| span.end_ns).fold(reached_ns, u64::max);
        let (mut sentence, is_bound_by_copies) = sentence(&work, end_ns);
        if is_cut_short {
            sentence += " Only its beginning is counted and drawn.";
        }
        Self {
            bars: spans.iter().map(bar).collect(),
            streams: numbers.iter().map(name).collect(),
            end_ns,
            busiest_ns: busiest_part(&stretches(&work, |_| true)).unwrap_or((0, end_ns)),
            sentence,
            is_bound_by_copies,
        }
    }
}

fn label(span: &TimeSpan, profile: &Profile, code: &Code) -> String {
    let call = span.pc.map_or(String::new(), |pc| code.quote(pc));
    let function = call.split(['(', '<']).next().unwrap_or_default().trim();
    match span.task {
        SpanTask::Call if call.contains("<<<") => format!("launches {function}"),
        SpanTask::Call => function.into(),
        SpanTask::Launch(index) => {
            let record = profile.launches.get(index as usize);
            record.map_or(function.into(), |record| {
                code.program.functions[record.launch.kernel].name.to_string()
            })
        }
        SpanTask::Migration(_) => "managed memory".into(),
        SpanTask::Upload | SpanTask::Download => bytes_text(span.bytes),
        SpanTask::InMemory => format!("{function} {}", bytes_text(span.bytes)),
    }
}

/// The stretches of time in which any work of some kind goes on.
fn stretches(work: &[&TimeSpan], is_counted: TaskTest) -> Vec<BusyStretch> {
    let counted = work.iter().filter(|span| is_counted(span.task));
    let mut merged: Vec<BusyStretch> = Vec::new();
    for (start, end) in sorted(counted.map(|span| (span.start_ns, span.end_ns))) {
        match merged.last_mut().filter(|last| last.end >= start) {
            Some(last) => last.end = last.end.max(end),
            None => merged.push(BusyStretch { start, end }),
        }
    }
    merged
}

fn total(stretches: &[BusyStretch]) -> u64 {
    stretches.iter().map(|stretch| stretch.end - stretch.start).sum()
}

/// Leaves out a little work at either end, such as a warm-up, if that takes much of the room.
fn busiest_part(stretches: &[BusyStretch]) -> Option<(u64, u64)> {
    let spare = total(stretches) / 8;
    let extent = |part: &[BusyStretch]| Some((part.first()?.start, part.last()?.end));
    let length = |part: &[BusyStretch]| extent(part).map_or(0, |(start, end)| end - start);
    let mut part = stretches;
    // Only a few stretches can be a warm-up or a last small copy.
    for cut in (1..stretches.len().min(8)).rev() {
        let Some((head, rest)) = part.split_at_checked(cut).filter(|(_, rest)| !rest.is_empty())
        else {
            continue;
        };
        if total(head) <= spare && 2 * (rest[0].start - head[cut - 1].end) > length(rest) {
            part = rest;
            break;
        }
    }
    if let [rest @ .., before, last] = part
        && last.end - last.start <= spare
        && last.start - before.end > before.end - rest.first().unwrap_or(before).start
    {
        part = &part[..part.len() - 1];
    }
    extent(part)
}

/// Says what the GPU spends its time on, and tells whether that is mostly moving data.
fn sentence(work: &[&TimeSpan], program_ns: u64) -> (String, bool) {
    let busy = total(&stretches(work, |_| true));
    if busy == 0 {
        return ("The GPU has had no work.".into(), false);
    }
    let kinds: [(&str, TaskTest); 3] = [
        ("copies take", |task| {
            matches!(task, SpanTask::Upload | SpanTask::Download | SpanTask::InMemory)
        }),
        ("moving managed memory takes", |task| matches!(task, SpanTask::Migration(_))),
        ("kernels take", |task| matches!(task, SpanTask::Launch(_))),
    ];
    let times = kinds.map(|(_, is_counted)| total(&stretches(work, is_counted)));
    let [copy_time, migration_time, kernel_time] = times;
    let part = |(&(name, _), time): (&(&str, _), u64)| {
        (time > 0).then(|| format!("{name} {}", share_text(time as f64 / busy as f64)))
    };
    let parts: Vec<_> = kinds.iter().zip(times).filter_map(part).collect();
    let mut text = format!(
        "The GPU is busy for {} of the program's {}. Of that, {}.",
        time_text(busy),
        time_text(program_ns),
        listed(&parts)
    );

    // Kernels that share the GPU slow each other down, so only what copies hide is a sure saving.
    let apart = total(&stretches(work, |task| task == SpanTask::Upload))
        + total(&stretches(work, |task| task == SpanTask::Download))
        + total(&stretches(work, |task| !matches!(task, SpanTask::Upload | SpanTask::Download)));
    let mut streams = sorted(work.iter().map(|span| span.stream).filter(|&stream| stream != 0));
    streams.dedup();
    let saving = 1.0 - busy as f64 / apart as f64;
    if saving >= 0.02 {
        text += &format!(" Streams overlap them, which saves {}.", share_text(saving));
    } else if streams.len() > 1 && copy_time > 0 {
        text +=
            &format!(" No copy overlaps other work, though there are {} streams.", streams.len());
    }
    (text, copy_time + migration_time > kernel_time)
}
