//! When a resource that several streams share is in use, and by how much.

/// The oldest periods beyond this are dropped, in case the host never waits.
const MAX_PERIODS: usize = 512;

/// From `start` until the next period, `used` of the resource is taken, where 1 is all of it.
#[derive(Clone, Copy)]
struct Period {
    start: u64,
    used: f64,
}

/// The bookings of one resource. Later work may fill the gaps that earlier work leaves.
#[derive(Clone)]
pub struct Calendar {
    /// The periods in order of time. The last is free, and has no end.
    periods: Vec<Period>,
}

impl Default for Calendar {
    fn default() -> Self {
        Self { periods: vec![Period { start: 0, used: 0.0 }] }
    }
}

impl Calendar {
    /// Books work that alone would take `duration` and use `share` of the resource, and gives its
    /// end. Where less than that is free, it takes what there is and gets on more slowly.
    pub fn book(&mut self, earliest: u64, duration: u64, share: f64) -> u64 {
        let share = share.clamp(1e-6, 1.0);
        let mut index = self.split_at(earliest);
        let mut remaining = duration as f64;
        loop {
            let Period { start, used } = self.periods[index];
            let taken = share.min(1.0 - used);
            let speed = taken / share;
            let length = self.periods.get(index + 1).map_or(u64::MAX, |next| next.start) - start;
            if speed > 0.0 && remaining <= speed * length as f64 {
                let end = start + ((remaining / speed) as u64).min(length);
                if end > start {
                    self.split_at(end);
                    self.periods[index].used += taken;
                }
                self.tidy();
                return end;
            }
            remaining -= speed * length as f64;
            self.periods[index].used += taken;
            index += 1;
        }
    }

    /// The first time from `earliest` on at which any of the resource is free.
    pub fn first_free(&self, earliest: u64) -> u64 {
        let begun = self.periods.partition_point(|period| period.start <= earliest);
        let mut later = self.periods[begun.saturating_sub(1)..].iter();
        later.find(|period| period.used < 1.0).map_or(earliest, |free| free.start.max(earliest))
    }

    /// Forgets the time before `now`, in which nothing can be booked any more.
    pub fn forget_before(&mut self, now: u64) {
        let begun = self.periods.partition_point(|period| period.start <= now);
        self.periods.drain(..begun.saturating_sub(1));
    }

    /// The index of the first period that starts no earlier than `time`, which is made if need be.
    fn split_at(&mut self, time: u64) -> usize {
        let index = self.periods.partition_point(|period| period.start < time);
        if index > 0 && self.periods.get(index).is_none_or(|next| next.start > time) {
            self.periods.insert(index, Period { start: time, used: self.periods[index - 1].used });
        }
        index
    }

    fn tidy(&mut self) {
        self.periods.dedup_by(|later, earlier| later.used == earlier.used);
        self.periods.drain(..self.periods.len().saturating_sub(MAX_PERIODS));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_shares_what_is_free_and_fills_gaps() {
        let mut calendar = Calendar::default();
        assert_eq!(calendar.book(100, 100, 0.5), 200);
        assert_eq!(calendar.book(100, 100, 0.25), 200);
        // A quarter is free until 200, so half of this is done by then.
        assert_eq!(calendar.book(100, 100, 0.5), 250);
        assert_eq!(calendar.book(0, 60, 1.0), 60);
        assert_eq!(calendar.book(0, 100, 1.0), 285);
    }
}
