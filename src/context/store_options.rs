//! The locations from which datasets and encoders are loaded, and where they are cached.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use super::network_options::{ProxyOptions, Secret};

/// The directories and servers of a [`Store`](crate::corpus::Store).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct StoreOptions {
    /// The cache of datasets, checkpoints and resolver output (`ABLATE_CACHE`).
    pub cache_directory: Option<PathBuf>,
    /// A directory of dataset archives, which are used instead of downloads (`ABLATE_MIRROR`).
    pub mirror_directory: Option<PathBuf>,
    /// NLTK's data directories (`NLTK_DATA`).
    pub nltk_directories: Vec<PathBuf>,
    /// A directory with a subdirectory per pretrained encoder, searched before the cache (`ABLATE_ENCODERS`).
    pub encoder_directory: Option<PathBuf>,
    /// The URL of the model hub, if it is not Hugging Face's (`HF_ENDPOINT`).
    pub hub_endpoint: Option<String>,
    /// Whether downloads are disabled.
    pub offline: bool,
    /// Whether downloads from the model hub are disabled (`HF_HUB_OFFLINE`).
    pub hub_offline: bool,
    /// The cache of Hugging Face's own clients, which is only read (`HF_HUB_CACHE`, or `hub` in `HF_HOME`).
    pub hub_cache_directory: Option<PathBuf>,
    pub(crate) hub_token: Option<Secret>,
    pub(crate) proxies: ProxyOptions,
}

impl StoreOptions {
    /// Reads each option from its environment variable. An empty variable counts as unset.
    pub fn from_env() -> Self {
        Self::from_variables(|name| env::var_os(name))
    }

    /// [`StoreOptions::from_env`] for the variables that `lookup` returns.
    pub(crate) fn from_variables(lookup: impl Fn(&str) -> Option<OsString>) -> Self {
        let get_variable = |name: &str| lookup(name).filter(|value| !value.is_empty());
        let get_path = |name| get_variable(name).map(PathBuf::from);
        let get_text =
            |name| Some(get_variable(name)?.to_str()?.trim().to_owned()).filter(|text: &String| !text.is_empty());
        // The names, their precedence and the expansion of `~` follow huggingface_hub's `constants.py`.
        let get_hub_path = |name| {
            let path = get_path(name)?;
            Some(path.strip_prefix("~").ok().and_then(|rest| Some(dirs::home_dir()?.join(rest))).unwrap_or(path))
        };
        let user_cache = get_hub_path("XDG_CACHE_HOME").or_else(|| Some(dirs::home_dir()?.join(".cache")));
        let hub_home = get_hub_path("HF_HOME").or(user_cache.map(|directory| directory.join("huggingface")));
        Self {
            cache_directory: get_path("ABLATE_CACHE").or_else(|| Some(dirs::cache_dir()?.join("ablate"))),
            mirror_directory: get_path("ABLATE_MIRROR"),
            nltk_directories: get_variable("NLTK_DATA")
                .map(|paths| env::split_paths(&paths).collect())
                .unwrap_or_default(),
            encoder_directory: get_path("ABLATE_ENCODERS"),
            hub_endpoint: get_text("HF_ENDPOINT"),
            offline: false,
            hub_offline: get_text("HF_HUB_OFFLINE")
                .or_else(|| get_text("TRANSFORMERS_OFFLINE"))
                .is_some_and(|value| matches!(&*value.to_uppercase(), "1" | "ON" | "YES" | "TRUE")),
            hub_cache_directory: get_hub_path("HF_HUB_CACHE")
                .or_else(|| get_hub_path("HUGGINGFACE_HUB_CACHE"))
                .or(hub_home.map(|directory| directory.join("hub"))),
            hub_token: get_text("HF_TOKEN").or_else(|| get_text("HUGGING_FACE_HUB_TOKEN")).map(Secret),
            proxies: ProxyOptions::from_variables(get_variable),
        }
    }
}
