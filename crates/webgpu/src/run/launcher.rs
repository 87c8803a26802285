//! Runs the launches that the host has queued.

use std::rc::Rc;

use warpscope_lang::Diagnostic;
use warpscope_sim::Machine;
use warpscope_sim::code::Code;
use warpscope_sim::device::Launch;
use warpscope_sim::explain::grouped;
use warpscope_sim::report::{RealRun, Timing};
use wgpu::BufferBindingType::{Storage, Uniform};

use super::device::Gpu;
use super::memory::{self, Memory};
use super::timing::{Dispatch, Timer};
use super::{Failure, journal};
use crate::wgsl::{self, ARGUMENT_WORDS, LOG_WORDS, Shader, Shape};

/// Rounds of loops: for all the threads of a launch together, and the least and most for each.
const FUEL: u64 = 1 << 37;
const FUEL_EACH: [u64; 2] = [1 << 10, 1 << 22];
/// Further kinds of launch run once, without repetitions.
const MOST_TIMED: usize = 12;
/// The words before the arguments in the shader's `Launch`.
const HEADER_WORDS: usize = 8;

pub struct Launcher {
    code: Rc<Code>,
    in_float: bool,
    gpu: Gpu,
    timer: Timer,
    layout: wgpu::BindGroupLayout,
    parameters: wgpu::Buffer,
    journal: wgpu::Buffer,
    pipelines: Vec<(Shape, Shader, wgpu::ComputePipeline)>,
    /// `None` while the host has the current contents.
    memory: Option<Memory>,
    timings: Vec<Timing>,
}

impl Launcher {
    pub async fn new(code: Rc<Code>, in_float: bool) -> Result<Self, Failure> {
        let gpu = Gpu::open().await?;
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
        let shape = Shape {
            kernel: launch.kernel,
            block: launch.block,
            dynamic_shared: launch.dynamic_shared,
            in_float: self.in_float,
        };
        let (device, limits) = (&self.gpu.device, self.gpu.device.limits());
        let fits = |what: &str, needed: u64, most: u32| {
            if needed <= most.into() {
                return Ok(());
            }
            let (needed, most) = (grouped(needed), grouped(most.into()));
            let message =
                format!("this launch has {needed} {what}, and WebGPU allows {most} on this GPU");
            let hint = "change the launch to stay within that";
            Err(crate::refusal(self.code.span(launch.pc), message, hint))
        };
        if self.code.program.functions[launch.kernel].is_library_kernel() {
            let message =
                "this is a library's launch, and WebGPU runs only your own kernels".to_string();
            return Err(crate::refusal(
                self.code.span(launch.pc),
                message,
                "run it in the simulator",
            ));
        }
        fits("blocks", launch.grid.volume(), i32::MAX as u32)?;
        if let Some(index) = self.pipelines.iter().position(|it| it.0 == shape) {
            return Ok(index);
        }
        let shader = wgsl::translate(&self.code, shape)?;
        let most_threads =
            limits.max_compute_invocations_per_workgroup.min(limits.max_compute_workgroup_size_x);
        fits("threads in a block", launch.block.volume(), most_threads)?;
        fits(
            "bytes of shared memory",
            shader.workgroup_bytes.into(),
            limits.max_compute_workgroup_storage_size,
        )?;
        let source = wgpu::ShaderSource::Wgsl(shader.text.as_str().into());
        let layout = wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&self.layout)],
            ..Default::default()
        };
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&device.create_pipeline_layout(&layout)),
            module: &device
                .create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        self.pipelines.push((shape, shader, pipeline));
        Ok(self.pipelines.len() - 1)
    }

    pub async fn launch(&mut self, machine: &mut Machine, launch: &Launch) -> Result<(), Failure> {
        let index = self.pipeline(launch)?;
        let (gpu, (_, shader, pipeline), span) =
            (&self.gpu, &self.pipelines[index], self.code.span(launch.pc));
        let memory = self.memory.take().map_or_else(|| Memory::upload(gpu, machine.heap()), Ok)?;
        let ([x, y, z], blocks) = (launch.grid.0, launch.grid.volume() as u32);
        let fuel =
            (FUEL / (launch.block.volume() * u64::from(blocks))).clamp(FUEL_EACH[0], FUEL_EACH[1]);
        let header: [u32; HEADER_WORDS] = [x, y, z, blocks, fuel as u32, 0, 0, 0];
        gpu.write_words(
            &self.parameters,
            &[&header, &memory::arguments(machine, launch)[..]].concat(),
        );

        let buffers = [&self.parameters, &memory.objects, &memory.heap, &self.journal];
        let entry = |(binding, buffer): (u32, _)| wgpu::BindGroupEntry {
            binding,
            resource: wgpu::Buffer::as_entire_binding(buffer),
        };
        let entries: Vec<_> = (0..).zip(buffers).map(entry).collect();
        let rows = blocks.div_ceil(gpu.device.limits().max_compute_workgroups_per_dimension);
        let dispatch = Dispatch {
            gpu,
            timer: &self.timer,
            pipeline,
            bindings: gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &self.layout,
                entries: &entries,
            }),
            groups: [blocks.div_ceil(rows), rows],
            heap: &memory.heap,
            journal: &self.journal,
        };

        let (kernel, line) = (
            self.code.program.functions[launch.kernel].name.to_string(),
            self.code.line(launch.pc),
        );
        let is_known = self.timings.iter().any(|it| {
            (&it.kernel, it.line, it.grid, it.block) == (&kernel, line, launch.grid, launch.block)
        });
        let saved = (!is_known && self.timings.len() < MOST_TIMED).then(|| dispatch.save());
        let mut milliseconds = dispatch.run(1, None).await?;
        let mut length = journal::check(gpu, &self.journal, shader, span).await?;
        if let Some(saved) = saved {
            let is_cold = self.timings.is_empty() && !gpu.is_software();
            let (first_ms, samples) = (milliseconds, dispatch.samples(&saved, is_cold).await?);
            saved.destroy();
            (milliseconds, length) = (
                samples[samples.len() / 2],
                journal::check(gpu, &self.journal, shader, span).await?,
            );
            let (fastest_ms, slowest_ms, wgsl) =
                (samples[0], samples[samples.len() - 1], shader.text.clone());
            let (grid, block) = (launch.grid, launch.block);
            self.timings.push(Timing {
                kernel,
                line,
                grid,
                block,
                first_ms,
                median_ms: milliseconds,
                fastest_ms,
                slowest_ms,
                wgsl,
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
