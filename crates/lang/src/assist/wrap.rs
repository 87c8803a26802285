//! Completes a fragment: a kernel around bare statements, and guesses for the names that it lacks.

use super::clues::list;
use super::{Errors, Offer};
use crate::Cause;
use crate::lexer::{Token, TokenKind, tokenize};
use crate::outline::{Item, Role, head, outline, range};
use crate::source::FileId;

/// Each round finds at most one missing name in each statement.
const MOST_ROUNDS: usize = 12;

enum Guess {
    Macro(String),
    /// One that does nothing, for a call that stands for some work.
    Function(String),
    Parameter(String),
    Local(String),
}

pub fn wrap(text: &str, errors_in: Errors) -> Option<Offer> {
    let text = &with_ellipses_as_comments(text);
    let items = outline(text);
    let is_definition = |item: &Item| {
        let head = head(&item.tokens);
        item.role == Role::HostFunction
            && head.len() > 1
            && !matches!(&*head[0].text, "else" | "do" | "return")
            && !head.iter().any(|it| it.is("."))
    };
    if items.iter().any(|item| item.role == Role::HostFunction && item.name == "main") {
        return None;
    }
    let is_bare = !items.iter().any(|item| item.role == Role::Kernel || is_definition(item));
    let tokens = tokenize(text, FileId::MAIN);
    // Whole numbers allow more operators, so they are the second try.
    ["float", "int"].into_iter().find_map(|element| {
        let mut names: Vec<String> = Vec::new();
        for _ in 0..MOST_ROUNDS {
            let guesses: Vec<_> = names.iter().map(|name| guess(name, &tokens, element)).collect();
            let whole = assemble(text, &guesses, is_bare)?;
            let (errors, known) = (errors_in(&whole), names.len());
            if errors.is_empty() && (is_bare || known > 0) && !tokens.is_empty() {
                let label = if is_bare {
                    "Wrap it in a kernel".into()
                } else {
                    format!("Define {}", names.join(", "))
                };
                return Some(Offer::Rewrite(label, whole));
            }
            for (name, _) in errors.into_iter().filter(|it| it.1.cause == Cause::Undeclared) {
                if !names.contains(&name) && tokens.iter().any(|token| token.is(&name)) {
                    names.push(name);
                }
            }
            (names.len() > known).then_some(())?;
        }
        None
    })
}

/// Slides write `...` for the statements that do not matter.
fn with_ellipses_as_comments(text: &str) -> String {
    let mut changed = text.to_string();
    let tokens = tokenize(text, FileId::MAIN);
    for pair in tokens.windows(2).rev() {
        let starts_statement = matches!(&*pair[0].text, "{" | "}" | ";");
        if starts_statement && matches!(&*pair[1].text, "..." | "…") {
            changed.replace_range(range(&pair[1]), "/* ... */");
        }
    }
    changed
}

fn assemble(text: &str, guesses: &[Guess], is_bare: bool) -> Option<String> {
    let (mut macros, mut parameters, mut locals) = (String::new(), Vec::new(), String::new());
    for guess in guesses {
        match guess {
            Guess::Macro(line) => macros += &format!("{line}\n"),
            _ if !is_bare => return None,
            Guess::Function(line) => macros += &format!("{line}\n"),
            Guess::Parameter(parameter) => parameters.push(&**parameter),
            Guess::Local(line) => locals += &format!("    {line}\n"),
        }
    }
    let note =
        if guesses.is_empty() { "" } else { "// The declarations are guesses: edit them.\n" };
    if !is_bare {
        return Some(format!("{note}{macros}\n{text}"));
    }
    let lines = || text.trim_matches('\n').lines();
    let indent = lines()
        .filter(|it| !it.trim().is_empty())
        .map(|it| it.bytes().take_while(|it| b" \t".contains(it)).count())
        .min();
    let body: String = lines()
        .map(|line| {
            format!("    {}", line.get(indent.unwrap_or(0)..).unwrap_or_default())
                .trim_end()
                .to_string()
                + "\n"
        })
        .collect();
    Some(format!(
        "{note}{macros}__global__ void kernel({}) {{\n{locals}{body}}}\n",
        parameters.join(", ")
    ))
}

