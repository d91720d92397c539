//! The chains of one arm, and how they are injected.

use crate::Result;
use crate::document::{Chains, Depth, Document};
use crate::inject::{DEFAULT_MIN_CONFIDENCE, Injected, Injection, InjectionInput, PlaceboSource, RewriteOptions};

/// An injection, with the value of the setting `min-confidence` if the user gave one.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct InjectionSetting {
    pub injection: Injection,
    pub min_confidence: Option<f32>,
}

pub(super) struct ArmChains {
    /// The chains of each document.
    pub chains: Vec<Chains>,
    /// For a placebo, the chains of the resolver that it imitates, and its seed.
    pub imitated: Option<(Vec<Chains>, u64)>,
    /// The value of `min-confidence` if the user gave none.
    pub default_min_confidence: f32,
}

impl From<Vec<Chains>> for ArmChains {
    /// Returns an arm that is rewritten without regard to confidences, as gold chains are.
    fn from(chains: Vec<Chains>) -> Self {
        Self { chains, imitated: None, default_min_confidence: 0.0 }
    }
}

impl ArmChains {
    /// Returns the document at `index` with its chains injected.
    pub(super) fn inject<'a>(
        &self,
        setting: InjectionSetting,
        index: usize,
        document: &'a Document,
        task_depth: Depth,
    ) -> Result<Injected<'a>> {
        let min_confidence = setting.min_confidence.unwrap_or(self.default_min_confidence);
        let rewrite_options = RewriteOptions { min_confidence, ..RewriteOptions::default() };
        let placebo =
            self.imitated.as_ref().map(|(chains, seed)| PlaceboSource { imitated_chains: &chains[index], seed: *seed });
        setting.injection.apply_with_input(
            document,
            &InjectionInput { chains: &self.chains[index], task_depth, rewrite_options, placebo },
        )
    }

    /// Returns whether its links have confidences, or `None` if it has no links.
    fn has_confidences(&self) -> Option<bool> {
        let chains = self.imitated.as_ref().map_or(&self.chains, |(chains, _)| chains);
        chains.iter().any(|chains| chains.linked().next().is_some()).then(|| chains.iter().any(Chains::has_confidences))
    }
}

/// Enables the confidence filter if all `arms` support it. Otherwise a contrast would measure the filter, not the
/// resolvers. Returns whether this disabled the filter of an arm that supports it.
pub(super) fn enable_confidence_filter(arms: &mut [ArmChains]) -> bool {
    let has_confidences: Vec<bool> = arms.iter().filter_map(ArmChains::has_confidences).collect();
    if has_confidences.contains(&false) {
        return has_confidences.contains(&true);
    }
    arms.iter_mut().for_each(|arm| arm.default_min_confidence = DEFAULT_MIN_CONFIDENCE);
    false
}
