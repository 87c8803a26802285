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
use warpscope_lang::ir::{FunctionId, Side};
use warpscope_lang::source::Span;
use warpscope_lang::types::Type;
use warpscope_sim::code::Code;
use warpscope_sim::device::Dim3;
use warpscope_sim::memory::Pointer;

/// The start of the message for arithmetic that [`Shape::in_float`] would allow.
pub const NEEDS_DOUBLE: &str = "WebGPU has no arithmetic in `double`";
/// The words of a kernel's arguments, as in CUDA.
pub const ARGUMENT_WORDS: usize = 1024;
/// The words of the log: its length, the site that stopped the kernel, and then what is printed.
pub const LOG_WORDS: u32 = 4 << 20;
const MAX_LOCAL_BYTES: u64 = 8192;

type Result<T> = std::result::Result<T, Diagnostic>;

/// What a shader is made for. The grid and the arguments come later, with each dispatch.
#[derive(Clone, Copy, PartialEq)]
pub struct Shape {
    pub kernel: FunctionId,
    pub block: Dim3,
    pub dynamic_shared: u32,
    /// Does arithmetic in `double` with only the precision of `float`.
    pub in_float: bool,
}

pub struct Shader {
    pub text: String,
    pub workgroup_bytes: u32,
    /// The log names these by their index.
    pub sites: Vec<(Span, Site)>,
}

/// A place in the source that writes to the log.
pub enum Site {
    Print(Vec<Type>),
    /// It stops the kernel, for this reason and with this way out.
    Stop(&'static str, &'static str),
}

/// The translation of one shader.
struct Module<'a> {
    code: &'a Code,
    shape: Shape,
    /// Callees come first.
    functions: Vec<String>,
    /// `None` while a function is being translated.
    names: HashMap<FunctionId, Option<String>>,
    synchronizing: HashMap<FunctionId, bool>,
    /// The variables that live in memory, by name.
    pointers: BTreeMap<String, Pointer>,
    shared_bytes: u32,
    local_bytes: u64,
    has_volatile: bool,
    sites: Vec<(Span, Site)>,
    /// Numbers temporaries, and the points that threads skip to.
    count: u32,
    /// The latest place in the user's own source.
    span: Span,
}

impl Module<'_> {
    fn refuse<T>(&self, message: impl Into<String>, hint: &str) -> Result<T> {
        Err(crate::refusal(self.span, message, hint))
    }

    fn fresh(&mut self) -> u32 {
        self.count += 1;
        self.count
    }

    /// Gives the number of the new site, as WGSL.
    fn site(&mut self, site: Site) -> String {
        self.sites.push((self.span, site));
        format!("{}u", self.sites.len() - 1)
    }
}

/// A program's own kernels that have a body.
pub fn kernels(code: &Code) -> impl Iterator<Item = FunctionId> {
    let functions = code.program.functions.iter().enumerate();
    let own = functions.filter(|(_, it)| !it.is_library_kernel());
    own.filter(|(_, it)| it.side == Side::Kernel && it.body.is_some()).map(|(id, _)| id)
}

pub fn translate(code: &Code, shape: Shape) -> Result<Shader> {
    let kernel = &code.program.functions[shape.kernel];
    let mut module = Module {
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
        count: writer::EXITED,
        span: kernel.span,
    };
    let name = module.function(shape.kernel)?;
    let (mut arguments, mut next) = (Vec::new(), 0);
    for parameter in &kernel.locals[..kernel.parameter_count] {
        let ty = value::Ty::of(&parameter.ty);
        let word =
            |index| format!("launch.arguments[{}].{}", index / 4, ["x", "y", "z", "w"][index % 4]);
        arguments.push(value::Value::of_words((next..next + ty.words()).map(word), ty).text);
        next += ty.words();
    }
    module.span = kernel.span;
    if next > ARGUMENT_WORDS || module.local_bytes > MAX_LOCAL_BYTES {
        return module.refuse(
            "this kernel needs more than 4 KB of arguments or 8 KB of local arrays, \
             which is what WebGPU promises",
            "keep large arrays in global memory",
        );
    }
    let main = format!(
        "@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u, \
@builtin(local_invocation_index) index: u32) {{
    let number = group.y * groups.x + group.x;
    if number < launch.blocks {{
        begin(number, index);
        {name}({});
    }}
}}\n",
        arguments.join(", ")
    );
    let constant = |(name, pointer): (&String, &Pointer)| {
        format!("const {name} = {};\n", value::Value::constant(pointer.0, value::Ty::Wide).text)
    };
    let pointers: String = module.pointers.iter().map(constant).collect();
    let own =
        format!("{pointers}\n{}\n{main}", module.functions.join("\n")).trim_start().to_string();
    let (support, workgroup_bytes) = library::support(&own, &module);
    let text = format!("{own}\n// What CUDA has and WGSL lacks.\n\n{support}");
    Ok(Shader { text, workgroup_bytes, sites: module.sites })
}
