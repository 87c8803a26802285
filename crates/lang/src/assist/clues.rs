//! Guesses a launch form from a kernel's text.

use super::uses::{ArrayUse, uses};
use super::{FormArgument, LaunchForm, PrintedType};
use crate::lexer::Token;
use crate::outline::{Item, ItemRole, head, outline};
use crate::parser::is_name;
use crate::source::plain;

/// Enough dynamic shared memory for four words in each thread.
const SHARED_BYTES_PER_THREAD: u64 = 16;
const MOST_THREADS_IN_BLOCK: u64 = 1024;
/// A constant of this size or more is not taken for the size of the problem.
const LARGEST_EXTENT: u64 = 1 << 26;
/// What programs call the size of their problem.
const SIZE_NAMES: [&str; 7] = ["N", "SIZE", "DSIZE", "WIDTH", "DIM", "LENGTH", "COUNT"];

/// What the guesses are made from.
struct Clues<'a> {
    items: &'a [Item],
    kernel: &'a [Token],
    template: Vec<TemplateArgument>,
}

/// A parameter of the kernel's template, and what it is taken to be.
struct TemplateArgument {
    name: String,
    value: String,
}

/// A launch that is equally large along each of its axes.
struct LaunchGuess {
    /// Along each axis.
    threads: u64,
    /// Along each axis.
    blocks: u64,
    axes: u32,
}

/// A kernel's parameter as it is written, with the template's arguments filled in.
struct WrittenParameter {
    name: String,
    /// For an array, the type of an element.
    ty: String,
    is_array: bool,
    /// The type is a plain number, rather than a struct, a vector or a pointer.
    is_number: bool,
    is_const: bool,
}

impl LaunchForm {
    /// The form for a text, with what someone has changed in an earlier one. If the kernel of that
    /// one is gone, it is taken to have been renamed.
    pub fn of(text: &str, edited: Option<&Self>) -> Option<Self> {
        match edited {
            Some(edited) => Some(Self::guess(text, &edited.kernel)?.with_edits(edited)),
            None => Self::guess(text, ""),
        }
    }

    /// A form for the kernel called `wanted`, or else the first.
    pub fn guess(text: &str, wanted: &str) -> Option<Self> {
        let items = outline(&plain(text));
        let is_defined = |item: &&Item| {
            item.role == ItemRole::Kernel && item.tokens.last().is_some_and(|last| last.is("}"))
        };
        let kernels: Vec<_> = items.iter().filter(is_defined).collect();
        let kernel = kernels.iter().find(|kernel| kernel.name == wanted).or(kernels.first())?;
        let tokens = &kernel.tokens[..];
        let name = head(tokens).last()?;
        let name_position = tokens.iter().position(|token| token.span == name.span)?;

        let mut clues = Clues { items: &items, kernel: tokens, template: Vec::new() };
        let LaunchGuess { threads, blocks, axes } = clues.launch();
        let template = if tokens[0].is("template") { list(&tokens[1..], ">") } else { Vec::new() };
        clues.template = template_arguments(&template, threads);
        let values: Vec<_> = clues.template.iter().map(|argument| &*argument.value).collect();

        let extent = clues.extent().unwrap_or(threads * blocks);
        let mut arguments = Vec::new();
        for parameter in list(&tokens[name_position + 1..], ")") {
            if !matches!(parameter, [only] if only.is("void")) {
                let parameter = clues.parameter(arguments.len(), parameter);
                arguments.push(clues.argument(parameter, extent, axes));
            }
        }

        let has_dynamic_shared = clues.says(&["extern", "__shared__"]);
        let shared_bytes = SHARED_BYTES_PER_THREAD * threads.pow(axes);
        let along_each_axis = |size: u64| vec![size.to_string(); axes as usize].join(", ");
        Some(Self {
            kernels: kernels.iter().map(|kernel| kernel.name.clone()).collect(),
            kernel: kernel.name.clone(),
            template: (!template.is_empty()).then(|| values.join(", ")),
            shared_bytes: has_dynamic_shared.then(|| shared_bytes.to_string()),
            blocks: along_each_axis(blocks),
            threads: along_each_axis(threads),
            arguments,
        })
    }
}

/// Guesses for the parameters without a default: a type is `float`, and a number the block's width.
fn template_arguments(parameters: &[&[Token]], threads: u64) -> Vec<TemplateArgument> {
    let mut arguments = Vec::new();
    for parameter in parameters {
        let [first, .., name] = parameter else { continue };
        if parameter.iter().any(|token| token.is("=")) {
            continue;
        }
        let is_type = first.is("typename") || first.is("class");
        let value = if is_type { "float".into() } else { threads.to_string() };
        arguments.push(TemplateArgument { name: name.text.to_string(), value });
    }
    arguments
}

