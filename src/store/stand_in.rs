//! A copy in memory, for a command that only reads when the disk takes no more.

use rusqlite::{Connection, TransactionBehavior};

use super::{Access, Store, Writer};
use crate::{
    fault::{Fault, Result},
    flash::time::Time,
};

pub struct StandIn {
    pub copy: Connection,
    /// Why the file cannot be written to, which is the answer to any write of progress.
    pub cause: Fault,
}

impl Store {
    /// As [`Self::write`], for what follows from the decks. A reader that cannot keep that on
    /// disk goes on with a copy.
    pub fn write_index<T>(&self, now: Time, work: impl Fn(&Writer) -> Result<T>) -> Result<T> {
        match self.write(now, &work) {
            Err(fault) if self.access == Access::Read => {
                self.stand_in(&fault).map_err(|_| fault)?;
                self.transaction(TransactionBehavior::Immediate, || work(&Writer(self)))
            }
            done => done,
        }
    }

    /// Readers share the log through a file that needs room too. One that is alone needs none.
    pub(super) fn into_stand_in(mut self, cause: &Fault) -> Result<Self> {
        self.leave_untouched();
        self.checked(self.file.pragma_update(None, "locking_mode", "EXCLUSIVE"))?;
        self.stand_in(cause)?;
        // Closing the file lets others have it again.
        self.file = self.checked(Connection::open_in_memory())?;
        Ok(self)
    }

    fn stand_in(&self, cause: &Fault) -> Result<()> {
        if self.stand_in.get().is_none() {
            self.verify()?;
            let copy =
                self.checked(Connection::open_in_memory().and_then(|it| self.copied_to(it)))?;
            self.stand_in.get_or_init(|| StandIn { copy, cause: cause.clone() });
        }
        Ok(())
    }
}
