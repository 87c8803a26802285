//! Streams: what each piece of the GPU's work is sure to come after, and when it is done.
//!
//! Work runs in the order in which it was issued, which is one of the legal orders.

/// A piece of work: its stream, and its number there, counted from one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Work {
    pub stream: usize,
    pub number: u32,
}

/// A point in the GPU's work.
#[derive(Clone, Debug, Default)]
pub struct Point {
    pub ns: u64,
    /// How much of each stream's work comes before it.
    done: Vec<u32>,
}

impl Point {
    pub fn follows(&self, work: Work) -> bool {
        self.done.get(work.stream).is_some_and(|&done| done >= work.number)
    }

    pub fn follows_all(&self, other: &Self) -> bool {
        other
            .done
            .iter()
            .enumerate()
            .all(|(stream, &number)| number == 0 || self.follows(Work { stream, number }))
    }

    pub fn merge(&mut self, other: &Self) {
        self.ns = self.ns.max(other.ns);
        self.done.resize(self.done.len().max(other.done.len()), 0);
        self.done.iter_mut().zip(&other.done).for_each(|(own, &other)| *own = other.max(*own));
    }
}

/// Each does one thing at a time, so a copy in each direction and a kernel can overlap.
#[derive(Clone, Copy)]
pub enum Engine {
    Compute,
    Upload,
    Download,
}

#[derive(Clone, Default)]
struct Stream {
    end: Point,
    is_non_blocking: bool,
}

/// The default stream is the first, and `cudaStreamPerThread` the second.
#[derive(Clone)]
pub struct Streams {
    streams: Vec<Stream>,
    engines: [u64; 3],
}

impl Default for Streams {
    fn default() -> Self {
        Self { streams: vec![Stream::default(); 2], engines: [0; 3] }
    }
}

impl Streams {
    /// `None` if there are too many.
    pub fn create(&mut self, is_non_blocking: bool) -> Option<usize> {
        const MAX_STREAMS: usize = 4096;
        let index = Some(self.streams.len()).filter(|&count| count < MAX_STREAMS)?;
        self.streams.push(Stream { is_non_blocking, ..Stream::default() });
        Some(index)
    }

    pub fn exists(&self, handle: u64) -> bool {
        handle < self.streams.len() as u64
    }

    /// Whether two pieces of work can be in no order.
    pub fn can_overlap(&self) -> bool {
        self.streams.len() > 3 || self.streams.iter().any(|stream| stream.is_non_blocking)
    }

    /// The end of all work so far.
    pub fn end_of_all(&self) -> Point {
        self.end_of(|_, _| true)
    }

    /// What a stream's next work comes after. The default stream takes turns with blocking ones.
    pub fn end(&self, stream: usize) -> Point {
        let is_blocking = !self.streams[stream].is_non_blocking;
        self.end_of(|index, other| {
            index == stream || index == 0 && is_blocking || stream == 0 && !other.is_non_blocking
        })
    }

    fn end_of(&self, counts: impl Fn(usize, &Stream) -> bool) -> Point {
        let mut end = Point::default();
        self.streams
            .iter()
            .enumerate()
            .filter(|it| counts(it.0, it.1))
            .for_each(|it| end.merge(&it.1.end));
        end
    }

    /// Holds a stream back until `point`, and gives its new end.
    pub fn wait(&mut self, stream: usize, point: &Point) -> &Point {
        let mut end = self.end(stream);
        end.merge(point);
        self.streams[stream].end = end;
        &self.streams[stream].end
    }

    /// Starts work that the host issued at `issued`. Gives it, and the point at which it starts.
    pub fn start(&mut self, stream: usize, engine: Engine, issued: &Point) -> (Work, Point) {
        self.wait(stream, issued);
        let end = &mut self.streams[stream].end;
        end.ns = end.ns.max(self.engines[engine as usize]);
        end.done.resize(end.done.len().max(stream + 1), 0);
        end.done[stream] += 1;
        (Work { stream, number: end.done[stream] }, end.clone())
    }

    /// Lets the work last started on a stream take this long.
    pub fn spend(&mut self, stream: usize, engine: Engine, nanoseconds: u64) {
        self.streams[stream].end.ns += nanoseconds;
        self.engines[engine as usize] = self.streams[stream].end.ns;
    }
}