/// The parts of the list that the first token opens and `close` ends.
pub(super) fn list<'t>(tokens: &'t [Token], close: &str) -> Vec<&'t [Token]> {
    let mut parts = Vec::new();
    let mut start = 1;
    let mut depth = 0;
    for (at, token) in tokens.iter().enumerate().skip(1) {
        if depth == 0 && (token.is(",") || token.is(close)) {
            if start < at {
                parts.push(&tokens[start..at]);
            }
            start = at + 1;
            if token.is(close) {
                break;
            }
        }
        match &*token.text {
            "(" | "[" | "<" => depth += 1,
            ")" | "]" | ">" => depth -= 1,
            _ => {}
        }
    }
    parts
}

/// A value for a scalar parameter, going by its name. One that tells nothing is the problem's size.
fn scalar_value(name: &str, ty: &str, extent: u64, axes: u32) -> u64 {
    let lower = name.to_ascii_lowercase();
    let is_any = |parts: &[&str]| parts.iter().any(|part| lower.contains(part));
    let is_other_letter = lower.len() == 1 && !"nmkwh".contains(&lower);
    if ty.contains("float") || ty.contains("double") {
        2
    } else if is_any(&["iter", "step", "round", "repeat"]) {
        4
    } else if is_any(&["offset", "start", "begin", "first"]) {
        0
    } else if is_any(&["bin"]) {
        10
    } else if is_any(&["radius", "mask", "kernel", "filter", "channel"]) {
        3
    } else if ty == "bool" || axes == 1 && is_any(&["stride", "shift"]) {
        1
    } else if is_other_letter || is_any(&["val", "alpha", "factor", "scale"]) {
        2
    } else {
        extent
    }
}

