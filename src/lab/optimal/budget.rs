//! How much work the exact scheduler may do.

/// A step is about one visit to one instruction.
pub struct Budget<'a> {
    spent: u64,
    limit: u64,
    stop: Option<&'a dyn Fn(u64) -> bool>,
    /// What had been spent when `stop` was last asked.
    asked_at: u64,
}

impl<'a> Budget<'a> {
    /// A few tenths of a second of work.
    pub const DEFAULT_STEPS: u64 = 30_000_000;
    const STEPS_BETWEEN_QUESTIONS: u64 = 20_000;

    /// The same result on every run and every computer.
    pub fn steps(limit: u64) -> Self {
        Self { spent: 0, limit, stop: None, asked_at: 0 }
    }

    /// Work goes on until `stop` says so. It is asked several times a millisecond, and told the
    /// steps since the last time.
    pub fn until(stop: &'a dyn Fn(u64) -> bool) -> Self {
        Self { stop: Some(stop), ..Self::steps(u64::MAX) }
    }

    pub fn at_most(self, limit: u64) -> Self {
        Self { limit, ..self }
    }

    pub(super) fn spent(&self) -> u64 {
        self.spent
    }

    pub(super) fn spend(&mut self, steps: usize) {
        self.spent += steps as u64;
        if self.asked_at == 0 || self.spent - self.asked_at >= Self::STEPS_BETWEEN_QUESTIONS {
            let since = self.spent - std::mem::replace(&mut self.asked_at, self.spent);
            if self.stop.is_some_and(|stop| stop(since)) {
                self.limit = 0;
            }
        }
    }

    pub(super) fn is_out(&self) -> bool {
        self.spent >= self.limit
    }
}
