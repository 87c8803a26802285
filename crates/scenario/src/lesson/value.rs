//! The values that a lesson takes from runs.

use warpscope_sim::check::Counters;
use warpscope_sim::explain::grouped;
use warpscope_sim::finding::Severity;
use warpscope_sim::report::{FindingReport, LaunchReport, Report};
use warpscope_sim::speed::Speed;

use super::Result;
use super::run::{LessonRun, LessonRunner};

/// The values that are taken from a run as a whole.
const OF_RUN: [&str; 9] = [
    "launches",
    "library_launches",
    "findings",
    "exit_code",
    "finding",
    "output",
    "nvcc",
    "time",
    "copied_bytes",
];
/// The one value of a launch that is no number.
const LIMIT: &str = "limit";
/// With `launch=all` these add up, as the counters do.
const ADDITIVE: [&str; 9] = [
    "cycles",
    "nanoseconds",
    "microseconds",
    "blocks",
    "waves",
    "flops",
    "dram_bytes",
    "l2_bytes",
    "migration_nanoseconds",
];

/// Takes a value from a launch, on a GPU with this many SMs.
type LaunchMeasure = fn(&LaunchReport, u32) -> f64;

/// Each counter of the report is a value of a launch too.
const OF_LAUNCH: [(&str, LaunchMeasure); 13] = [
    ("cycles", |launch, _| launch.cycles as f64),
    ("nanoseconds", |launch, _| launch.nanoseconds as f64),
    ("microseconds", |launch, _| launch.nanoseconds as f64 / 1e3),
    ("registers", |launch, _| launch.registers.into()),
    ("blocks", |launch, _| launch.grid.volume() as f64),
    ("threads", |launch, _| launch.block.volume() as f64),
    ("blocks_per_sm", |launch, _| launch.occupancy.blocks_per_sm.into()),
    ("waves", |launch, sms| {
        let blocks_at_once = (launch.occupancy.blocks_per_sm * sms).max(1);
        launch.grid.volume().div_ceil(blocks_at_once.into()) as f64
    }),
    ("simd_efficiency", |launch, _| percent(launch.counters.simd_efficiency().unwrap_or(0.0))),
    ("occupancy", |launch, _| percent(launch.occupancy.occupancy)),
    ("achieved_occupancy", |launch, _| percent(launch.achieved_occupancy)),
    ("scheduler_use", |launch, _| percent(launch.scheduler_use)),
    ("sectors_per_request", |launch, _| {
        launch.counters.sectors_per_request().unwrap_or(0.0).into()
    }),
];

fn percent(share: f32) -> f64 {
    100.0 * f64::from(share)
}

fn counter(name: &str, counters: &Counters) -> Option<f64> {
    serde_json::to_value(counters).ok()?.get(name)?.as_f64()
}

fn rate(name: &str, speed: &Speed) -> Option<f64> {
    speed.values().into_iter().find(|(known, _)| *known == name).map(|(_, value)| value)
}

fn is_value_name(name: &str) -> bool {
    OF_RUN.contains(&name)
        || name == LIMIT
        || rate(name, &Speed::default()).is_some()
        || OF_LAUNCH.iter().any(|(known, _)| *known == name)
        || counter(name, &Counters::default()).is_some()
}

/// How long a run's kernels take together.
pub fn total_microseconds(report: &Report) -> f64 {
    report.launches.iter().map(|launch| launch.nanoseconds).sum::<u64>() as f64 / 1e3
}

fn of_launch(name: &str, launch: &LaunchReport, sms: u32) -> f64 {
    match OF_LAUNCH.iter().find(|(known, _)| *known == name) {
        Some((_, measure)) => measure(launch, sms),
        None => rate(name, &launch.speed)
            .or_else(|| counter(name, &launch.counters))
            .unwrap_or_default(),
    }
}

/// A value of all launches. Times and counts add up, and anything else is the mean over time.
fn of_all_launches(name: &str, launches: &[LaunchReport], sms: u32) -> f64 {
    let is_additive = ADDITIVE.contains(&name) || counter(name, &Counters::default()).is_some();
    let all_nanoseconds: u64 = launches.iter().map(|launch| launch.nanoseconds).sum();
    let mut total = 0.0;
    for launch in launches {
        let weight = if is_additive { 1 } else { launch.nanoseconds };
        total += of_launch(name, launch, sms) * weight as f64;
    }
    if is_additive { total } else { total / all_nanoseconds.max(1) as f64 }
}

