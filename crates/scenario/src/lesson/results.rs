//! The arrays that an exercise compares, and how a run's are got hold of.
//!
//! A statement is added to `main` that copies the array before it is freed. That works alike for
//! memory of the host and of the GPU, a local array and a `std::vector`.

use std::ops::Range;

use warpscope_lang::source::FileId;
use warpscope_lang::types::{Scalar, Type};
use warpscope_sim::Machine;
use warpscope_sim::memory::{Buffer, Pointer};
use warpscope_watch::widened;

use super::Result;
use super::comparison::{ResultCell, Tolerance};
use super::tokens::{SpelledToken, body_of_main, bracket_length, tokens};

/// A copy starts with the array's address and the length of its rows.
const HEADER_BYTES: u32 = 16;
const RELEASES: [&str; 5] = ["free", "delete", "cudaFree", "cudaFreeHost", "cudaFreeAsync"];
const ENDINGS: [&str; 3] = ["return", "exit", "cudaDeviceReset"];

/// A `result` line, such as `c[m][n] against=expected tolerance=1e-3`.
#[derive(Clone, PartialEq)]
pub struct ResultArray {
    pub name: String,
    /// The length of each dimension, as an expression in `main`. A single number has none.
    lengths: Vec<String>,
    /// The array in which `main` works out the reference. Otherwise the solution's result is that.
    pub against: Option<String>,
    pub tolerance: Tolerance,
}

impl ResultArray {
    pub fn read(text: &str) -> Result<Self> {
        let all = tokens(text);
        let name = all.first().filter(|token| token.is_name());
        let name = name.ok_or("expected an array and its length, such as `out[n]`")?;
        let mut lengths = Vec::new();
        let mut next = 1;
        while all.get(next).is_some_and(|token| token.text == "[") {
            let length = bracket_length(&all[next..]).ok_or("a `]` is missing")?;
            let inside = all[next].range.end..all[next + length - 1].range.start;
            lengths.push(text[inside].to_string());
            next += length;
        }

        let mut result =
            Self { name: name.text.into(), lengths, against: None, tolerance: Tolerance::Usual };
        for option in text[all[next - 1].range.end..].split_whitespace() {
            let bound = |number: &str| {
                let bound = number.parse::<f64>().ok().filter(|bound| *bound >= 0.0);
                bound.ok_or(format!("`{option}` needs a number that is not negative"))
            };
            match option.split_once('=') {
                Some(("against", array)) => result.against = Some(array.into()),
                Some(("tolerance", share)) => result.tolerance = Tolerance::Relative(bound(share)?),
                Some(("within", amount)) => result.tolerance = Tolerance::Absolute(bound(amount)?),
                _ => return Err("expected `against=`, `tolerance=` or `within=`".into()),
            }
        }
        Ok(result)
    }

    /// The statement that copies `array`, which is this result or its reference.
    fn copying_statement(&self, array: &str, source: &[SpelledToken], marker: &str) -> String {
        let first = match self.lengths.len() {
            0 => array.to_string(),
            _ => format!("{array}{}", "[0]".repeat(deepest_subscript(array, source).max(1))),
        };
        let count: String = self.lengths.iter().map(|length| format!(" * ({length})")).collect();
        let row = self.lengths.last().filter(|_| self.lengths.len() > 1).map_or("0", |row| row);
        format!(
            "{{ auto *{marker} = &{first}; size_t warpscope_bytes = sizeof *{marker}{count}; \
             size_t *warpscope_copy = (size_t *)malloc({HEADER_BYTES} + warpscope_bytes); \
             warpscope_copy[0] = (size_t){marker}; warpscope_copy[1] = ({row}); \
             cudaMemcpy(warpscope_copy + 2, (const void *){marker}, warpscope_bytes, \
             cudaMemcpyDefault); }} "
        )
    }
}

