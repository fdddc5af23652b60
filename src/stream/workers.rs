//! The threads that make tiles. A browser has none, so there the caller makes them, a few at a time.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use glam::IVec3;
use web_time::Instant;

use super::job::{Job, Made, Workshop};
use super::tiles::Tile;
use crate::locks::lock;

/// With no threads, each update works for this long. It leaves half of a frame for the rest.
const SLICE: Duration = Duration::from_millis(8);

#[derive(Default)]
struct Queues {
    /// For each level, most urgent first.
    wanted: Vec<VecDeque<Job>>,
    made: VecDeque<Made>,
    discarded: Vec<Tile>,
    is_closed: bool,
}

impl Queues {
    fn of_level(&mut self, level: u32) -> &mut VecDeque<Job> {
        self.wanted.resize_with(self.wanted.len().max(level as usize + 1), VecDeque::new);
        &mut self.wanted[level as usize]
    }

    fn has_jobs(&self) -> bool {
        self.wanted.iter().any(|jobs| !jobs.is_empty())
    }

    /// Of jobs that are equally urgent, the coarser goes first.
    fn take_job(&mut self) -> Option<Job> {
        self.wanted.iter_mut().rev().min_by_key(|jobs| jobs.front().map_or(i64::MAX, |job| job.urgency))?.pop_front()
    }
}

struct Shared {
    workshop: Arc<Workshop>,
    queues: Mutex<Queues>,
    on_wanted: Condvar,
    on_made: Condvar,
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Queues> {
        lock(&self.queues)
    }

    fn advance(&self, mut job: Job) {
        match job.advance(&self.workshop) {
            Some(made) => {
                self.lock().made.push_back(made);
                self.on_made.notify_one();
            }
            None => {
                let mut queues = self.lock();
                let queue = queues.of_level(job.lattice.level);
                queue.insert(queue.partition_point(|other| other.urgency < job.urgency), job);
            }
        }
    }
}

/// Threads of their own, since long jobs on rayon's pool would hold up the frame's short ones.
pub(super) struct Workers(Arc<Shared>);

impl Workers {
    pub fn start(workshop: Arc<Workshop>, count: usize) -> Self {
        let shared =
            Arc::new(Shared { workshop, queues: Mutex::default(), on_wanted: Condvar::new(), on_made: Condvar::new() });
        if cfg!(web) {
            return Self(shared);
        }
        for index in 0..count {
            let shared = shared.clone();
            let worker = thread::Builder::new().name(format!("voxcast stream {index}"));
            if let Err(error) = worker.spawn(move || work(&shared)) {
                assert!(index > 0, "no thread could be started for streaming: {error}");
                break;
            }
        }
        Self(shared)
    }

    /// The workers also free the `discarded` tiles, as the caller would have to wait for their heaps to do it.
    pub fn request(&self, jobs: Vec<Job>, mut discarded: Vec<Tile>) {
        if jobs.is_empty() && discarded.is_empty() {
            return;
        }
        let mut queues = self.0.lock();
        for job in jobs {
            let queue = queues.of_level(job.lattice.level);
            queue.insert(queue.partition_point(|other| other.urgency <= job.urgency), job);
        }
        queues.discarded.append(&mut discarded);
        drop(queues);
        // Each worker wakes the next, which keeps those system calls off the caller's thread.
        self.0.on_wanted.notify_one();
    }

    /// Takes back the requests of a level that no worker has begun, and those that are no longer wanted.
    pub fn cancel(&self, level: u32, is_wanted: impl Fn(IVec3) -> bool) -> Vec<IVec3> {
        let mut queues = self.0.lock();
        let queue = queues.of_level(level);
        let (kept, cancelled): (_, VecDeque<_>) =
            queue.drain(..).partition(|job| job.has_begun() && is_wanted(job.key));
        *queue = kept;
        drop(queues);
        cancelled.into_iter().map(|job| job.key).collect()
    }

    /// Moves the finished jobs to the back of `into`.
    pub fn collect(&self, into: &mut VecDeque<Made>) {
        if cfg!(web) && into.is_empty() && self.0.lock().made.is_empty() {
            self.help(SLICE);
        }
        into.append(&mut self.0.lock().made);
    }

    /// Works on this thread for about so long, and tells whether jobs are left.
    pub fn help(&self, time: Duration) -> bool {
        let started = Instant::now();
        self.0.lock().discarded.clear();
        while started.elapsed() < time {
            let Some(job) = self.0.lock().take_job() else { return false };
            self.0.advance(job);
        }
        true
    }

    /// Blocks until a job is finished, or `patience` has passed.
    pub fn wait(&self, patience: Duration) {
        // With no threads, it is `collect` that makes them.
        if cfg!(not(web)) {
            drop(self.0.on_made.wait_timeout_while(self.0.lock(), patience, |queues| queues.made.is_empty()));
        }
    }
}

/// The threads end on their own, so that a slow source cannot stall the frame that drops them.
impl Drop for Workers {
    fn drop(&mut self) {
        self.0.lock().is_closed = true;
        self.0.on_wanted.notify_all();
    }
}

fn work(shared: &Shared) {
    loop {
        let is_idle = |queues: &mut Queues| !queues.has_jobs() && queues.discarded.is_empty() && !queues.is_closed;
        let mut queues = shared.on_wanted.wait_while(shared.lock(), is_idle).unwrap_or_else(PoisonError::into_inner);
        if queues.is_closed {
            return;
        }
        let (job, discarded) = (queues.take_job(), std::mem::take(&mut queues.discarded));
        let more_wanted = queues.has_jobs();
        drop(queues);
        drop(discarded);
        if more_wanted {
            shared.on_wanted.notify_one();
        }
        if let Some(job) = job {
            shared.advance(job);
        }
    }
}