/// What an operand of a condition, or a `{{…}}`, comes to.
pub enum LessonValue {
    Number(f64),
    Text(String),
}

impl LessonValue {
    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Text(text) => text.parse().ok(),
        }
    }

    /// The value with all its digits and no commas, as a program would print it.
    pub fn exact(&self) -> String {
        match self {
            Self::Number(number) => number.to_string(),
            Self::Text(text) => text.clone(),
        }
    }

    /// The value rounded and grouped, for a sentence.
    pub fn text(&self) -> String {
        match *self {
            Self::Text(ref text) => text.clone(),
            Self::Number(number) if number >= 10.0 || number >= 0.0 && number.fract() == 0.0 => {
                grouped(number.round() as u64)
            }
            Self::Number(number) if number.abs() < 1.0 => format!("{number:.2}"),
            Self::Number(number) => format!("{number:.1}"),
        }
    }
}

/// Text with each run of spaces and line ends as one space.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn worst_finding(report: &Report) -> Option<&FindingReport> {
    report
        .findings
        .iter()
        .find(|finding| finding.severity == Severity::Error)
        .or(report.findings.first())
}

/// Replaces each `{{value}}` in a text that may have `code` in it.
pub fn fill_in(text: &str, run: &LessonRun, runner: &mut LessonRunner) -> Result<String> {
    let mut parts = Vec::new();
    for (index, part) in text.split('`').enumerate() {
        parts.push(fill_in_part(part, index % 2 == 1, run, runner)?);
    }
    Ok(parts.join("`"))
}

pub fn fill_in_part(
    text: &str,
    is_code: bool,
    run: &LessonRun,
    runner: &mut LessonRunner,
) -> Result<String> {
    replace_braces(text, |inside| {
        let names_value = operands(inside).iter().any(|operand| is_value_name(name_in(operand)));
        // Outside code, an unknown name is taken for a misspelt one.
        let is_initializer = is_code && !names_value || inside.contains(['{', '}', ',']);
        if is_initializer {
            return Ok(None);
        }
        Ok(Some(evaluate(inside, run, runner)?.text()))
    })
}

/// Replaces each `{{…}}` for whose inside `replacement` gives a text.
pub fn replace_braces(
    text: &str,
    mut replacement: impl FnMut(&str) -> Result<Option<String>>,
) -> Result<String> {
    let mut replaced = String::new();
    let mut rest = text;
    while let Some((before, opened)) = rest.split_once("{{")
        && let Some((inside, after)) = opened.split_once("}}")
    {
        replaced += before;
        replaced += &replacement(inside)?.unwrap_or_else(|| ["{{", inside, "}}"].concat());
        rest = after;
    }
    Ok(replaced + rest)
}

pub fn split_outside_quotes<'t>(text: &'t str, separator: &str) -> Vec<&'t str> {
    let mut parts = Vec::new();
    let mut start = 0;
    let is_outside = |at: usize| text[..at].matches('"').count().is_multiple_of(2);
    for (at, _) in text.match_indices(separator).filter(|&(at, _)| is_outside(at)) {
        parts.push(text[start..at].trim());
        start = at + separator.len();
    }
    parts.push(text[start..].trim());
    parts
}

/// The two parts of a ratio, or else the whole.
pub fn operands(text: &str) -> Vec<&str> {
    split_outside_quotes(text, " / ")
}

pub fn evaluate(text: &str, run: &LessonRun, runner: &mut LessonRunner) -> Result<LessonValue> {
    let [dividend, divisor] = operands(text)[..] else {
        return single(text.trim(), run, runner);
    };
    let dividend = single(dividend, run, runner)?.number();
    let divisor = single(divisor, run, runner)?.number();
    match (dividend, divisor) {
        (Some(dividend), Some(divisor)) => Ok(LessonValue::Number(dividend / divisor)),
        _ => Err(format!("`{text}` divides something that is not a number")),
    }
}

