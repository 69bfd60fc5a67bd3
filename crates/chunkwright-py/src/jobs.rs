//! Runs tasks on a thread pool, while the caller waits without the GIL and handles signals.
//!
//! All parallel work must use this module. Rayon's global pool cannot be restarted, so a forked
//! child would deadlock on threads that only its parent has.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{mem, process, thread};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// How often a waiting caller lets Python handle signals.
const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// A task of at most this many tokens is too short for cancellation or parallelism to matter.
const MAX_INLINE_TOKENS: usize = 256;

/// The number of short calls after which a thread becomes a one-thread pool and runs them inline.
/// That pool leaks a few kilobytes, which would accumulate in a server that starts a thread for
/// each request.
const CALLS_BEFORE_LOCAL_POOL: usize = 16;

/// A running task. Dropping it requests cancellation.
pub struct Job<T> {
    receiver: Receiver<thread::Result<T>>,
    cancellation: CancellationToken,
}

/// A flag that is set when the task's [`Job`] is dropped.
#[derive(Clone, Default)]
pub struct CancellationToken(Arc<AtomicBool>);

struct Pool {
    threads: ThreadPool,
    process_id: u32,
}

/// Starts `task` and waits for it.
pub fn run<T: Send + 'static>(
    py: Python<'_>,
    task: impl FnOnce(&CancellationToken) -> PyResult<T> + Send + 'static,
) -> PyResult<T> {
    Job::start(py, task)?.wait(py)?
}

/// Like [`run`], but runs inline if `n_tokens` is small, because waking a thread takes longer.
pub fn run_sized<T: Send + 'static>(
    py: Python<'_>,
    n_tokens: usize,
    task: impl FnOnce(&CancellationToken) -> PyResult<T> + Send + 'static,
) -> PyResult<T> {
    if n_tokens <= MAX_INLINE_TOKENS && try_use_local_pool() {
        py.detach(|| task(&CancellationToken::default()))
    } else {
        run(py, task)
    }
}

impl<T: Send + 'static> Job<T> {
    pub fn start(
        py: Python<'_>,
        task: impl FnOnce(&CancellationToken) -> T + Send + 'static,
    ) -> PyResult<Self> {
        let (sender, receiver) = mpsc::channel();
        let cancellation = CancellationToken::default();
        let worker_token = cancellation.clone();
        let mut slot = lock_pool(py);
        let pool = slot.take().map_or_else(Pool::new, Ok)?;
        slot.insert(pool).threads.spawn(move || {
            // Sending fails only after an interruption has dropped the receiver.
            let _ = sender.send(catch_unwind(AssertUnwindSafe(|| task(&worker_token))));
        });
        Ok(Self {
            receiver,
            cancellation,
        })
    }

    pub fn wait(self, py: Python<'_>) -> PyResult<T> {
        self.wait_with(py, || Ok(()))
    }

    /// Also calls `on_poll` every [`POLL_INTERVAL`], and once at the end.
    pub fn wait_with(
        mut self,
        py: Python<'_>,
        mut on_poll: impl FnMut() -> PyResult<()>,
    ) -> PyResult<T> {
        loop {
            let receiver = &mut self.receiver;
            let received = py.detach(move || receiver.recv_timeout(POLL_INTERVAL));
            if let Err(interruption) = py.check_signals().and_then(|()| on_poll()) {
                // The task ends only at its next cancellation check, so later calls get a new pool.
                lock_pool(py).take();
                return Err(interruption);
            }
            match received {
                Ok(result) => return Ok(result.unwrap_or_else(|panic| resume_unwind(panic))),
                Err(RecvTimeoutError::Timeout) => {}
                Err(error) => return Err(PyRuntimeError::new_err(error.to_string())),
            }
        }
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.cancellation.0.store(true, Ordering::Relaxed);
    }
}

impl CancellationToken {
    pub fn check(&self) -> Result<(), chunkwright::Error> {
        self.to_control_flow()
            .continue_value()
            .ok_or(chunkwright::Error::Cancelled)
    }

    /// The return value for a progress callback.
    pub fn to_control_flow(&self) -> ControlFlow<()> {
        if self.0.load(Ordering::Relaxed) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }
}

impl Pool {
    fn new() -> PyResult<Self> {
        let threads = ThreadPoolBuilder::new().build();
        Ok(Self {
            threads: threads.map_err(|error| PyRuntimeError::new_err(error.to_string()))?,
            process_id: process::id(),
        })
    }
}

/// Counts a short call, and returns whether this thread is now a one-thread pool. Parallel
/// iterators then run sequentially on it, also after a fork.
fn try_use_local_pool() -> bool {
    thread_local!(static N_CALLS: Cell<usize> = const { Cell::new(0) });
    if rayon::current_thread_index().is_some() {
        return true;
    }
    let create_builder = || ThreadPoolBuilder::new().num_threads(1).use_current_thread();
    N_CALLS.replace(N_CALLS.get() + 1) >= CALLS_BEFORE_LOCAL_POOL
        && create_builder().build().map(mem::forget).is_ok()
}

/// This process's pool, if it has one. The lock is only ever held with the GIL, which `os.fork`
/// holds too, so no child finds it locked.
fn lock_pool(_: Python<'_>) -> MutexGuard<'static, Option<Pool>> {
    static POOL: Mutex<Option<Pool>> = Mutex::new(None);
    let mut slot = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    // Dropping a parent's pool would signal threads that do not exist in the child.
    mem::forget(slot.take_if(|pool| pool.process_id != process::id()));
    slot
}
