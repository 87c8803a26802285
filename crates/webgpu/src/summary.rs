//! What the page and the command line say of a run on a real GPU.

use warpscope_sim::finding::FindingKind;
use warpscope_sim::report::{FindingReport, MeasuredTiming, RealRun, Report};

/// What follows a measured number, in lower case.
const UNITS: &str = "ms us µs ns s sec secs msec usec second seconds millisecond milliseconds \
                     microseconds nanoseconds gb/s mb/s gib/s gflops gflop/s tflops tflop/s";
/// What precedes a measured number, in lower case.
const MEASURES: [&str; 6] = ["time", "elapsed", "took", "bandwidth", "throughput", "speedup"];

/// The launches that CUDA would refuse, and that never reached the GPU.
pub fn refused_launches(report: &Report) -> impl Iterator<Item = &FindingReport> {
    report.findings.iter().filter(|finding| finding.kind == FindingKind::InvalidLaunch)
}

pub fn headline(real: &RealRun) -> String {
    if real.timings.is_empty() { "No kernel ran on your GPU.".into() } else { real.describe() }
}

/// A launch's sizes as the source writes them, such as `<<<4, 256>>>`.
pub fn shape(timing: &MeasuredTiming) -> String {
    let sizes = [timing.grid, timing.block].map(|size| match size.0 {
        [x, 1, 1] => x.to_string(),
        [x, y, 1] => format!("({x}, {y})"),
        [x, y, z] => format!("({x}, {y}, {z})"),
    });
    format!("<<<{}>>>", sizes.join(", "))
}

/// Finds the same launch in the run before, although its line may have moved since.
pub fn earlier_timing<'t>(
    now: &[MeasuredTiming],
    index: usize,
    earlier: &'t [MeasuredTiming],
) -> Option<&'t MeasuredTiming> {
    let MeasuredTiming { kernel, grid, block, .. } = &now[index];
    let is_alike = |other: &&MeasuredTiming| {
        other.kernel == *kernel && other.grid == *grid && other.block == *block
    };
    let alike_before = now[..index].iter().filter(is_alike).count();
    earlier.iter().filter(is_alike).nth(alike_before)
}

/// A line that the GPU and the simulator print differently. Either may have no such line.
#[derive(Debug, PartialEq)]
pub struct LineDifference<'t> {
    pub number: usize,
    pub real: Option<&'t str>,
    pub simulated: Option<&'t str>,
}

pub fn differing_lines<'t>(real: &'t str, simulated: &'t str) -> Vec<LineDifference<'t>> {
    let mut real_lines = real.lines();
    let mut simulated_lines = simulated.lines();
    let pairs = (1..).map(|number| LineDifference {
        number,
        real: real_lines.next(),
        simulated: simulated_lines.next(),
    });
    pairs
        .take_while(|pair| pair.real.or(pair.simulated).is_some())
        .filter(|pair| pair.real != pair.simulated)
        .collect()
}

impl LineDifference<'_> {
    /// Whether only numbers differ that the words beside them call a time or a rate.
    pub fn is_of_times(&self) -> bool {
        let Some(real) = self.real else { return false };
        let Some(simulated) = self.simulated else { return false };
        let real = words_and_numbers(real);
        let simulated = words_and_numbers(simulated);

        // Unicode's tables, or a parser of floats, would add 20 KB to the page.
        let part =
            |at: usize| real.get(at).map(|part| part.to_ascii_lowercase()).unwrap_or_default();
        let is_time = |at: usize| {
            let before = part(at.wrapping_sub(1));
            let after = part(at + 1);
            let label = before.rsplit([',', ';']).next().unwrap_or_default();
            let unit = after.split([' ', ',', ';', ':', '.', ')', ']']).next().unwrap_or_default();
            UNITS.split(' ').any(|known| known == unit)
                || MEASURES.iter().any(|word| label.contains(word))
        };
        let is_number = |text: &str| text.starts_with(is_digit);
        real.len() == simulated.len()
            && (0..real.len()).all(|at| {
                real[at] == simulated[at]
                    || is_number(real[at]) && is_number(simulated[at]) && is_time(at)
            })
    }
}

fn is_digit(character: char) -> bool {
    character.is_ascii_digit()
}

/// A line cut at each end of a number, without the spaces there.
fn words_and_numbers(mut line: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    while let Some(start) = line.find(is_digit) {
        let (words, rest) = line.split_at(start);
        let after = rest.trim_start_matches(|character| is_digit(character) || character == '.');
        let after = match after.strip_prefix("e-").or(after.strip_prefix("e+")) {
            Some(exponent) => exponent.trim_start_matches(is_digit),
            None => after,
        };
        parts.extend([words.trim(), &rest[..rest.len() - after.len()]]);
        line = after;
    }
    parts.push(line.trim());
    parts
}

#[cfg(test)]
mod tests {
    use super::differing_lines;

    #[test]
    fn only_a_time_may_differ() {
        for (real, simulated, is_of_times) in [
            ("sum 12 in 0.25 ms", "sum 12 in 10.5 ms", true),
            ("Time (ms):   1.5e-03, 812 GB/s", "Time (ms): 14.25, 9 GB/s", true),
            ("sum 12 in 0.25 ms", "sum 13 in 10.5 ms", false),
            ("took 1 ms, sum 12", "took 2 ms, sum 13", false),
            ("12 sums", "13 sums", false),
            ("time 1: PASS", "time 2: FAIL", false),
            ("a\nb", "a", false),
        ] {
            assert_eq!(differing_lines(real, simulated)[0].is_of_times(), is_of_times, "{real}");
        }
    }
}
