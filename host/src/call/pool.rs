use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::module::registration::Registration;
use crate::sandbox::instance::Instance;

/// Long enough that costly state outlives the pause between two queries.
const IDLE_TIMEOUT: Duration = Duration::from_mins(5);
const MAX_IDLE_INSTANCES: usize = 64;

/// Keeps instances between tasks.
#[derive(Default)]
pub struct InstancePool {
    /// The oldest first. Entries are dropped outside the lock, since unmapping takes time.
    entries: Mutex<VecDeque<IdleInstance>>,
}

struct IdleInstance {
    instance: Instance,
    registration: Arc<Registration>,
    idle_since: Instant,
}

impl InstancePool {
    pub fn take(&self, registration: &Arc<Registration>) -> Option<Instance> {
        let mut entries = self.entries.lock();
        let newest_index = entries.iter().rposition(|entry| Arc::ptr_eq(&entry.registration, registration))?;
        entries.remove(newest_index).map(|entry| entry.instance)
    }

    pub fn put(&self, registration: Arc<Registration>, instance: Instance) {
        let mut entries = self.entries.lock();
        entries.push_back(IdleInstance { instance, registration, idle_since: Instant::now() });
        let evicted = if entries.len() > MAX_IDLE_INSTANCES { entries.pop_front() } else { None };
        drop((entries, evicted));
    }

    pub fn clear(&self) {
        let entries = std::mem::take(&mut *self.entries.lock());
        drop(entries);
    }

    /// Returns false if the pool is empty.
    pub fn evict_oldest(&self) -> bool {
        let oldest = self.entries.lock().pop_front();
        oldest.is_some()
    }

    pub fn evict_expired(&self) {
        let expired = self.entries.lock().pop_front_if(|entry| entry.idle_since.elapsed() > IDLE_TIMEOUT);
        drop(expired);
    }
}
