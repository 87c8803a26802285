//! The values that a lesson takes from runs.

use warpscope_sim::check::Counters;
use warpscope_sim::explain::grouped;
use warpscope_sim::finding::Severity;
use warpscope_sim::report::{FindingReport, LaunchReport, Report};
use warpscope_sim::speed::Speed;

use super::Result;
use super::run::{Run, Runner};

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
type Measure = fn(&LaunchReport, u32) -> f64;

/// Each counter of the report is a value of a launch too.
const OF_LAUNCH: [(&str, Measure); 13] = [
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

/// Times and counts add up. Of anything else it is the mean over the launches' time.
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

pub enum Value {
    Number(f64),
    Text(String),
}

impl Value {
    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Text(text) => text.parse().ok(),
        }
    }

    /// With all its digits and no commas, as a program would print it.
    pub fn exact(&self) -> String {
        match self {
            Self::Number(number) => number.to_string(),
            Self::Text(text) => text.clone(),
        }
    }

    /// Rounded and grouped, for a sentence.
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
    report.findings.iter().find(|it| it.severity == Severity::Error).or(report.findings.first())
}

/// Replaces each `{{value}}` in a text that may have `code` in it.
pub fn fill_in(text: &str, run: &Run, runner: &mut Runner) -> Result<String> {
    let mut parts = Vec::new();
    for (index, part) in text.split('`').enumerate() {
        parts.push(fill_in_part(part, index % 2 == 1, run, runner)?);
    }
    Ok(parts.join("`"))
}

pub fn fill_in_part(text: &str, is_code: bool, run: &Run, runner: &mut Runner) -> Result<String> {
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
    let (mut parts, mut start) = (Vec::new(), 0);
    let is_outside = |at: usize| text[..at].matches('"').count().is_multiple_of(2);
    for (at, _) in text.match_indices(separator).filter(|it| is_outside(it.0)) {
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

pub fn evaluate(text: &str, run: &Run, runner: &mut Runner) -> Result<Value> {
    let [dividend, divisor] = operands(text)[..] else {
        return single(text.trim(), run, runner);
    };
    let numbers =
        single(dividend, run, runner)?.number().zip(single(divisor, run, runner)?.number());
    numbers
        .map(|(a, b)| Value::Number(a / b))
        .ok_or(format!("`{text}` divides something that is not a number"))
}

fn name_in(operand: &str) -> &str {
    operand.split(' ').next().unwrap_or_default()
}

/// A text in quotes, or a number, which keeps the way that it is written.
fn literal(operand: &str) -> Option<Value> {
    let quoted = operand.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let number = operand.parse::<f64>().is_ok().then_some(operand);
    Some(Value::Text(quoted.or(number)?.into()))
}

/// The run that a value is taken from. It fails for a name, a file or a constant that is unknown.
fn run_of(operand: &str, run: &Run, runner: &Runner) -> Result<Run> {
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
pub fn check_operand(operand: &str, run: &Run, runner: &Runner) -> Result<()> {
    match literal(operand) {
        Some(_) => Ok(()),
        None => run_of(operand, run, runner).map(drop),
    }
}

fn single(text: &str, run: &Run, runner: &mut Runner) -> Result<Value> {
    if let Some(value) = literal(text) {
        return Ok(value);
    }
    let name = name_in(text);
    let run = run_of(text, run, runner)?;
    let outcome = runner.outcome(&run)?;
    let report = &outcome.report;
    let is_of_all = text.split(' ').any(|word| word == "launch=all");
    let sms = run.config.settings().gpu.sms;
    let part =
        |key: &str| text.split(' ').find_map(|word| word.strip_prefix(key)?.parse::<usize>().ok());
    let pick = |parts: Vec<&str>, number: usize| {
        parts.get(number.wrapping_sub(1)).map_or(String::new(), |part| part.to_string())
    };
    Ok(match name {
        "launches" => Value::Number(report.launches.len() as f64),
        "library_launches" => {
            Value::Number(report.launches.iter().filter(|launch| launch.is_library).count() as f64)
        }
        "findings" => Value::Number(report.findings.len() as f64),
        "time" => Value::Number(total_microseconds(report)),
        "copied_bytes" => Value::Number(outcome.copied_bytes as f64),
        "exit_code" => {
            report.exit_code.map_or(Value::Text("none".into()), |code| Value::Number(code.into()))
        }
        "finding" => {
            Value::Text(worst_finding(report).map_or("none".into(), |it| it.kind.to_string()))
        }
        "nvcc" => {
            Value::Text(report.diagnostics.first().map_or("builds".into(), |it| it.message.clone()))
        }
        "output" => {
            let all = &report.stdout;
            let line = part("line=").map_or(all.clone(), |it| pick(all.lines().collect(), it));
            let word = part("word=").map(|it| pick(line.split_whitespace().collect(), it));
            Value::Text(word.unwrap_or_else(|| one_line(&line)))
        }
        LIMIT if is_of_all => return Err(format!("`{text}`: each launch has a limit of its own")),
        _ if is_of_all => Value::Number(of_all_launches(name, &report.launches, sms)),
        _ => {
            let index = part("launch=").unwrap_or(0);
            let launch = report
                .launches
                .get(index)
                .ok_or(format!("`{text}`: the run has no launch {index}"))?;
            match name {
                LIMIT => Value::Text(launch.speed.limit.to_string()),
                _ => Value::Number(of_launch(name, launch, sms)),
            }
        }
    })
}
