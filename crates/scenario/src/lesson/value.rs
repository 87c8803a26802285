//! The values that a lesson takes from runs, and conditions on them.

use warpscope_sim::explain::grouped;
use warpscope_sim::finding::Severity;
use warpscope_sim::report::{FindingReport, LaunchReport, Report};

use super::Result;
use super::run::{Run, Runner};

const COMPARISONS: [&str; 7] = [" = ", " != ", " <= ", " >= ", " < ", " > ", " contains "];

enum Value {
    Number(f64),
    Text(String),
}

impl Value {
    fn number(&self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Text(text) => text.parse().ok(),
        }
    }

    fn text(&self) -> String {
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

/// Replaces each `{{value}}`.
pub fn fill_in(text: &str, run: &Run, runner: &mut Runner) -> Result<String> {
    let Some((before, (inside, after))) =
        text.split_once("{{").and_then(|(a, rest)| Some((a, rest.split_once("}}")?)))
    else {
        return Ok(text.into());
    };
    let mut filled = format!("{before}{}", evaluate(inside, run, runner)?.text());
    for part in after.split_inclusive("}}") {
        filled += &fill_in(part, run, runner)?;
    }
    Ok(filled)
}

/// Why a condition does not hold, if it does not.
pub fn objection(condition: &str, run: &Run, runner: &mut Runner) -> Result<Option<String>> {
    for part in split_outside_quotes(condition, " and ") {
        let sides = COMPARISONS.iter().find_map(|op| {
            Some((op.trim(), <[_; 2]>::try_from(split_outside_quotes(part, op)).ok()?))
        });
        let (op, [left, right]) =
            sides.ok_or(format!("`{part}` needs one comparison, with a space on each side"))?;
        let (a, b) = (evaluate(left, run, runner)?, evaluate(right, run, runner)?);
        let holds = match (op, a.number().zip(b.number())) {
            ("contains", _) => a.text().contains(&b.text()),
            ("=" | "!=", None) => (a.text() == b.text()) == (op == "="),
            (_, None) => {
                return Err(format!(
                    "`{op}` needs numbers, and gets \"{}\" and \"{}\"",
                    a.text(),
                    b.text()
                ));
            }
            ("!=", Some((a, b))) => a != b,
            (_, Some((a, b))) => {
                op.contains('=') && a == b || op.contains('<') && a < b || op.contains('>') && a > b
            }
        };
        if !holds {
            return Ok(Some(format!("`{left}` is {}, and should be {op} {}", a.text(), b.text())));
        }
    }
    Ok(None)
}

fn split_outside_quotes<'t>(text: &'t str, separator: &str) -> Vec<&'t str> {
    let (mut parts, mut start) = (Vec::new(), 0);
    let is_outside = |at: usize| text[..at].matches('"').count().is_multiple_of(2);
    for (at, _) in text.match_indices(separator).filter(|it| is_outside(it.0)) {
        parts.push(text[start..at].trim());
        start = at + separator.len();
    }
    parts.push(text[start..].trim());
    parts
}

fn evaluate(text: &str, run: &Run, runner: &mut Runner) -> Result<Value> {
    let [dividend, divisor] = split_outside_quotes(text, " / ")[..] else {
        return single(text.trim(), run, runner);
    };
    let numbers =
        single(dividend, run, runner)?.number().zip(single(divisor, run, runner)?.number());
    numbers
        .map(|(a, b)| Value::Number(a / b))
        .ok_or(format!("`{text}` divides something that is not a number"))
}

fn single(text: &str, run: &Run, runner: &mut Runner) -> Result<Value> {
    if let Some(quoted) = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        return Ok(Value::Text(quoted.into()));
    } else if let Ok(number) = text.parse() {
        return Ok(Value::Number(number));
    }
    let (name, rest) = text.split_once(' ').unwrap_or((text, ""));
    let part =
        |key: &str| rest.split(' ').find_map(|word| word.strip_prefix(key)?.parse::<usize>().ok());
    let changes = rest
        .split(' ')
        .filter(|word| !["launch=", "line=", "word="].iter().any(|key| word.starts_with(key)));
    let run = run.changed(&changes.collect::<Vec<_>>().join(" "), runner)?;
    let report = runner.report(&run)?;
    let pick = |parts: Vec<&str>, number: usize| {
        parts.get(number.wrapping_sub(1)).map_or(String::new(), |part| part.to_string())
    };
    Ok(match name {
        "launches" => Value::Number(report.launches.len() as f64),
        "findings" => Value::Number(report.findings.len() as f64),
        "exit_code" => {
            report.exit_code.map_or(Value::Text("none".into()), |code| Value::Number(code.into()))
        }
        "finding" => {
            Value::Text(worst_finding(&report).map_or("none".into(), |it| it.kind.to_string()))
        }
        "output" => {
            let all = &report.stdout;
            let line = part("line=").map_or(all.clone(), |it| pick(all.lines().collect(), it));
            let word = part("word=").map(|it| pick(line.split_whitespace().collect(), it));
            Value::Text(word.unwrap_or_else(|| one_line(&line)))
        }
        _ => {
            let index = part("launch=").unwrap_or(0);
            let launch = report
                .launches
                .get(index)
                .ok_or(format!("`{text}`: the run has no launch {index}"))?;
            Value::Number(
                of_launch(name, launch, run.config.settings().gpu.sms)
                    .ok_or(format!("there is no value `{name}`"))?,
            )
        }
    })
}

fn of_launch(name: &str, launch: &LaunchReport, sms: u32) -> Option<f64> {
    let (counters, percent) = (&launch.counters, |share: f32| 100.0 * f64::from(share));
    Some(match name {
        "cycles" => launch.cycles as f64,
        "blocks" => launch.grid.volume() as f64,
        "threads" => launch.block.volume() as f64,
        "blocks_per_sm" => launch.occupancy.blocks_per_sm.into(),
        "waves" => {
            launch.grid.volume().div_ceil((launch.occupancy.blocks_per_sm * sms).max(1).into())
                as f64
        }
        "simd_efficiency" => percent(counters.simd_efficiency().unwrap_or(0.0)),
        "occupancy" => percent(launch.occupancy.occupancy),
        "achieved_occupancy" => percent(launch.achieved_occupancy),
        "scheduler_use" => percent(launch.scheduler_use),
        "sectors_per_request" => counters.sectors_per_request().unwrap_or(0.0).into(),
        _ => serde_json::to_value(counters).ok()?.get(name)?.as_f64()?,
    })
}
