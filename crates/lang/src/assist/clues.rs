//! Guesses a launch form from a kernel's text.

use super::uses::{Use, uses};
use super::{Argument, Form, Printing};
use crate::lexer::{Token, TokenKind};
use crate::outline::{Item, Role, head, outline};
use crate::source::plain;

/// What the guesses are made from.
struct Clues<'a> {
    items: &'a [Item],
    kernel: &'a [Token],
    /// The names of the template's parameters, each with what it is taken to be.
    template: Vec<(String, String)>,
}

impl Form {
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
        let is_defined = |it: &&Item| {
            it.role == Role::Kernel && it.tokens.last().is_some_and(|last| last.is("}"))
        };
        let kernels: Vec<_> = items.iter().filter(is_defined).collect();
        let kernel = kernels.iter().find(|it| it.name == wanted).or(kernels.first())?;
        let (tokens, name) = (&kernel.tokens[..], head(&kernel.tokens).last()?);
        let mut clues = Clues { items: &items, kernel: tokens, template: Vec::new() };
        let (threads, blocks, rank) = clues.shape();
        let template = if tokens[0].is("template") { list(&tokens[1..], ">") } else { Vec::new() };
        for parameter in
            template.iter().filter(|it| it.len() > 1 && !it.iter().any(|token| token.is("=")))
        {
            let is_type = parameter[0].is("typename") || parameter[0].is("class");
            let value = if is_type { "float".into() } else { threads.to_string() };
            clues.template.push((parameter[parameter.len() - 1].text.to_string(), value));
        }
        let parameters =
            list(&tokens[tokens.iter().position(|it| it.span == name.span)? + 1..], ")");
        let parameters = parameters.iter().filter(|it| !matches!(it, [only] if only.is("void")));
        let extent = clues.extent().unwrap_or(threads * blocks);
        let along_each_axis = |size: u64| vec![size.to_string(); rank as usize].join(", ");
        let values: Vec<_> = clues.template.iter().map(|it| &*it.1).collect();
        Some(Self {
            kernels: kernels.iter().map(|kernel| kernel.name.clone()).collect(),
            kernel: kernel.name.clone(),
            template: (!template.is_empty()).then(|| values.join(", ")),
            shared_bytes: clues
                .says(&["extern", "__shared__"])
                .then(|| (16 * threads.pow(rank)).to_string()),
            blocks: along_each_axis(blocks),
            threads: along_each_axis(threads),
            arguments: parameters
                .enumerate()
                .map(|(index, it)| clues.argument(index, it, extent, rank))
                .collect(),
        })
    }
}

/// The parts of the list that the first token opens and `close` ends.
pub(super) fn list<'t>(tokens: &'t [Token], close: &str) -> Vec<&'t [Token]> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 1, 0);
    for (at, token) in tokens.iter().enumerate().skip(1) {
        if depth == 0 && (token.is(",") || token.is(close)) {
            parts.extend(Some(&tokens[start..at]).filter(|part| !part.is_empty()));
            start = at + 1;
            if token.is(close) {
                break;
            }
        }
        depth += i32::from(matches!(&*token.text, "(" | "[" | "<"))
            - i32::from(matches!(&*token.text, ")" | "]" | ">"));
    }
    parts
}

/// A value for a scalar parameter, going by its name. One that tells nothing is the problem's size.
fn scalar_value(name: &str, ty: &str, extent: u64, rank: u32) -> u64 {
    let lower = name.to_ascii_lowercase();
    let is_any = |parts: &[&str]| parts.iter().any(|part| lower.contains(part));
    match () {
        _ if ty.contains("float") || ty.contains("double") => 2,
        _ if is_any(&["iter", "step", "round", "repeat"]) => 4,
        _ if is_any(&["offset", "start", "begin", "first"]) => 0,
        _ if is_any(&["bin"]) => 10,
        _ if is_any(&["radius", "mask", "kernel", "filter", "channel"]) => 3,
        _ if ty == "bool" || rank == 1 && is_any(&["stride", "shift"]) => 1,
        _ if lower.len() == 1 && !"nmkwh".contains(&lower) => 2,
        _ if is_any(&["val", "alpha", "factor", "scale"]) => 2,
        _ => extent,
    }
}

