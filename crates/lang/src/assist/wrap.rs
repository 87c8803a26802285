//! Completes a fragment: a kernel around bare statements, and guesses for the names that it lacks.

use super::clues::list;
use super::{ErrorsIn, Offer, TrialError};
use crate::ErrorCause;
use crate::lexer::{Token, TokenKind, tokenize};
use crate::outline::{Item, ItemRole, head, outline, range};
use crate::source::FileId;

/// Each round finds at most one missing name in each statement.
const MOST_ROUNDS: usize = 12;

/// A declaration for a name that a fragment uses and does not declare.
enum GuessedDeclaration {
    Macro(String),
    /// A function that does nothing, for a call that stands for some work.
    Function(String),
    Parameter(String),
    Local(String),
}

pub fn wrap(text: &str, errors_in: ErrorsIn) -> Option<Offer> {
    let text = &with_ellipses_as_comments(text);
    let items = outline(text);
    if items.iter().any(|item| item.role == ItemRole::HostFunction && item.name == "main") {
        return None;
    }

    let is_bare = !items.iter().any(|item| item.role == ItemRole::Kernel || is_definition(item));
    let fragment = Fragment { text, tokens: tokenize(text, FileId::MAIN), is_bare };
    // Whole numbers allow more operators, so they are the second try.
    fragment.complete("float", errors_in).or_else(|| fragment.complete("int", errors_in))
}

/// Tells a host function from a statement that looks like one, such as `else f(x);`.
fn is_definition(item: &Item) -> bool {
    if item.role != ItemRole::HostFunction {
        return false;
    }
    let head = head(&item.tokens);
    head.len() > 1
        && !matches!(&*head[0].text, "else" | "do" | "return")
        && !head.iter().any(|token| token.is("."))
}

/// Pasted text that has no `main`.
struct Fragment<'t> {
    text: &'t str,
    tokens: Vec<Token>,
    /// The text is statements, without a function around them.
    is_bare: bool,
}

impl Fragment<'_> {
    /// Declares the missing names until the text compiles. `element` is the type of its numbers.
    fn complete(&self, element: &str, errors_in: ErrorsIn) -> Option<Offer> {
        let Self { text, ref tokens, is_bare } = *self;
        let mut names: Vec<String> = Vec::new();
        for _ in 0..MOST_ROUNDS {
            let guesses: Vec<_> = names.iter().map(|name| guess(name, tokens, element)).collect();
            let whole = assemble(text, &guesses, is_bare)?;
            let errors = errors_in(&whole);
            let known = names.len();
            if errors.is_empty() && (is_bare || known > 0) && !tokens.is_empty() {
                let label = if is_bare {
                    "Wrap it in a kernel".into()
                } else {
                    format!("Define {}", names.join(", "))
                };
                return Some(Offer::Rewrite(label, whole));
            }

            for TrialError { text: name, cause, .. } in errors {
                let is_own = tokens.iter().any(|token| token.is(&name));
                if cause == ErrorCause::Undeclared && is_own && !names.contains(&name) {
                    names.push(name);
                }
            }
            if names.len() == known {
                break;
            }
        }
        None
    }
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

fn assemble(text: &str, guesses: &[GuessedDeclaration], is_bare: bool) -> Option<String> {
    let mut macros = String::new();
    let mut parameters = Vec::new();
    let mut locals = String::new();
    for guess in guesses {
        match guess {
            GuessedDeclaration::Macro(line) => macros += &format!("{line}\n"),
            _ if !is_bare => return None,
            GuessedDeclaration::Function(line) => macros += &format!("{line}\n"),
            GuessedDeclaration::Parameter(parameter) => parameters.push(&**parameter),
            GuessedDeclaration::Local(line) => locals += &format!("    {line}\n"),
        }
    }

    let note =
        if guesses.is_empty() { "" } else { "// The declarations are guesses: edit them.\n" };
    if !is_bare {
        return Some(format!("{note}{macros}\n{text}"));
    }
    let parameters = parameters.join(", ");
    let body = indented(text);
    Some(format!("{note}{macros}__global__ void kernel({parameters}) {{\n{locals}{body}}}\n"))
}

/// The lines of a text, moved so that the outermost are indented once.
fn indented(text: &str) -> String {
    let lines = text.trim_matches('\n').lines();
    let written = lines.clone().filter(|line| !line.trim().is_empty());
    let indents = written.map(|line| line.len() - line.trim_start_matches([' ', '\t']).len());
    let least_indent = indents.min().unwrap_or(0);

    let mut body = String::new();
    for line in lines {
        let code = line.get(least_indent..).unwrap_or_default();
        body += format!("    {code}").trim_end();
        body += "\n";
    }
    body
}

/// The places at which a fragment uses one name.
struct Mentions<'t> {
    name: &'t str,
    tokens: &'t [Token],
}

