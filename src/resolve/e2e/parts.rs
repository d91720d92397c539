//! The optional components of the model.

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// The components of the model that can be ablated.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct AblatableComponents {
    /// Whether head-finding attention is enabled.
    pub attention: bool,
    /// Whether the character convolutions are enabled.
    pub characters: bool,
    /// Whether the span width and distance embeddings are enabled.
    pub features: bool,
}

impl AblatableComponents {
    pub(crate) const NAMES: [&str; 3] = ["attention", "characters", "features"];

    /// Enables all components except those in `names`. Returns an error for an unknown name.
    pub(crate) fn from_excluded_names(names: &[&str]) -> Result<Self> {
        if let Some(unknown) = names.iter().find(|name| !Self::NAMES.contains(name)) {
            return Err(Error::unknown("part", unknown, Self::NAMES));
        }
        let [attention, characters, features] = Self::NAMES.map(|name| !names.contains(&name));
        Ok(Self { attention, characters, features })
    }
}
