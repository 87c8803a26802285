//! The text of inline PTX as a block of C++, in which `$0` stands for the first operand.

use std::fmt::Write;

/// These tell how or where an instruction does its work, and change no result.
const HINTS: &str = "global local const shared to weak nc ca cg cs lu cv wb wt \
    sync aligned uni ftz rn full row col m8n8";
const USING_CARRY: &str = "addc subc madc";
const WITHOUT_RESULT: &str = "st red bar barrier membar fence cp prefetch nanosleep trap";

/// The C++ type of a register.
#[derive(Clone, Copy, PartialEq)]
pub struct RegisterType(&'static str);

impl RegisterType {
    const PREDICATE: Self = Self("bool");
    const WORD: Self = Self("unsigned");
    const NUMBER: Self = Self("long long");

    pub fn of_constraint(letter: u8) -> Option<Self> {
        match letter {
            b'h' => Self::of_type("u16"),
            b'r' => Self::of_type("u32"),
            b'l' => Self::of_type("u64"),
            b'f' => Self::of_type("f32"),
            b'd' => Self::of_type("f64"),
            b'n' => Some(Self::NUMBER),
            _ => None,
        }
    }

    fn of_type(suffix: &str) -> Option<Self> {
        Some(Self(match suffix {
            "pred" => "bool",
            "s8" => "signed char",
            "u8" | "b8" => "unsigned char",
            "s16" => "short",
            "u16" | "b16" => "unsigned short",
            "s32" => "int",
            "u32" | "b32" => "unsigned",
            "s64" => "long long",
            "u64" | "b64" => "unsigned long long",
            "f16" => "__half",
            "bf16" => "__nv_bfloat16",
            "f32" | "tf32" => "float",
            "f64" => "double",
            _ => return None,
        }))
    }

    fn is_float(self) -> bool {
        matches!(self.0, "__half" | "__nv_bfloat16" | "float" | "double")
    }

    /// A register has bits rather than a type, so a float and an integer share theirs.
    fn seen_as(self, wanted: Self, value: &str) -> String {
        let is_predicate = self == Self::PREDICATE || wanted == Self::PREDICATE;
        let function = match (self.0, wanted.0) {
            _ if self.is_float() == wanted.is_float() || is_predicate => "",
            (_, "float") => "__uint_as_float",
            (_, "double") => "__longlong_as_double",
            (_, "__half") => "__ushort_as_half",
            (_, "__nv_bfloat16") => "__ushort_as_bfloat16",
            ("float", _) => "__float_as_uint",
            ("double", _) => "__double_as_longlong",
            _ => "__bits_of",
        };
        format!("{function}({value})")
    }
}

/// A result whose error is the piece of text that is not understood.
type PtxResult<T> = std::result::Result<T, String>;

/// An instruction's name, such as `mul.wide.u32`, taken apart.
struct PtxOpcode<'t> {
    text: &'t str,
    /// The first word.
    verb: &'t str,
    /// The name of the function in `ptx.cuh`, such as `mul_wide_`.
    function: String,
    /// The first is the type of the result, and the last that of the operands.
    types: Vec<RegisterType>,
}

impl<'t> PtxOpcode<'t> {
    fn parse(text: &'t str) -> Self {
        let mut words = text.split('.');
        let verb = words.next().unwrap_or_default();
        let mut function = format!("{verb}_");
        let mut types = Vec::new();
        for word in words {
            match RegisterType::of_type(word) {
                Some(register) => types.push(register),
                None if is_among(word, HINTS) || word.contains("::") => {}
                None => _ = write!(function, "{word}_"),
            }
        }
        if verb == "cvta" && text.contains("shared") {
            function += if text.contains(".to.") { "to_shared_" } else { "from_shared_" };
        }
        Self { text, verb, function, types }
    }

    /// The types that the results and the operands are seen as. There are none for a matrix,
    /// whose registers hold several numbers each and stay as they are.
    fn register_types(&self) -> &[RegisterType] {
        if self.verb == "mma" { &[] } else { &self.types }
    }

