//! Runs the launches that the host has queued.

use std::rc::Rc;

use warpscope_lang::Diagnostic;
use warpscope_sim::Machine;
use warpscope_sim::code::Code;
use warpscope_sim::device::Launch;
use warpscope_sim::explain::grouped;
use warpscope_sim::report::{MeasuredTiming, RealRun};
use wgpu::BufferBindingType::{Storage, Uniform};

use super::device::OpenGpu;
use super::memory::{self, UploadedMemory};
use super::timing::{BoundLaunch, Timer};
use super::{GpuFailure, journal};
use crate::refusal;
use crate::wgsl::{self, ARGUMENT_WORDS, LOG_WORDS, Shader, ShaderShape};

/// The rounds of loops that all the threads of a launch may run together.
const FUEL: u64 = 1 << 37;
const LEAST_FUEL_EACH: u64 = 1 << 10;
const MOST_FUEL_EACH: u64 = 1 << 22;
/// Only this many kinds of launch are timed. Further kinds run once, without repetitions.
const MOST_TIMED: usize = 12;
/// The words before the arguments in the shader's `Launch`.
const HEADER_WORDS: usize = 8;

/// A kernel that has been translated and compiled for one shape of launch.
struct Pipeline {
    shape: ShaderShape,
    shader: Shader,
    compiled: wgpu::ComputePipeline,
}

/// The open GPU, with all that it keeps from one of a program's launches to the next.
pub struct Launcher {
    code: Rc<Code>,
    in_float: bool,
    gpu: OpenGpu,
    timer: Timer,
    layout: wgpu::BindGroupLayout,
    parameters: wgpu::Buffer,
    journal: wgpu::Buffer,
    pipelines: Vec<Pipeline>,
    /// `None` while the host has the current contents.
    memory: Option<UploadedMemory>,
    timings: Vec<MeasuredTiming>,
}

impl Launcher {
    pub async fn new(code: Rc<Code>, in_float: bool) -> Result<Self, GpuFailure> {
        let gpu = OpenGpu::open().await?;
        let kinds = [
            Uniform,
            Storage { read_only: true },
            Storage { read_only: false },
            Storage { read_only: false },
        ];
        let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
            count: None,
        };
        let entries: Vec<_> = (0..).zip(kinds).map(entry).collect();