impl Clues<'_> {
    fn says(&self, words: &[&str]) -> bool {
        let devices = self
            .items
            .iter()
            .filter(|it| matches!(it.role, Role::Device | Role::Macro))
            .map(|it| &it.tokens[..]);
        devices.chain([self.kernel]).any(|tokens| {
            tokens
                .windows(words.len())
                .any(|it| it.iter().map(|it| &*it.text).eq(words.iter().copied()))
        })
    }

    /// The value of a number, or of a macro or a constant that is one.
    fn number(&self, token: &Token) -> Option<u64> {
        let definition =
            self.items.iter().find(|it| *it.name == *token.text && it.role != Role::Kernel);
        let value = definition
            .into_iter()
            .flat_map(|it| &it.tokens)
            .skip_while(|it| it.text != token.text)
            .skip(1);
        let value: Vec<_> =
            value.filter(|it| !matches!(&*it.text, "=" | ";" | "(" | ")")).collect();
        match (token.text.parse().ok(), &value[..]) {
            (None, [only]) => only.text.parse().ok(),
            (None, [one, shift, by]) if shift.is("<<") => {
                one.text.parse::<u64>().ok()?.checked_shl(by.text.parse().ok()?)
            }
            (number, _) => number,
        }
    }

    /// The size of the problem along an axis, if a constant that the kernel compares with tells it.
    fn extent(&self) -> Option<u64> {
        let is_size = |it: &Token| {
            matches!(
                &*it.text.to_ascii_uppercase(),
                "N" | "SIZE" | "DSIZE" | "WIDTH" | "DIM" | "LENGTH" | "COUNT"
            )
        };
        self.kernel
            .iter()
            .filter(|it| is_size(it))
            .find_map(|it| self.number(it))
            .filter(|size| (1..1 << 26).contains(size))
    }

    /// Threads and blocks along each axis, and how many axes there are.
    fn shape(&self) -> (u64, u64, u32) {
        let uses =
            |axis| ["threadIdx", "blockIdx"].iter().any(|name| self.says(&[name, ".", axis]));
        let rank = if uses("z") { 3 } else { 1 + u32::from(uses("y")) };
        // A block is usually as wide as its shared array.
        let shared = self
            .kernel
            .split(|it| it.is(";"))
            .filter(|it| it.iter().any(|token| token.is("__shared__")));
        let widths = shared
            .filter_map(|it| it.iter().skip_while(|it| !it.is("[")).nth(1))
            .filter_map(|it| self.number(it));
        let fits = |width: &u64| *width >= 4 && width.saturating_pow(rank) <= 1024;
        let threads = widths.into_iter().find(fits).unwrap_or([64, 8, 4][rank as usize - 1]);
        let is_wide = self.says(&["blockIdx"]) || self.says(&["this_grid"]);
        let blocks =
            if is_wide { self.extent().map_or(2, |extent| extent.div_ceil(threads)) } else { 1 };
        (
            if is_wide { threads } else { self.extent().filter(fits).unwrap_or(threads) },
            blocks,
            rank,
        )
    }

    fn argument(&self, index: usize, tokens: &[Token], extent: u64, rank: u32) -> Argument {
        let tokens = tokens.split(|it| it.is("=")).next().unwrap_or_default();
        let (declared, brackets) =
            tokens.split_at(tokens.iter().position(|it| it.is("[")).unwrap_or(tokens.len()));
        let mut words: Vec<&str> = declared
            .iter()
            .map(|it| &*it.text)
            .filter(|it| !matches!(*it, "const" | "volatile" | "__restrict__" | "__restrict" | "&"))
            .collect();
        let is_named = words.len() > 1
            && declared.last().is_some_and(|it| {
                it.kind == TokenKind::Word && !crate::parser::is_keyword(&it.text)
            });
        let name = words.pop_if(|_| is_named).map_or(format!("argument{index}"), String::from);
        let is_array = !brackets.is_empty() || words.pop_if(|last| *last == "*").is_some();
        let resolved = |word: &&str| {
            self.template
                .iter()
                .find(|it| it.0 == *word)
                .map_or(word.to_string(), |it| it.1.clone())
        };
        let rows: String =
            brackets.iter().skip_while(|it| !it.is("]")).skip(1).map(|it| &*it.text).collect();
        let ty =
            words.iter().map(resolved).collect::<Vec<_>>().join(" ").replace(" :: ", "::") + &rows;
        let is_class = |word: &&str| {
            self.items.iter().any(|it| it.name == *word && it.tokens.iter().any(|it| it.is("{")))
        };
        let is_vector =
            ty.ends_with(['1', '2', '3', '4']) && !ty.contains(['_', '6']) && !ty.ends_with("32");
        let is_number = !is_vector
            && !ty.contains(['*', '[', '<'])
            && !words.iter().any(is_class)
            && ty != "void";
        let value = match (is_number, is_array) {
            (false, _) => String::new(),
            (true, true) => if self.needs_values(&name) { "i % 10" } else { "0" }.into(),
            (true, false) => scalar_value(&name, &ty, extent, rank).to_string(),
        };
        let cells = extent.saturating_pow(rank);
        // A thread of a reduction or a colour image takes several elements.
        let each = [4, 3, 2]
            .into_iter()
            .find(|it| self.says(&["*", &it.to_string()]) || self.says(&[&it.to_string(), "*"]));
        let length = is_array.then(|| cells.saturating_mul(each.unwrap_or(1)).to_string());
        let mut before_star = declared.iter().take_while(|token| !token.is("*"));
        let is_result = is_array
            && is_number
            && !before_star.any(|token| token.is("const"))
            && self.uses(&name).any(|usage| usage != Use::Read);
        let printing = is_result.then(|| self.printing(&ty));
        Argument { name, ty: ty.replace("void", "char"), length, value, printing }
    }

    fn printing(&self, ty: &str) -> Printing {
        const MOST_ALIASES: usize = 4;
        let mut words: Vec<&str> = ty.split([' ', ':']).collect();
        for _ in 0..MOST_ALIASES {
            let aliases = self.items.iter().filter(|item| {
                matches!(item.role, Role::Macro | Role::Other) && words.contains(&&*item.name)
            });
            let meanings: Vec<_> = aliases.flat_map(|item| &item.tokens).collect();
            words.extend(meanings.iter().map(|token| &*token.text));
        }
        let has = |names: &[&str]| words.iter().any(|word| names.contains(word));
        match ty {
            "int" => Printing::Int,
            _ if has(&["double"]) => Printing::Double,
            _ if has(&["float", "half", "__half", "__nv_bfloat16", "nv_bfloat16"]) => {
                Printing::Float
            }
            _ if has(&["unsigned", "size_t", "uint64_t", "ulong", "uintptr_t"]) => {
                Printing::Unsigned
            }
            _ => Printing::Signed,
        }
    }

    fn uses(&self, array: &str) -> impl Iterator<Item = Use> {
        let body = self.kernel.iter().position(|token| token.is("{")).unwrap_or(0);
        uses(array, &self.kernel[body..], self.items)
    }

    /// Whether the kernel would have nothing to show for an array of zeros.
    fn needs_values(&self, array: &str) -> bool {
        self.uses(array).any(|usage| usage != Use::Written)
    }
}
