//! What comes along with code from a page: prose and fences, a notebook's commands, line numbers.

use std::ops::Range;

use super::{Ambiguity, Damage, RepairReading, Replacement, lines};

const LANGUAGES: [&str; 10] = ["", "c", "cpp", "c++", "cu", "cuda", "cuda-cpp", "cuh", "h", "hpp"];

fn is_fence(line: &str) -> bool {
    ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence))
}

/// The insides of the fenced blocks that hold code, and not commands or output.
fn code_blocks(text: &str) -> Vec<Range<usize>> {
    let fences: Vec<_> = lines(text).filter(|(_, line)| is_fence(line)).collect();
    let language =
        |fence: &str| fence.trim().trim_start_matches(['`', '~']).trim().to_ascii_lowercase();
    let is_code = |inside: &str| inside.contains([';', '{']) || inside.contains("#define");

    // The copy may have begun inside a block.
    let starts_inside = fences.len() % 2 == 1
        && fences
            .first()
            .is_some_and(|(at, fence)| language(fence).is_empty() && is_code(&text[..*at]));
    let mut open = starts_inside.then_some((0, String::new()));
    let mut blocks = Vec::new();
    for (at, fence) in fences {
        match open.take() {
            Some((start, language)) => blocks.push((start..at, language)),
            None => open = Some((at + fence.len(), language(fence))),
        }
    }
    blocks.extend(open.map(|(start, language)| (start..text.len(), language)));
    blocks.retain(|(inside, language)| {
        LANGUAGES.contains(&&**language) && is_code(&text[inside.clone()])
    });
    blocks.into_iter().map(|(inside, _)| inside).collect()
}

/// The blocks that are programs by themselves.
fn programs(text: &str) -> Vec<Range<usize>> {
    let is_program = |code: &str| code.contains("main(") && code.contains("global");
    let mut blocks = code_blocks(text);
    blocks.retain(|block| is_program(&text[block.clone()]));
    blocks
}

fn keep_only(kept: &[Range<usize>], text: &str) -> Vec<Replacement> {
    let starts = std::iter::once(0).chain(kept.iter().map(|block| block.end));
    let ends = kept.iter().map(|block| block.start).chain([text.len()]);
    let gaps = starts.zip(ends).filter(|(start, end)| start < end);
    gaps.map(|(start, end)| (start..end, String::new())).collect()
}

pub fn fences(text: &str) -> Damage {
    // Beside a whole program, the other blocks are excerpts from it.
    let programs = programs(text);
    let kept = if programs.is_empty() { code_blocks(text) } else { programs };
    Damage {
        cause: "the Markdown around the code was pasted with it".into(),
        edits: if kept.is_empty() { Vec::new() } else { keep_only(&kept, text) },
    }
}

pub fn which_program(text: &str) -> Option<Ambiguity> {
    const MOST_OFFERED: usize = 6;
    let programs = programs(text);
    let answer = |(index, program): (usize, &Range<usize>)| {
        let length = text[program.clone()].lines().count();
        let label = format!("Keep program {}, of {length} lines", index + 1);
        RepairReading { label, edits: keep_only(std::slice::from_ref(program), text) }
    };
    (programs.len() > 1).then(|| Ambiguity {
        at: 0..text.lines().next().unwrap_or_default().len(),
        cause: format!("this Markdown has {} programs in it; which one is to run?", programs.len()),
        answers: programs.iter().enumerate().take(MOST_OFFERED).map(answer).collect(),
    })
}

pub fn notebook_commands(text: &str) -> Damage {
    const COMMANDS: [&str; 9] =
        ["%%", "%load_ext", "%pip", "!pip", "!nvcc", "!./", "!nvidia-smi", "!nvprof", "!nsys"];
    let commands =
        lines(text).filter(|(_, line)| COMMANDS.iter().any(|start| line.starts_with(start)));
    Damage {
        cause: "a notebook's command was pasted with the code".into(),
        edits: commands.map(|(at, line)| (at..at + line.len(), String::new())).collect(),
    }
}

/// The number that a line starts with, and how many bytes it takes with the signs around it.
fn leading_number(line: &str) -> Option<(u32, usize)> {
    let digits = line.trim_start_matches([' ', '\t']);
    let rest = digits.trim_start_matches(|character: char| character.is_ascii_digit());
    let number = digits[..digits.len() - rest.len()].parse().ok()?;
    let rest = rest.strip_prefix(['.', ':', ')']).or(rest.strip_prefix(" |")).unwrap_or(rest);
    let code = rest.strip_prefix([' ', '\t', '\u{a0}']).unwrap_or(rest);
    Some((number, line.len() - code.len()))
}

pub fn line_numbers(text: &str) -> Damage {
    let mut numbers = Vec::new();
    let mut edits = Vec::new();
    for (at, line) in lines(text) {
        if let Some((number, length)) = leading_number(line) {
            numbers.push(number);
            edits.push((at..at + length, String::new()));
        }
    }

    // In a listing, at least half of the lines have numbers that rise in small steps.
    let rises = |pair: &&[u32]| (1..=3).contains(&pair[1].wrapping_sub(pair[0]));
    let rising = numbers.windows(2).filter(rises).count();
    let written_lines = text.lines().filter(|line| !line.trim().is_empty()).count();
    let is_listing = rising > 0 && 2 * (rising + 1) >= written_lines;
    if !is_listing {
        edits.clear();
    }
    Damage { cause: "line numbers were pasted with the code".into(), edits }
}
