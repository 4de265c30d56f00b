//! The FSRS parameters that were fitted to this learner.

use super::{Store, Writer, failure};
use crate::fault::Result;

impl Store {
    pub fn parameters(&self) -> Result<Option<Vec<f32>>> {
        let sql = "SELECT value FROM facts WHERE name = 'parameters'";
        let json = self.row(sql, [], |row| row.get::<_, String>(0))?;
        Ok(json.and_then(|json| serde_json::from_str(&json).ok()))
    }
}

impl Writer<'_> {
    pub fn set_parameters(&self, parameters: &[f32]) -> Result<()> {
        let json = serde_json::to_string(parameters)
            .map_err(|error| failure::damaged(&error.to_string(), &self.path))?;
        self.execute("REPLACE INTO facts VALUES ('parameters', ?)", [json]).map(drop)
    }
}
