//! Picks, from the WGSL in `library/`, the declarations that a shader uses.
//!
//! Blank lines part the declarations. One with `SPACE` in its name stands for a global and a shared
//! form, and for one that chooses by the pointer.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use warpscope_lang::ops::Op;
use warpscope_sim::memory::{Pointer, PointerRegion};

use super::call::is_in_identifier;
use super::value::WgslType;
use super::{ARGUMENT_WORDS, LOG_WORDS, ShaderTranslation, writer};

const TEXTS: [&str; 6] = [
    include_str!("library/launch.wgsl"),
    include_str!("library/memory.wgsl"),
    include_str!("library/warps.wgsl"),
    include_str!("library/integers.wgsl"),
    include_str!("library/floats.wgsl"),
    include_str!("library/narrow_floats.wgsl"),
];

/// The text of each declaration, by the name that it declares.
static DECLARATIONS: LazyLock<BTreeMap<String, String>> = LazyLock::new(|| {
    let paragraphs = TEXTS.iter().flat_map(|text| text.split("\n\n")).map(str::trim);
    let forms = paragraphs.flat_map(|text| {
        [("global", "heap"), ("shared", "block_memory")]
            .map(|(space, array)| text.replace("SPACE", space).replace("ARRAY", array))
    });
    forms.filter_map(|text| Some((declared_name(&text)?.to_string(), text))).collect()
});

/// The identifiers and numbers in some WGSL, apart from its comments.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
    code.flat_map(|line| line.split(|character| !is_in_identifier(character)))
        .filter(|word| !word.is_empty())
}

fn declared_name(text: &str) -> Option<&str> {
    const PREAMBLE: &str =
        "fn var const struct group binding private workgroup uniform storage read read_write";
    let is_preamble = |word: &&str| {
        PREAMBLE.split(' ').any(|keyword| keyword == *word)
            || word.starts_with(|first: char| first.is_ascii_digit())
    };
    words(text).find(|word| !is_preamble(word))
}

