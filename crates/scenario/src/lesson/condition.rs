//! Conditions on values, such as `cycles < 500 and finding = "none"`.

use super::Result;
use super::run::{LessonRun, LessonRunner};
use super::value::{self, LessonValue, split_outside_quotes};

const OPERATORS: [&str; 7] = [" = ", " != ", " <= ", " >= ", " < ", " > ", " contains "];

/// One of the comparisons that `and` joins in a condition.
struct WrittenComparison<'t> {
    left: &'t str,
    operator: &'static str,
    right: &'t str,
}

impl<'t> WrittenComparison<'t> {
    fn all_in(condition: &'t str) -> Result<Vec<Self>> {
        split_outside_quotes(condition, " and ").into_iter().map(Self::read).collect()
    }

    fn read(text: &'t str) -> Result<Self> {
        for operator in OPERATORS {
            if let [left, right] = split_outside_quotes(text, operator)[..] {
                return Ok(Self { left, operator: operator.trim(), right });
            }
        }
        Err(format!("`{text}` needs one comparison, with a space on each side"))
    }

    fn holds(&self, left: &LessonValue, right: &LessonValue) -> Result<bool> {
        let numbers = left.number().zip(right.number());
        Ok(match (self.operator, numbers) {
            ("contains", _) => left.exact().contains(&right.exact()),
            ("=", None) => left.exact() == right.exact(),
            ("!=", None) => left.exact() != right.exact(),
            (operator, None) => {
                let left = left.text();
                let right = right.text();
                return Err(format!(
                    "`{operator}` needs numbers, and gets \"{left}\" and \"{right}\""
                ));
            }
            ("=", Some((left, right))) => left == right,
            ("!=", Some((left, right))) => left != right,
            ("<=", Some((left, right))) => left <= right,
            (">=", Some((left, right))) => left >= right,
            ("<", Some((left, right))) => left < right,
            (_, Some((left, right))) => left > right,
        })
    }
}

/// Why a condition does not hold, if it does not.
pub fn objection(
    condition: &str,
    run: &LessonRun,
    runner: &mut LessonRunner,
) -> Result<Option<String>> {
    for comparison in WrittenComparison::all_in(condition)? {
        let left = value::evaluate(comparison.left, run, runner)?;
        let right = value::evaluate(comparison.right, run, runner)?;
        if !comparison.holds(&left, &right)? {
            let wanted = match comparison.operator {
                "contains" => format!("contain {}", right.exact()),
                operator => format!("be {operator} {}", right.text()),
            };
            let why = format!("`{}` is {}, and should {wanted}", comparison.left, left.text());
            return Ok(Some(why));
        }
    }
    Ok(None)
}

/// The condition with each value, number and text as `replacement` gives it.
pub fn replace_operands(
    condition: &str,
    mut replacement: impl FnMut(&str) -> Result<String>,
) -> Result<String> {
    let mut side = |text: &str| -> Result<String> {
        let operands = value::operands(text).into_iter().map(&mut replacement);
        Ok(operands.collect::<Result<Vec<_>>>()?.join(" / "))
    };
    let mut comparisons = Vec::new();
    for WrittenComparison { left, operator, right } in WrittenComparison::all_in(condition)? {
        comparisons.push(format!("{} {operator} {}", side(left)?, side(right)?));
    }
    Ok(comparisons.join(" and "))
}

/// Finds what is wrong with a condition whatever the program does, without running it.
pub fn check(condition: &str, run: &LessonRun, runner: &LessonRunner) -> Result<()> {
    let check = |operand: &str| value::check_operand(operand, run, runner).map(|()| operand.into());
    replace_operands(condition, check).map(drop)
}
