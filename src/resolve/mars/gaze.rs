//! Eye-tracking measurements on a candidate, as an additional indicator.

use std::collections::BTreeMap;
use std::path::Path;

use rustc_hash::FxHashMap;
use statrs::statistics::Statistics;

use crate::context::ReadOptions;
use crate::corpus::DataTable;
use crate::corpus::cell::strip_zero_fraction;
use crate::document::{Document, Span};
use crate::{Error, Result};

/// The name of the gaze factor in explanations.
pub(crate) const GAZE_FACTOR_NAME: &str = "gaze";

/// One gaze measure for the tokens of a set of documents, standardised within each document.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GazeScores(FxHashMap<String, FxHashMap<u32, f32>>);

impl GazeScores {
    /// Reads a table of `id,start,end,gaze`, with offsets in code points into the texts of `documents`.
    /// A token that several rows overlap, such as one row per reader, gets the mean of their values.
    pub fn read(path: &Path, documents: &[Document], options: &ReadOptions) -> Result<Self> {
        let columns = ["id", "start", "end", "gaze"];
        let table = DataTable::read_user_file(path, &[&columns], options)?;
        let [id, start, end, gaze] = table.require_columns(columns)?;
        let offsets =
            |text: &str| text.char_indices().map(|(offset, _)| offset).chain([text.len()]).collect::<Vec<_>>();
        let documents_by_id = documents.iter().map(|document| (&*document.id, (document, offsets(&document.text))));
        let (documents_by_id, mut values_by_document) =
            (FxHashMap::from_iter(documents_by_id), FxHashMap::<&str, BTreeMap<u32, Vec<f64>>>::default());
        for ((row, id), value) in table.rows().iter().zip(table.collect_ids(id)).zip(table.parse_numbers(gaze)?) {
            let make_error = |message: String| table.make_error(row, message);
            let (document, offsets) =
                documents_by_id.get(id).ok_or_else(|| make_error(format!("the dataset has no document `{id}`")))?;
            let offset =
                |column| offsets.get(strip_zero_fraction(row.get_cell(column)).parse::<usize>().ok()?).copied();
            let span = offset(start).zip(offset(end)).filter(|(start, end)| start < end);
            let (start, end) = span.ok_or_else(|| {
                let length = offsets.len() - 1;
                make_error(format!("start and end are not a span of document `{id}`; expected start < end <= {length}"))
            })?;
            for token in &document.tokens[document.tokens_in(Span::new(start, end))] {
                values_by_document.entry(&document.id).or_default().entry(token.span.start).or_default().push(value);
            }
        }
        if values_by_document.is_empty() {
            return Err(Error::input(path.display(), None, "no row has a `start` and `end` that overlap a token"));
        }
        Ok(Self(
            values_by_document.into_iter().map(|(id, tokens)| (id.to_owned(), standardise_values(tokens))).collect(),
        ))
    }

    /// Returns the z-score of `token` within `document`, or 0 if the token has no measurement.
    pub(super) fn get_z_score(&self, document: &Document, token: usize) -> f32 {
        self.0
            .get(&document.id)
            .and_then(|tokens| tokens.get(&document.tokens[token].span.start))
            .copied()
            .unwrap_or(0.0)
    }
}

fn standardise_values(tokens: BTreeMap<u32, Vec<f64>>) -> FxHashMap<u32, f32> {
    let means: Vec<f64> = tokens.values().map(Statistics::mean).collect();
    let (overall_mean, deviation) = ((&means).mean(), (&means).std_dev());
    let z_scores =
        means.iter().map(|mean| if deviation > 0.0 { ((mean - overall_mean) / deviation) as f32 } else { 0.0 });
    tokens.into_keys().zip(z_scores).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::{Depth, Source};

    #[test]
    fn read_parses_spreadsheet_csv_and_reports_line_of_invalid_row() {
        let documents = [crate::analyse::analyse(&Source::new("7", "Zoë saw Tom"), Depth::Tokens).unwrap()];
        let read = |text: &str| {
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, text).unwrap();
            let gaze =
                GazeScores::read(file.path(), &documents, &Default::default()).map_err(|error| error.to_string())?;
            Ok::<_, String>([0, 1, 2].map(|token| gaze.get_z_score(&documents[0], token)))
        };
        let spreadsheet_csv = "Looks\r\nGaze;ID;Start;End\r\n0,5;7.0;0;3.0\r\n;;;\r\n1;7.0;4;7\r\n1,5;7.0;8;11\r\n";
        assert_eq!(read(spreadsheet_csv), Ok([-1.0, 0.0, 1.0]));
        assert!(read("id,start,end,gaze\n7,0,3,NaN").unwrap_err().contains(":2: `NaN` is not a number"));
        assert!(read("id,start,end,gaze\n7,8,12,1").unwrap_err().contains(":2: start and end are not a span"));
    }
}
