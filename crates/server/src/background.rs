//! Threads for heavy work, which give way to those that answer requests.

use std::sync::LazyLock;

use tokio::runtime::{Builder, Runtime};
use tokio::task::JoinHandle;

/// Only its pool of threads is used. A thread cannot take its priority back, so they are kept apart.
static THREADS: LazyLock<Runtime> = LazyLock::new(|| {
    let built = Builder::new_current_thread().thread_name("background").on_thread_start(give_way).build();
    built.expect("a runtime without drivers needs nothing of the system")
});

pub fn spawn<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> JoinHandle<T> {
    THREADS.spawn_blocking(work)
}

/// Against a busy thread this still leaves a quarter of a core. Only Linux has a priority for each thread.
fn give_way() {
    #[cfg(target_os = "linux")]
    rustix::process::nice(5).ok();
}
