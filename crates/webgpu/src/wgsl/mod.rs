//! One kernel, with the functions that it calls, as WGSL.
//!
//! Pointers keep the simulator's 64 bits, so they mean the same in memory on both sides. All global
//! memory is one buffer of words, and so are a block's shared memory and a thread's arrays.
//! What cannot be translated faithfully is refused.

mod address;
mod call;
mod expression;
mod intrinsic;
mod library;
mod loops;
mod operation;
mod place;
mod statement;
mod value;
mod writer;

use std::collections::{BTreeMap, HashMap};

use warpscope_lang::Diagnostic;
use warpscope_lang::ir::{Function, FunctionId, Side};
use warpscope_lang::source::Span;
use warpscope_lang::types::Type;
use warpscope_sim::code::Code;
use warpscope_sim::device::Dim3;
use warpscope_sim::memory::Pointer;

use self::value::{ShaderValue, WgslType};
use self::writer::SkipPoint;

/// The start of the message for arithmetic that [`ShaderShape::in_float`] would allow.
pub const NEEDS_DOUBLE: &str = "WebGPU has no arithmetic in `double`";
/// The words of a kernel's arguments, as in CUDA.
pub const ARGUMENT_WORDS: usize = 1024;
/// The words of the log: its length, the site that stopped the kernel, and then what is printed.
pub const LOG_WORDS: u32 = 4 << 20;
const MAX_LOCAL_BYTES: u64 = 8192;

type Result<T> = std::result::Result<T, Diagnostic>;

/// What a shader is made for. The grid and the arguments come later, with each dispatch.
#[derive(Clone, Copy, PartialEq)]
pub struct ShaderShape {
    pub kernel: FunctionId,
    pub block: Dim3,
    pub dynamic_shared: u32,
    /// Does arithmetic in `double` with only the precision of `float`.
    pub in_float: bool,
}

/// A translated kernel, with what is needed to dispatch it and to read its log.
pub struct Shader {
    pub text: String,
    pub workgroup_bytes: u32,
    /// The places that write to the log, which names them by their index here.
    pub sites: Vec<(Span, LogSite)>,
}

/// A place in the source that writes to the log.
pub enum LogSite {
    /// A call of `printf` with arguments of these types.
    Print(Vec<Type>),
    /// A check that stops the kernel when it fails.
    Stop { reason: &'static str, hint: &'static str },
}

/// The translation of one shader.
struct ShaderTranslation<'a> {
    code: &'a Code,
    shape: ShaderShape,
    /// The text of each translated function. Callees come first.
    functions: Vec<String>,
    /// Each function's name in the shader, which is `None` while it is being translated.
    names: HashMap<FunctionId, Option<String>>,
    /// Whether each function has a barrier or a warp operation in it.
    synchronizing: HashMap<FunctionId, bool>,
    /// The variables that live in memory, by name.
    pointers: BTreeMap<String, Pointer>,
    shared_bytes: u32,
    local_bytes: u64,
    has_volatile: bool,
    sites: Vec<(Span, LogSite)>,
    /// The latest number given to a temporary, or to a point that threads skip to.
    count: u32,
    /// The latest place in the user's own source.
    span: Span,
}

impl ShaderTranslation<'_> {
    fn refuse<T>(&self, message: impl Into<String>, hint: &str) -> Result<T> {
        Err(crate::refusal(self.span, message, hint))
    }

    fn fresh(&mut self) -> u32 {
        self.count += 1;
        self.count
    }

    fn fresh_point(&mut self) -> SkipPoint {
        SkipPoint(self.fresh())
    }

    /// Gives the number of the new site, as WGSL.
    fn site(&mut self, site: LogSite) -> String {
        self.sites.push((self.span, site));
        format!("{}u", self.sites.len() - 1)
    }
}

/// A program's own kernels that have a body.
pub fn kernels(code: &Code) -> impl Iterator<Item = FunctionId> {
    let functions = code.program.functions.iter_enumerated();
    let own = functions.filter(|(_, function)| !function.is_library_kernel());
    own.filter(|(_, function)| function.side == Side::Kernel && function.body.is_some())
        .map(|(id, _)| id)
}

pub fn translate(code: &Code, shape: ShaderShape) -> Result<Shader> {
    let kernel = &code.program.functions[shape.kernel];
    let mut module = ShaderTranslation {
        code,
        shape,
        functions: Vec::new(),
        names: HashMap::new(),
        synchronizing: HashMap::new(),
        pointers: BTreeMap::new(),
        shared_bytes: shape.dynamic_shared,
        local_bytes: 0,
        has_volatile: false,
        sites: Vec::new(),
        count: writer::EXITED.0,
        span: kernel.span,
    };
    let name = module.function(shape.kernel)?;
    let (arguments, argument_words) = unpack_arguments(kernel);
    module.span = kernel.span;
    if argument_words > ARGUMENT_WORDS || module.local_bytes > MAX_LOCAL_BYTES {
        return module.refuse(
            "this kernel needs more than 4 KB of arguments or 8 KB of local arrays, \
             which is what WebGPU promises",
            "keep large arrays in global memory",
        );
    }

    let main = entry_point(&name, &arguments);
    let constant = |(name, pointer): (&String, &Pointer)| {
        format!("const {name} = {};\n", ShaderValue::constant(pointer.0, WgslType::Wide).text)
    };
    let pointers: String = module.pointers.iter().map(constant).collect();
    let own =
        format!("{pointers}\n{}\n{main}", module.functions.join("\n")).trim_start().to_string();
    let (support, workgroup_bytes) = library::support(&own, &module);
    let text = format!("{own}\n// What CUDA has and WGSL lacks.\n\n{support}");
    Ok(Shader { text, workgroup_bytes, sites: module.sites })
}

/// Gives an expression for each of a kernel's arguments, and the count of words that they take.
fn unpack_arguments(kernel: &Function) -> (Vec<String>, usize) {
    let word =
        |index| format!("launch.arguments[{}].{}", index / 4, ["x", "y", "z", "w"][index % 4]);
    let mut arguments = Vec::new();
    let mut next = 0;
    for parameter in kernel.parameters() {
        let ty = WgslType::of(&parameter.ty);
        let words = (next..next + ty.words()).map(word);
        arguments.push(ShaderValue::of_words(words, ty).text);
        next += ty.words();
    }
    (arguments, next)
}

fn entry_point(kernel: &str, arguments: &[String]) -> String {
    format!(
        "@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, \
@builtin(local_invocation_index) index: u32) {{
    let number = group.y * groups.x + group.x;
    if number < launch.blocks {{
        begin(number, index);
        {kernel}({});
    }}
}}\n",
        arguments.join(", ")
    )
}
