//! The adapter, and reading back from it.

use std::sync::{Arc, OnceLock};

use wgpu::{Buffer, BufferUsages};

use super::Failure;

pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub info: wgpu::AdapterInfo,
    /// The first thing that went wrong. WebGPU tells that apart from the call that caused it.
    error: Arc<OnceLock<String>>,
}

impl Drop for Gpu {
    fn drop(&mut self) {
        self.device.destroy();
    }
}

impl Gpu {
    /// Asks for the fastest adapter, with its highest limits.
    pub async fn open() -> Result<Self, Failure> {
        let missing = || {
            let why = "WebGPU finds no GPU here. In a browser it needs https and a recent version; \
                       the simulator works without it";
            Failure::OfDevice(why.into())
        };
        if wgpu::Instance::enabled_backend_features().is_empty() {
            return Err(missing());
        }
        let wanted = wgpu::InstanceDescriptor {
            flags: wgpu::InstanceFlags::empty(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        };
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let adapter =
            wgpu::Instance::new(wanted).request_adapter(&options).await.map_err(|_| missing())?;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & wgpu::Features::TIMESTAMP_QUERY,
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) = (adapter.request_device(&descriptor).await)
            .map_err(|error| Failure::OfDevice(format!("the GPU could not be opened: {error}")))?;
        let error = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (error.clone(), error.clone());
        device.on_uncaptured_error(Arc::new(move |error| {
            _ = on_error.set(format!("WebGPU refused the launch: {error}"))
        }));
        device.set_device_lost_callback(move |_, why| {
            _ = on_loss.set(format!("the GPU was lost: {why}"))
        });
        Ok(Self { device, queue, info: adapter.get_info(), error })
    }

    pub fn is_software(&self) -> bool {
        self.info.device_type == wgpu::DeviceType::Cpu
    }

    pub fn buffer(&self, bytes: u64, usage: BufferUsages) -> Buffer {
        let (size, usage) = (bytes.max(16).next_multiple_of(16), usage | BufferUsages::COPY_DST);
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    pub fn storage(&self, bytes: u64) -> Buffer {
        self.buffer(bytes, BufferUsages::STORAGE | BufferUsages::COPY_SRC)
    }

    pub fn write_words(&self, buffer: &Buffer, words: &[u32]) {
        self.queue.write_buffer(
            buffer,
            0,
            &words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>(),
        );
    }

    pub fn submit(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder);
        self.queue.submit([encoder.finish()]);
    }

    /// Waits for everything submitted, and gives `read` the first bytes of a buffer.
    pub async fn read<T>(
        &self,
        source: &Buffer,
        bytes: u64,
        read: impl FnOnce(&[u8]) -> T,
    ) -> Result<T, Failure> {
        let (copy, (sender, mapped)) =
            (self.buffer(bytes, BufferUsages::MAP_READ), futures_channel::oneshot::channel());
        self.submit(|encoder| encoder.copy_buffer_to_buffer(source, 0, &copy, 0, bytes));
        copy.map_async(wgpu::MapMode::Read, .., |result| _ = sender.send(result));
        _ = self.device.poll(wgpu::PollType::wait_indefinitely());
        let is_mapped = matches!(mapped.await, Ok(Ok(()))) && self.error.get().is_none();
        let view = is_mapped.then(|| copy.get_mapped_range(..).ok()).flatten();
        let result = view.map(|view| read(&view[..bytes as usize]));
        copy.destroy();
        result.ok_or_else(|| {
            Failure::OfDevice(self.error.get().cloned().unwrap_or("the GPU was lost".into()))
        })
    }

    pub async fn read_words(&self, source: &Buffer, count: u32) -> Result<Vec<u32>, Failure> {
        let words = |bytes: &[u8]| {
            bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
        };
        self.read(source, 4 * u64::from(count), words).await
    }
}
