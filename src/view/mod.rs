//! Renders documents with their chains and explanations as terminal text, HTML or JSON.

mod explanation;
pub(crate) mod html;
mod json;
mod markup_events;
pub(crate) mod terminal;

pub(crate) use json::render_json_line;

#[cfg(test)]
mod tests;
pub(crate) use explanation::round_to_thousandths as round_score;
