//! The launch form: how to launch a kernel, and the `main` that does so.

use serde::{Deserialize, Serialize};

/// Names that the written `main` needs for itself.
const TAKEN_NAMES: [&str; 3] = ["printf", "memset", "dim3"];

/// How to launch one kernel. Every field is an expression in C.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LaunchForm {
    pub kernels: Vec<String>,
    pub kernel: String,
    /// This and `shared_bytes` are `None` if the kernel has no use for them.
    pub template: Option<String>,
    pub shared_bytes: Option<String>,
    pub blocks: String,
    pub threads: String,
    pub arguments: Vec<FormArgument>,
}

/// What the form passes for one of the kernel's parameters.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FormArgument {
    pub name: String,
    /// For an array, the type of an element.
    pub ty: String,
    pub length: Option<String>,
    /// For an array, the value of element `i`. It is empty for what is no number, which is zeroed.
    pub value: String,
    /// How to print an array of numbers that the kernel may write.
    pub printing: Option<PrintedType>,
}

/// The kind of number that an array's elements are printed as.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum PrintedType {
    Int,
    Signed,
    Unsigned,
    Float,
    Double,
}

impl PrintedType {
    /// The conversion for `printf`, and the cast that its argument needs.
    fn format(self) -> (&'static str, &'static str) {
        match self {
            Self::Int => ("%d", ""),
            Self::Signed => ("%lld", "(long long)"),
            Self::Unsigned => ("%llu", "(unsigned long long)"),
            Self::Float => ("%.7g", "(double)"),
            Self::Double => ("%.15g", "(double)"),
        }
    }
}

impl LaunchForm {
    /// Takes over what someone has changed in an earlier form, where it still applies.
    pub(super) fn with_edits(mut self, edited: &Self) -> Self {
        let only_names_kernel = edited.blocks.is_empty() && edited.threads.is_empty();
        if only_names_kernel {
            return self;
        }
        self.blocks.clone_from(&edited.blocks);
        self.threads.clone_from(&edited.threads);
        self.template = self.template.map(|guess| edited.template.clone().unwrap_or(guess));
        self.shared_bytes =
            self.shared_bytes.map(|guess| edited.shared_bytes.clone().unwrap_or(guess));
        for argument in &mut self.arguments {
            let is_same = |old: &&FormArgument| {
                old.name == argument.name
                    && old.ty == argument.ty
                    && old.length.is_some() == argument.length.is_some()
            };
            if let Some(old) = edited.arguments.iter().find(is_same) {
                argument.length.clone_from(&old.length);
                argument.value.clone_from(&old.value);
            }
        }
        self
    }

    /// The kernel's text with a `main` after it.
    pub fn complete(&self, text: &str) -> String {
        self.write(text).text
    }

    /// The field behind a line and column of the completed text, both counted from 1.
    pub fn field_at(&self, text: &str, line: u32, column: u32) -> Option<String> {
        let written = self.write(text);
        let is_at_or_before = |(start, _): &(usize, String)| {
            let before = &written.text[..*start];
            let own_column =
                before.chars().rev().take_while(|&character| character != '\n').count() + 1;
            before.matches('\n').count() + 1 == line as usize && own_column <= column as usize
        };
        written.fields.iter().rfind(|field| is_at_or_before(field)).map(|(_, name)| name.clone())
    }

    fn write(&self, text: &str) -> MainWriter {
        let mut main = MainWriter::default();
        main.code(text.trim_end());
        main.code("\n\nint main() {\n");
        // An array's length or values may use a scalar.
        let (arrays, scalars): (Vec<_>, Vec<_>) =
            self.arguments.iter().partition(|argument| argument.length.is_some());
        for argument in scalars.iter().chain(&arrays) {
            argument.write_setup(&mut main);
        }
        self.write_launch(&mut main);
        main.code("    cudaDeviceSynchronize();\n");
        for array in arrays {
            array.write_printing(&mut main);
        }
        main.code("}\n");
        main
    }

    fn write_launch(&self, main: &mut MainWriter) {
        let variables: Vec<_> = self.arguments.iter().map(FormArgument::variable).collect();
        let scope = if variables.contains(&self.kernel) { "::" } else { "" };
        main.code(&format!("    {scope}{}", self.kernel));
        if let Some(template) = &self.template {
            main.field("the template arguments", &format!("<{template}>"));
        }
        let shape =
            |size: &str| if size.contains(',') { format!("dim3({size})") } else { size.into() };
        main.code("<<<");
        main.field("the blocks", &shape(&self.blocks));
        main.code(",");
        main.field("the threads", &format!(" {}", shape(&self.threads)));
        if let Some(bytes) = &self.shared_bytes {
            main.code(",");
            main.field("the shared bytes", &format!(" {bytes}"));
        }
        main.code(&format!(">>>({});\n", variables.join(", ")));
    }
}

/// The text of a program, and where in it each field of the form has gone.
#[derive(Default)]
struct MainWriter {
    text: String,
    /// Where each field starts in the text, and what to call it.
    fields: Vec<(usize, String)>,
}

impl MainWriter {
    fn code(&mut self, code: &str) {
        self.text += code;
    }

    fn field(&mut self, name: &str, code: &str) {
        self.fields.push((self.text.len(), name.into()));
        self.code(code);
    }
}

impl FormArgument {
    /// What `main` calls the argument. An array cannot be `i`, which counts its elements.
    fn variable(&self) -> String {
        let is_taken =
            TAKEN_NAMES.contains(&&*self.name) || self.length.is_some() && self.name == "i";
        if is_taken { format!("{}_argument", self.name) } else { self.name.clone() }
    }

    /// An array's length, as a factor.
    fn count(&self) -> Option<String> {
        let length = self.length.as_ref()?;
        let is_simple =
            !length.is_empty() && length.bytes().all(|byte| byte.is_ascii_alphanumeric());
        Some(if is_simple { length.clone() } else { format!("({length})") })
    }

    /// Writes the lines that declare the argument and give it its value.
    fn write_setup(&self, main: &mut MainWriter) {
        let Self { name, ty, value, .. } = self;
        let variable = self.variable();
        let value_field = format!("the value of `{name}`");
        let Some(count) = self.count() else {
            let value = if value.is_empty() { "{}" } else { value };
            return main.field(&value_field, &format!("    {ty} {variable} = {value};\n"));
        };

        main.code(&match ty.split_once('[') {
            None => format!("    {ty} *{variable};\n"),
            Some((element, rows)) => format!("    {element} (*{variable})[{rows};\n"),
        });
        let bytes = format!("{count} * sizeof *{variable}");
        let allocation = format!("    cudaMallocManaged(&{variable}, {bytes});\n");
        main.field(&format!("the length of `{name}`"), &allocation);
        if value.is_empty() {
            main.code(&format!("    memset({variable}, 0, {bytes});\n"));
        } else {
            main.code(&format!("    for (int i = 0; i < {count}; i++) "));
            main.field(&value_field, &format!("{variable}[i] = {value};\n"));
        }
    }

    /// Writes the lines that print an array's first elements.
    fn write_printing(&self, main: &mut MainWriter) {
        let Some(count) = self.count() else { return };
        let Some(printing) = self.printing else { return };
        let (conversion, cast) = printing.format();
        let name = &self.name;
        let variable = self.variable();
        main.code(&format!("    for (int i = 0; i < {count} && i < 8; i++)\n"));
        main.code(&format!(
            "        printf(\"{name}[%d] = {conversion}\\n\", i, {cast}{variable}[i]);\n"
        ));
    }
}
