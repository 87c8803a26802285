//! Memory beyond the SMs: the crossbar, L2 with its atomic units, DRAM, and the bus to the host.
//! The rates are an H100's, from `tests/conformance/micro`.

mod addresses;
mod atomics;
mod channel;
mod effects;
pub mod footprint;
mod groups;
pub(crate) mod l1;
mod l2;

use warpscope_compiled::AtomicStyle;

pub use self::addresses::AddressMap;
use self::atomics::AtomicUnits;
use self::channel::{CYCLE, Channel};
use self::footprint::{SECTOR_BYTES, sector_count};
use self::l2::DramTraffic;
pub use self::l2::L2Clock;
use crate::gpu::Gpu;
use crate::recording::{LineUse, MemorySpace};
use crate::usage::{SectorCounts, Usage};

/// The number of a 128-byte line.
pub type LineNumber = u32;

/// The share of its peak that DRAM reaches on long streams.
const DRAM_EFFICIENCY: f64 = 0.96;
/// Half a line by itself takes as long as this many sectors of a stream, in quarters.
const LONE_HALF_LINE_QUARTERS: u32 = 10;
/// Queues make DRAM's latency grow with its load `u`, by this factor times `u / (1 - u)`.
const QUEUEING: f64 = 0.3;
const HIGHEST_LOAD: f64 = 0.93;
/// The cycles over which that load is averaged.
const LOAD_CYCLES: f64 = 2000.0;
/// Memory is quiet while the loads of all its channels add up to less than this.
const QUIET_LOAD: f64 = 0.25;

/// A kernel's read of pinned memory, there and back.
const BUS_LATENCY_NS: u64 = 1200;

/// An SM, as the memory sees it.
#[derive(Clone, Copy)]
pub struct SendingSm {
    pub sm: u8,
    /// The SM stands for this many, whose traffic is taken to be like its own.
    pub weight: u32,
}

/// The channels that all SMs share during one launch.
#[derive(Clone)]
pub struct MemorySystem {
    pub addresses: AddressMap,
    to_l2: Channel,
    from_l2: Channel,
    dram: Channel,
    to_host: Channel,
    from_host: Channel,
    atomic_units: AtomicUnits,
    rates: MemoryRates,
    sectors: SectorCounts,
    /// The SM that is running.
    pub sender: SendingSm,
    /// Every SM has got to this cycle.
    floor: u64,
    /// The share of DRAM's time that was used lately, and what that makes of its latency.
    dram_load: f64,
    dram_latency: u64,
    /// The work of DRAM, and of all channels together, when `floor` last moved.
    dram_work_at_floor: u64,
    all_work_at_floor: u64,
    is_quiet: bool,
}

/// The work of one sector in each channel, and latencies in cycles.
#[derive(Clone, Copy)]
struct MemoryRates {
    l2_sector: u32,
    dram_sector: u32,
    bus_sector: u32,
    l2_latency: u64,
    far_latency: u64,
    idle_dram_latency: u64,
    bus_latency: u64,
}

impl MemorySystem {
    pub fn new(gpu: &Gpu, mut addresses: AddressMap) -> Self {
        addresses.start_launch();
        let work =
            |bytes_per_cycle: f64| (f64::from(CYCLE * SECTOR_BYTES) / bytes_per_cycle) as u32;
        let rates = MemoryRates {
            l2_sector: CYCLE / gpu.l2_sectors_per_cycle,
            dram_sector: work(gpu.bytes_per_cycle() * DRAM_EFFICIENCY),
            bus_sector: work(f64::from(gpu.bus_bytes_per_ns * 1000) / f64::from(gpu.clock_mhz)),
            l2_latency: gpu.global_latency.into(),
            far_latency: gpu.far_latency.into(),
            idle_dram_latency: gpu.dram_latency.into(),
            bus_latency: gpu.cycles(BUS_LATENCY_NS),
        };
        Self {
            addresses,
            to_l2: Channel::default(),
            from_l2: Channel::default(),
            dram: Channel::default(),
            to_host: Channel::default(),
            from_host: Channel::default(),
            atomic_units: AtomicUnits::default(),
            rates,
            sectors: SectorCounts::default(),
            sender: SendingSm { sm: 0, weight: 1 },
            floor: 0,
            dram_load: 0.0,
            dram_latency: rates.idle_dram_latency,
            dram_work_at_floor: 0,
            all_work_at_floor: 0,
            // Nothing is known of the traffic yet, and a launch often starts with a rush.
            is_quiet: false,
        }
    }

    fn channels(&self) -> impl Iterator<Item = &Channel> {
        [&self.dram, &self.to_l2, &self.from_l2, &self.to_host, &self.from_host]
            .into_iter()
            .chain(self.atomic_units.channels())
    }