impl Mentions<'_> {
    /// Whether `test` holds for the tokens before and after some use.
    fn any(&self, test: impl Fn(&[Token], &[Token]) -> bool) -> bool {
        let tokens = self.tokens;
        (0..tokens.len())
            .any(|at| tokens[at].is(self.name) && test(&tokens[..at], &tokens[at + 1..]))
    }

    fn is_before(&self, texts: &[&str]) -> bool {
        self.any(|_, after| after.first().is_some_and(|next| texts.contains(&&*next.text)))
    }

    fn is_after(&self, texts: &[&str]) -> bool {
        self.any(|before, _| before.last().is_some_and(|last| texts.contains(&&*last.text)))
    }

    fn is_in_index(&self) -> bool {
        self.any(|before, _| {
            let bracket = before.iter().rfind(|token| token.is("[") || token.is("]"));
            bracket.is_some_and(|bracket| bracket.is("["))
        })
    }

    /// Whether the name is dereferenced, or is the first argument of an atomic.
    fn is_pointer(&self) -> bool {
        self.any(|before, _| match before {
            [.., function, open] if open.is("(") => function.text.starts_with("atomic"),
            [.., left, star] if star.is("*") => {
                left.kind == TokenKind::Punctuation && !matches!(&*left.text, ")" | "]")
            }
            [star] => star.is("*"),
            _ => false,
        })
    }

    /// Whether the next index after the name is followed by another.
    fn has_rows(&self) -> bool {
        self.any(|_, after| {
            let mut from_close = after.iter().skip_while(|token| !token.is("]"));
            from_close.nth(1).is_some_and(|next| next.is("["))
        })
    }
}

fn guess(name: &str, tokens: &[Token], element: &str) -> GuessedDeclaration {
    const SHARED_NAMES: [&str; 8] =
        ["sdata", "smem", "shared", "cache", "tile", "temp", "s_", "partial"];
    let mentions = Mentions { name, tokens };
    let lower = name.to_ascii_lowercase();
    let is_indexed = mentions.is_before(&["["]);

    if mentions.is_before(&["("]) {
        GuessedDeclaration::Function(stand_in(name, tokens, element))
    } else if is_indexed && mentions.has_rows() {
        GuessedDeclaration::Local(format!("__shared__ {element} {name}[32][32];"))
    } else if is_indexed && SHARED_NAMES.iter().any(|start| lower.starts_with(start)) {
        let fill = format!("{name}[threadIdx.x] = 1; __syncthreads();");
        GuessedDeclaration::Local(format!("__shared__ {element} {name}[64]; {fill}"))
    } else if is_indexed || mentions.is_pointer() {
        let element = if mentions.is_in_index() { "int" } else { element };
        GuessedDeclaration::Parameter(format!("{element} *{name}"))
    } else if !name.bytes().any(|byte| byte.is_ascii_lowercase()) {
        GuessedDeclaration::Macro(format!("#define {name} {}", macro_value(&lower)))
    } else if let Some(value) = coordinate(&lower) {
        GuessedDeclaration::Local(format!("int {name} = {value};"))
    } else if lower == "mask" {
        GuessedDeclaration::Local(format!("unsigned {name} = 0xffffffff;"))
    } else if mentions.is_in_index() || mentions.is_after(&["<", "<=", "%"]) {
        GuessedDeclaration::Parameter(format!("int {name}"))
    } else if mentions.is_before(&["=", "+=", "-=", "*=", "++"]) {
        GuessedDeclaration::Local(format!("{element} {name} = threadIdx.x;"))
    } else {
        GuessedDeclaration::Parameter(format!("{element} {name}"))
    }
}

/// A likely value for a macro, whose name is given in lower case.
fn macro_value(name: &str) -> &'static str {
    const VALUES: [(&str, &str); 4] =
        [("mask", "0xffffffff"), ("tile", "8"), ("warp", "32"), ("radius", "2")];
    VALUES.iter().find(|(part, _)| name.contains(part)).map_or("64", |(_, value)| value)
}

/// What a name in lower case usually means, if it is one for a thread's place.
fn coordinate(name: &str) -> Option<&'static str> {
    Some(match name {
        "tid" | "tx" | "t" | "thid" | "threadid" => "threadIdx.x",
        "ty" => "threadIdx.y",
        "bid" | "bx" => "blockIdx.x",
        "lane" | "laneid" | "lane_id" => "threadIdx.x % 32",
        "warp" | "wid" | "warpid" | "warp_id" => "threadIdx.x / 32",
        "i" | "id" | "idx" | "gid" | "index" | "col" => "blockIdx.x * blockDim.x + threadIdx.x",
        "row" => "blockIdx.y * blockDim.y + threadIdx.y",
        _ => return None,
    })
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