    fn call(&self, arguments: &[String]) -> String {
        let names: Vec<_> = self.types.iter().map(|register| register.0).collect();
        let template =
            if names.is_empty() { String::new() } else { format!("<{}>", names.join(", ")) };
        format!("__ptx::{}{template}({})", self.function, arguments.join(", "))
    }
}

/// The state of translating the text of one `asm`.
pub struct PtxTranslation<'a> {
    operands: &'a [RegisterType],
    is_known: &'a dyn Fn(&str) -> bool,
    /// The registers that the text declares.
    declared: Vec<(String, RegisterType)>,
    /// An instruction so far has set the carry, which does not outlast the `asm`.
    has_carry: bool,
    source: String,
}

impl<'a> PtxTranslation<'a> {
    /// `is_known` tells whether `ptx.cuh` has a function.
    pub fn of(
        text: &str,
        operands: &'a [RegisterType],
        is_known: &'a dyn Fn(&str) -> bool,
    ) -> PtxResult<String> {
        let mut translation = Self {
            operands,
            is_known,
            declared: Vec::new(),
            has_carry: false,
            source: String::new(),
        };
        let lines: Vec<_> = text.lines().filter_map(|line| line.split("//").next()).collect();
        for statement in lines.join(" ").split(';') {
            let statement = statement.trim_start_matches(['{', '}', ' ', '\t']).trim_end();
            match statement.strip_prefix(".reg") {
                Some(declaration) => translation.declare(declaration).ok_or(statement)?,
                None if statement.is_empty() => {}
                None => translation.instruction(statement)?,
            }
        }
        let carry = if translation.has_carry { "bool __carry = false;" } else { "" };
        Ok(format!("{{ {carry} {} }}", translation.source))
    }

    fn declare(&mut self, declaration: &str) -> Option<()> {
        let (suffix, names) = first_word(declaration.trim().strip_prefix('.')?);
        let register = RegisterType::of_type(suffix)?;
        for name in names.split(',') {
            _ = write!(self.source, "{} __r{} = 0;", register.0, self.declared.len());
            self.declared.push((name.trim().into(), register));
        }
        Some(())
    }

    fn instruction(&mut self, mut text: &str) -> PtxResult<()> {
        if let Some(guarded) = text.strip_prefix('@') {
            let (guard, rest) = first_word(guarded);
            let test = self.value(guard, RegisterType::PREDICATE)?;
            _ = write!(self.source, "if ({test})");
            text = rest;
        }

        let (opcode, operands) = first_word(text);
        let mut opcode = PtxOpcode::parse(opcode);
        let mut operands = split_operands(operands);
        let has_result = !is_among(opcode.verb, WITHOUT_RESULT) && !operands.is_empty();
        let results = if has_result { elements(operands.remove(0)) } else { Vec::new() };
        if is_among(opcode.verb, "mov shfl") && results.len() > 1 {
            opcode.function += "apart_";
        }

        // With a number of threads, a barrier is for a part of the block.
        if is_among(opcode.verb, "bar barrier") && operands.len() > 1 {
            return Err(text.into());
        }
        if !self.supports(&opcode, results.len()) {
            return Err(opcode.text.into());
        }

        let mut arguments = Vec::new();
        for operand in operands.into_iter().flat_map(elements) {
            arguments.push(self.argument(operand, &opcode)?);
        }
        let sets_carry = opcode.function.ends_with("_cc_");
        self.has_carry |= sets_carry;
        if sets_carry || is_among(opcode.verb, USING_CARRY) {
            arguments.push("__carry".into());
        }
        self.assign(&results, &opcode.call(&arguments), opcode.register_types().first().copied())
    }

    fn supports(&self, opcode: &PtxOpcode, result_count: usize) -> bool {
        let lacks_carry = is_among(opcode.verb, USING_CARRY) && !self.has_carry;
        let has_spare_results = opcode.verb == "setp" && result_count > 1;
        let is_saturated_integer =
            opcode.function == "cvt_sat_" && !opcode.types.iter().all(|ty| ty.is_float());
        !lacks_carry
            && !has_spare_results
            && !is_saturated_integer
            && (self.is_known)(&opcode.function)
    }