/// `DivI32` is `div_i32` in the library.
pub fn name_of(op: Op) -> String {
    let mut name = String::new();
    for letter in format!("{op:?}").chars() {
        if letter.is_ascii_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}

/// The first line of one of the library's functions.
struct FunctionHeader {
    /// The name and the type of each parameter.
    parameters: Vec<(&'static str, &'static str)>,
    /// The text between the parameters and the body, such as ` -> u32 `.
    result: &'static str,
}

fn header(name: &str) -> Option<FunctionHeader> {
    let (_, rest) = DECLARATIONS.get(name)?.split_once(&format!("fn {name}("))?;
    let (parameters, rest) = rest.split_once(')')?;
    Some(FunctionHeader {
        parameters: parameters.split(", ").filter_map(|text| text.split_once(": ")).collect(),
        result: rest.split_once('{')?.0,
    })
}

/// The types of a library function's parameters, and of its result.
pub fn signature(name: &str) -> Option<(Vec<WgslType>, WgslType)> {
    let FunctionHeader { parameters, result } = header(name)?;
    let types = parameters.into_iter().map(|(_, ty)| WgslType::named(ty)).collect::<Option<_>>()?;
    Some((types, WgslType::named(result.trim().strip_prefix("-> ")?)?))
}

/// The form of a memory function for a pointer that may lead anywhere.
fn for_any_space(name: &str, module: &ShaderTranslation) -> Option<String> {
    let verb = name.strip_suffix("_any")?;
    let FunctionHeader { parameters, result } = header(&format!("{verb}_global"))?;
    let list = |part: fn(&(&str, &str)) -> String| {
        parameters.iter().map(part).collect::<Vec<_>>().join(", ")
    };
    let declared = list(|(name, ty)| format!("{name}: {ty}"));
    let passed = list(|&(name, _)| name.into());
    let call = |space| match result.trim() {
        "" => format!("{verb}_{space}({passed}); return;"),
        _ => format!("return {verb}_{space}({passed});"),
    };

    let mut tests = String::new();
    for (space, is_used) in [("shared", module.shared_bytes > 0), ("local", module.local_bytes > 0)]
    {
        if is_used && DECLARATIONS.contains_key(&format!("{verb}_{space}")) {
            let region = space.to_uppercase();
            tests += &format!("    if (p.y >> 28u) == {region} {{ {} }}\n", call(space));
        }
    }
    Some(format!("fn {name}({declared}){result}{{\n{tests}    {}\n}}", call("global")))
}

/// Declares a constant that depends on the kernel or its launch, if `name` is one.
fn constant(name: &str, module: &ShaderTranslation) -> Option<String> {
    let block = module.shape.block;
    let top_bits = |region| Pointer::to(region, 0).0 >> 60;
    let value = match name {
        "BLOCK_X" => block.0[0].into(),
        "BLOCK_Y" => block.0[1].into(),
        "BLOCK_Z" => block.0[2].into(),
        "THREADS" => block.volume(),
        "WARPS" => block.volume().div_ceil(32),
        "SHARED_WORDS" => module.shared_bytes.div_ceil(4).max(1).into(),
        "LOCAL_WORDS" => module.local_bytes.div_ceil(4).max(1),
        "ARGUMENT_VECTORS" => ARGUMENT_WORDS as u64 / 4,
        "LOG_WORDS" => LOG_WORDS.into(),
        "EXITED" => writer::EXITED.0.into(),
        "SHARED" => top_bits(PointerRegion::Shared),
        "LOCAL" => top_bits(PointerRegion::DeviceStack),
        _ => return None,
    };
    Some(format!("const {name} = {value}u;"))
}

/// Gives the text of everything that `own` needs, and the bytes of workgroup memory in that.
pub fn support(own: &str, module: &ShaderTranslation) -> (String, u32) {
    let used = declarations_used_by(own, module);
    let bytes = workgroup_bytes(&used, module);

    let mut declarations: Vec<_> = used.into_values().collect();
    declarations.sort_by_key(|text| (text.contains("fn "), text.contains('\n')));
    let mut text = String::new();
    for declaration in &declarations {
        if declaration.contains(['{', '\n']) {
            text.push('\n');
        }
        text.extend([declaration, "\n"]);
    }

    if !module.has_volatile {
        text = without_needless_atomics(text, "heap");
        text = without_needless_atomics(text, "block_memory");
    }
    (text, bytes)
}

fn declarations_used_by(own: &str, module: &ShaderTranslation) -> BTreeMap<String, String> {
    let mut used = BTreeMap::<String, String>::new();
    let mut wanted: Vec<String> = words(own).map(String::from).collect();
    while let Some(name) = wanted.pop() {
        let declaration = || {
            DECLARATIONS
                .get(&name)
                .cloned()
                .or_else(|| constant(&name, module))
                .or_else(|| for_any_space(&name, module))
        };
        if !used.contains_key(&name)
            && let Some(text) = declaration()
        {
            wanted.extend(words(&text).map(String::from));
            used.insert(name, text);
        }
    }
    used
}

fn workgroup_bytes(used: &BTreeMap<String, String>, module: &ShaderTranslation) -> u32 {
    let threads = module.shape.block.volume() as u32;
    let sizes = [
        ("block_memory", module.shared_bytes),
        ("lane_values", 8 * threads),
        ("tallies", 36 * threads.div_ceil(32)),
        ("latest_round", 4),
    ];
    let declared = sizes.iter().filter(|(name, _)| used.contains_key(*name));
    declared.map(|(_, bytes)| bytes.next_multiple_of(16)).sum()
}

/// Makes an array one of plain words, which are faster, if it is only loaded and stored.
/// In WGSL an array is atomic as a whole or not at all.
fn without_needless_atomics(text: String, array: &str) -> String {
    let load = format!("atomicLoad(&{array}[word]);");
    let store = format!("atomicStore(&{array}[word], value);");
    let plain = text
        .replace(&load, &format!("{array}[word];"))
        .replace(&store, &format!("{array}[word] = value;"))
        .replace(&format!("{array}: array<atomic<u32>"), &format!("{array}: array<u32"));
    if plain.contains(&format!("&{array}[")) { text } else { plain }
}
