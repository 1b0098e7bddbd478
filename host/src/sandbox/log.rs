//! What guests print. It goes to standard error, which cluster managers keep as the executor's log.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::limits::{Limit, Limits};

/// Limits the lines of one registration to `logRate`.
#[derive(Default)]
pub struct GuestLog {
    /// The start of the current one-second window, and the number of lines in it.
    window: Mutex<Option<(Instant, u64)>>,
}

impl GuestLog {
    /// `get_text` is not called for a line that is dropped.
    pub fn write_line(&self, label: &str, limits: &Limits, get_text: impl FnOnce() -> String) {
        let line = match self.count_line().saturating_sub(limits.get(Limit::LogRate)) {
            // Escaped, so that a module cannot forge another's line.
            0 => get_text().trim_end().replace('\n', "\\n"),
            1 => limits.create_exceeded_error(Limit::LogRate, "dropping the rest of this second's lines").to_string(),
            _ => return,
        };
        // A closed log must not fail a query.
        let _ = io::stderr().write_all(format!("sparkwasm {label}: {line}\n").as_bytes());
    }

    fn count_line(&self) -> u64 {
        let mut window = self.window.lock();
        window.take_if(|(start, _)| start.elapsed() >= Duration::from_secs(1));
        let (_, line_count) = window.get_or_insert_with(|| (Instant::now(), 0));
        *line_count += 1;
        *line_count
    }
}
