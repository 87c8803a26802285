//! A lesson as learners get it: without its private files, and with the values that come from those
//! written into its text.

use warpscope_sim::config::File;

use super::blocks::set_up;
use super::exercise::RungPace;
use super::files::{named_files, normal_name};
use super::markdown::{LessonDocument, LessonLine};
use super::run::{LessonRun, LessonRunner};
use super::value::{self, LessonValue, total_microseconds};
use super::{Exercise, LessonStep, Result, condition, stored_results};
use crate::plain_prose;

/// The Markdown, and the public files that it names.
pub fn publish(files: &[File]) -> Result<Vec<File>> {
    let document = LessonDocument::of_lesson(files)?;
    let (private, public): (Vec<_>, Vec<_>) =
        named_files(&files[0]).into_iter().partition(|(_, is_private)| *is_private);
    let mut publisher = Publisher {
        private: private.into_iter().map(|(name, _)| name).collect(),
        runner: LessonRunner::new(files),
        result_files: Vec::new(),
    };
    let text = publisher.rewrite(&plain_prose(&files[0].text), &document)?;

    let is_public = |file: &&File| public.iter().any(|(name, _)| *name == file.name);
    let mut published = vec![File { name: files[0].name.clone(), text }];
    published.extend(files[1..].iter().filter(is_public).cloned());
    published.extend(publisher.result_files);
    Ok(published)
}

/// Rewrites a lesson's text so that it needs no private file.
struct Publisher<'f> {
    private: Vec<String>,
    runner: LessonRunner<'f>,
    /// What stands in for each solution that results are compared with.
    result_files: Vec<File>,
}

impl Publisher<'_> {
    fn rewrite(&mut self, text: &str, document: &LessonDocument) -> Result<String> {
        let mut lines: Vec<String> = text.split_inclusive('\n').map(String::from).collect();
        let mut run = LessonRun::default();
        for section in &document.steps {
            let exercise = set_up(section, &mut run, &mut LessonStep::default(), &self.runner)?;
            for numbers in &section.paragraphs {
                // A value may be wrapped, so the first line takes the whole paragraph.
                let paragraph = &mut lines[numbers.start - 1..numbers.end - 1];
                let whole: String = paragraph.iter_mut().map(std::mem::take).collect();
                paragraph[0] = self.prose(&whole, &run)?;
            }
            for block in &section.blocks {
                for line in &block.lines {
                    let new = self
                        .line(&block.kind, line, &run, exercise.as_ref())
                        .map_err(|why| line.blame(why))?;
                    let written = &mut lines[line.number - 1];
                    *written = written.replacen(&line.text, &new, 1);
                }
            }
        }
        Ok(lines.concat())
    }

    fn line(
        &mut self,
        kind: &str,
        line: &LessonLine,
        run: &LessonRun,
        exercise: Option<&Exercise>,
    ) -> Result<String> {
        let text = &line.text;
        let (key, _, rest) = line.scored_field().unwrap_or_default();
        match (kind, key, exercise) {
            ("check", ..) => self.condition(text, run),
            ("predict", ..) if text.starts_with("- ") => self.option(line, run, run),
            ("predict", ..) => self.prose(text, run),
            (_, "goal", Some(exercise)) => self.option(line, &exercise.starter, measured(exercise)),
            (_, "hint", Some(exercise)) => self.prose(text, &exercise.starter),
            (_, "rank", Some(exercise)) => self.rung(line, exercise),
            (_, "solution", Some(exercise)) if exercise.needs_solution() => {
                self.store_results(line, exercise)
            }
            (_, "run" | "compare" | "starter" | "case" | "timed", _)
                if self.names_private_file(rest) =>
            {
                Err("this shows a private file to learners; to do so, give a copy another name"
                    .into())
            }
            _ => Ok(text.clone()),
        }
    }

    /// Rewrites a `rank` line with the time of its solution.
    fn rung(&mut self, line: &LessonLine, exercise: &Exercise) -> Result<String> {
        let rung = exercise.ladder.iter().find(|rung| rung.line.number == line.number);
        let Some(RungPace::Of(known)) = rung.map(|rung| &rung.pace) else {
            return Ok(line.text.clone());
        };
        let outcome = self.runner.outcome(&measured(exercise).with_answer(known))?;
        Ok(format!("{} | {}", line.halves(&line.text)?.0, total_microseconds(&outcome.report)))
    }

    /// Adds a file of the solution's results, and gives the line that names it.
    fn store_results(&mut self, line: &LessonLine, exercise: &Exercise) -> Result<String> {
        let Some(solution) = &exercise.rules().solution else { return Ok(line.text.clone()) };
        let mut text = String::new();
        for case in &exercise.cases {
            let Some(number) = case.public_number else { continue };
            let outcome = self.runner.outcome(&case.run.with_answer(solution))?;
            for result in exercise.rules().results.iter().filter(|result| result.against.is_none())
            {
                let array = outcome.array(&result.name);
                let array = array.ok_or(format!("the solution gives no `{}`", result.name))?;
                text += &stored_results::write(number, array);
            }
        }
        let name = format!("expected-{}.txt", self.result_files.len() + 1);
        let line = format!("expected: {name}");
        self.result_files.push(File { name, text });
        Ok(line)
    }

    /// Rewrites a line that has a text and a condition, each about a run of its own.
    fn option(
        &mut self,
        line: &LessonLine,
        of_text: &LessonRun,
        of_condition: &LessonRun,
    ) -> Result<String> {
        let (text, condition) = line.halves(&line.text)?;
        Ok(format!("{} | {}", self.prose(text, of_text)?, self.condition(condition, of_condition)?))
    }

    fn prose(&mut self, text: &str, run: &LessonRun) -> Result<String> {
        value::replace_braces(text, |inside| {
            let inside = value::one_line(&inside.replace("\\_", "_"));
            if !self.is_private(&inside) {
                return Ok(None);
            }
            Ok(Some(value::evaluate(&inside, run, &mut self.runner)?.text()))
        })
    }

    fn condition(&mut self, text: &str, run: &LessonRun) -> Result<String> {
        if !self.is_private(text) {
            return Ok(text.into());
        }
        condition::replace_operands(text, |operand| {
            if !self.is_private(operand) {
                return Ok(operand.into());
            }
            match value::evaluate(operand, run, &mut self.runner)? {
                LessonValue::Number(number) => Ok(number.to_string()),
                LessonValue::Text(text) if text.contains(['"', '|']) => Err(format!(
                    "`{operand}` has a `\"` or a `|` in it, so it cannot be written out"
                )),
                LessonValue::Text(text) => Ok(format!("\"{text}\"")),
            }
        })
    }

    /// Whether a value needs a private file.
    fn is_private(&self, text: &str) -> bool {
        self.names_private_file(text)
            || text.split_whitespace().skip(1).any(|word| word == "solution")
    }

    fn names_private_file(&self, text: &str) -> bool {
        text.split_whitespace().any(|word| self.private.contains(&normal_name(word)))
    }
}

fn measured(exercise: &Exercise) -> &LessonRun {
    &exercise.cases[exercise.measured_case()].run
}
