//! The calls by which built-in headers ask for what only hardware can do.

use std::array::from_fn;

use warpscope_lang::intrinsic::DeviceCall;

use super::texture::Texture;
use crate::code::{LibraryCall, RegisterRows, shape};
use crate::device::execute::Execution;
use crate::error::CudaError;
use crate::explain::capitalized;
use crate::finding::{Explanation, FindingKind};
use crate::gpu::WARP_SIZE;
use crate::lanes;
use crate::memory::Pointer;

impl Execution<'_, '_> {
    pub(super) fn device_call(
        &mut self,
        function: DeviceCall,
        call: &LibraryCall,
        result: RegisterRows,
        passed: RegisterRows,
    ) {
        let mut arguments = [[0; WARP_SIZE]; 3];
        for (argument, (register, ty)) in
            arguments.iter_mut().zip(shape::consecutive(passed.first, &call.parameters))
        {
            let registers = self.registers();
            *argument = from_fn(|lane| registers.lane(register, shape::rows(ty), lane));
        }
        let [first, second, third] = arguments;

        let gpu = &self.context.settings.gpu;
        let value = match function {
            DeviceCall::StartCopy => {
                let bytes = second[self.mask.trailing_zeros() as usize % WARP_SIZE];
                return self.start_copies(&first, bytes as u32, third);
            }
            DeviceCall::CommitCopies => return self.commit_copies(),
            DeviceCall::AwaitCopies => return self.await_copies(&first),
            DeviceCall::AwaitCopiesOf => return self.await_copies_of(&first),
            DeviceCall::LocateTexel | DeviceCall::Sample => {
                return self.use_texture(function, &arguments, result);
            }
            DeviceCall::CreateStream => return self.create_streams(result),
            DeviceCall::LastError => return self.last_launch_errors(first.contains(&1), result),
            DeviceCall::SmNumber => self.block.sm as u64,
            DeviceCall::SmCount => gpu.sms.into(),
            DeviceCall::DynamicSharedBytes => self.context.setup.launch.dynamic_shared.into(),
            DeviceCall::WarpSlot => {
                let setup = self.context.setup;
                let block_slot = self.block.slot % setup.slots_per_sm;
                (block_slot * setup.launch.warps_per_block() + self.number) as u64
            }
            DeviceCall::Nanoseconds => {
                self.context.grid.progress += 1;
                gpu.nanoseconds(self.context.setup.first_cycle + self.warp.ready().cycle())
            }
        };
        let mask = self.mask;
        self.registers().fill(result.first, result.count, value, mask);
    }

    fn use_texture(
        &mut self,
        function: DeviceCall,
        [handles, x, y]: &[[u64; WARP_SIZE]; 3],
        result: RegisterRows,
    ) {
        // Neighbouring lanes nearly always use the same texture, so it is decoded only once.
        let mut latest: Option<(u64, Texture)> = None;
        for lane in lanes(self.mask) {
            let handle = handles[lane];
            let known =
                latest.take().filter(|(known, _)| *known == handle).map(|(_, texture)| texture);
            let Some(texture) = known.or_else(|| Texture::of(Pointer(handle), self.context.heap))
            else {
                return self.refuse_texture(lane);
            };
            let coordinates = [x[lane] as u32, y[lane] as u32];
            if function == DeviceCall::LocateTexel {
                self.registers().set_lane(result.first, 2, lane, texture.nearest(coordinates).0);
            } else {
                let channels = texture.sample(coordinates, self.context.heap);
                for (register, channel) in result.iter().zip(channels) {
                    self.registers().set_lane(register, 1, lane, channel.into());
                }
            }
            latest = Some((handle, texture));
        }
    }

    #[cold]
    fn refuse_texture(&mut self, lane: usize) {
        let code = self.context.code;
        let pc = self.user_pc;
        self.fault(FindingKind::BadPointer, &[pc], 1 << lane, &|who| {
            let message = format!(
                "{} reads from something that is no texture object in `{}`.",
                capitalized(who),
                code.quote(pc)
            );
            Explanation::new(message, "Did `cudaCreateTextureObject` succeed?")
        });
        self.abort(CudaError::IllegalAddress);
    }
}
