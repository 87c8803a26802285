//! A few more simulators, for independent runs: the points of a sweep and the seeds of a proof.

use std::collections::VecDeque;

use warpscope_watch::trials::TrialOrder;
use warpscope_workers::protocol::{Request, Response, TrialJob};

use crate::app::App;
use crate::browser;
use crate::browser::worker::Worker;

const MOST_WORKERS: usize = 4;
/// A worker never gives memory back, so after a run of this much work it is ended when idle.
const LARGE_RUN: u64 = 100_000_000;
const FAILED: &str = "A run of the sweep or the proof ran out of memory, or could not be loaded.";

/// What a trial is run for.
#[derive(Clone, Copy, PartialEq)]
pub enum TrialPurpose {
    Sweep,
    Proof,
}

/// A response of the worker with this number, or `None` if it has died.
pub struct PoolEvent(u32, Option<Response>);

/// One run that waits for a worker, or is under way.
struct TrialTask {
    id: u32,
    purpose: TrialPurpose,
    /// The trial's place among the orders of its sweep or proof.
    index: usize,
    order: TrialOrder,
}

/// A worker of the pool, and the trial that it is running.
struct PoolMember {
    number: u32,
    worker: Worker,
    task: Option<TrialTask>,
    /// The worker has done a large run, and holds on to its memory.
    has_grown: bool,
}

/// The workers that run trials, and the trials that wait for one.
#[derive(Default)]
pub struct TrialPool {
    members: Vec<PoolMember>,
    waiting: VecDeque<TrialTask>,
    /// The last number that was given to a worker or a task.
    count: u32,
}

impl TrialPool {
    fn next_number(&mut self) -> u32 {
        self.count += 1;
        self.count
    }

    pub fn cancel(&mut self, purpose: TrialPurpose) {
        self.waiting.retain(|task| task.purpose != purpose);
        for member in &mut self.members {
            if member.task.take_if(|task| task.purpose == purpose).is_some() {
                member.worker.send(&Request::Stop);
            }
        }
        self.members.retain(|member| member.task.is_some() || !member.has_grown);
    }
}

impl App {
    /// Queues trials, in the place of earlier ones for the same purpose.
    pub fn order_trials(&mut self, purpose: TrialPurpose, orders: Vec<TrialOrder>) {
        self.pool.cancel(purpose);
        for (index, order) in orders.into_iter().enumerate() {
            let id = self.pool.next_number();
            self.pool.waiting.push_back(TrialTask { id, purpose, index, order });
        }
        self.hand_out_trials();
    }

    fn hand_out_trials(&mut self) {
        let pool = &mut self.pool;
        let busy = pool.members.iter().filter(|member| member.task.is_some()).count();
        // The page and its own simulator are idle while trials run, so no core is left to them.
        let worker_limit = browser::cores().min(MOST_WORKERS);
        while pool.members.len() < worker_limit.min(busy + pool.waiting.len()) {
            let number = pool.next_number();
            let route = Box::new(move |response| PoolEvent(number, response).into());
            let worker = Worker::start("worker", &self.dispatch, route);
            pool.members.push(PoolMember { number, worker, task: None, has_grown: false });
        }

        let scenario = &self.model.scenario;
        for member in pool.members.iter_mut().filter(|member| member.task.is_none()) {
            let Some(task) = pool.waiting.pop_front() else { break };
            let job = TrialJob {
                files: scenario.files.clone(),
                form: scenario.form.clone(),
                order: task.order.clone(),
            };
            member.worker.send(&Request::Try(task.id, job.into()));
            member.task = Some(task);
        }
        pool.members.retain(|member| member.task.is_some() || !member.has_grown);
    }

    pub fn hear_from_pool(&mut self, PoolEvent(number, response): PoolEvent) {
        let members = &mut self.pool.members;
        let Some(member) = members.iter_mut().find(|member| member.number == number) else {
            return;
        };
        match response {
            Some(Response::Ready(_)) => member.worker.set_ready(),
            Some(Response::Tried(id, Some(outcome))) => {
                let Some(task) = member.task.take_if(|task| task.id == id) else { return };
                member.has_grown |= outcome.work > LARGE_RUN;
                match task.purpose {
                    TrialPurpose::Sweep => self.take_sweep_outcome(task.index, *outcome),
                    TrialPurpose::Proof => self.take_proof_outcome(task.index, *outcome),
                }
                self.hand_out_trials();
            }
            Some(Response::Tried(id, None))
                if member.task.as_ref().is_none_or(|task| task.id != id) => {}
            Some(Response::Tried(_, None)) | None => {
                members.clear();
                self.stop_sweep();
                self.stop_proof();
                self.model.notice = Some(FAILED.into());
            }
            Some(_) => {}
        }
    }
}