fn guess(name: &str, tokens: &[Token], element: &str) -> Guess {
    let uses = || (0..tokens.len()).filter(|&at| tokens[at].is(name));
    let is_before = |texts: &[&str]| {
        uses().any(|at| tokens.get(at + 1).is_some_and(|it| texts.contains(&&*it.text)))
    };
    let is_after =
        |texts: &[&str]| uses().any(|at| at > 0 && texts.contains(&&*tokens[at - 1].text));
    let in_brackets = |at: usize| {
        tokens[..at].iter().rfind(|it| it.is("[") || it.is("]")).is_some_and(|it| it.is("["))
    };
    let is_atomics = uses()
        .any(|at| at > 1 && tokens[at - 1].is("(") && tokens[at - 2].text.starts_with("atomic"));
    let is_dereferenced = uses().any(|at| {
        at > 0
            && tokens[at - 1].is("*")
            && (at < 2
                || tokens[at - 2].kind == TokenKind::Punctuation
                    && !matches!(&*tokens[at - 2].text, ")" | "]"))
    });
    let has_rows = uses().any(|at| {
        tokens[at..]
            .iter()
            .position(|it| it.is("]"))
            .and_then(|end| tokens.get(at + end + 1))
            .is_some_and(|it| it.is("["))
    });
    let lower = name.to_ascii_lowercase();
    let is_shared = ["sdata", "smem", "shared", "cache", "tile", "temp", "s_", "partial"]
        .iter()
        .any(|it| lower.starts_with(it));
    let thread = |value: &str| Guess::Local(format!("int {name} = {value};"));
    match &*lower {
        _ if is_before(&["("]) => Guess::Function(stand_in(name, tokens, element)),
        _ if is_before(&["["]) && has_rows => {
            Guess::Local(format!("__shared__ {element} {name}[32][32];"))
        }
        _ if is_before(&["["]) && is_shared => Guess::Local(format!(
            "__shared__ {element} {name}[64]; {name}[threadIdx.x] = 1; __syncthreads();"
        )),
        _ if is_before(&["["]) || is_atomics || is_dereferenced => {
            let holds_indices = uses().any(in_brackets);
            Guess::Parameter(format!("{} *{name}", if holds_indices { "int" } else { element }))
        }
        _ if !name.contains(|c: char| c.is_ascii_lowercase()) => {
            let value = match () {
                _ if lower.contains("mask") => "0xffffffff",
                _ if lower.contains("tile") => "8",
                _ if lower.contains("warp") => "32",
                _ if lower.contains("radius") => "2",
                _ => "64",
            };
            Guess::Macro(format!("#define {name} {value}"))
        }
        "tid" | "tx" | "t" | "thid" | "threadid" => thread("threadIdx.x"),
        "ty" => thread("threadIdx.y"),
        "bid" | "bx" => thread("blockIdx.x"),
        "lane" | "laneid" | "lane_id" => thread("threadIdx.x % 32"),
        "warp" | "wid" | "warpid" | "warp_id" => thread("threadIdx.x / 32"),
        "i" | "id" | "idx" | "gid" | "index" | "col" => {
            thread("blockIdx.x * blockDim.x + threadIdx.x")
        }
        "row" => thread("blockIdx.y * blockDim.y + threadIdx.y"),
        "mask" => Guess::Local(format!("unsigned {name} = 0xffffffff;")),
        _ if uses().any(in_brackets) || is_after(&["<", "<=", "%"]) => {
            Guess::Parameter(format!("int {name}"))
        }
        _ if is_before(&["=", "+=", "-=", "*=", "++"]) => {
            Guess::Local(format!("{element} {name} = threadIdx.x;"))
        }
        _ => Guess::Parameter(format!("{element} {name}")),
    }
}

/// A function that takes the arguments of its first call, whatever their types.
fn stand_in(name: &str, tokens: &[Token], element: &str) -> String {
    let call = tokens.windows(2).position(|pair| pair[0].is(name) && pair[1].is("(")).unwrap_or(0);
    let count = list(&tokens[call + 1..], ")").len();
    let types: Vec<_> = (0..count).map(|index| format!("T{index}")).collect();
    let template = match count {
        0 => String::new(),
        _ => format!("template <class {}> ", types.join(", class ")),
    };
    format!("{template}__device__ {element} {name}({}) {{ return 1; }}", types.join(", "))
}