/// How many subscripts a source ever gives an array. A flat array may still be a matrix.
fn deepest_subscript(array: &str, source: &[SpelledToken]) -> usize {
    let mut deepest = 0;
    for at in (0..source.len()).filter(|&at| source[at].text == array) {
        let mut rest = &source[at + 1..];
        let mut depth = 0;
        while rest.first().is_some_and(|token| token.text == "[") {
            rest = &rest[bracket_length(rest).unwrap_or(rest.len())..];
            depth += 1;
        }
        deepest = deepest.max(depth);
    }
    deepest
}

/// The start of the statement of `main` at which an array is freed, or else where `main` ends.
fn last_moment(array: &str, body: &[SpelledToken]) -> usize {
    let mut depth = 0;
    let mut start = 1;
    for (index, token) in body.iter().enumerate() {
        depth += token.nesting();
        if depth != 1 || !matches!(token.text, ";" | "}") {
            continue;
        }
        let statement = &body[start..=index];
        let has = |words: &[&str]| statement.iter().any(|token| words.contains(&token.text));
        let is_simple = token.text == ";" && !has(&["if", "else", "for", "while"]);
        if is_simple && (has(&ENDINGS) || has(&RELEASES) && has(&[array])) {
            break;
        }
        start = index + 1;
    }
    body[start.min(body.len() - 1)].range.start
}

/// A program that keeps copies of its results. Its lines are numbered as before.
pub struct ProbedProgram {
    pub text: String,
    probes: Vec<ResultProbe>,
}

/// A statement that was added to copy one array.
struct ResultProbe {
    array: String,
    /// The variable of the added statement that has the type of a pointer to an element.
    marker: String,
    statement: Range<usize>,
}

impl ProbedProgram {
    /// Adds the statements. `fixed_from` is where the exercise's own code goes on after the answer.
    pub fn new(source: &str, fixed_from: usize, results: &[ResultArray]) -> Self {
        let (before, fixed) = source.split_at(fixed_from);
        let mut probed = Self { text: before.into(), probes: Vec::new() };
        let mut wanted = Vec::new();
        if let Some(body) = body_of_main(fixed).filter(|_| !results.is_empty()) {
            for result in results {
                for array in [&result.name].into_iter().chain(&result.against) {
                    wanted.push((last_moment(array, &body), array, result));
                }
            }
        }
        wanted.sort_by_key(|(at, ..)| *at);

        let fixed_tokens = tokens(fixed);
        let mut done = 0;
        for (at, array, result) in wanted {
            let marker = format!("warpscope_result_{}", probed.probes.len());
            probed.text += &fixed[done..at];
            let start = probed.text.len();
            probed.text += &result.copying_statement(array, &fixed_tokens, &marker);
            let statement = start..probed.text.len();
            probed.probes.push(ResultProbe { array: array.clone(), marker, statement });
            done = at;
        }
        probed.text += &fixed[done..];
        probed
    }

    /// The arrays that the run got far enough to copy.
    pub fn arrays(&self, machine: &Machine) -> Result<Vec<CopiedArray>> {
        let code = &machine.code;
        let mains = code.program.functions.iter().filter(|function| &*function.name == "main");
        let locals: Vec<_> = mains.flat_map(|main| &main.locals).collect();
        let mut arrays = Vec::new();
        for probe in &self.probes {
            let is_in_probe = |pc| {
                let span = code.span(pc);
                span.file == FileId::MAIN && probe.statement.contains(&(span.start as usize))
            };
            let mut objects = machine.heap().objects.iter();
            let copy = objects.rfind(|object| object.made_at.is_some_and(is_in_probe));
            let marker = locals.iter().find(|local| *local.name == *probe.marker);
            if let Some(copy) = copy
                && let Some(element) = marker.and_then(|local| local.ty.pointee())
            {
                arrays.push(CopiedArray::new(&probe.array, element, copy.buffer.clone())?);
            }
        }
        Ok(arrays)
    }
}

