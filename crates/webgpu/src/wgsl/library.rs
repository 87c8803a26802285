//! Picks, from the WGSL in `library/`, the declarations that a shader uses.
//!
//! Blank lines part the declarations. One with `SPACE` in its name stands for a global and a shared
//! form, and for one that chooses by the pointer.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use warpscope_lang::ops::Op;
use warpscope_sim::memory::{Pointer, Region};

use super::value::Ty;
use super::{ARGUMENT_WORDS, LOG_WORDS, Module, writer};

const TEXTS: [&str; 6] = [
    include_str!("library/launch.wgsl"),
    include_str!("library/memory.wgsl"),
    include_str!("library/warps.wgsl"),
    include_str!("library/integers.wgsl"),
    include_str!("library/floats.wgsl"),
    include_str!("library/narrow_floats.wgsl"),
];

static DECLARATIONS: LazyLock<BTreeMap<String, String>> = LazyLock::new(|| {
    let paragraphs = TEXTS.iter().flat_map(|text| text.split("\n\n")).map(str::trim);
    let forms = paragraphs.flat_map(|text| {
        [("global", "heap"), ("shared", "block_memory")]
            .map(|(space, array)| text.replace("SPACE", space).replace("ARRAY", array))
    });
    forms.filter_map(|text| Some((declared_name(&text)?.to_string(), text))).collect()
});

fn words(text: &str) -> impl Iterator<Item = &str> {
    let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
    code.flat_map(|line| line.split(|it: char| !it.is_ascii_alphanumeric() && it != '_'))
        .filter(|it| !it.is_empty())
}

fn declared_name(text: &str) -> Option<&str> {
    const PREAMBLE: &str =
        "fn var const struct group binding private workgroup uniform storage read read_write";
    let is_preamble = |word: &&str| {
        PREAMBLE.split(' ').any(|it| it == *word)
            || word.starts_with(|it: char| it.is_ascii_digit())
    };
    words(text).find(|word| !is_preamble(word))
}

/// `DivI32` is `div_i32` in the library.
pub fn name_of(op: Op) -> String {
    let letters = format!("{op:?}");
    let parted = letters.chars().map(|it| {
        if it.is_ascii_uppercase() { format!("_{}", it.to_ascii_lowercase()) } else { it.into() }
    });
    parted.collect::<String>()[1..].into()
}

/// The names and types of a function's parameters, and what follows them on its first line.
fn header(name: &str) -> Option<(Vec<(&'static str, &'static str)>, &'static str)> {
    let (_, rest) = DECLARATIONS.get(name)?.split_once(&format!("fn {name}("))?;
    let (parameters, rest) = rest.split_once(')')?;
    Some((
        parameters.split(", ").filter_map(|it| it.split_once(": ")).collect(),
        rest.split_once('{')?.0,
    ))
}

pub fn signature(name: &str) -> Option<(Vec<Ty>, Ty)> {
    let (parameters, result) = header(name)?;
    let types = parameters.into_iter().map(|(_, ty)| Ty::named(ty)).collect::<Option<_>>()?;
    Some((types, Ty::named(result.trim().strip_prefix("-> ")?)?))
}

/// The form of a memory function for a pointer that may lead anywhere.
fn for_any_space(name: &str, module: &Module) -> Option<String> {
    let verb = name.strip_suffix("_any")?;
    let (parameters, result) = header(&format!("{verb}_global"))?;
    let list = |part: fn(&(&str, &str)) -> String| {
        parameters.iter().map(part).collect::<Vec<_>>().join(", ")
    };
    let (declared, passed) = (list(|it| format!("{}: {}", it.0, it.1)), list(|it| it.0.into()));
    let call = |space| match result.trim() {
        "" => format!("{verb}_{space}({passed}); return;"),
        _ => format!("return {verb}_{space}({passed});"),
    };
    let others =
        [("shared", module.shared_bytes > 0), ("local", module.local_bytes > 0)].into_iter();
    let tests: String = others
        .filter(|&(space, exists)| exists && DECLARATIONS.contains_key(&format!("{verb}_{space}")))
        .map(|(space, _)| {
            format!("    if (p.y >> 28u) == {} {{ {} }}\n", space.to_uppercase(), call(space))
        })
        .collect();
    Some(format!("fn {name}({declared}){result}{{\n{tests}    {}\n}}", call("global")))
}

fn constant(name: &str, module: &Module) -> Option<String> {
    let (block, top_bits) = (module.shape.block, |region| Pointer::to(region, 0).0 >> 60);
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
        "EXITED" => writer::EXITED.into(),
        "SHARED" => top_bits(Region::Shared),
        "LOCAL" => top_bits(Region::DeviceStack),
        _ => return None,
    };
    Some(format!("const {name} = {value}u;"))
}

/// Everything that `own` needs, and the bytes of workgroup memory in that.
pub fn support(own: &str, module: &Module) -> (String, u32) {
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
    let threads = module.shape.block.volume() as u32;
    let sizes = [
        ("block_memory", module.shared_bytes),
        ("lane_values", 8 * threads),
        ("tallies", 36 * threads.div_ceil(32)),
        ("latest_round", 4),
    ];
    let bytes =
        sizes.iter().filter(|it| used.contains_key(it.0)).map(|it| it.1.next_multiple_of(16)).sum();

    let mut declarations: Vec<_> = used.into_values().collect();
    declarations.sort_by_key(|text| (text.contains("fn "), text.contains('\n')));
    let spaced =
        |text: &String| format!("{}{text}\n", if text.contains(['{', '\n']) { "\n" } else { "" });
    let mut text: String = declarations.iter().map(spaced).collect();
    // An array is atomic as a whole or not at all, and plain words are faster.
    for array in ["heap", "block_memory"] {
        let (load, store) = (
            format!("atomicLoad(&{array}[word]);"),
            format!("atomicStore(&{array}[word], value);"),
        );
        let plain = text
            .replace(&load, &format!("{array}[word];"))
            .replace(&store, &format!("{array}[word] = value;"))
            .replace(&format!("{array}: array<atomic<u32>"), &format!("{array}: array<u32"));
        if !module.has_volatile && !plain.contains(&format!("&{array}[")) {
            text = plain;
        }
    }
    (text, bytes)
}
