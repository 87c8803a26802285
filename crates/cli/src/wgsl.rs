//! `warpscope wgsl`.

use std::path::PathBuf;
use std::process::ExitCode;

use warpscope_sim::device::Dim3;
use warpscope_sim::gpu::Preset;
use warpscope_sim::{Machine, Settings};
use warpscope_webgpu::wgsl::{ShaderShape, kernels, translate};

use crate::{REFUSED, print, render, source};

/// A kernel that the program never launches is translated for blocks of this size.
const USUAL_BLOCK: Dim3 = Dim3([256, 1, 1]);

/// The arguments of `warpscope wgsl`.
#[derive(clap::Args)]
pub struct WgslCommand {
    /// A CUDA source file with a main()
    file: PathBuf,
    /// Does arithmetic on doubles in float, where it would otherwise be refused
    #[arg(long)]
    float: bool,
    /// Another folder to look for headers in
    #[arg(short = 'I', value_name = "DIR")]
    include: Vec<PathBuf>,
}

impl WgslCommand {
    pub fn execute(self) -> ExitCode {
        match self.shaders() {
            Ok(text) => print(text),
            Err(message) => {
                anstream::eprint!("{message}");
                return ExitCode::from(REFUSED);
            }
        }
        ExitCode::SUCCESS
    }

    fn shaders(&self) -> Result<String, String> {
        let scenario = source::open(&self.file).map_err(|message| format!("error: {message}\n"))?;
        let settings = Settings { is_external: true, ..Settings::new(Preset::default()) };
        let built = source::build(&scenario.files, &self.include, &settings).0;
        let code =
            built.map_err(|refusal| render::diagnostics(&refusal.diagnostics, &refusal.sources))?;

        let launches = Machine::new(code.clone(), settings).first_launches();
        let shader = |kernel| {
            let launch = launches.iter().find(|launch| launch.kernel == kernel);
            let block = launch.map_or(USUAL_BLOCK, |launch| launch.block);
            let dynamic_shared = launch.map_or(0, |launch| launch.dynamic_shared);
            let shape = ShaderShape { kernel, block, dynamic_shared, in_float: self.float };
            let shader = translate(&code, shape);
            let text = shader.map_err(|error| render::diagnostics(&[error], &code.sources))?.text;
            let name = &code.program.functions[kernel].name;
            Ok(format!("// ---- {name}, for blocks of {block} threads ----\n\n{text}\n"))
        };
        kernels(&code).map(shader).collect()
    }
}