    /// Notes that every SM has got to a cycle.
    pub fn advance_to(&mut self, floor: u64) {
        if floor <= self.floor {
            return;
        }
        let elapsed = floor - self.floor;
        let dram_work = self.dram.total_work;
        let all_work: u64 = self.channels().map(|channel| channel.total_work).sum();
        let capacity = (elapsed * u64::from(CYCLE)) as f64;
        let dram_load = (dram_work - self.dram_work_at_floor) as f64 / capacity;
        let total_load = (all_work - self.all_work_at_floor) as f64 / capacity;

        self.floor = floor;
        self.dram_work_at_floor = dram_work;
        self.all_work_at_floor = all_work;
        self.is_quiet = total_load < QUIET_LOAD;
        self.dram_load +=
            (dram_load - self.dram_load) * elapsed as f64 / (elapsed as f64 + LOAD_CYCLES);

        let load = self.dram_load.min(HIGHEST_LOAD);
        let idle = self.rates.idle_dram_latency;
        self.dram_latency = idle + (2.0 * idle as f64 * QUEUEING * load / (1.0 - load)) as u64;
    }

    /// Whether SMs have lately had no reason to wait for each other's traffic.
    pub fn is_quiet(&self) -> bool {
        self.is_quiet
    }

    /// The cycle in which everything that was sent has been dealt with.
    pub fn drained_at(&self) -> u64 {
        self.channels().skip(1).map(|channel| channel.drained_at).fold(0, u64::max)
    }

    /// The cycles of work of the busiest channel.
    pub fn busiest_cycles(&self) -> u64 {
        self.channels().map(|channel| channel.total_work / u64::from(CYCLE)).fold(0, u64::max)
    }

    /// Adds this part of the GPU to what the SMs have been asked for.
    pub fn complete(&self, usage: Usage) -> Usage {
        let cycles = |channel: &Channel| channel.total_work / u64::from(CYCLE);
        Usage {
            traffic: self.sectors,
            l2_cycles: cycles(&self.to_l2).max(cycles(&self.from_l2)),
            dram_cycles: cycles(&self.dram),
            atomic_cycles: self.atomic_units.channels().map(cycles).fold(0, u64::max),
            bus_cycles: cycles(&self.to_host).max(cycles(&self.from_host)),
            ..usage
        }
    }

    /// Gives the cycle in which some sectors of a line get to the SM that asks for them in `cycle`.
    #[inline]
    pub(crate) fn read(
        &mut self,
        space: MemorySpace,
        line: LineNumber,
        sectors: u8,
        cycle: u64,
    ) -> u64 {
        let count = sector_count(sectors);
        if space == MemorySpace::Host {
            let work = self.sender.weight * count * self.rates.bus_sector;
            return self.from_host.serve(cycle, work, self.floor) + self.rates.bus_latency;
        }

        // A request takes as long as two sectors, however little it asks for.
        let work = self.sender.weight * count.max(2) * self.rates.l2_sector;
        let served = self.from_l2.serve(cycle, work, self.floor);
        let traffic = self.addresses.read(line, sectors, self.sender);
        self.sectors.l2_read += u64::from(self.sender.weight * count);
        if traffic.sectors_read == 0 {
            return served
                + self.rates.l2_latency
                + u64::from(traffic.is_far) * self.rates.far_latency;
        }

        self.sectors.l2_missed += u64::from(self.sender.weight * traffic.sectors_read.min(count));
        let fetched = self.use_dram(traffic, cycle).max(cycle + self.dram_latency);
        served.max(fetched) + self.rates.l2_latency
    }

    /// Sends a store of `flits` pieces of 32 bytes, and gives the cycle in which it has been taken.
    #[inline]
    pub(crate) fn write(
        &mut self,
        space: MemorySpace,
        used: LineUse,
        flits: u32,
        cycle: u64,
    ) -> u64 {
        let flits = self.sender.weight * flits;
        if space == MemorySpace::Host {
            return self.to_host.serve(cycle, flits * self.rates.bus_sector, self.floor);
        }
        // The way to L2 is half as wide as the way back.
        let sent = self.to_l2.serve(cycle, 2 * flits * self.rates.l2_sector, self.floor);
        self.sectors.l2_written += u64::from(self.sender.weight * sector_count(used.sectors));
        let traffic = self.addresses.write(used, self.sender);
        if traffic.sectors_read + traffic.sectors_written == 0 {
            return sent;
        }
        sent.max(self.use_dram(traffic, cycle).saturating_sub(self.dram_latency))
    }

    /// Gives the cycle in which an atomic has been done.
    pub(crate) fn update(
        &mut self,
        space: MemorySpace,
        used: LineUse,
        style: AtomicStyle,
        flits: u32,
        cycle: u64,
    ) -> u64 {
        let sent = self.write(space, LineUse { is_partial: true, ..used }, flits, cycle);
        sent.max(self.atomic_units.serve(used, style, self.sender, cycle, self.floor))
    }

    /// Sends the store of a spilled register, which is all of a line that stays in the caches.
    pub(crate) fn spill(&mut self, cycle: u64) -> u64 {
        self.sectors.l2_written += u64::from(self.sender.weight * 4);
        self.to_l2.serve(cycle, self.sender.weight * 2 * 4 * self.rates.l2_sector, self.floor)
    }

    fn use_dram(&mut self, traffic: DramTraffic, cycle: u64) -> u64 {
        let read = if traffic.sectors_read == 2 {
            LONE_HALF_LINE_QUARTERS
        } else {
            4 * traffic.sectors_read
        };
        let work = (read + 4 * traffic.sectors_written) * self.rates.dram_sector / 4;
        self.sectors.dram +=
            u64::from(self.sender.weight * (traffic.sectors_read + traffic.sectors_written));
        self.dram.serve(cycle, self.sender.weight * work, self.floor)
    }
}