        Ok(Self {
            layout: gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: None,
                entries: &entries,
            }),
            parameters: gpu
                .buffer(4 * (HEADER_WORDS + ARGUMENT_WORDS) as u64, wgpu::BufferUsages::UNIFORM),
            journal: gpu.storage(4 * u64::from(LOG_WORDS)),
            timer: Timer::new(&gpu),
            pipelines: Vec::new(),
            memory: None,
            timings: Vec::new(),
            code,
            in_float,
            gpu,
        })
    }

    /// Finds or makes the launch's pipeline, and gives its index.
    fn pipeline(&mut self, launch: &Launch) -> Result<usize, Diagnostic> {
        let refuse = |message: &str, hint| Err(refusal(self.code.span(launch.pc), message, hint));
        let fits = |what: &str, needed: u64, most: u32| {
            if needed <= most.into() {
                return Ok(());
            }
            let needed = grouped(needed);
            let most = grouped(most.into());
            let message =
                format!("this launch has {needed} {what}, and WebGPU allows {most} on this GPU");
            refuse(&message, "change the launch to stay within that")
        };
        if self.code.program.functions[launch.kernel].is_library_kernel() {
            let message = "this is a library's launch, and WebGPU runs only your own kernels";
            refuse(message, "run it in the simulator")?;
        }
        fits("blocks", launch.grid.volume(), i32::MAX as u32)?;

        let shape = ShaderShape {
            kernel: launch.kernel,
            block: launch.block,
            dynamic_shared: launch.dynamic_shared,
            in_float: self.in_float,
        };
        if let Some(index) = self.pipelines.iter().position(|pipeline| pipeline.shape == shape) {
            return Ok(index);
        }

        let shader = wgsl::translate(&self.code, shape)?;
        let limits = self.gpu.device.limits();
        let most_threads =
            limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x);
        let most_shared = limits.max_compute_workgroup_storage_size;
        fits("threads in a block", launch.block.volume(), most_threads)?;
        fits("bytes of shared memory", shader.workgroup_bytes.into(), most_shared)?;

        let compiled = self.compile(&shader);
        self.pipelines.push(Pipeline { shape, shader, compiled });
        Ok(self.pipelines.len() - 1)
    }

    fn compile(&self, shader: &Shader) -> wgpu::ComputePipeline {
        let device = &self.gpu.device;
        let source = wgpu::ShaderSource::Wgsl(shader.text.as_str().into());
        let layout = wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&self.layout)],
            ..Default::default()
        };
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&device.create_pipeline_layout(&layout)),
            module: &device
                .create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        })
    }

    /// Gives the shader its `Launch`: the grid, the fuel and the kernel's arguments.
    fn write_parameters(&self, machine: &Machine, launch: &Launch) {
        let [x, y, z] = launch.grid.0;
        let blocks = launch.grid.volume() as u32;
        let threads = launch.block.volume() * u64::from(blocks);
        let fuel = (FUEL / threads).clamp(LEAST_FUEL_EACH, MOST_FUEL_EACH);
        let header: [u32; HEADER_WORDS] = [x, y, z, blocks, fuel as u32, 0, 0, 0];
        let arguments = memory::arguments(machine, launch);
        self.gpu.write_words(&self.parameters, &[&header, &arguments[..]].concat());
    }

    fn dispatch<'a>(
        &'a self,
        pipeline: &'a Pipeline,
        memory: &'a UploadedMemory,
        launch: &Launch,
    ) -> BoundLaunch<'a> {
        let gpu = &self.gpu;
        let buffers = [&self.parameters, &memory.objects, &memory.heap, &self.journal];
        let entry = |(binding, buffer): (u32, _)| wgpu::BindGroupEntry {
            binding,
            resource: wgpu::Buffer::as_entire_binding(buffer),
        };
        let entries: Vec<_> = (0..).zip(buffers).map(entry).collect();

        // A row of workgroups has a limited length, so a large grid is folded into several.
        let blocks = launch.grid.volume() as u32;
        let rows = blocks.div_ceil(gpu.device.limits().max_compute_workgroups_per_dimension);
        BoundLaunch {
            gpu,
            timer: &self.timer,
            pipeline: &pipeline.compiled,
            bindings: gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &self.layout,
                entries: &entries,
            }),
            groups: [blocks.div_ceil(rows), rows],
            heap: &memory.heap,
            journal: &self.journal,
        }
    }

    /// Whether to repeat a launch in order to time it. Only the first of its kind is repeated.
    fn wants_timing(&self, kernel: &str, launch: &Launch) -> bool {
        let line = self.code.line(launch.pc);
        let is_alike = |timing: &MeasuredTiming| {
            timing.kernel == kernel
                && timing.line == line
                && timing.grid == launch.grid
                && timing.block == launch.block
        };
        self.timings.len() < MOST_TIMED && !self.timings.iter().any(is_alike)
    }

    pub async fn launch(
        &mut self,
        machine: &mut Machine,
        launch: &Launch,
    ) -> Result<(), GpuFailure> {
        let index = self.pipeline(launch)?;
        let gpu = &self.gpu;
        let memory = match self.memory.take() {
            Some(memory) => memory,
            None => UploadedMemory::upload(gpu, machine.heap())?,
        };
        self.write_parameters(machine, launch);

        let pipeline = &self.pipelines[index];
        let shader = &pipeline.shader;
        let span = self.code.span(launch.pc);
        let kernel = self.code.program.functions[launch.kernel].name.to_string();
        let dispatch = self.dispatch(pipeline, &memory, launch);
        let saved = self.wants_timing(&kernel, launch).then(|| dispatch.save());
        let first_ms = dispatch.run(1, None).await?;
        let mut length = journal::check(gpu, &self.journal, shader, span).await?;

        let mut milliseconds = first_ms;
        if let Some(saved) = saved {
            let is_cold = self.timings.is_empty() && !gpu.is_software();
            let samples = dispatch.samples(&saved, is_cold).await?;
            saved.destroy();
            milliseconds = samples[samples.len() / 2];
            length = journal::check(gpu, &self.journal, shader, span).await?;
            self.timings.push(MeasuredTiming {
                kernel,
                line: self.code.line(launch.pc),
                grid: launch.grid,
                block: launch.block,
                first_ms,
                median_ms: milliseconds,
                fastest_ms: samples[0],
                slowest_ms: samples[samples.len() - 1],
                wgsl: shader.text.clone(),
            });
        }

        let printed = journal::printed(gpu, &self.journal, length, shader, machine).await?;
        if machine.has_queued_launch() {
            self.memory = Some(memory);
        } else {
            memory.download(gpu, machine.heap_mut()).await?;
        }
        machine.finish_launch(launch, &printed, (milliseconds * 1e6) as u64);
        Ok(())
    }

    pub fn finish(self) -> RealRun {
        RealRun {
            adapter: self.gpu.info.name.clone(),
            is_software: self.gpu.is_software(),
            has_timestamps: self.gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY),
            in_float: self.in_float,
            timings: self.timings,
            ..RealRun::default()
        }
    }
}