fn name_in(operand: &str) -> &str {
    operand.split(' ').next().unwrap_or_default()
}

/// A text in quotes, or a number, which keeps the way that it is written.
fn literal(operand: &str) -> Option<LessonValue> {
    let quoted = operand.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let number = operand.parse::<f64>().is_ok().then_some(operand);
    Some(LessonValue::Text(quoted.or(number)?.into()))
}

/// The run that a value is taken from. It fails for a name, a file or a constant that is unknown.
fn run_of(operand: &str, run: &LessonRun, runner: &LessonRunner) -> Result<LessonRun> {
    let name = name_in(operand);
    if !is_value_name(name) {
        return Err(format!("there is no value `{name}`"));
    }
    let picks_part =
        |word: &str| ["launch=", "line=", "word="].iter().any(|key| word.starts_with(key));
    let changes: Vec<_> = operand.split(' ').skip(1).filter(|word| !picks_part(word)).collect();
    run.changed(&changes.join(" "), runner)
}

/// Finds what is wrong with an operand whatever the program does, without running it.
pub fn check_operand(operand: &str, run: &LessonRun, runner: &LessonRunner) -> Result<()> {
    match literal(operand) {
        Some(_) => Ok(()),
        None => run_of(operand, run, runner).map(drop),
    }
}

/// Evaluates an operand that is no ratio.
fn single(text: &str, run: &LessonRun, runner: &mut LessonRunner) -> Result<LessonValue> {
    if let Some(value) = literal(text) {
        return Ok(value);
    }
    let name = name_in(text);
    let run = run_of(text, run, runner)?;
    let outcome = runner.outcome(&run)?;
    let report = &outcome.report;
    Ok(match name {
        "launches" => LessonValue::Number(report.launches.len() as f64),
        "library_launches" => LessonValue::Number(
            report.launches.iter().filter(|launch| launch.is_library).count() as f64,
        ),
        "findings" => LessonValue::Number(report.findings.len() as f64),
        "time" => LessonValue::Number(total_microseconds(report)),
        "copied_bytes" => LessonValue::Number(outcome.copied_bytes as f64),
        "exit_code" => report
            .exit_code
            .map_or(LessonValue::Text("none".into()), |code| LessonValue::Number(code.into())),
        "finding" => LessonValue::Text(
            worst_finding(report).map_or("none".into(), |finding| finding.kind.to_string()),
        ),
        "nvcc" => {
            let refusal = report.diagnostics.first();
            LessonValue::Text(refusal.map_or("builds".into(), |refusal| refusal.message.clone()))
        }
        "output" => LessonValue::Text(part_of_output(text, &report.stdout)),
        _ => value_of_launches(text, report, run.config.settings().gpu.sms)?,
    })
}

/// The number that an operand gives after a key such as `line=`.
fn number_after(key: &str, operand: &str) -> Option<usize> {
    operand.split(' ').find_map(|word| word.strip_prefix(key)?.parse().ok())
}

/// The line and the word that an operand picks, which are counted from one, or else everything.
fn part_of_output(operand: &str, output: &str) -> String {
    let line = match number_after("line=", operand) {
        Some(number) => output.lines().nth(number.wrapping_sub(1)).unwrap_or_default(),
        None => output,
    };
    match number_after("word=", operand) {
        Some(number) => {
            line.split_whitespace().nth(number.wrapping_sub(1)).unwrap_or_default().into()
        }
        None => one_line(line),
    }
}

/// A value of the launch that an operand picks, or of all launches.
fn value_of_launches(operand: &str, report: &Report, sms: u32) -> Result<LessonValue> {
    let name = name_in(operand);
    if operand.split(' ').any(|word| word == "launch=all") {
        return match name {
            LIMIT => Err(format!("`{operand}`: each launch has a limit of its own")),
            _ => Ok(LessonValue::Number(of_all_launches(name, &report.launches, sms))),
        };
    }

    let index = number_after("launch=", operand).unwrap_or(0);
    let launch =
        report.launches.get(index).ok_or(format!("`{operand}`: the run has no launch {index}"))?;
    Ok(match name {
        LIMIT => LessonValue::Text(launch.speed.limit.to_string()),
        _ => LessonValue::Number(of_launch(name, launch, sms)),
    })
}