impl Clues<'_> {
    /// Whether these tokens stand in a row in the kernel, or in something that it may use.
    fn says(&self, words: &[&str]) -> bool {
        let is_phrase = |run: &[Token]| run.iter().zip(words).all(|(token, word)| token.is(word));
        let has_phrase = |tokens: &[Token]| tokens.windows(words.len()).any(is_phrase);
        let mut helpers = self
            .items
            .iter()
            .filter(|item| matches!(item.role, ItemRole::Device | ItemRole::Macro));
        has_phrase(self.kernel) || helpers.any(|item| has_phrase(&item.tokens))
    }

    /// The value of a number, or of a macro or a constant that is one.
    fn number(&self, name: &Token) -> Option<u64> {
        if let Ok(number) = name.text.parse() {
            return Some(number);
        }
        let defines = |item: &&Item| name.is(&item.name) && item.role != ItemRole::Kernel;
        let definition = self.items.iter().find(defines)?;
        let after_name =
            definition.tokens.iter().skip_while(|token| token.text != name.text).skip(1);
        let value: Vec<_> =
            after_name.filter(|token| !matches!(&*token.text, "=" | ";" | "(" | ")")).collect();
        match value[..] {
            [only] => only.text.parse().ok(),
            [base, shift, by] if shift.is("<<") => {
                base.text.parse::<u64>().ok()?.checked_shl(by.text.parse().ok()?)
            }
            _ => None,
        }
    }

    /// The size of the problem along an axis, if the kernel names a constant that tells it.
    fn extent(&self) -> Option<u64> {
        let is_size =
            |token: &&Token| SIZE_NAMES.iter().any(|name| token.text.eq_ignore_ascii_case(name));
        let size = self.kernel.iter().filter(is_size).find_map(|token| self.number(token))?;
        (1..LARGEST_EXTENT).contains(&size).then_some(size)
    }

    /// The first length of each shared array, where it is known.
    fn shared_widths(&self) -> impl Iterator<Item = u64> {
        self.kernel.split(|token| token.is(";")).filter_map(|statement| {
            if !statement.iter().any(|token| token.is("__shared__")) {
                return None;
            }
            let bracket = statement.iter().position(|token| token.is("["))?;
            self.number(statement.get(bracket + 1)?)
        })
    }

    fn launch(&self) -> LaunchGuess {
        let uses =
            |axis| ["threadIdx", "blockIdx"].iter().any(|name| self.says(&[name, ".", axis]));
        let (axes, usual_threads) = if uses("z") {
            (3, 4)
        } else if uses("y") {
            (2, 8)
        } else {
            (1, 64)
        };
        // A block is usually as wide as its shared array.
        let fits = |width: &u64| *width >= 4 && width.saturating_pow(axes) <= MOST_THREADS_IN_BLOCK;
        let threads = self.shared_widths().find(fits).unwrap_or(usual_threads);

        if self.says(&["blockIdx"]) || self.says(&["this_grid"]) {
            let blocks = self.extent().map_or(2, |extent| extent.div_ceil(threads));
            LaunchGuess { threads, blocks, axes }
        } else {
            let threads = self.extent().filter(fits).unwrap_or(threads);
            LaunchGuess { threads, blocks: 1, axes }
        }
    }

    /// Reads the tokens of the parameter at `index`.
    fn parameter(&self, index: usize, tokens: &[Token]) -> WrittenParameter {
        let tokens = tokens.split(|token| token.is("=")).next().unwrap_or_default();
        let first_bracket = tokens.iter().position(|token| token.is("["));
        let (declared, brackets) = tokens.split_at(first_bracket.unwrap_or(tokens.len()));
        let is_const =
            declared.iter().take_while(|token| !token.is("*")).any(|token| token.is("const"));

        let mut words: Vec<&str> = declared.iter().map(|token| &*token.text).collect();
        words.retain(|word| {
            !matches!(*word, "const" | "volatile" | "__restrict__" | "__restrict" | "&")
        });
        let is_named = words.len() > 1 && declared.last().is_some_and(is_name);
        let name = words.pop_if(|_| is_named).map_or(format!("argument{index}"), String::from);
        let is_array = !brackets.is_empty() || words.pop_if(|last| *last == "*").is_some();

        let resolved: Vec<_> = words.iter().map(|word| self.resolve(word)).collect();
        let mut ty = resolved.join(" ").replace(" :: ", "::");
        let inner_lengths = brackets.iter().skip_while(|token| !token.is("]")).skip(1);
        ty.extend(inner_lengths.map(|token| &*token.text));

        let is_vector =
            ty.ends_with(['1', '2', '3', '4']) && !ty.contains(['_', '6']) && !ty.ends_with("32");
        let is_number = !is_vector
            && !ty.contains(['*', '[', '<'])
            && !words.iter().any(|word| self.is_class(word))
            && ty != "void";
        WrittenParameter { name, ty, is_array, is_number, is_const }
    }

    /// What a word of a type stands for, which differs only for a parameter of the template.
    fn resolve<'w>(&'w self, word: &'w str) -> &'w str {
        let argument = self.template.iter().find(|argument| argument.name == word);
        argument.map_or(word, |argument| &argument.value)
    }

    fn is_class(&self, name: &str) -> bool {
        let has_body = |item: &Item| item.tokens.iter().any(|token| token.is("{"));
        self.items.iter().any(|item| item.name == name && has_body(item))
    }

    fn argument(&self, parameter: WrittenParameter, extent: u64, axes: u32) -> FormArgument {
        let WrittenParameter { name, ty, is_array, is_number, is_const } = parameter;
        let value = if !is_number {
            String::new()
        } else if !is_array {
            scalar_value(&name, &ty, extent, axes).to_string()
        } else if self.needs_values(&name) {
            "i % 10".into()
        } else {
            "0".into()
        };
        let cells = extent.saturating_pow(axes);
        let length = is_array.then(|| cells.saturating_mul(self.elements_per_thread()).to_string());

        let is_result = is_array
            && is_number
            && !is_const
            && self.uses(&name).any(|usage| usage != ArrayUse::Read);
        let printing = is_result.then(|| self.printing(&ty));
        FormArgument { name, ty: ty.replace("void", "char"), length, value, printing }
    }

    /// A thread of a reduction or a colour image takes several elements.
    fn elements_per_thread(&self) -> u64 {
        let is_factor = |count: &u64| {
            let count = count.to_string();
            self.says(&["*", &count]) || self.says(&[&count, "*"])
        };
        [4, 3, 2].into_iter().find(is_factor).unwrap_or(1)
    }

    /// How to print an element of this type, which may be named through macros and aliases.
    fn printing(&self, ty: &str) -> PrintedType {
        const MOST_ALIASES: usize = 4;
        let mut words: Vec<&str> = ty.split([' ', ':']).collect();
        for _ in 0..MOST_ALIASES {
            let aliases = self.items.iter().filter(|item| {
                matches!(item.role, ItemRole::Macro | ItemRole::Other)
                    && words.contains(&&*item.name)
            });
            let meanings: Vec<_> = aliases.flat_map(|item| &item.tokens).collect();
            words.extend(meanings.iter().map(|token| &*token.text));
        }

        let has = |names: &[&str]| words.iter().any(|word| names.contains(word));
        match ty {
            "int" => PrintedType::Int,
            _ if has(&["double"]) => PrintedType::Double,
            _ if has(&["float", "half", "__half", "__nv_bfloat16", "nv_bfloat16"]) => {
                PrintedType::Float
            }
            _ if has(&["unsigned", "size_t", "uint64_t", "ulong", "uintptr_t"]) => {
                PrintedType::Unsigned
            }
            _ => PrintedType::Signed,
        }
    }

    fn uses(&self, array: &str) -> impl Iterator<Item = ArrayUse> {
        let body = self.kernel.iter().position(|token| token.is("{")).unwrap_or(0);
        uses(array, &self.kernel[body..], self.items)
    }

    /// Whether the kernel would have nothing to show for an array of zeros.
    fn needs_values(&self, array: &str) -> bool {
        self.uses(array).any(|usage| usage != ArrayUse::Written)
    }
}
