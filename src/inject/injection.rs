//! The list of injections.

use strum::{Display, EnumString, VariantNames};

use super::injected::Injected;
use super::method::{InjectionInput, InjectionMethod, InjectionTarget};
use super::methods;
use super::rewrite::RewriteOptions;
use crate::document::{Chains, Depth, Document, Language};
use crate::{Error, Result};

/// Declares [`Injection`] from the name and the [`InjectionMethod`] of each variant.
macro_rules! declare_injections {
    ($($(#[$doc:meta])* $variant:ident => $method:expr,)*) => {
        /// A way of using chains.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, VariantNames)]
        #[strum(serialize_all = "kebab-case")]
        #[non_exhaustive]
        pub enum Injection {
            $($(#[$doc])* $variant,)*
        }

        impl Injection {
            fn get_method(self) -> InjectionMethod {
                match self {
                    $(Self::$variant => $method,)*
                }
            }
        }
    };
}

declare_injections! {
    /// A resolved third-person pronoun is one more occurrence of its antecedent's name or base noun phrase.
    Pronouns => methods::pronouns::PRONOUNS,
    /// A term's frequency rises by the length of each chain that it occurs in.
    ChainLength => methods::mentions::CHAIN_LENGTH,
    /// Each chain adds the score of its longest mention to every sentence that mentions it.
    Longest => methods::sentence_scores::LONGEST,
    /// Each chain adds the score of its best-scoring mention to every sentence that mentions it.
    Best => methods::sentence_scores::BEST,
    /// Every mention is replaced by its chain's longest.
    Substitute => methods::text::SUBSTITUTE,
    /// A chain is one further term, present wherever it is mentioned.
    Entities => methods::mentions::ENTITIES,
    /// Pronouns are replaced, grammatically, by a short name.
    Rewrite => methods::text::REWRITE,
    /// Like `Pronouns`, but once per sentence, and only if the antecedent is in an earlier sentence.
    Carry => methods::pronouns::CARRY,
    /// All that `Best` would add to a chain's later sentences goes to its first.
    First => methods::sentence_scores::FIRST,
}

impl Injection {
    /// Returns the depth to which documents with chains must be analysed.
    pub fn depth(self) -> Depth {
        self.get_method().depth
    }

    /// Whether it only adds to the scores of sentences, which [`Injected::add_chain_scores`] does.
    pub fn scores_sentences(self) -> bool {
        self.get_method().target == InjectionTarget::SentenceScores
    }

    /// Whether it changes the text, so that a task which counts no terms can use it too.
    pub fn changes_text(self) -> bool {
        self.get_method().target == InjectionTarget::Text
    }

    /// Fails if the injection requires a parser or a pronoun list that is not available for `language`.
    pub fn check_language(self, language: Language) -> Result<()> {
        let missing = match self {
            Self::Rewrite if !language.has_parser() => "a parser",
            Self::Pronouns | Self::Carry if !language.has_pronoun_list() => "a list of pronouns",
            _ => return Ok(()),
        };
        Err(Error::Usage(format!(
            "the injection {self} needs {missing}, and there is none for {language}; the injection substitute supports every language"
        )))
    }

    /// Returns `self` if it supports `language`, and otherwise [`Injection::Substitute`], which supports all.
    pub(crate) fn adapt_to_language(self, language: Language) -> Self {
        if self.check_language(language).is_ok() { self } else { Self::Substitute }
    }

    /// Returns `document` with its `chains` injected, for a task that needs documents at `task_depth`.
    pub fn apply<'a>(self, document: &'a Document, chains: &Chains, task_depth: Depth) -> Result<Injected<'a>> {
        self.apply_with_input(
            document,
            &InjectionInput { chains, task_depth, rewrite_options: RewriteOptions::default(), placebo: None },
        )
    }

    pub(crate) fn apply_with_input<'a>(self, document: &'a Document, input: &InjectionInput) -> Result<Injected<'a>> {
        if input.placebo.map_or(input.chains, |placebo| placebo.imitated_chains).linked().next().is_none() {
            return Ok(Injected::without_chains(document));
        }
        self.check_language(document.language)?;
        Ok((self.get_method().apply)(document, input)?.with_chains(input.chains))
    }
}