    fn argument(&self, operand: &str, opcode: &PtxOpcode) -> PtxResult<String> {
        if let Some(address) = operand.strip_prefix('[') {
            return self.address(address.trim_end_matches(']'), opcode.text.contains("shared"));
        }
        let wanted = match opcode.register_types().last() {
            Some(&ty) => ty,
            None => self.register(operand).map_or(RegisterType::NUMBER, |(_, own)| own),
        };
        self.value(operand, wanted)
    }

    fn assign(&mut self, results: &[&str], call: &str, ty: Option<RegisterType>) -> PtxResult<()> {
        let assignment = |result: &str, value: &str| {
            let (place, register) = self.register(result).ok_or(result)?;
            PtxResult::Ok(format!("{place} = {};", ty.unwrap_or(register).seen_as(register, value)))
        };
        let statement = match results {
            [] => format!("{call};"),
            [only] => assignment(only, call)?,
            _ => {
                let mut all = format!("{{ auto __all = {call};");
                for (result, member) in results.iter().zip(["x", "y", "z", "w"]) {
                    all += &assignment(result, &format!("__all.{member}"))?;
                }
                all + "}"
            }
        };
        self.source += &statement;
        Ok(())
    }

    /// An operand of the `asm`, or a register that its text declares.
    fn register(&self, name: &str) -> Option<(String, RegisterType)> {
        if let Some(number) = name.strip_prefix('%').and_then(|number| number.parse::<usize>().ok())
        {
            return Some((format!("${number}"), *self.operands.get(number)?));
        }
        let number = self.declared.iter().rposition(|(known, _)| known == name)?;
        Some((format!("__r{number}"), self.declared[number].1))
    }

    fn value(&self, text: &str, wanted: RegisterType) -> PtxResult<String> {
        if let Some(inner) = text.strip_prefix('!') {
            return Ok(format!("!{}", self.value(inner, wanted)?));
        }
        if let Some((name, register)) = self.register(text) {
            // A constant means its number, and not its bits.
            let own = if register == RegisterType::NUMBER { wanted } else { register };
            return Ok(own.seen_as(wanted, &format!("({}){name}", register.0)));
        }
        let special = format!("{}_", text.trim_start_matches('%').replace('.', "_"));
        match text.as_bytes() {
            [b'0', b'f' | b'F', ..] => {
                Ok(RegisterType::WORD.seen_as(wanted, &format!("0x{}", &text[2..])))
            }
            [b'0', b'd' | b'D', ..] => {
                Ok(RegisterType::NUMBER.seen_as(wanted, &format!("0x{}", &text[2..])))
            }
            [b'0'..=b'9' | b'-', rest @ ..]
                if rest.iter().all(|&byte| byte == b'.' || byte.is_ascii_alphanumeric()) =>
            {
                Ok(text.into())
            }
            [b'%', ..] if (self.is_known)(&special) => Ok(format!("__ptx::{special}()")),
            _ => Err(text.into()),
        }
    }

    /// What stands between square brackets.
    fn address(&self, text: &str, may_be_shared: bool) -> PtxResult<String> {
        let (base, offset) = text.split_once('+').unwrap_or((text, "0"));
        let base = self.value(base.trim(), RegisterType::WORD)?;
        let offset = self.value(offset.trim(), RegisterType::NUMBER)?;
        let pointer = if may_be_shared { "__ptx::in_any_space" } else { "(char *)" };
        Ok(format!("{pointer}({base}) + {offset}"))
    }
}

fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

fn first_word(text: &str) -> (&str, &str) {
    let end = text.find([' ', '\t', '{', '[']).unwrap_or(text.len());
    (&text[..end], text[end..].trim())
}

/// Splits at the commas that are outside braces.
fn split_operands(text: &str) -> Vec<&str> {
    let mut is_in_braces = false;
    let parts = text.split(|character| {
        is_in_braces = character == '{' || is_in_braces && character != '}';
        character == ',' && !is_in_braces
    });
    parts.map(str::trim).filter(|part| !part.is_empty()).collect()
}

/// The registers in `{a, b}` or `a|b`, or just the one that is given.
fn elements(operand: &str) -> Vec<&str> {
    operand.trim_matches(['{', '}']).split([',', '|']).map(str::trim).collect()
}