/// A result as one run left it. Each number of a struct, such as a `float4`, is a cell.
pub struct CopiedArray {
    pub name: String,
    copy: Buffer,
    element_bytes: u32,
    members: Vec<ElementMember>,
}

/// One of the numbers in each element of a result.
struct ElementMember {
    /// What follows the subscripts in a cell's name, such as `.x`.
    suffix: String,
    offset: u32,
    scalar: Scalar,
}

impl CopiedArray {
    fn new(name: &str, element: &Type, copy: Buffer) -> Result<Self> {
        let mut members = Vec::new();
        collect_members(element, String::new(), 0, &mut members);
        let element_bytes = element.size().unwrap_or(0) as u32;
        if members.is_empty() {
            return Err(format!(
                "`{name}` holds no numbers; give a pointer's length, as `{name}[n]`"
            ));
        }
        Ok(Self { name: name.into(), copy, element_bytes, members })
    }

    fn member_of(&self, cell: usize) -> &ElementMember {
        &self.members[cell % self.members.len()]
    }

    pub fn cell_count(&self) -> usize {
        let elements = self.copy.size().saturating_sub(HEADER_BYTES) / self.element_bytes;
        elements as usize * self.members.len()
    }

    /// Where the program had the array.
    pub fn address(&self) -> Pointer {
        Pointer(self.copy.value(0, 8).unwrap_or(0))
    }

    /// The bytes of a cell, from the start of the array.
    pub fn bytes_of(&self, cell: usize) -> Range<u32> {
        let ElementMember { offset, scalar, .. } = self.member_of(cell);
        let start = (cell / self.members.len()) as u32 * self.element_bytes + offset;
        start..start + scalar.size() as u32
    }

    /// The bits of a cell, unless it was never written.
    pub fn bits(&self, cell: usize) -> Option<u64> {
        let bytes = self.bytes_of(cell);
        self.copy.value(HEADER_BYTES + bytes.start, bytes.len() as u32)
    }

    pub fn cell(&self, cell: usize) -> ResultCell {
        let scalar = self.member_of(cell).scalar;
        let Some(bits) = self.bits(cell) else { return ResultCell::Unwritten };
        match scalar {
            Scalar::Float => ResultCell::Float(f32::from_bits(bits as u32)),
            Scalar::Double => ResultCell::Double(f64::from_bits(bits)),
            _ if scalar.is_signed() => ResultCell::Integer((widened(bits, scalar) as i64).into()),
            _ => ResultCell::Integer(bits.into()),
        }
    }

    /// A cell's name, such as `c[3][5]` or `pixels[7].x`.
    pub fn name_of(&self, cell: usize) -> String {
        let suffix = &self.member_of(cell).suffix;
        let element = (cell / self.members.len()) as u64;
        let subscripts = match self.copy.value(8, 8).unwrap_or(0) {
            _ if self.cell_count() == self.members.len() => String::new(),
            0 => format!("[{element}]"),
            row => format!("[{}][{}]", element / row, element % row),
        };
        format!("{}{subscripts}{suffix}", self.name)
    }
}

fn collect_members(ty: &Type, name: String, offset: u32, members: &mut Vec<ElementMember>) {
    let element = ty.innermost_element();
    if let Some(scalar) = ty.arithmetic() {
        members.push(ElementMember { suffix: name, offset, scalar });
    } else if let Some(layout) = ty.layout() {
        for field in layout.fields.iter().filter(|field| !field.is_alternative) {
            let name = format!("{name}.{}", field.name);
            collect_members(&field.ty, name, offset + field.offset as u32, members);
        }
    } else if element != ty {
        let step = element.size().unwrap_or(1).max(1);
        for index in 0..ty.size().unwrap_or(0) / step {
            let offset = offset + (index * step) as u32;
            collect_members(element, format!("{name}[{index}]"), offset, members);
        }
    }
}
