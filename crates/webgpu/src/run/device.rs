//! Opens the adapter, and moves data to and from it.

use std::sync::{Arc, OnceLock};

use wgpu::{Buffer, BufferUsages};

use super::GpuFailure;

/// Every buffer is a whole number of vectors of this many bytes, and at least one.
const VECTOR_BYTES: u64 = 16;

/// A device that is open, and is destroyed when this is dropped.
pub struct OpenGpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub info: wgpu::AdapterInfo,
    /// The first thing that went wrong. WebGPU reports errors later than the call that caused them.
    error: Arc<OnceLock<String>>,
}

impl Drop for OpenGpu {
    fn drop(&mut self) {
        self.device.destroy();
    }
}

impl OpenGpu {
    /// Asks for the fastest adapter, with its highest limits.
    pub async fn open() -> Result<Self, GpuFailure> {
        let missing = || {
            let why = "WebGPU finds no GPU here. In a browser it needs https and a recent version; \
                       the simulator works without it";
            GpuFailure::OfDevice(why.into())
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
        let opened = adapter.request_device(&descriptor).await;
        let (device, queue) = opened.map_err(|error| {
            GpuFailure::OfDevice(format!("the GPU could not be opened: {error}"))
        })?;

        let error = Arc::new(OnceLock::new());
        let on_error = error.clone();
        device.on_uncaptured_error(Arc::new(move |error| {
            _ = on_error.set(format!("WebGPU refused the launch: {error}"))
        }));
        let on_loss = error.clone();
        device.set_device_lost_callback(move |_, why| {
            _ = on_loss.set(format!("the GPU was lost: {why}"))
        });
        Ok(Self { device, queue, info: adapter.get_info(), error })
    }

    pub fn is_software(&self) -> bool {
        self.info.device_type == wgpu::DeviceType::Cpu
    }

    pub fn buffer(&self, bytes: u64, usage: BufferUsages) -> Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: bytes.max(VECTOR_BYTES).next_multiple_of(VECTOR_BYTES),
            usage: usage | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        })
    }

    pub fn storage(&self, bytes: u64) -> Buffer {
        self.buffer(bytes, BufferUsages::STORAGE | BufferUsages::COPY_SRC)
    }

    pub fn write_words(&self, buffer: &Buffer, words: &[u32]) {
        let bytes: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        self.queue.write_buffer(buffer, 0, &bytes);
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
    ) -> Result<T, GpuFailure> {
        let copy = self.buffer(bytes, BufferUsages::MAP_READ);
        let (sender, mapped) = futures_channel::oneshot::channel();
        self.submit(|encoder| encoder.copy_buffer_to_buffer(source, 0, &copy, 0, bytes));
        copy.map_async(wgpu::MapMode::Read, .., |result| _ = sender.send(result));
        _ = self.device.poll(wgpu::PollType::wait_indefinitely());

        let is_mapped = matches!(mapped.await, Ok(Ok(()))) && self.error.get().is_none();
        let view = if is_mapped { copy.get_mapped_range(..).ok() } else { None };
        let result = view.map(|view| read(&view[..bytes as usize]));
        copy.destroy();
        result.ok_or_else(|| {
            GpuFailure::OfDevice(self.error.get().cloned().unwrap_or("the GPU was lost".into()))
        })
    }

    pub async fn read_words(&self, source: &Buffer, count: u32) -> Result<Vec<u32>, GpuFailure> {
        let words = |bytes: &[u8]| {
            bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
        };
        self.read(source, 4 * u64::from(count), words).await
    }
}
