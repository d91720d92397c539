//! `ablate score`: scores response chains against a key.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use strum::VariantNames;

use super::output::OutputArgs;
use crate::corpus::{Dataset, Store};
use crate::document::Language;
use crate::experiment::Arm;
use crate::experiment::split_resolver_names;
use crate::score::{Matching, Protocol, Singletons};
use crate::study::{Scorecard, Scoring};
use crate::{Context, Error, Result};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("systems").args(["response", "resolver"]).required(true).multiple(true))]
#[command(mut_arg("out", |arg| arg.help("Also write result.json and a table for a paper (LaTeX, Markdown, text) to this directory")))]
pub(super) struct ScoreArgs {
    /// The gold chains: a file, a directory, or a dataset such as ontogum:test
    #[arg(long, value_name = "FILE|DIR|DATASET")]
    key: String,
    /// Chains to score. With several systems, each later one is tested against the first
    #[arg(long, value_name = "FILE|DIR", num_args = 1..)]
    response: Vec<String>,
    /// Resolvers to run on the key's words and score, after any responses
    #[arg(long, value_name = "R[,R...]")]
    resolver: Vec<String>,
    /// Display names for the systems: the responses, and then the resolvers
    #[arg(long, value_name = "NAME[,NAME...]", value_delimiter = ',')]
    names: Vec<String>,
    /// The language of the key, as an ISO 639 code [default: a named dataset's own, or en]
    #[arg(long, value_name = "CODE")]
    lang: Option<Language>,
    /// The criterion for matching a response mention to a key mention
    #[arg(long, value_name = "HOW", default_value_t, value_parser = make_enum_parser::<Matching>())]
    matching: Matching,
    /// How to treat singletons (chains of one mention)
    #[arg(long, value_name = "WHAT", default_value_t, value_parser = make_enum_parser::<Singletons>())]
    singletons: Singletons,
    /// The random seed
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    output: OutputArgs,
}

fn make_enum_parser<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantNames + std::str::FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|name| name.parse())
}

impl ScoreArgs {
    pub(super) fn execute(self, context: &Context) -> Result<()> {
        self.output.run_and_emit(|| self.compute_scorecard(context))
    }

    fn compute_scorecard(&self, context: &Context) -> Result<Scorecard> {
        let store = Store::new(context);
        let resolvers: Vec<String> = self.resolver.iter().flat_map(|names| split_resolver_names(names)).collect();
        let resolvers = Arm::load_all(context, &resolvers, self.seed)?;
        let system_count = self.response.len() + resolvers.len();
        if ![0, system_count].contains(&self.names.len()) {
            return Err(Error::Usage(format!(
                "--names: expected one name for each of the {system_count} system(s), found {}",
                self.names.len()
            )));
        }
        let mut response_context = context.clone();
        response_context.read_options = context.read_options.to_response_options();
        let (key, responses) = rayon::join(
            || store.load(&self.key),
            || self.response.iter().map(|spec| Store::new(&response_context).load(spec)).collect::<Result<Vec<_>>>(),
        );
        let (key, responses) = (self.lang.into_iter().fold(key?, Dataset::in_language), responses?);
        [&key].into_iter().chain(&responses).for_each(|dataset| context.log_status(&dataset.summarize()));
        let protocol = Protocol { matching: self.matching, singletons: self.singletons };
        let mut scorecard = Scoring { responses, resolvers, protocol, seed: self.seed }.run_in(context, key)?;
        scorecard.rename_systems(&self.names);
        Ok(scorecard)
    }
}
